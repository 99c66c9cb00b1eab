/* The parallel loop: the only place where threads are made. */
#pragma once

#include <stdint.h>

#include "common/base/error.h"

enum { MAX_THREADS = 256 };

/* Workers are numbered so that each can own scratch memory. A team is a range of them. */
struct team {
	uint32_t first, size;
};

static inline struct team team_of_one(uint32_t worker)
{
	return (struct team){worker, 1};
}

typedef bool parallel_task(void *context, uint32_t index, uint32_t worker, struct error *err);

/*
 * Runs `task` for each index below `count`. After a failure no new task starts, and the error is
 * that of the lowest index. If threads cannot be started, the caller does the work alone.
 */
bool parallel_for(struct team team, uint32_t count, parallel_task *task, void *context,
		  struct error *err);

/* The same for tasks that cannot fail. */
typedef void parallel_step(void *context, uint32_t index, uint32_t worker);
void parallel_each(struct team team, uint32_t count, parallel_step *step, void *context);

/* The number of CPUs that this process may use. */
uint32_t parallel_cpu_count(void);
