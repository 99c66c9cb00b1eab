/* A file's types as a raw file, uncompressed. */
#pragma once

#include "common/base/buffer.h"
#include "inspect/core/input.h"

/* An archive stays an archive, unless `as_member` asks for the selected dictionary alone. */
bool extract_raw(const struct input *input, bool as_member, struct buffer *out, struct error *err);
