#include "tools/ctfcc/process.h"

#include <ctype.h>

#include "common/base/buffer.h"
#include "common/base/file.h"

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

void words_split(word_list *words, const char *text)
{
	SCOPED char *word = memory_zeroed(strlen(text) + 1, 1);

	while (*(text += strspn(text, " \t\n\v\f\r"))) {
		size_t length = 0;

		for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
			if (*text == '\\' && text[1])
				word[length++] = *++text;
			else if (quote ? *text == quote : *text == '\'' || *text == '"')
				quote = (char)(quote ? 0 : *text);
			else
				word[length++] = *text;
		}
		word[length] = 0;
		words_add(words, word);
	}
}

/* What we took from a pipe, the compiler would miss. Only Clang reads UTF-16, which has NULs. */
static bool push_response_file(word_list *pending, const char *path)
{
	SCOPED char *text = NULL;
	SCOPED word_list words = {0};
	struct error ignored;
	size_t size;

	if (!path_is_file(path) || !file_read_text(path, &text, &size, &ignored) ||
	    strlen(text) != size)
		return false;
	words_split(&words, text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0));
	while (words.count)
		vec_push(pending, vec_pop(&words));
	return true;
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
