#include "tools/ctfcc/words.h"

#include "common/base/file.h"
#include "common/base/word_file.h"

enum { MAX_RESPONSE_FILES = 2000 }; /* as in GCC */

void words_add(word_list *words, const char *word)
{
	vec_push(words, memory_copy(word, strlen(word) + 1));
}

void words_free(word_list *words)
{
	EACH (word, words)
		free(*word);
	vec_free(words);
}

static bool push_response_file(word_list *pending, const char *path)
{
	struct word_file file = {0};
	struct error ignored;
	/* What we took from a pipe, the compiler would miss. */
	const bool ok = path_is_file(path) && word_file_read(&file, path, WORDS, &ignored);

	while (ok && file.words.count)
		vec_push(pending, vec_pop(&file.words).text);
	word_file_free(&file);
	return ok;
}

bool words_add_expanded(word_list *words, const char *word)
{
	word_list pending = {0}; /* last first */
	uint32_t files = 0;
	bool ok = true;

	words_add(&pending, word);
	while (ok && pending.count) {
		SCOPED char *next = vec_pop(&pending);

		if (next[0] == '@')
			ok = files++ < MAX_RESPONSE_FILES && push_response_file(&pending, next + 1);
		else
			words_add(words, next);
	}
	words_free(&pending);
	return ok;
}

bool word_is(const char *word, const char *patterns)
{
	while (*patterns) {
		const size_t length = strcspn(patterns, " ");
		const bool is_prefix = patterns[length - 1] == '*';

		if (strncmp(word, patterns, length - is_prefix) == 0 &&
		    (is_prefix || !word[length]))
			return true;
		patterns += length + (patterns[length] == ' ');
	}
	return false;
}
