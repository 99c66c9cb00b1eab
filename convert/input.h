/* A file to convert, and where its DWARF is. */
#pragma once

#include "common/model/symtab.h"
#include "convert/dwarf/debug_files.h"

struct input_options {
	const char *debug_file; /* NULL to search for one if need be */
	struct debug_folders folders;
	bool defers_symbols; /* of a file with DWARF, so that both can be read at once */
	bool unpacks;	     /* a compressed file is read as its content */
};

enum input_kind {
	INPUT_DWARF,
	INPUT_NOT_C,	       /* no DWARF, and no sign of C */
	INPUT_NOTHING_TO_TELL, /* C for which the compiler had nothing to describe */
	INPUT_DWARF_MISSING,
	INPUT_LTO, /* intermediate code, which gets its DWARF when it is linked */
};

/* It must not move while it is open. */
struct input {
	struct file file;
	struct elf elf; /* not open for LLVM bitcode */
	enum input_kind kind;
	bool has_deferred_symbols;
	struct error search_failure; /* for INPUT_DWARF_MISSING: the debug files tried, or empty */
	struct debug_file separate;
};

/*
 * `input` is zeroed, but for its open `file`. Also reads the fullest symbol table there is, in the
 * file or its debug file. Errors name the file. Close the input and free the table even after a
 * failure.
 */
bool input_read_headers(struct input *input, const struct input_options *options,
			const struct strings *strings, struct symtab *symtab, struct error *err);
/* For when that was deferred. Errors do not name the file. */
bool input_read_symbols(const struct input *input, const struct strings *strings,
			struct symtab *symtab, struct error *err);
void input_close(struct input *input);

/* The machine. Bare CTF can state its pointer size, and so follows the DWARF, not the header. */
struct target input_target(const struct input *input, bool is_raw);

/* Whether an STT_FILE name is that of C which the program's author compiled. */
bool is_own_c_source(const char *name);
