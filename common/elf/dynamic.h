/* What a linked file tells the loader, and what must agree between it and its callers. */
#pragma once

#include "common/base/file.h"
#include "common/base/map.h"
#include "common/base/string_pool.h"
#include "common/elf/elf_file.h"

/* ---- dynamic.c ---- */

enum { VERSION_HIDDEN = 0x8000, FIRST_VERSION = 2 }; /* in a symbol's version number */

struct elf_dynamic {
	string_id soname;
	index_list needed;   /* the names of libraries */
	index_list versions; /* that it defines; the first is for programs that ask for none */
	struct map defined_versions, needed_versions; /* from a number to a name */
	bool binds_to_itself;			      /* it was linked with -Bsymbolic */
	bool is_program;
};

/* A file that is not dynamic gives nothing. Errors do not name it. Free it even after a failure. */
bool elf_read_dynamic(struct elf_dynamic *dynamic, const struct elf *elf,
		      const struct strings *strings, struct error *err);
void elf_dynamic_free(struct elf_dynamic *dynamic);

/* All that for a file, which may be a compressed module. */
struct linked_elf {
	struct file file;
	struct elf elf;
	struct elf_dynamic dynamic;
};

/* Errors name the file. Close it even after a failure. */
bool linked_elf_open(struct linked_elf *linked, const char *path, const struct strings *strings,
		     struct error *err);
void linked_elf_close(struct linked_elf *linked);

typedef VEC(struct import { string_id name, version; }) import_list;

/* The symbols that it takes from other files. A program's variables may be copies, so they count.
 */
void elf_list_imports(import_list *imports, const struct elf *elf,
		      const struct elf_dynamic *dynamic, const struct strings *strings);

/* ---- calling_flags.c ---- */

/* Some machines have several calling conventions. Each fact is a number, or 0 if it is not stated.
 */
enum calling_fact { CALLING_FLOATS, CALLING_WIDE_VALUES, CALLING_VARIANT, CALLING_FACT_COUNT };

/* The numbers are our own, and baselines keep them. */
void elf_read_calling_facts(const struct elf *elf, uint8_t facts[CALLING_FACT_COUNT]);
