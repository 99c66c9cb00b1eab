/* How a long task tells how far it is. Any thread may, and every function takes NULL. */
#pragma once

#include <stdint.h>

enum progress_step { PROGRESS_EXPECT, PROGRESS_ADVANCE, PROGRESS_FINISH };

struct progress {
	void (*tell)(const struct progress *progress, enum progress_step step, uint64_t amount);
	void *context;
};

static inline void progress_tell(const struct progress *progress, enum progress_step step,
				 uint64_t amount)
{
	if (progress)
		progress->tell(progress, step, amount);
}

/* From a clock that never goes back. */
double progress_seconds(void);
