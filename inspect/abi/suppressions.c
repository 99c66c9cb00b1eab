/*
 * A file may accept thousands of changes by name. So each entry is filed under its text up to the
 * first wildcard, and a change tries only the entries under some start of its own name:
 *
 *	enum error ERROR_*	is filed under "error ERROR_"
 */
#include <fnmatch.h>

#include "common/base/hash.h"
#include "common/base/text.h"
#include "inspect/abi/policy.h"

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

	if (count > 1 && strcmp(words->text, "growing") == 0) {
		if (count != 3 || strcmp(words[1].text, "struct") != 0)
			return error_set(err, "%s:%u: expected 'growing struct' and a name", path,
					 entry.line);
		entry.is_for_growth = true;
		words++;
		count--;
	}
	for (size_t i = 0; i < COUNT_OF(topic_words); i++) {
		if (strcmp(words->text, topic_words[i].word) != 0)
			continue;
		entry.topic = topic_words[i].topic;
		entry.keyword = entry.is_for_growth ? NULL : topic_words[i].keyword;
	}
	if (entry.topic == TOPIC_ANY && count > 1)
		return error_set(err,
				 "%s:%u: '%s' is not one of struct, union, enum, typedef, type, "
				 "growing, function, variable, symbol, version and library",
				 path, words->line, words->text);
	if (entry.topic != TOPIC_ANY && count == 1)
		return error_set(err, "%s:%u: '%s' needs a name", path, words->line, words->text);
	if (count > (entry.topic == TOPIC_TYPE ? 3 : 2))
		return error_set(err, "%s:%u: '%s' follows the entry; a comment starts with #",
				 path, words->line, words[entry.topic == TOPIC_TYPE ? 3 : 2].text);
	entry.name = keep(policy, words[count > 1].text);
	entry.part = count == 3 ? keep(policy, words[2].text) : NULL;
	SCOPED char *text = text_format("%s%s%s", entry.name, entry.part ? " " : "",
					entry.part ? entry.part : "");
	uint64_t key = 0;

	entry.text = string_text(policy->strings, text_intern(policy->strings, "%s%s%s%s",
							      entry.is_for_growth ? "growing " : "",
							      count > 1 ? words->text : "",
							      count > 1 ? " " : "", text));
	for (const char *at = text; !strchr("*?[\\", *at); at++)
		key = hash_add(key, (uint8_t)*at);
	entry.next = map_get(&policy->first_suppression, key);
	vec_push(&policy->suppressions, entry);
	*map_at(&policy->first_suppression, key) = policy->suppressions.count;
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

static bool glob_matches(const struct policy *policy, const char *glob, string_id name)
{
	return name && fnmatch(glob, string_text(policy->strings, name), 0) == 0;
}

static bool covers(const struct policy *policy, const struct suppression *entry,
		   const struct change_name *change, string_id name)
{
	return (entry->topic == TOPIC_ANY ? change->name : entry->topic == change->topic) &&
	       (!entry->keyword || strcmp(entry->keyword, change->keyword) == 0) &&
	       (!entry->is_for_growth || change->is_growth) &&
	       (!entry->part || glob_matches(policy, entry->part, change->part)) &&
	       glob_matches(policy, entry->name, name);
}

static bool accepts_as(struct policy *policy, const struct change_name *change, string_id name)
{
	SCOPED char *text = text_format("%s %s", string_text(policy->strings, name),
					string_text(policy->strings, change->part));
	uint64_t key = 0;
	bool is_covered = false;

	for (size_t i = 0; name && (!i || text[i - 1]); key = hash_add(key, (uint8_t)text[i++])) {
		for (uint32_t place = map_get(&policy->first_suppression, key); place;) {
			struct suppression *entry = &policy->suppressions.items[place - 1];

			if (covers(policy, entry, change, name))
				entry->is_used = is_covered = true;
			place = entry->next;
		}
	}
	return is_covered;
}

/* `f@V1` also names `f@@V1`, since a version stops being the default as time goes by. */
bool policy_accepts(struct policy *policy, const struct change_name *change)
{
	const char *name = string_text(policy->strings, change->name), *marks = strstr(name, "@@");
	const string_id names[] = {
		change->name, change->short_name == change->name ? NO_NAME : change->short_name,
		marks ? text_intern(policy->strings, "%.*s%s", (int)(marks - name), name, marks + 1)
		      : NO_NAME};
	bool is_covered =
		change->topic != TOPIC_TYPE &&
		accepts_as(policy, &(struct change_name){.topic = TOPIC_FILE, .keyword = ""},
			   change->library);

	for (size_t i = 0; policy->suppressions.count && i < COUNT_OF(names); i++)
		is_covered |= accepts_as(policy, change, names[i]);
	return is_covered;
}
