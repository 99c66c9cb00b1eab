/* A file's DWARF as CTF in memory, so that questions about it need no earlier step. */
#pragma once

#include "common/base/buffer.h"
#include "lib/abi/dwarf_types.h"

struct dwarf_view {
	struct buffer ctf; /* empty if the file has no DWARF for C */
	uint8_t pointer_size;
};

/* `view` is zeroed, and the caller frees its buffer. Errors name the file. */
bool view_convert(struct dwarf_view *view, const char *path, struct dwarf_request request,
		  const struct warning_sink *warnings, struct error *err);
