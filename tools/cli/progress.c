#include "tools/cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "common/base/process.h"

void progress_start(struct progress *progress, const char *task)
{
	if (progress)
		*progress = (struct progress){.task = task,
					      .is_enabled = isatty(STDERR_FILENO),
					      .started = process_seconds()};
}

void progress_expect(struct progress *progress, uint64_t amount)
{
	if (progress)
		progress->total += amount;
}

void progress_advance(struct progress *progress, uint64_t amount)
{
	if (!progress || !progress->is_enabled)
		return;
	const uint64_t done = atomic_fetch_add(&progress->done, amount), total = progress->total;
	const uint32_t percent = done < total ? (uint32_t)(100 * done / total) : 100;

	if (process_seconds() - progress->started >= 1 &&
	    atomic_exchange(&progress->shown, percent + 1) != percent + 1)
		fprintf(stderr, "\033[K%s: %s %u%%\r", process_name(), progress->task, percent);
}

void progress_finish(struct progress *progress)
{
	if (progress && atomic_exchange(&progress->shown, 0))
		fputs("\033[K", stderr);
}
