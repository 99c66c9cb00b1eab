/* Static libraries: GNU, System V and BSD `ar` archives, thin ones included. */
#pragma once

#include "common/base/bytes.h"
#include "common/base/vec.h"

struct ar_member {
	char *name;	    /* for a thin archive, a path from the archive's folder */
	struct bytes bytes; /* empty for a thin archive */
};

struct ar {
	VEC(struct ar_member) members;
	bool is_thin;
};

bool is_ar(struct bytes bytes);
/* Lists the members that are files. Call ar_free() even after a failure. */
bool ar_read(struct ar *ar, struct bytes bytes, struct error *err);
void ar_free(struct ar *ar);
