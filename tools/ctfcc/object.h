/* What a file that was compiled or linked has to offer. */
#pragma once

#include "common/base/bytes.h"
#include "common/base/error.h"

struct object_facts {
	bool is_elf;
	bool is_relocatable; /* or LLVM bitcode */
	bool is_lto;	     /* so its code and its DWARF are made when it is linked */
	bool is_marked;	     /* see object_mark() */
	bool is_c;	     /* by the name of its source; not sought if it has CTF */
	bool has_dwarf, has_ctf, has_symtab;
};

/* All false for what cannot be read. */
struct object_facts object_examine(struct bytes bytes);
struct object_facts object_examine_path(const char *path);

/* An LTO object cannot do without its debug data. This notes for the link that it is only ours. */
bool object_mark(const char *path, struct error *err);
