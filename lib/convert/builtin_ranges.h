/* Linux's modules.builtin.ranges, which says where in the kernel each built-in module lies. */
#pragma once

#include "common/elf/elf_symbols.h"

/*
 * The file that a kernel's build or packages leave near it or near the operands, or NULL. The
 * caller frees the path.
 */
char *builtin_ranges_find(const char *kernel, const char *const *operands, uint32_t count);

/* `kernel` has the symbol table. Errors name the file and the line. */
bool builtin_ranges_read(module_ranges *ranges, const char *path, const struct elf *kernel,
			 const struct strings *strings, struct error *err);
