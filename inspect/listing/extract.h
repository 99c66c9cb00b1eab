/* Saves a file's CTF as a raw file, uncompressed. */
#pragma once

#include "inspect/core/input.h"

/* An archive stays an archive, unless `as_member` asks for the selected dictionary alone. */
bool extract_save(const struct input *input, bool as_member, const char *path, struct error *err);
