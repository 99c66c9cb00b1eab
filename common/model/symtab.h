/* A file's defined functions and data, as its linker left them. */
#pragma once

#include "common/base/map.h"
#include "common/base/string_pool.h"
#include "common/base/vec.h"

enum symbol_kind { SYMBOL_DATA, SYMBOL_FUNCTION, SYMBOL_KIND_COUNT };

/* From the weakest claim on a name to the strongest. */
enum linkage {
	LINKAGE_DECLARED, /* a declaration of something defined elsewhere */
	LINKAGE_INLINE,	  /* an external definition that may have left no code */
	LINKAGE_WEAK,
	LINKAGE_COMMON,
	LINKAGE_EXTERNAL, /* a definition; whether it is weak is not known */
	LINKAGE_STRONG,
	LINKAGE_LOCAL, /* competes with none of the above */
};

struct symtab_entry {
	/* In an object, each section is given its own range of addresses. */
	uint64_t address, size;
	string_id name;	   /* without its version */
	string_id file;	   /* for a local, the base name in the latest STT_FILE */
	uint32_t file_run; /* counts STT_FILE symbols, which may repeat a name */
	uint32_t index;	   /* in the ELF table */
	uint8_t kind, linkage;
	bool has_slot;	       /* in CTF's tables in symbol order; TLS and IFUNC have none */
	bool is_slot_disputed; /* libctf gives it none from 2.45 on */
	bool has_address;      /* one that DWARF would give too */
	bool is_thread_local;
	bool is_indirect; /* IFUNC: the address is that of a resolver, whose type differs */
	bool is_versioned : 1, is_old_version : 1;
	/* What its name says, since looking at that later would miss the processor's cache. */
	bool has_suffix : 1; /* after a dot */
	bool is_prefix : 1;  /* Linux's `__pfx_f` or `__cfi_f`: the padding before `f` */
	bool is_btf_id : 1;  /* see linux_wanted_function() */
};

/* In the ELF table's order. */
struct symtab {
	VEC(struct symtab_entry) entries;
	VEC(string_id) files;		   /* base names of all STT_FILE symbols */
	uint64_t thread_start, thread_end; /* in a linked file, where its thread-local data lies */
	bool is_present;
	bool has_redzones; /* built with Clang's AddressSanitizer, whose sizes count padding */
};

/* Addresses that belong to a module which is built into a kernel. */
struct module_range {
	uint64_t start, end;
	string_id module;
};

/* In order of address. Two are either apart, or the same but for their modules. */
typedef VEC(struct module_range) module_ranges;

void symtab_free(struct symtab *symtab);
/* Whether the symbols that have slots are the same, and in the same order. */
bool symtab_same_slots(const struct symtab *a, const struct symtab *b);

/* A map from a name and an address, which identify a symbol in any of a file's tables. */
struct symbol_index {
	struct map addresses, values;
};

/* As map_at() and map_get(). */
uint32_t *symbol_index_at(struct symbol_index *index, string_id name, uint64_t address);
uint32_t symbol_index_get(const struct symbol_index *index, string_id name, uint64_t address);
void symbol_index_free(struct symbol_index *index);

/*
 * The length of the name in the source, for a symbol that the toolchain only renamed, such as
 * `count.lto_priv.0` or `grow.cfi`. Otherwise the whole length.
 */
size_t symbol_source_length(const char *name);
/* Whether a word marks it as renamed. A bare number may also mark a function's own static. */
bool symbol_is_renamed(const char *name);
/* Whether the name is that of a clone or a part, such as `f.isra.0`, whose signature may differ. */
bool symbol_is_clone(const char *name);

/* Whether it is spelled as C++, Rust or Swift spell names for the linker. */
static inline bool symbol_is_mangled(const char *name)
{
	return (name[0] == '_' && name[1] == 'Z') || strncmp(name, "_RN", 3) == 0 ||
	       strncmp(name, "_RI", 3) == 0 || strncmp(name, "$s", 2) == 0;
}
