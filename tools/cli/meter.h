/* A percentage on standard error, shown only on a terminal and only once a second has passed. */
#pragma once

#include <stdatomic.h>

#include "common/base/progress.h"

/* It must not move. */
struct meter {
	struct progress progress;
	const char *task;
	double started;
	_Atomic uint64_t done, total;
	_Atomic uint32_t shown; /* 1 + the percentage on the screen */
};

/* Returns what a task should tell of its progress, which is NULL if nothing would be shown. */
const struct progress *meter_start(struct meter *meter, const char *task);
