/*
 * An LTO object has no code or symbols yet, and so no place for types. ctfcc compiles its source a
 * second time without LTO, and appends that ordinary object, with its CTF. Linkers pass over it.
 */
#pragma once

#include "common/base/buffer.h"

/* Empty if the file has none. */
struct bytes embedded_object(struct bytes file);

/* Adds `object` to `file`, which holds GCC's LTO object or LLVM bitcode. */
void embed_object(struct buffer *file, struct bytes object);
