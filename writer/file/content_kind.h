/* What a file holds, so that a slip such as `ctfdump -u old.so new.so` destroys nothing. */
#pragma once

#include "common/base/file.h"

enum content_kind {
	CONTENT_OTHER,	    /* such as text, or nothing */
	CONTENT_TYPES,	    /* bare CTF or BTF, or a kernel's archive */
	CONTENT_CODE,	    /* ELF or LLVM bitcode */
	CONTENT_DEBUG_DATA, /* a separate debug file */
	CONTENT_LIBRARY,
	CONTENT_COMPRESSED,
};

enum content_kind content_kind_of(struct bytes bytes);

/* Fails if an output of that kind must not take the place of the regular file at `path`. */
bool content_may_replace(enum content_kind kind, const char *path, struct error *err);
