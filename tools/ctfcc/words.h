/* Command lines as lists of words, which the list owns. */
#pragma once

#include "tools/cli/arguments.h"

void words_add(word_list *words, const char *word);
void words_free(word_list *words);

/* As GCC and Clang read a response file: quotes and backslashes join, and nothing is a comment. */
void words_split(word_list *words, const char *text);

/* Adds `word`, or for `@FILE` what that holds. False if it is no regular file that can be read. */
bool words_add_expanded(word_list *words, const char *word);

/* `patterns` is a list with blanks between; one that ends in `*` is a prefix. */
bool word_is(const char *word, const char *patterns);
