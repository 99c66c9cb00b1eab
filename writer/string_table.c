#include "writer/string_table.h"

#include "common/ctf/layout.h"

void string_table_reset(struct string_table *table, const struct strings *strings)
{
	EACH (name, &table->names)
		table->places.items[*name] = (struct string_place){0};
	table->strings = strings;
	table->names.count = 0;
	vec_extend(&table->places, strings_count(strings));
}

void string_table_free(struct string_table *table)
{
	vec_free(&table->names);
	vec_free(&table->places);
}

void string_table_sort(struct string_table *table, const struct map *external,
		       uint32_t pinned_count)
{
	strings_sort(table->strings, table->names.items, table->names.count);
	table->size = 1; /* offset 0 is the empty string */
	for (uint32_t i = 0; i < table->names.count; i++) {
		const string_id name = table->names.items[i];
		struct string_place *place = &table->places.items[name];
		const uint32_t elsewhere = place->rank > pinned_count ? map_get(external, name) : 0;

		place->rank = i + 1;
		place->reference = elsewhere ? elsewhere | EXTERNAL_STRING : (uint32_t)table->size;
		if (!elsewhere)
			table->size += string_length(table->strings, name) + 1;
	}
}

void string_table_write(const struct string_table *table, struct buffer *out)
{
	buffer_reserve(out, (size_t)table->size);
	buffer_uint(out, 0, 1);
	EACH (name, &table->names)
		if (!(string_table_reference(table, *name) & EXTERNAL_STRING))
			buffer_append(out, string_text(table->strings, *name),
				      string_length(table->strings, *name) + 1);
}
