/* What converting and merging tell the user as they go. */
#pragma once

#include <stdatomic.h>

#include "common/base/progress.h"
#include "common/model/losses.h"
#include "lib/run.h"

/* ---- loss_report.c ---- */

/*
 * Prints one summary warning about `path`, after each loss unless it is to name the option that
 * would list them. If `strict`, the summary is an error instead. The list is not empty.
 */
bool report_losses(const loss_list *losses, const char *path, const char *listing_option,
		   bool strict, struct error *err);

/* ---- stats.c ---- */

/* What --stats prints. */

/* In one piece, to standard output, or to standard error if the run's output went there. */
void stats_print(struct run *run);

/* ---- meter.c ---- */

/* A percentage on standard error, shown only on a terminal and only once a second has passed. */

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
