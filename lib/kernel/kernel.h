/* What only a Linux kernel has: modules, as files and built in. */
#pragma once

#include "common/base/vec.h"
#include "common/elf/elf_symbols.h"

/* ---- modules.c ---- */

/* The files that make up a Linux kernel, and the names that DTrace knows them by. */

struct module {
	char *path, *name;
	uint64_t size;
};

typedef VEC(struct module) module_list;

/*
 * Each operand is the kernel, a module, or a folder to search for modules. The kernel comes first
 * in the result, then the modules, largest first. Free the list even after a failure.
 */
bool modules_find(module_list *modules, const char *const *operands, uint32_t count,
		  const struct warning_sink *warnings, struct error *err);
void modules_free(module_list *modules);

/* Where `.ko` starts in the base name of `x.ko`, `x.ko.debug` or `x.ko.xz`; otherwise NULL. */
const char *module_suffix(const char *path);
/* The kernel takes `-` and `_` alike, and spells both `_`. The caller frees the name. */
char *module_name(const char *text, size_t length);

/* ---- builtin_ranges.c ---- */

/* Linux's modules.builtin.ranges, which says where in the kernel each built-in module lies. */

/*
 * The file that a kernel's build or packages leave near it or near the operands, or NULL. The
 * caller frees the path.
 */
char *builtin_ranges_find(const char *kernel, const char *const *operands, uint32_t count);

/* `kernel` has the symbol table. Errors name the file and the line. */
bool builtin_ranges_read(module_ranges *ranges, const char *path, const struct elf *kernel,
			 const struct strings *strings, struct error *err);
