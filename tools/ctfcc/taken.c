/*
 * GNU ld names a member as "(LIBRARY)MEMBER", and the others as "LIBRARY(MEMBER)". mold begins each
 * line with "trace: ".
 */
#include "tools/ctfcc/taken.h"

#include "common/base/hash.h"
#include "tools/ctfcc/words.h"

#define MOLD_PREFIX "trace: "

static uint64_t key_of(const char *text, size_t length)
{
	return hash_bytes(text, length);
}

static void add_file(struct taken *taken, const char *path, const char *alias)
{
	struct file file;
	struct error ignored;

	if (!file_open(&file, path, &ignored))
		return;
	const uint64_t identity[] = {file.status.st_dev, file.status.st_ino};
	uint32_t *is_seen = map_at(&taken->seen, hash_bytes(identity, sizeof identity));
	const struct object_facts facts =
		*is_seen ? (struct object_facts){0} : object_examine(file.bytes);

	*is_seen = true;
	if (facts.is_relocatable)
		vec_push(&taken->objects, {.name = text_format("%s", path),
					   .facts = facts,
					   .is_lazy = alias && taken->is_mold,
					   .alias = alias ? text_format("%s", alias) : NULL});
	file_close(&file);
}

static void index_members(struct library_file *library)
{
	const uint32_t count = library->ar.members.count;

	library->next_of_name = NEW(uint32_t, count);
	library->mentions = NEW(uint32_t, count);
	library->objects = NEW(uint32_t, count);
	for (uint32_t i = count; i--;) {
		const char *name = library->ar.members.items[i].name;
		uint32_t *first = map_at(&library->first_of_name, key_of(name, strlen(name)));

		library->next_of_name[i] = *first;
		*first = i + 1;
	}
}

static struct library_file *find_library(struct taken *taken, const char *text, size_t length)
{
	SCOPED char *path = text_format("%.*s", (int)length, text);
	struct library_file library = {0};
	struct error ignored;

	EACH (known, &taken->libraries)
		if (strcmp(known->file.path, path) == 0)
			return known;
	if (!file_open(&library.file, path, &ignored))
		return NULL;
	if (!is_ar(library.file.bytes) || !ar_read(&library.ar, library.file.bytes, &ignored)) {
		ar_free(&library.ar);
		file_close(&library.file);
		return NULL;
	}
	index_members(&library);
	vec_push(&taken->libraries, library);
	return vec_last(&taken->libraries);
}

/* lld gives the name that is in a thin library, and the others the path that it leads to. */
static void add_thin_member(struct taken *taken, const struct library_file *library,
			    const char *name, bool is_stored_name)
{
	SCOPED char *beside = path_beside(library->file.path, name);
	SCOPED char *alias = text_format("%s(%s)", library->file.path, name);

	add_file(taken, is_stored_name && path_is_file(beside) ? beside : name, alias);
}

static void add_member(struct taken *taken, struct library_file *library, const char *name)
{
	const uint32_t first = map_get(&library->first_of_name, key_of(name, strlen(name)));
	uint32_t namesakes = 0;

	if (library->ar.is_thin)
		add_thin_member(taken, library, name, first);
	if (library->ar.is_thin || !first)
		return;
	library->mentions[first - 1]++;
	for (uint32_t at = first; at; at = library->next_of_name[at - 1])
		namesakes++;
	for (uint32_t at = first; at; at = library->next_of_name[at - 1]) {
		const struct bytes bytes = library->ar.members.items[at - 1].bytes;

		if (!library->objects[at - 1]) {
			vec_push(&taken->objects,
				 {.name = text_format("%s(%s)", library->file.path, name),
				  .bytes = bytes,
				  .facts = object_examine(bytes),
				  .is_lazy = taken->is_mold});
			library->objects[at - 1] = taken->objects.count;
		}
		taken->objects.items[library->objects[at - 1] - 1].is_doubtful =
			namesakes > (taken->is_mold ? 1 : library->mentions[first - 1]);
	}
}

/* Either name may have brackets of its own, so each is tried. */
static bool read_member(struct taken *taken, const char *line)
{
	for (const char *at = line; (at = strpbrk(at, "()")); at++) {
		const bool is_gnu = *at == ')' && line[0] == '(';
		const bool is_other = *at == '(' && at > line && text_ends_with(line, ")");
		struct library_file *library =
			is_gnu || is_other
				? find_library(taken, line + is_gnu, (size_t)(at - line) - is_gnu)
				: NULL;

		if (!library)
			continue;
		SCOPED char *name = text_format("%.*s", (int)strlen(at + 1) - is_other, at + 1);

		add_member(taken, library, name);
		return true;
	}
	return false;
}

static bool is_temporary(const char *line)
{
	SCOPED char *folder = path_beside(line, ".");

	return text_ends_with(line, ".o") && strchr(line, '/') && path_is_directory(folder);
}

static bool read_line(struct taken *taken, const char *line)
{
	if (word_is(line, "trace:*") && line[strlen(MOLD_PREFIX) - 1] == ' ') {
		taken->is_mold = true;
		line += strlen(MOLD_PREFIX);
	}
	if (path_is_file(line))
		add_file(taken, line, NULL);
	else if (read_member(taken, line))
		return true;
	else if (is_temporary(line))
		taken->has_temporaries = true;
	else
		return false;
	return true;
}

void taken_read_trace(struct taken *taken, const char *path, FILE *rest)
{
	FILE *stream = fopen(path, "r");
	SCOPED char *line = NULL;
	size_t room = 0;

	for (ssize_t length; stream && (length = getline(&line, &room, stream)) > 0;) {
		SCOPED char *text = text_format("%.*s", (int)strcspn(line, "\n"), line);

		if (read_line(taken, text))
			taken->has_answer = true;
		else if (rest && !word_is(text, "trace:*"))
			fwrite(line, 1, (size_t)length, rest);
	}
	if (stream)
		fclose(stream);
}

static void object_free(struct taken_object *object)
{
	free(object->name);
	free(object->alias);
}

/* A line of an input section is "ADDRESS SIZE ALIGNMENT FILE:(SECTION)". */
static void read_map_line(struct map *named, const char *line)
{
	const char *end = strstr(line, "):(");
	int start = 0;

	if (end && sscanf(line, "%*s %*s %*s %n", &start) == 0 && start && line + start < end)
		*map_at(named, key_of(line + start, (size_t)(end + 1 - (line + start)))) = true;
}

void taken_read_map(struct taken *taken, const char *path)
{
	FILE *stream = fopen(path, "r");
	SCOPED char *line = NULL;
	struct map named = {0};
	size_t room = 0;
	uint32_t kept = 0;

	if (!stream) {
		taken->has_answer = false;
		return;
	}
	while (getline(&line, &room, stream) > 0)
		read_map_line(&named, line);
	fclose(stream);
	EACH (object, &taken->objects) {
		const char *name = object->alias ? object->alias : object->name;

		/* What LTO compiled is in the map under another name. */
		if (!object->is_lazy || object->facts.is_lto ||
		    map_get(&named, key_of(name, strlen(name))))
			taken->objects.items[kept++] = *object;
		else
			object_free(object);
	}
	taken->objects.count = kept;
	map_free(&named);
}

void taken_free(struct taken *taken)
{
	EACH (object, &taken->objects)
		object_free(object);
	EACH (library, &taken->libraries) {
		free(library->next_of_name);
		free(library->mentions);
		free(library->objects);
		map_free(&library->first_of_name);
		ar_free(&library->ar);
		file_close(&library->file);
	}
	vec_free(&taken->objects);
	vec_free(&taken->libraries);
	map_free(&taken->seen);
}
