#include "lib/merge/steps.h"

#include "common/base/buffer.h"
#include "common/base/file.h"
#include "common/base/word_file.h"

#define AMBIGUOUS_CHILD UINT32_MAX

/* What follows the next slash, or NULL. */
static const char *next_tail(const char *path)
{
	const char *slash = strchr(path, '/');

	return slash ? slash + 1 : NULL;
}

static string_id join_words(const struct strings *strings, const struct word *words, uint32_t count)
{
	SCOPED struct buffer text = {0};

	for (uint32_t i = 0; i < count; i++) {
		buffer_append(&text, words[i].text, strlen(words[i].text));
		buffer_uint(&text, i + 1 < count ? ' ' : 0, 1);
	}
	SCOPED char *name = path_normalise((const char *)text.data);
	return string_intern(strings, name);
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
	for (const char *tail = string_text(strings, unit); (tail = next_tail(tail));) {
		string_id *by_tail = map_at(&map->by_tail, string_intern(strings, tail));

		*by_tail = !*by_tail || *by_tail == child ? child : AMBIGUOUS_CHILD;
	}
	vec_push(&map->lines, {unit, words->line, count > 2});
	return true;
}

bool unit_map_read(struct unit_map *map, const char *path, const struct strings *strings,
		   struct error *err)
{
	struct word_file file;
	bool ok = word_file_read(&file, path, WORDS, err);

	*map = (struct unit_map){.path = path, .strings = strings};
	for (uint32_t first = 0, count; ok && (count = word_file_line_length(&file, first));
	     first += count)
		ok = add_line(map, &file.words.items[first], count, strings, err);
	word_file_free(&file);
	return ok;
}

string_id unit_map_child_of(void *context, string_id unit)
{
	struct unit_map *map = context;
	SCOPED char *path = path_normalise(string_text(map->strings, unit));
	const string_id whole = string_intern(map->strings, path);
	string_id child = NO_NAME;

	for (const char *tail = path; tail; tail = next_tail(tail)) {
		const string_id key = string_find(map->strings, tail, strlen(tail));

		if (!key || !map_get(&map->children, key))
			continue;
		*map_at(&map->used, key) = true;
		child = child ? child : map_get(&map->children, key);
	}
	if (child || !(child = map_get(&map->by_tail, whole)))
		return child;
	*map_at(&map->used, map_pair(true, whole)) = true;
	if (child != AMBIGUOUS_CHILD)
		return child;
	map->ambiguous_unit = whole;
	return NO_NAME;
}

static bool is_used(const struct unit_map *map, const struct unit_map_line *line)
{
	for (const char *tail = string_text(map->strings, line->unit); (tail = next_tail(tail));)
		if (map_get(&map->used, map_pair(true, string_intern(map->strings, tail))))
			return true;
	return map_get(&map->used, line->unit);
}

bool unit_map_check_use(const struct unit_map *map, const struct warning_sink *warnings,
			struct error *err)
{
	const struct strings *strings = map->strings;
	const struct unit_map_line *first = NULL;
	uint32_t unused = 0;

	if (map->ambiguous_unit)
		return error_raise(
			err, ERROR_AMBIGUOUS_UNIT,
			"%s: several lines end in '%s', and a unit with no DWARF is named only "
			"that",
			map->path, string_text(strings, map->ambiguous_unit));
	EACH (line, &map->lines) {
		if (is_used(map, line))
			continue;
		unused++;
		if (!first || (line->is_joined && !first->is_joined))
			first = line;
	}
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
	map_free(&map->by_tail);
	map_free(&map->used);
	vec_free(&map->lines);
}
