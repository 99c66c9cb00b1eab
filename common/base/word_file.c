#include "common/base/word_file.h"

#include "common/base/buffer.h"
#include "common/base/file.h"

static void append_utf8(struct buffer *out, uint32_t code)
{
	const unsigned extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;

	buffer_uint(out, extra ? (0xff80U >> extra & 0xff) | code >> (6 * extra) : code, 1);
	for (unsigned i = extra; i-- > 0;)
		buffer_uint(out, 0x80 | (code >> (6 * i) & 0x3f), 1);
}

/* PowerShell's `>` and Notepad write UTF-16. */
static void convert_utf16(char **text, size_t *size)
{
	const struct bytes bytes = {(const uint8_t *)*text, *size};
	struct cursor in = cursor_over(bytes, bytes_start_with(bytes, "\xfe\xff"));
	struct buffer out = {0};

	if (cursor_u16(&in) != 0xfeff)
		return;
	while (cursor_left(&in)) {
		uint32_t code = cursor_u16(&in);

		if (code >= 0xd800 && code < 0xdc00)
			code = 0x10000 + ((code & 0x3ff) << 10 | (cursor_u16(&in) & 0x3ffU));
		append_utf8(&out, code);
	}
	*size = out.size;
	buffer_uint(&out, 0, 1);
	free(*text);
	*text = (char *)out.data;
}

/* The length of the blank at `at`, or 0. Text copied from a page has no-break spaces. */
static size_t blank_length(const char *at)
{
	if (*at && strchr(" \t\f\v\x1a", *at))
		return 1;
	return strncmp(at, "\xc2\xa0", 2) == 0 ? 2 : strncmp(at, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static char *skip_blanks(char *at)
{
	while (blank_length(at))
		at += blank_length(at);
	return at;
}

/* Returns what follows the word, or NULL if a quote is left open. */
static char *read_word(char *at, struct buffer *word)
{
	char quote = 0;

	for (; *at && (quote || !blank_length(at)); at++) {
		if (*at == '\\' && quote != '\'' && at[1] && strchr(" \t\"'\\#", at[1]))
			buffer_append(word, ++at, 1);
		else if (*at == quote)
			quote = 0;
		else if (!quote && (*at == '"' || *at == '\''))
			quote = *at;
		else
			buffer_append(word, at, 1);
	}
	buffer_uint(word, 0, 1);
	return quote ? NULL : at;
}

static bool split_line(struct word_file *file, char *line, uint32_t number, enum word_syntax syntax)
{
	char *at = skip_blanks(line);

	for (size_t end = strlen(at); end && (at[end - 1] == ' ' || at[end - 1] == '\t');)
		at[--end] = 0;
	if (syntax == WORDS_OR_PATH && strpbrk(at, " \t'\"\\#") && path_is_file(at)) {
		vec_push(&file->words, {text_format("%s", at), number});
		return true;
	}
	/* A backslash that continues a line, as in a makefile, changes nothing. */
	while (*at && *at != '#' && strcmp(at, "\\") != 0) {
		struct buffer word = {0};

		at = read_word(at, &word);
		vec_push(&file->words, {(char *)word.data, number});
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
	convert_utf16(&text, &size);
	if (strlen(text) != size)
		return error_set(err, "%s: is not a text file: it holds a NUL byte", path);
	char *line = text;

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
	EACH (word, &file->words)
		free(word->text);
	vec_free(&file->words);
}

uint32_t word_file_line_length(const struct word_file *file, uint32_t first)
{
	uint32_t end = first;

	while (end < file->words.count &&
	       file->words.items[end].line == file->words.items[first].line)
		end++;
	return end - first;
}
