/* The driver of ctf2dwarf: stored types and a table of symbols -> a debug file. */
#pragma once

#include "reader/typing.h"
#include "writer/dwarf/debug_image.h"

/* ---- debug_file.c ---- */

struct debug_request {
	struct types_request types;
	const char *output; /* or else NULL, and `folder` takes it under its build id */
	const char *folder;
	const char *symbols;   /* a list of addresses, or NULL for the file's own */
	uint64_t slide;	       /* by which that list's addresses exceed the linker's */
	struct bytes build_id; /* if not empty, the one that the file has, or is to be given */
	struct team team;
};

/* Errors name the file. A real debug file is never replaced: that is ERROR_HAS_DEBUG_FILE. */
bool debug_file_make(const struct debug_request *request, struct error *err);

/* ---- own_symbols.c ---- */

/*
 * From .symtab, or else .dynsym and MiniDebugInfo. So far a symbol's unit is the index of a
 * dictionary, or counts on from the last of those into the units that this adds.
 */
bool own_symbols_read(struct debug_image *image, const struct typing *typing, struct error *err);

/* Gives the symbol that type, unless its kind or its size shows that the type is another's. */
void debug_symbol_bind(struct debug_symbol *symbol, const struct typed_symbol *typed,
		       const struct types *types);

/* ---- symbol_list.c ---- */

/*
 * Reads System.map, /proc/kallsyms or the output of nm into `image`: its symbols, sections that
 * cover them, and a header if it has none. Fails if the list is not that of these types.
 */
bool symbol_list_read(struct debug_image *image, const struct debug_request *request,
		      const struct typing *typing, struct error *err);

/* ---- core.c ---- */

struct mapped_file {
	const char *path;
	struct bytes build_id; /* empty if the core does not tell */
	bool is_known_elf;
};

/* Each once, but none that is known to be data. They borrow from the core. */
typedef VEC(struct mapped_file) mapped_files;

/* Errors do not name the core. */
bool core_list_files(mapped_files *files, const struct elf *core, struct error *err);
