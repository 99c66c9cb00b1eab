/* Finds the C in a linked file's DWARF that a merge of its objects' CTF has missed. */
#pragma once

#include "common/base/parallel.h"
#include "common/model/family.h"

struct coverage_gap {
	uint32_t count; /* of units */
	string_id first;
};

/* A file whose own DWARF is absent or cannot be read has no gap. */
void find_coverage_gap(const char *path, const struct family *family,
		       const struct merge_summary *summary, const struct strings *strings,
		       struct team team, struct coverage_gap *gap);
