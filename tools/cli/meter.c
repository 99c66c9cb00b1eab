#include "tools/cli/run_report.h"

#include <unistd.h>

#include "tools/cli/messages.h"

static void advance(struct meter *meter, uint64_t amount)
{
	const uint64_t done = atomic_fetch_add(&meter->done, amount), total = meter->total;
	const uint32_t percent = done < total ? (uint32_t)(100 * done / total) : 100;

	if (progress_seconds() - meter->started >= 1 &&
	    atomic_exchange(&meter->shown, percent + 1) != percent + 1)
		fprintf(stderr, "\033[K%s: %s %u%%\r", process_name(), meter->task, percent);
}

static void show_progress(const struct progress *progress, enum progress_step step, uint64_t amount)
{
	struct meter *meter = progress->context;

	if (step == PROGRESS_EXPECT)
		meter->total += amount;
	else if (step == PROGRESS_ADVANCE)
		advance(meter, amount);
	else if (atomic_exchange(&meter->shown, 0))
		fputs("\033[K", stderr);
	fflush(stderr);
}

const struct progress *meter_start(struct meter *meter, const char *task)
{
	*meter = (struct meter){
		.progress = {show_progress, meter}, .task = task, .started = progress_seconds()};
	return isatty(STDERR_FILENO) ? &meter->progress : NULL;
}
