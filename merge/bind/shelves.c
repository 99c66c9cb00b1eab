#include "merge/bind/shelves.h"

static void append(struct shelves *shelves, shelf_id *id, candidate_id candidate)
{
	vec_extend(&shelves->all, 1);
	vec_extend(&shelves->links, 1);
	const uint32_t link = shelves->links.count;

	vec_push(&shelves->links, {candidate, 0});
	if (!*id) {
		*id = shelves->all.count;
		vec_push(&shelves->all, {.first = link, .last = link});
		return;
	}
	struct shelf *shelf = &shelves->all.items[*id];

	shelves->links.items[shelf->last].next = link;
	shelf->last = link;
}

void shelves_put(struct shelves *shelves, uint64_t key, candidate_id candidate)
{
	append(shelves, map_at(&shelves->by_key, key), candidate);
}

static uint64_t value_of(const struct shelves *shelves, uint32_t link, enum shelf_split split)
{
	const struct candidate *candidate =
		candidate_at(shelves->binder, shelves->links.items[link].candidate);

	return split == SPLIT_BY_SIZE ? candidate->symbol->size : candidate->unit;
}

shelf_id shelves_part(struct shelves *shelves, shelf_id id, enum shelf_split split, uint64_t value)
{
	if (!id)
		return NO_SHELF;
	const struct shelf shelf = shelves->all.items[id];
	const uint32_t key = 2 * id + split;

	if (shelf.first == shelf.last)
		return value_of(shelves, shelf.first, split) == value ? id : NO_SHELF;
	shelves->all.items[id].is_split[split] = true;
	for (uint32_t link = shelf.first; link && !shelf.is_split[split];
	     link = shelves->links.items[link].next)
		append(shelves,
		       symbol_index_at(&shelves->parts, key, value_of(shelves, link, split)),
		       shelves->links.items[link].candidate);
	return symbol_index_get(&shelves->parts, key, value);
}

void shelves_free(struct shelves *shelves)
{
	map_free(&shelves->by_key);
	symbol_index_free(&shelves->parts);
	vec_free(&shelves->all);
	vec_free(&shelves->links);
}
