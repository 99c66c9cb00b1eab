#include "writer/ctf/encoder.h"

#include "common/format/ctf.h"

enum { LOOK_AHEAD = 16 };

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
	buffer_free(&table->text);
}

void string_table_sort(struct string_table *table, const struct map *external,
		       uint32_t pinned_count)
{
	strings_sort(table->strings, table->names.items, table->names.count);
	table->text.size = 0;
	buffer_uint(&table->text, 0, 1); /* offset 0 is the empty string */
	for (uint32_t i = 0; i < table->names.count; i++) {
		const string_id name = table->names.items[i];
		struct string_place *place = &table->places.items[name];
		const uint32_t elsewhere = place->rank > pinned_count ? map_get(external, name) : 0;

		/* In this order, each string would be a cache miss. */
		if (i + LOOK_AHEAD < table->names.count)
			__builtin_prefetch(
				string_text(table->strings, table->names.items[i + LOOK_AHEAD]));
		place->rank = i + 1;
		place->reference =
			elsewhere ? elsewhere | EXTERNAL_STRING : (uint32_t)table->text.size;
		if (!elsewhere)
			buffer_append(&table->text, string_text(table->strings, name),
				      string_length(table->strings, name) + 1);
	}
}
