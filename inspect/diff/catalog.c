#include "inspect/diff/diff.h"

struct item catalog_item(const struct comparison *comparison, enum side side,
			 enum category category, string_id name, type_id type, uint32_t dict)
{
	const struct side_facts *facts = &comparison->facts[side];

	return (struct item){.text = string_text(comparison->sides[side]->strings, name),
			     .hash = facts->hashes[type] + facts->spellings[type],
			     .name = name,
			     .type = type,
			     .dict = dict,
			     .category = (uint8_t)category,
			     .side = (uint8_t)side};
}

bool catalog_type_item(const struct comparison *comparison, enum side side, type_id id,
		       struct item *item)
{
	const struct types *types = comparison->sides[side];
	const struct type *type = types_get(types, id);
	enum category category =
		type_name_space(type) == SPACE_ORDINARY ? CATEGORY_ORDINARY : CATEGORY_TAG;
	string_id name = type->name;

	if (type->kind == KIND_ENUM && !name && type->count) {
		category = CATEGORY_ENUM;
		name = graph_members(&types->graph, type)->name;
	}
	if (!name || !types_owner(types, id) || type->kind == KIND_UNKNOWN ||
	    (type->flags & TYPE_BIT_FIELD))
		return false;
	/* Producers of BTF make this up to index arrays with, each in its own way. */
	if (type->kind == KIND_INTEGER &&
	    strcmp(string_text(types->strings, name), "__ARRAY_SIZE_TYPE__") == 0)
		return false;
	*item = catalog_item(comparison, side, category, name, id, types->origins.items[id].dict);
	item->is_declaration = type_is_declaration(type);
	return true;
}

static int compare_items(const void *first, const void *second)
{
	const struct item *a = first, *b = second;

	if (a->category != b->category)
		return ORDER(a->category, b->category);
	if (a->name != b->name)
		return strcmp(a->text, b->text);
	if (a->side != b->side)
		return ORDER(a->side, b->side);
	if (a->is_declaration != b->is_declaration)
		return ORDER(a->is_declaration, b->is_declaration);
	if (a->hash != b->hash)
		return ORDER(a->hash, b->hash);
	return a->type != b->type ? ORDER(a->type, b->type) : ORDER(a->dict, b->dict);
}

void catalog_sort(catalog *items)
{
	vec_sort(items, compare_items);
}

uint32_t catalog_group_end(const catalog *items, uint32_t first)
{
	uint32_t end = first + 1;

	while (end < items->count && items->items[end].name == items->items[first].name &&
	       items->items[end].category == items->items[first].category)
		end++;
	return end;
}
