/* Whole files that xz, zstd or gzip compressed, as distributions ship kernel modules. */
#pragma once

#include "common/base/file.h"

bool is_packed(struct bytes bytes);
/* Puts the content of a compressed file in place of its bytes. Errors name the file. */
bool file_unpack(struct file *file, struct error *err);
