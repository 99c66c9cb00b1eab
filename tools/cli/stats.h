/* What --stats prints. */
#pragma once

#include "common/model/family.h"

enum stage { STAGE_OPEN, STAGE_READ, STAGE_MERGE, STAGE_ENCODE, STAGE_WRITE, STAGE_COUNT };

struct stats {
	double seconds[STAGE_COUNT];
	double lap_start;
	uint64_t bytes_in, bytes_out;
	uint32_t other_units; /* not C, and so passed over */
	struct merge_summary merged;
};

void stats_start(struct stats *stats);
/* Charges the time since the last call to `stage`. */
void stats_lap(struct stats *stats, enum stage stage);
/* To standard output, in one piece. */
void stats_print(struct stats *stats, const char *path, const struct family *family);
