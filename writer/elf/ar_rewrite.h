#pragma once

#include "common/base/buffer.h"
#include "common/base/file.h"
#include "common/elf/ar.h"

/* What becomes of one member. A zeroed one leaves it as it is. */
struct ar_change {
	struct buffer content; /* if not empty, its new bytes, which define the same symbols */
	struct ar_change
		*inner; /* in a thin library: that of the other library's member which it is */
	bool is_listed; /* by a thin library */
	uint64_t header_offset, size; /* ar_rewrite() sets these */
};

/*
 * Writes `library` to `path`, with a change for each member. A thin library gets its members'
 * present sizes and places, so the libraries that it names must be rewritten first.
 */
bool ar_rewrite(const struct file *library, const struct ar *ar, struct ar_change *changes,
		const char *path, struct error *err);
