#include "lib/merge/unit_map.h"

#include "common/base/buffer.h"
#include "common/base/word_file.h"

static string_id join_words(const struct strings *strings, const struct word *words, uint32_t count)
{
	struct buffer text = {0};

	for (uint32_t i = 0; i < count; i++) {
		buffer_append(&text, words[i].text, strlen(words[i].text));
		buffer_uint(&text, i + 1 < count ? ' ' : 0, 1);
	}
	const char *name = (const char *)text.data;

	while (strncmp(name, "./", 2) == 0)
		name += 2;
	const string_id id = string_intern(strings, name);

	buffer_free(&text);
	return id;
}

static bool add_line(struct unit_map *map, const struct word *words, uint32_t count,
		     const struct strings *strings, struct error *err)
{
	if (count < 2 || !*words[count - 1].text)
		return error_set(err, "%s:%u: expected UNIT CHILD", map->path, words->line);
	const string_id unit = join_words(strings, words, count - 1);
	const string_id child = string_intern(strings, words[count - 1].text);
	string_id *mapped = map_at(&map->children, unit);

	if (*mapped && *mapped != child)
		return error_set(err, "%s:%u: '%s' is already mapped to '%s'", map->path,
				 words->line, string_text(strings, unit),
				 string_text(strings, *mapped));
	*mapped = child;
	vec_push(&map->lines, {unit, words->line, count > 2});
	return true;
}

bool unit_map_read(struct unit_map *map, const char *path, const struct strings *strings,
		   struct error *err)
{
	struct word_file file;
	bool ok = word_file_read(&file, path, WORDS, err);

	*map = (struct unit_map){.path = path};
	for (uint32_t first = 0, count; ok && (count = word_file_line_length(&file, first));
	     first += count)
		ok = add_line(map, &file.words.items[first], count, strings, err);
	word_file_free(&file);
	return ok;
}

bool unit_map_check_use(const struct unit_map *map, const struct merge_summary *summary,
			const struct strings *strings, const struct warning_sink *warnings,
			struct error *err)
{
	const struct unit_map_line *first = NULL;
	struct map used = {0};
	uint32_t unused = 0;

	EACH (name, &summary->mapped_units)
		*map_at(&used, *name) = true;
	EACH (line, &map->lines) {
		if (map_get(&used, line->unit))
			continue;
		unused++;
		if (!first || (line->is_joined && !first->is_joined))
			first = line;
	}
	map_free(&used);
	if (!first)
		return true;
	SCOPED char *place = text_format("%s:%u", map->path, first->number);

	if (first->is_joined)
		return error_set(err, "%s: expected UNIT CHILD, but no unit is named '%s'", place,
				 string_text(strings, first->unit));
	warn_about(warnings, ERROR_NOT_FOUND, place, "no unit is named '%s'%s",
		   string_text(strings, first->unit),
		   unused > 1 ? ", and other lines match none either" : "");
	return true;
}

void unit_map_free(struct unit_map *map)
{
	map_free(&map->children);
	vec_free(&map->lines);
}
