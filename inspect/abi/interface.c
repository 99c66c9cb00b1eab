#include "inspect/abi/interface.h"

#include "common/base/text.h"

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
	layout_free(&interface->layout);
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

type_id interface_finish(struct interface *interface)
{
	EACH (symbol, &interface->exports) {
		symbol->text = string_text(interface->strings, symbol->name);
		symbol->version_text = string_text(interface->strings, symbol->version);
	}
	vec_sort(&interface->exports, compare_exports);
	vec_sort(&interface->sources, compare_sources);
	for (uint32_t i = interface->sources.count; i > 0; i--)
		*map_at(&interface->first_source, interface->sources.items[i - 1].key) = i;
	interface->layout = (struct layout){.graph = &interface->graph,
					    .pointer_size = interface->pointer_size};
	return layout_measure(&interface->layout);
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
