/* What a file that was compiled or linked is. */
#pragma once

#include <stdbool.h>

struct object_facts {
	bool is_elf;
	bool is_linker_input; /* an object or a static library, or a file that cannot be read */
	bool lacks_code;      /* an LTO object, whose code is made when it is linked */
	bool has_dwarf;	      /* or, for GCC's LTO, what becomes that */
};

struct object_facts object_examine(const char *path);
