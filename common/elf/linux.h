/* What is particular to the ELF files of Linux and its modules. */
#pragma once

#include "common/base/map.h"
#include "common/base/string_pool.h"
#include "common/elf/elf_file.h"

/* The members of DTrace's kernel archive, beside one for each module. */
#define LINUX_IMAGE_NAME "vmlinux"
#define LINUX_PARENT_NAME "shared_ctf"

#define LINUX_PER_CPU_SECTION ".data..percpu"
/* A signed module ends with this, after the last of its ELF content. */
#define LINUX_MODULE_SIGNATURE "~Module signature appended~\n"
/* EXPORT_SYMBOL(f) puts a symbol of this name, and `_f`, in a section of this name. */
#define LINUX_EXPORTS "__ksymtab"

/* The first is ours, and the rest are Linux's own. */
enum {
	KFUNC_IS_LISTED = 1,
	KFUNC_IS_FAST = 1 << 12,
	KFUNC_RETURNS_ARENA = 1 << 13, /* and the next two bits are for its first parameters */
};
enum { ARENA_PARTS = 3 };

/* If a symbol marks where Linux wants a function's id, that function's name. */
string_id linux_wanted_function(const char *symbol, const struct strings *strings);

/* Maps the name of each function that a kernel or module offers to BPF programs to those flags. */
void linux_find_kfuncs(struct map *kfuncs, const struct elf *elf, const struct strings *strings);
