/* A dictionary's string table: sorted, with each string once. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/map.h"
#include "common/base/string_pool.h"
#include "common/base/vec.h"

/* Zero it before its first use; it can then serve one dictionary after another. */
struct string_table {
	const struct strings *strings;
	VEC(string_id) names; /* in order once sorted */
	VEC(struct string_place {
		uint32_t rank; /* 1 + its index in `names`; 0 if absent */
		uint32_t reference;
	}) places;	    /* by id */
	struct buffer text; /* once sorted */
};

void string_table_reset(struct string_table *table, const struct strings *strings);
void string_table_free(struct string_table *table);

static inline void string_table_add(struct string_table *table, string_id name)
{
	if (name >= table->places.count)
		vec_extend(&table->places, strings_count(table->strings));
	if (name && !table->places.items[name].rank) {
		vec_push(&table->names, name);
		table->places.items[name].rank = table->names.count;
	}
}

/*
 * Gives each name its reference. One that `external` maps to an offset is cited there, unless it is
 * one of the `pinned_count` first that were added.
 */
void string_table_sort(struct string_table *table, const struct map *external,
		       uint32_t pinned_count);

static inline uint32_t string_table_reference(const struct string_table *table, string_id name)
{
	return table->places.items[name].reference;
}
