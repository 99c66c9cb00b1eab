/* The files that make up a Linux kernel, and the names that DTrace knows them by. */
#pragma once

#include "common/base/vec.h"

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

/* The kernel takes `-` and `_` alike, and spells both `_`. The caller frees the name. */
char *module_name(const char *text, size_t length);
