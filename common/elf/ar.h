/* Static libraries: GNU, System V and BSD `ar` archives, thin ones included. */
#pragma once

#include "common/base/bytes.h"
#include "common/base/vec.h"

enum { AR_HEADER_SIZE = 60, AR_NAME_SIZE = 16, AR_SIZE_AT = 48, AR_SIZE_DIGITS = 10 };

struct ar_member {
	char *name;	    /* for a thin archive, a path from the archive's folder */
	struct bytes bytes; /* empty for a thin archive */
	uint64_t header_offset;
	/* If not 0, `name` is a library, and this is a header's offset in it. */
	uint64_t inner_offset;
};

struct ar {
	VEC(struct ar_member) members;
	bool is_thin;
	/* The index of symbols, which refers to members by the offsets of their headers. */
	struct bytes index;
	uint8_t index_word_size;
	bool index_is_bsd;
};

bool is_ar(struct bytes bytes);
/* Lists the members that are files. Call ar_free() even after a failure. */
bool ar_read(struct ar *ar, struct bytes bytes, struct error *err);
/* The member whose header is at that offset, or NULL. */
const struct ar_member *ar_member_at(const struct ar *ar, uint64_t header_offset);
void ar_free(struct ar *ar);
