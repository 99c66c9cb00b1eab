/*
 * Which of a merge's operands went into the linked file. An object did, unless its symbols
 *contradict the file's. A library's member did if the file has a global that only it can have
 *brought:
 *
 *	linked file	main.o		libx.a(used.o)	libx.a(spare.o)
 *	main		main
 *	used, 11 bytes	needs used	used, 11 bytes	used, 40 bytes; other
 *
 * A stripped file has too few symbols for that, and so has one after LTO or --gc-sections. There we
 *do as the linker did, and take the first member that defines each symbol which is still needed.
 */
#pragma once

#include "lib/merge/inputs.h"

struct link_result {
	const struct elf *elf; /* of the file that `symtab` is from */
	const struct symtab *symtab;
};

/*
 * Sets the use of each operand that was not linked to USE_NOTHING. Adds to `doubts` what the user
 * should hear of: an operand that is not of this link, or a symbol that came from no operand.
 */
void find_linked_operands(struct inputs *inputs, struct link_result linked, doubt_list *doubts);
