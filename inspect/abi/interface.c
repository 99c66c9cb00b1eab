#include "inspect/abi/interface.h"

#include "inspect/core/text.h"

void interface_init(struct interface *interface, const char *path, const struct strings *strings)
{
	*interface = (struct interface){.strings = strings, .path = path};
	graph_reset(&interface->graph);
}

void interface_free(struct interface *interface)
{
	graph_free(&interface->graph);
	vec_free(&interface->exports);
	vec_free(&interface->versions);
	vec_free(&interface->sources);
	map_free(&interface->first_source);
	free(interface->measures);
}

static int compare_exports(const void *first, const void *second)
{
	const struct exported *a = first, *b = second;
	const int order = strcmp(a->text, b->text);

	return order ? order : strcmp(a->version_text, b->version_text);
}

static int compare_sources(const void *first, const void *second)
{
	const struct type_source *a = first, *b = second;

	return a->key != b->key ? ORDER(a->key, b->key) : strcmp(a->file, b->file);
}

static void measure(const struct interface *interface, type_id id)
{
	const struct type *type = interface_type(interface, id);
	struct type_measures *own = &interface->measures[id];
	const bool is_alias = type->kind == KIND_TYPEDEF || type->kind == KIND_SLICE ||
			      kind_is_qualifier(type->kind);

	own->bare = is_alias ? interface->measures[type->ref].bare : id;
	if (!is_alias && !kind_is_record(type->kind) &&
	    (type->kind != KIND_ARRAY || type_is_vector(type))) {
		own->natural = alignment_code(own->size / (type_is_complex(type) ? 2 : 1));
		return;
	}
	for (uint32_t edge = 0; edge < (type->kind == KIND_ARRAY ? 1 : type_edge_count(type));
	     edge++) {
		const struct type_measures *held =
			&interface->measures[*graph_edge(&interface->graph, id, edge)];

		own->natural = MAX(own->natural, held->natural);
		own->stated_align = MAX(own->stated_align, held->stated_align);
	}
	own->stated_align = MAX(own->stated_align, type_stated_alignment(type));
}

type_id interface_finish(struct interface *interface)
{
	const struct graph *graph = &interface->graph;
	SCOPED uint64_t *sizes = graph_sizes(graph, interface->pointer_size);
	index_list order = {0};
	const type_id cyclic = graph_order_by_value(graph, &order);

	EACH (symbol, &interface->exports) {
		symbol->text = string_text(interface->strings, symbol->name);
		symbol->version_text = string_text(interface->strings, symbol->version);
	}
	vec_sort(&interface->exports, compare_exports);
	vec_sort(&interface->sources, compare_sources);
	for (uint32_t i = interface->sources.count; i > 0; i--)
		*map_at(&interface->first_source, interface->sources.items[i - 1].key) = i;
	interface->measures = NEW(struct type_measures, graph->types.count);
	EACH (id, &order) {
		interface->measures[*id].size = sizes[*id];
		measure(interface, *id);
	}
	vec_free(&order);
	return cyclic;
}

string_id export_full_name(const struct interface *interface, const struct exported *symbol)
{
	if (!symbol->version)
		return symbol->name;
	return text_intern(interface->strings, "%s%s%s", symbol->text,
			   symbol->flags & EXPORT_OLD_VERSION ? "@" : "@@", symbol->version_text);
}

const char *export_kind_name(enum export_kind kind)
{
	static const char *const names[EXPORT_KIND_COUNT] = {"function", "variable", "thread-local",
							     "label"};

	return names[kind];
}
