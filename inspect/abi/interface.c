#include "inspect/abi/interface.h"

struct interface *package_add(struct package *package, const char *path)
{
	struct interface *interface = NEW(struct interface, 1);

	*interface = (struct interface){.strings = package->strings, .path = path};
	graph_reset(&interface->graph);
	vec_push(&package->libraries, interface);
	return interface;
}

void package_free(struct package *package)
{
	while (package->libraries.count) {
		SCOPED struct interface *interface = vec_pop(&package->libraries);

		graph_free(&interface->graph);
		vec_free(&interface->exports);
		vec_free(&interface->versions);
		vec_free(&interface->sources);
		vec_free(&interface->needed);
		vec_free(&interface->unselected);
		vec_free(&interface->public_enums);
		map_free(&interface->opaque);
		map_free(&interface->first_source);
		map_free(&interface->definitions);
		free(interface->next_definition);
		layout_free(&interface->layout);
	}
	vec_free(&package->libraries);
}

static int compare_exports(const void *first, const void *second)
{
	const struct exported *a = first, *b = second;
	const int order = strcmp(a->text, b->text);

	return order			  ? order
	       : a->version != b->version ? strcmp(a->version_text, b->version_text)
					  : ORDER(a->address, b->address);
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
	interface->name = interface->name ? interface->name : interface->soname;
	vec_sort(&interface->exports, compare_exports);
	vec_sort(&interface->sources, compare_sources);
	for (uint32_t i = interface->sources.count; i > 0; i--)
		*map_at(&interface->first_source, interface->sources.items[i - 1].key) = i;
	interface->next_definition = NEW(type_id, interface->graph.types.count);
	for (type_id id = interface->graph.types.count; id-- > 1;) {
		const struct type *type = interface_type(interface, id);

		if (!type->name || !type_is_definition(type))
			continue;
		interface->next_definition[id] =
			map_get(&interface->definitions, type_name_key(type));
		*map_at(&interface->definitions, type_name_key(type)) = id;
	}
	interface->layout = (struct layout){.graph = &interface->graph,
					    .is_i386 = interface->machine == EM_386,
					    .pointer_size = interface->pointer_size};
	return layout_measure(&interface->layout);
}

/* A definition that many files repeat counts as of no known file, which keeps baselines small. */
uint32_t interface_sources(const struct interface *interface, const struct type *type,
			   const struct type_source **first)
{
	enum { MAX_SOURCES = 16 };
	const uint64_t key = type_digest(&interface->graph, type);
	const uint32_t place = map_get(&interface->first_source, key);
	uint32_t count = 0;

	*first = place ? &interface->sources.items[place - 1] : NULL;
	while (place && place + count <= interface->sources.count && (*first)[count].key == key)
		if (++count > MAX_SOURCES)
			return 0;
	return count;
}
