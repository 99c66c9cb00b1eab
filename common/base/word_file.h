/*
 * The text files that people type: response files, maps and lists.
 *
 * Words are separated by blanks. Quotes, or a backslash before a blank, a quote or a backslash,
 * keep a word together. A `#` at the start of a word begins a comment. Any line ending will do, and
 * the text is UTF-8 or any other superset of ASCII, or UTF-16 with a byte order mark. A no-break
 * space is a blank, except within a source's name or after an option's `=`.
 */
#pragma once

#include "common/base/vec.h"

struct word {
	char *text;
	uint32_t line;
};

struct word_file {
	VEC(struct word) words;
	char *texts, *end; /* of all the words, in a row */
};

enum word_syntax {
	WORDS,
	WORDS_OR_PATH, /* a line that as a whole names a file is one word, as `find` prints it */
};

/* Errors name the file and the line. Free the result even after a failure. */
bool word_file_read(struct word_file *file, const char *path, enum word_syntax syntax,
		    struct error *err);
void word_file_free(struct word_file *file);

/* How many words from the one at `first` lie on its line; 0 at the end. */
uint32_t word_file_line_length(const struct word_file *file, uint32_t first);
