/*
 * With -gctf, GCC 12 and 13 write `char names[4][16]` as 16 arrays of 4. Nothing in a dictionary
 * says so, but its ELF file's .comment names the compilers, and GCC's dictionaries have their
 * marks.
 */
#pragma once

#include "reader/reader.h"

/* Sets the dictionary's `dimensions`, and puts them right unless it was asked for as written. */
void mend_dimensions(struct dictionary *dict);
