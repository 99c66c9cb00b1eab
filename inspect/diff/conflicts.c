#include "inspect/diff/diff.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "inspect/core/records.h"
#include "inspect/diff/compare.h"

/* Variants of other hashes that are tried too: a forward hashes unlike a contested definition. */
enum { MAX_GUESSES = 16, MAX_SEARCH = 4096 };

struct variant {
	uint32_t first, count; /* a range of the group's items, which are all equal */
	type_id type;
};

struct lister {
	FILE *out;
	const struct types *types;
	const struct strings *strings;
	struct comparison comparison;
	struct json *json; /* NULL for text */
	catalog items;
	VEC(struct variant) variants;
	struct map seen;
};

/* How a variant differs from the first. */
struct difference {
	const struct pair *pair; /* the nearest with changes of its own; NULL if it is too far */
	string_id member;	 /* the variant's member that leads there */
	type_id holder;		 /* the last named type on the way */
};

/* ---- Finding ---- */

static int compare_classes(const void *first, const void *second)
{
	const struct item *a = first, *b = second;

	return a->pair != b->pair ? ORDER(a->pair, b->pair) : ORDER(a->type, b->type);
}

static int compare_variants(const void *a, const void *b)
{
	return ORDER(((const struct variant *)a)->type, ((const struct variant *)b)->type);
}

static uint32_t find_class(struct lister *lister, const struct item *item)
{
	struct comparison *comparison = &lister->comparison;
	const uint32_t count = lister->variants.count;

	for (uint32_t tries = 0; tries < MIN(count, (uint32_t)MAX_GUESSES); tries++) {
		const uint32_t class = count - 1 - tries;

		if (tries && !comparison_can_guess(comparison))
			break;
		const uint32_t pair =
			compare(comparison, lister->variants.items[class].type, item->type);

		if (!comparison_pair(comparison, pair)->differs)
			return class;
	}
	vec_push(&lister->variants, {.type = item->type});
	return count;
}

/* Sorts the items by variant, and the variants as the file has them: a parent's comes first. */
static void find_variants(struct lister *lister, struct item *items, uint32_t count, bool by_value)
{
	lister->variants.count = 0;
	for (uint32_t i = 0; i < count; i++) {
		if (by_value && (!i || items[i].hash != items[i - 1].hash))
			vec_push(&lister->variants, {.type = items[i].type});
		items[i].pair =
			by_value ? lister->variants.count - 1 : find_class(lister, &items[i]);
	}
	sort(items, count, sizeof *items, compare_classes);
	for (uint32_t i = count; i-- > 0;) {
		struct variant *variant = &lister->variants.items[items[i].pair];

		*variant = (struct variant){i, variant->count + 1, items[i].type};
	}
	vec_sort(&lister->variants, compare_variants);
}

struct visit {
	uint32_t pair;
	struct difference difference;
};

static struct difference find_difference(struct lister *lister, type_id first, type_id other)
{
	const struct comparison *comparison = &lister->comparison;
	SCOPED VEC(struct visit) queue = {0};
	struct difference found = {0};

	vec_push(&queue, {compare(&lister->comparison, first, other), {0}});
	map_clear(&lister->seen);
	for (uint32_t next = 0; next < queue.count && !found.pair; next++) {
		struct difference here = queue.items[next].difference;
		const struct pair *pair = comparison_pair(comparison, queue.items[next].pair);

		if (next && types_get(lister->types, pair->types[SIDE_NEW])->name)
			here.holder = pair->types[SIDE_NEW];
		if (pair->change_count && !pair->cause) {
			found = here;
			found.pair = pair;
		}
		for (uint32_t i = 0; i < pair->link_count && queue.count < MAX_SEARCH; i++) {
			const struct link *link = &comparison->links.items[pair->first_link + i];
			struct visit visit = {link->to, here};

			visit.difference.member = here.member ? here.member : link->member;
			if (comparison_pair(comparison, link->to)->differs &&
			    !(*map_at(&lister->seen, link->to))++)
				vec_push(&queue, visit);
		}
	}
	return found;
}

/* ---- Printing ---- */

static const char *difference_text(struct lister *lister, const struct difference *difference)
{
	const struct comparison *comparison = &lister->comparison;
	const struct strings *strings = lister->strings;

	if (!difference->pair)
		return "a type that it reaches differs";
	const char *text = describe_change(
		comparison, &comparison->changes.items[difference->pair->first_change]);

	if (difference->holder)
		text = string_text(strings,
				   text_intern(strings, "%s: %s",
					       describe_type(lister->types, difference->holder),
					       text));
	if (difference->member)
		text = string_text(strings,
				   text_intern(strings, "through member '%s', %s",
					       text_shown(strings, difference->member), text));
	return text;
}

static const char *unit_of(const struct lister *lister, const struct item *item)
{
	const struct types_dict *dict = &lister->types->dicts.items[item->dict];

	if (!dict->parent && lister->types->has_archive)
		return "";
	return string_text(lister->strings, dict->name);
}

static void print_variant(struct lister *lister, const struct item *items,
			  const struct variant *variant, const char *difference)
{
	const struct types *types = lister->types;
	const struct item *item = &items[variant->first];

	fprintf(lister->out, "  %td. ", variant - lister->variants.items + 1);
	if (item->category == CATEGORY_ENUM)
		fprintf(lister->out, "value %s in %s\n",
			text_of_number(item->hash, types_get(lister->types, item->type)->encoding)
				.digits,
			describe_type(lister->types, item->type));
	else
		fprintf(lister->out, "size %" PRIu64 "\n", types_size(lister->types, item->type));
	for (; item < items + variant->first + variant->count; item++) {
		const char *unit = text_escape(lister->strings, unit_of(lister, item));

		fprintf(lister->out, "     type %u", types_file_id(types, item->type));
		if (*unit)
			fprintf(lister->out, " in %s", unit);
		else if (types->has_archive)
			fprintf(lister->out, ", shared by the other units");
		fputc('\n', lister->out);
	}
	if (difference)
		fprintf(lister->out, "     first difference from 1: %s\n", difference);
}

static void put_variant(struct lister *lister, const struct item *items,
			const struct variant *variant, const char *difference)
{
	struct json *json = lister->json;

	json_object(json, NULL);
	json_text(json, "type", describe_type(lister->types, variant->type));
	json_unsigned(json, "size", types_size(lister->types, variant->type));
	if (items->category == CATEGORY_ENUM)
		json_number(json, "value", items[variant->first].hash,
			    types_get(lister->types, variant->type)->encoding);
	json_array(json, "definitions");
	for (uint32_t i = variant->first; i < variant->first + variant->count; i++) {
		json_object(json, NULL);
		json_name(json, "unit", unit_of(lister, &items[i]));
		json_unsigned(json, "id", types_file_id(lister->types, items[i].type));
		json_close(json);
	}
	json_close(json);
	json_text(json, "difference", difference);
	json_close(json);
}

static void print_conflict(struct lister *lister, const struct item *items)
{
	const type_id first = lister->variants.items[0].type;
	const bool is_enumerator = items->category == CATEGORY_ENUM;
	const char *kind =
		is_enumerator ? "enumerator" : kind_name(types_get(lister->types, first)->kind);

	if (lister->json) {
		json_object(lister->json, NULL);
		json_text(lister->json, "kind", kind);
		json_text(lister->json, "name", items->text);
		json_array(lister->json, "variants");
	} else {
		fprintf(lister->out, "%s %s: %u variants\n", kind,
			text_shown(lister->strings, items->name), lister->variants.count);
	}
	EACH (variant, &lister->variants) {
		const char *text = NULL;

		if (variant->type != first && !is_enumerator) {
			const struct difference difference =
				find_difference(lister, first, variant->type);

			text = difference_text(lister, &difference);
		}
		(lister->json ? put_variant : print_variant)(lister, items, variant, text);
	}
	for (int i = 0; lister->json && i < 2; i++)
		json_close(lister->json);
}

/* ---- The whole list ---- */

/* An enumerator's item has its value for a hash. */
static void collect(struct lister *lister)
{
	const struct types *types = lister->types;

	for (type_id id = 1; id < types->graph.types.count; id++) {
		const struct type *type = types_get(types, id);
		struct item item;

		if (!catalog_type_item(&lister->comparison, SIDE_OLD, id, &item) ||
		    item.is_declaration)
			continue;
		if (item.category != CATEGORY_ENUM)
			vec_push(&lister->items, item);
		for (uint32_t i = 0; type->kind == KIND_ENUM && i < type->count; i++) {
			const struct member *member = &graph_members(&types->graph, type)[i];

			item = catalog_item(&lister->comparison, SIDE_OLD, CATEGORY_ENUM,
					    member->name, id, item.dict);
			item.hash = member->value;
			vec_push(&lister->items, item);
		}
	}
	catalog_sort(&lister->items);
}

/* Enumerators within the variants of one enum are reported under its tag. */
static bool is_within_one_tag(const struct lister *lister, const struct item *items, uint32_t count)
{
	const string_id tag = types_get(lister->types, items->type)->name;

	for (uint32_t i = 1; i < count; i++)
		if (types_get(lister->types, items[i].type)->name != tag)
			return false;
	return tag;
}

static void list_conflicts(struct lister *lister)
{
	for (uint32_t first = 0, end; first < lister->items.count; first = end) {
		struct item *items = &lister->items.items[first];
		const bool is_enumerator = items->category == CATEGORY_ENUM;

		end = catalog_group_end(&lister->items, first);
		if (end - first < 2 ||
		    (is_enumerator && is_within_one_tag(lister, items, end - first)))
			continue;
		find_variants(lister, items, end - first, is_enumerator);
		if (lister->variants.count > 1)
			print_conflict(lister, items);
	}
}

bool conflicts_print(FILE *out, const struct types *types, bool as_json, struct error *err)
{
	struct lister lister = {.out = out, .types = types, .strings = types->strings};
	struct json json;

	comparison_init(&lister.comparison, types, types, false);
	collect(&lister);
	if (as_json) {
		json = json_begin(out, 4);
		lister.json = &json;
		json_text(&json, "file", types->path);
		json_array(&json, "conflicts");
	}
	list_conflicts(&lister);
	while (as_json && json.depth)
		json_close(&json);
	const bool ok = comparison_check(&lister.comparison, err);

	comparison_free(&lister.comparison);
	vec_free(&lister.items);
	vec_free(&lister.variants);
	map_free(&lister.seen);
	return ok;
}
