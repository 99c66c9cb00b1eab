/* A percentage on standard error, shown only on a terminal and only once a second has passed. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Any thread may advance it. Every function takes NULL, and then does nothing. */
struct progress {
	const char *task;
	bool is_enabled;
	double started;
	_Atomic uint64_t done, total;
	_Atomic uint32_t shown; /* 1 + the percentage on the screen */
};

void progress_start(struct progress *progress, const char *task);
void progress_expect(struct progress *progress, uint64_t amount);
void progress_advance(struct progress *progress, uint64_t amount);
/* Clears the line. */
void progress_finish(struct progress *progress);
