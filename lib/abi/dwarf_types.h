/* A file's DWARF, merged in memory. */
#pragma once

#include "common/base/error.h"
#include "common/format/format.h"
#include "common/model/family.h"
#include "common/model/losses.h"

struct dwarf_request {
	const struct strings *strings;
	const char *debug_root, *debug_cache;
	uint32_t threads;
	const struct format *format;
	const struct kept_facts *keeps;
	const struct losses *losses;
};

struct dwarf_types {
	struct family family;
	VEC(struct defined_type {
		struct type type; /* only its kind and name */
		string_id file;
	}) sources;
	struct target target;
	bool has_c;
	bool is_missing; /* the file has lost its DWARF, or never had any for its C */
};

/* `types` is zeroed. Errors name the file. Free it even after a failure. */
bool dwarf_types_read(struct dwarf_types *types, const char *path,
		      const struct dwarf_request *request, struct error *err);
void dwarf_types_free(struct dwarf_types *types);
