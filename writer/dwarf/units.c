/* Which types and symbols get an entry in each unit. */
#include "writer/dwarf/debug_image.h"

/* A member has its own width, and a pointer its tags, so slices and tags get no entry. */
static bool is_transparent(const struct type *type)
{
	return type->kind == KIND_SLICE || kind_is_annotation(type->kind);
}

void choose_types(const struct debug_image *image, type_id *targets, index_list *by_unit)
{
	const struct graph *graph = image->layout->graph;
	SCOPED bool *is_needed = NEW(bool, graph->types.count);
	SCOPED index_list pending = {0}, order = {0};

	graph_order(graph, EDGES_IN_DECLARATORS, &order);
	EACH (id, &order) {
		const struct type *type = graph_type(graph, *id);

		targets[*id] = is_transparent(type) ? targets[type->ref] : *id;
		if (image->units.items[image->type_units.items[*id]].is_whole &&
		    type->kind != KIND_UNKNOWN && type->kind != KIND_FUNCTION)
			vec_push(&pending, *id);
	}
	EACH (symbol, &image->symbols) {
		const struct type *type = graph_type(graph, symbol->type);

		for (uint32_t edge = 0; type->kind == KIND_FUNCTION && edge <= type->count; edge++)
			vec_push(&pending, *graph_edge(graph, symbol->type, edge));
		if (symbol->type && type->kind != KIND_FUNCTION)
			vec_push(&pending, symbol->type);
	}
	while (pending.count) {
		const type_id id = vec_pop(&pending);
		const struct type *type = graph_type(graph, id);
		const bool has_ref = !kind_has_tag(type->kind) && !kind_is_base(type->kind) &&
				     type->kind != KIND_FORWARD;
		const uint32_t end = kind_is_record(type->kind) || type->kind == KIND_FUNCTION
					     ? type->count + 1
					     : 1;

		for (uint32_t edge = !has_ref; !is_needed[id] && edge < end; edge++)
			vec_push(&pending, *graph_edge(graph, id, edge));
		is_needed[id] = true;
	}
	for (type_id id = 0; id < graph->types.count; id++)
		if (is_needed[id] && targets[id] == id && !type_is_void(graph_type(graph, id)))
			vec_push(&by_unit[image->type_units.items[id]], id);
}

static int compare_places(const void *first, const void *second)
{
	const struct placed_symbol *a = first, *b = second;

	if (a->symbol->elf.section != b->symbol->elf.section)
		return ORDER(a->symbol->elf.section, b->symbol->elf.section);
	if (a->symbol->address != b->symbol->address)
		return ORDER(a->symbol->address, b->symbol->address);
	return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(a->symbol, b->symbol);
}

/* Code can belong to only one entry. Of `_IO_puts` and `puts`, the second is what people call it.
 */
void choose_symbols(const struct debug_image *image, placed_symbols *by_unit)
{
	SCOPED placed_symbols all = {0};
	struct placed_symbol *start = NULL;

	EACH (symbol, &image->symbols) {
		const char *name = symbol->type ? string_text(image->strings, symbol->name) : NULL;

		if (name)
			vec_push(&all, {symbol, .rank = strpbrk(name, ".@") ? SIZE_MAX
									    : strspn(name, "_")});
	}
	vec_sort(&all, compare_places);
	EACH (placed, &all) {
		const struct debug_symbol *symbol = placed->symbol;
		const bool follows = start && start->symbol->elf.section == symbol->elf.section;

		if (graph_type(image->layout->graph, symbol->type)->kind != KIND_FUNCTION)
			continue;
		placed->is_alias =
			!symbol->elf.size ||
			(follows && symbol->address - start->symbol->address < start->run);
		if (placed->is_alias)
			continue;
		start = follows && start->symbol->unit == symbol->unit ? start : placed;
		start->run = symbol->address - start->symbol->address + symbol->elf.size;
	}
	EACH (placed, &all)
		vec_push(&by_unit[placed->symbol->unit], *placed);
}
