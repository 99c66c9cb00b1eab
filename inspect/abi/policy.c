#include "inspect/abi/policy.h"

#include <fnmatch.h>
#include <glob.h>

#include "common/base/text.h"

/* ---- Opaque types ---- */

static void add_folder_pattern(struct buffer *pattern, const char *folder)
{
	for (const char *at = folder; *at; at++) {
		if (strchr("*?[\\", *at))
			text_append(pattern, "\\");
		buffer_append(pattern, at, 1);
	}
}

/* Headers are installed elsewhere than they were compiled, so only base names can be matched. */
bool policy_add_headers(struct policy *policy, const char *folder, struct error *err)
{
	enum { MAX_DEPTH = 12 }; /* links may form a loop */
	SCOPED struct buffer pattern = {0};
	size_t files = 0;
	bool has_folders = true;

	if (!path_is_directory(folder))
		return error_set(err, "%s: is not a folder", folder);
	add_folder_pattern(&pattern, folder);
	for (int depth = 0; has_folders && depth < MAX_DEPTH; depth++) {
		glob_t found = {0};

		text_append(&pattern, "/*");
		has_folders = false;
		glob(text_of(&pattern), GLOB_MARK | GLOB_NOSORT, NULL, &found);
		for (size_t i = 0; i < found.gl_pathc; i++) {
			const char *path = found.gl_pathv[i];

			has_folders |= text_ends_with(path, "/");
			if (text_ends_with(path, "/") || text_ends_with(path, ".c"))
				continue;
			*map_at(&policy->headers,
				string_intern(policy->strings, path_base_name(path))) = true;
			files++;
		}
		globfree(&found);
	}
	return files ||
	       error_set(err, "%s: holds no headers, so every type would be opaque", folder);
}

bool policy_names_opaque(const struct policy *policy, const struct type *type)
{
	const char *keyword = type_keyword(type);

	if (!type->name || (!*keyword && type->kind != KIND_TYPEDEF))
		return false;
	EACH (glob, &policy->opaque) {
		const bool has_keyword = *keyword && strncmp(*glob, keyword, strlen(keyword)) == 0;

		if (fnmatch(*glob + (has_keyword ? strlen(keyword) : 0),
			    string_text(policy->strings, type->name), 0) == 0)
			return true;
	}
	return false;
}

bool policy_is_private(const struct policy *policy, const struct interface *interface, type_id id)
{
	const struct type *bare = interface_bare(interface, id), *named = bare;

	if (!policy->headers.count || !kind_has_tag(bare->kind))
		return false;
	/* A type without a tag is defined where its typedef is. */
	for (const struct type *type = interface_type(interface, id); !bare->name && type != bare;
	     type = interface_type(interface, type->ref))
		named = type->kind == KIND_TYPEDEF ? type : named;
	const uint64_t key = type_name_key(named);
	const uint32_t first = map_get(&interface->first_source, key);

	for (uint32_t i = first; i && i <= interface->sources.count; i++) {
		const struct type_source *source = &interface->sources.items[i - 1];

		if (source->key != key)
			break;
		if (map_get(&policy->headers, string_intern(policy->strings, source->file)))
			return false;
	}
	return first;
}

/* ---- Lists of symbols ---- */

bool policy_add_symbols(struct policy *policy, const char *path, struct error *err)
{
	struct word_file file;
	bool ok = word_file_read(&file, path, WORDS, err);

	for (uint32_t at = 0, count; ok && (count = word_file_line_length(&file, at));
	     at += count) {
		const struct word *words = &file.words.items[at];
		const bool has_crc = strncmp(words->text, "0x", 2) == 0; /* as in Module.symvers */

		if (has_crc ? count < 2 : count > 1)
			ok = error_set(err, "%s:%u: expected a name, or a checksum and then a name",
				       path, words->line);
		else
			*map_at(&policy->symbols,
				string_intern(policy->strings, words[has_crc].text)) = true;
	}
	ok = ok && (file.words.count || error_set(err, "%s: names no symbols", path));
	word_file_free(&file);
	return ok;
}

void policy_select(const struct policy *policy, struct interface *interface)
{
	uint32_t kept = 0;

	EACH (symbol, &interface->exports)
		if (!policy->symbols.count || map_get(&policy->symbols, symbol->name))
			interface->exports.items[kept++] = *symbol;
	interface->exports.count = kept;
}

/* ---- Suppressions ---- */

static const struct topic_word {
	const char *word;
	enum topic topic;
	const char *keyword;
} topic_words[] = {
	{"struct", TOPIC_TYPE, "struct "}, {"union", TOPIC_TYPE, "union "},
	{"enum", TOPIC_TYPE, "enum "},	   {"typedef", TOPIC_TYPE, "typedef "},
	{"type", TOPIC_TYPE, NULL},	   {"symbol", TOPIC_SYMBOL, NULL},
	{"function", TOPIC_SYMBOL, NULL},  {"variable", TOPIC_SYMBOL, NULL},
	{"label", TOPIC_SYMBOL, NULL},	   {"thread-local", TOPIC_SYMBOL, NULL},
	{"version", TOPIC_VERSION, NULL},  {"library", TOPIC_FILE, NULL},
};

static const char *keep(const struct policy *policy, const char *text)
{
	return string_text(policy->strings, string_intern(policy->strings, text));
}

static bool add_suppression(struct policy *policy, const char *path, const struct word *words,
			    uint32_t count, struct error *err)
{
	struct suppression entry = {.path = path, .line = words->line, .topic = TOPIC_ANY};

	for (size_t i = 0; i < COUNT_OF(topic_words); i++) {
		if (strcmp(words->text, topic_words[i].word) != 0)
			continue;
		entry.topic = topic_words[i].topic;
		entry.keyword = topic_words[i].keyword;
	}
	if (entry.topic == TOPIC_ANY && count > 1)
		return error_set(err,
				 "%s:%u: '%s' is not one of struct, union, enum, typedef, type, "
				 "function, variable, symbol, version and library",
				 path, words->line, words->text);
	if (entry.topic != TOPIC_ANY && count == 1)
		return error_set(err, "%s:%u: '%s' needs a name", path, words->line, words->text);
	if (count > (entry.topic == TOPIC_TYPE ? 3 : 2))
		return error_set(err, "%s:%u: '%s' follows the entry; a comment starts with #",
				 path, words->line, words[entry.topic == TOPIC_TYPE ? 3 : 2].text);
	entry.name = keep(policy, words[count > 1].text);
	entry.part = count == 3 ? keep(policy, words[2].text) : NULL;
	entry.text =
		string_text(policy->strings,
			    text_intern(policy->strings, "%s%s%s%s%s", count > 1 ? words->text : "",
					count > 1 ? " " : "", entry.name, entry.part ? " " : "",
					entry.part ? entry.part : ""));
	vec_push(&policy->suppressions, entry);
	return true;
}

bool policy_add_suppressions(struct policy *policy, const char *path, struct error *err)
{
	struct word_file file;
	bool ok = word_file_read(&file, path, WORDS, err);

	for (uint32_t at = 0, count; ok && (count = word_file_line_length(&file, at)); at += count)
		ok = add_suppression(policy, path, &file.words.items[at], count, err);
	word_file_free(&file);
	return ok;
}

void policy_free(struct policy *policy)
{
	vec_free(&policy->opaque);
	map_free(&policy->headers);
	map_free(&policy->symbols);
	vec_free(&policy->suppressions);
}
