#pragma once

#include "common/base/buffer.h"
#include "common/base/file.h"
#include "common/elf/ar.h"

/*
 * Writes `library` to `path`, with each member replaced whose buffer in `contents` is not empty.
 * They must define the same symbols as before. A thin library only gets its members' present sizes.
 */
bool ar_rewrite(const struct file *library, const struct ar *ar, const struct buffer *contents,
		const char *path, struct error *err);
