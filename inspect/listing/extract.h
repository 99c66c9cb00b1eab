/* A file's types as a raw file, uncompressed. */
#pragma once

#include "common/base/buffer.h"
#include "reader/types.h"

/* An archive stays an archive, unless `as_member` asks for the selected dictionary alone. */
bool extract_raw(const struct types *types, bool as_member, struct buffer *out, struct error *err);

/* Fails if no reader could use the bytes without their ELF file, and warns of what they lose. */
bool extract_check(const struct types *types, const struct warning_sink *warnings,
		   struct error *err);
