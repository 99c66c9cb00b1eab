/* An interface as sorted text, to commit and review. docs/abi.md has the syntax. */
#pragma once

#include "common/base/buffer.h"
#include "inspect/abi/policy.h"

#define BASELINE_MARK "ctfkit-abi"

enum { BASELINE_VERSION = 1, BASELINE_MAX_DEPTH = 256 };

/* By bit: of `enum export_flag` up to EXPORT_GPL_ONLY, and of `enum knowledge`. */
extern const char *const baseline_flags[4], *const baseline_knowledge[4];
/* By bit of `enum integer_encoding`. */
extern const char *const baseline_encodings[3];

/* Opaque types are only declared. Errors name the file. */
bool baseline_write(struct buffer *out, const struct interface *interface,
		    const struct policy *policy, struct error *err);
/* Reads and finishes the interface. Errors name the file and the line. */
bool baseline_read(struct interface *interface, struct error *err);
