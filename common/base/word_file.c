#include "common/base/word_file.h"

#include <iconv.h>

#include "common/base/file.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* PowerShell's `>` and Notepad write UTF-16, and mark it. */
static bool decode_utf16(char **text, size_t *size)
{
	size_t left = *size, room = 2 * *size;
	char *decoded = memory_zeroed(room + 1, 1), *in = *text, *out = decoded;
	iconv_t decoder = iconv_open("UTF-8", "UTF-16");
	const bool is_open = (intptr_t)decoder != -1;
	const bool ok = is_open && iconv(decoder, &in, &left, &out, &room) != (size_t)-1;

	if (is_open)
		iconv_close(decoder);
	free(*text);
	*text = decoded;
	*size = (size_t)(out - decoded);
	return ok;
}

/* The length of the blank at `at`, or 0. Text copied from a page has no-break spaces. */
static size_t blank_length(const char *at)
{
	if ((unsigned char)*at < 0x80)
		return *at && *at <= ' ' && strchr(" \t\f\v\x1a", *at);
	return strncmp(at, NO_BREAK_SPACE, 2) == 0   ? 2
	       : strncmp(at, "\xef\xbb\xbf", 3) == 0 ? 3
						     : 0;
}

static char *skip_blanks(char *at)
{
	while (blank_length(at))
		at += blank_length(at);
	return at;
}

struct line {
	enum word_syntax syntax;
	bool has_plain_blank, ends_in_source;
};

/* Whether `at` is a no-break space that belongs to the word from `start`, and is no mere blank. */
static bool is_inside_name(const struct line *line, const char *start, const char *at)
{
	if (strncmp(at, NO_BREAK_SPACE, 2) != 0 || !at[2] || blank_length(at + 2) || at[2] == '#')
		return false;
	const size_t length = (size_t)(at - start);

	if (line->syntax == WORDS_OR_PATH) /* an option's value */
		return *start == '-' && memchr(start, '=', length) && !strchr("-@\"'", at[2]);
	/* The name of a source, or of a child. */
	return (length < 2 || strncmp(at - 2, ".c", 2) != 0) &&
	       (line->has_plain_blank || line->ends_in_source);
}

/* Copies the word to `*end`, and moves that. Returns what follows the word, or NULL if a quote is
 * left open. */
static char *read_word(char *at, const struct line *line, char **end)
{
	char *out = *end;
	const char *start = at;
	char quote = 0;

	for (; *at && (quote || !blank_length(at) || is_inside_name(line, start, at)); at++) {
		if (*at == '\\' && quote != '\'' && at[1] && strchr(" \t\"'\\#", at[1]))
			*out++ = *++at;
		else if (*at == quote)
			quote = 0;
		else if (!quote && (*at == '"' || *at == '\''))
			quote = *at;
		else
			*out++ = *at;
	}
	*out = 0;
	*end = out + 1;
	return quote ? NULL : at;
}

static bool split_line(struct word_file *file, char *line, uint32_t number, enum word_syntax syntax)
{
	char *at = skip_blanks(line);

	for (size_t end = strlen(at); end && (at[end - 1] == ' ' || at[end - 1] == '\t');)
		at[--end] = 0;
	if (syntax == WORDS_OR_PATH && strpbrk(at, " \t'\"\\#" NO_BREAK_SPACE) &&
	    path_is_file(at)) {
		vec_push(&file->words, {file->end, number});
		file->end = stpcpy(file->end, at) + 1;
		return true;
	}
	const struct line facts = {syntax, strpbrk(at, " \t"), text_ends_with(at, ".c")};

	/* A backslash that continues a line, as in a makefile, changes nothing. */
	while (*at && *at != '#' && strcmp(at, "\\") != 0) {
		vec_push(&file->words, {file->end, number});
		at = read_word(at, &facts, &file->end);
		if (!at)
			return false;
		at = skip_blanks(at);
	}
	return true;
}

bool word_file_read(struct word_file *file, const char *path, enum word_syntax syntax,
		    struct error *err)
{
	SCOPED char *text = NULL;
	size_t size;

	*file = (struct word_file){0};
	if (!file_read_text(path, &text, &size, err))
		return false;
	if ((strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0) &&
	    !decode_utf16(&text, &size))
		return error_set(err, "%s: is marked as UTF-16, but is damaged or cut short", path);
	if (strlen(text) != size)
		return error_set(err, "%s: is not a text file: it holds a NUL byte", path);
	char *line = text;

	file->texts = file->end = memory_resize(NULL, size + 1, 1);
	for (uint32_t number = 1; *line; number++) {
		char *end = line + strcspn(line, "\r\n");
		char *next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end ? 1 : 0);

		*end = 0;
		if (!split_line(file, line, number, syntax))
			return error_set(err, "%s:%u: a quote is not closed", path, number);
		line = next;
	}
	return true;
}

void word_file_free(struct word_file *file)
{
	free(file->texts);
	vec_free(&file->words);
	file->texts = NULL;
}

uint32_t word_file_line_length(const struct word_file *file, uint32_t first)
{
	uint32_t end = first;

	while (end < file->words.count &&
	       file->words.items[end].line == file->words.items[first].line)
		end++;
	return end - first;
}
