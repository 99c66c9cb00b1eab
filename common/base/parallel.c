#include "common/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "common/base/recovery.h"
#include "common/base/vec.h"

/* Nothing recurses as deep as its input, and small stacks suit an address space limit. */
enum { STACK_SIZE = 1 << 20 };

struct loop {
	parallel_task *task;
	void *context;
	uint32_t count;
	_Atomic uint32_t next;
	atomic_bool failed;
	struct heap *heap; /* of the caller's attempt, if any: see recovery.h */
	atomic_bool is_exhausted;
};

struct worker {
	struct loop *loop;
	pthread_t thread;
	uint32_t number, failed_index;
	struct error err;
};

static void take_tasks(void *argument)
{
	struct worker *worker = argument;
	struct loop *loop = worker->loop;

	while (!loop->failed) {
		const uint32_t index = atomic_fetch_add(&loop->next, 1);

		if (index >= loop->count)
			break;
		if (!loop->task(loop->context, index, worker->number, &worker->err)) {
			worker->failed_index = index;
			loop->failed = true;
		}
	}
}

static void *work(void *argument)
{
	struct loop *loop = ((struct worker *)argument)->loop;

	if (!loop->heap)
		take_tasks(argument);
	else if (!attempt(loop->heap, take_tasks, argument))
		loop->failed = loop->is_exhausted = true;
	return NULL;
}

/* Returns how many workers there are, the caller included. */
static uint32_t start_threads(struct worker *workers, uint32_t wanted)
{
	pthread_attr_t attributes;
	uint32_t count = 1;

	if (wanted == 1 || pthread_attr_init(&attributes) != 0)
		return count;
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	while (count < wanted &&
	       pthread_create(&workers[count].thread, &attributes, work, &workers[count]) == 0)
		count++;
	pthread_attr_destroy(&attributes);
	return count;
}

bool parallel_for(struct team team, uint32_t count, parallel_task *task, void *context,
		  struct error *err)
{
	const uint32_t wanted = MAX(MIN(team.size, count), 1U);
	SCOPED struct worker *workers = NEW(struct worker, wanted);
	struct loop loop = {
		.task = task, .context = context, .count = count, .heap = attempt_heap()};

	for (uint32_t i = 0; i < wanted; i++) {
		workers[i].loop = &loop;
		workers[i].number = team.first + i;
		workers[i].failed_index = UINT32_MAX;
	}
	const uint32_t started = start_threads(workers, wanted);
	const struct worker *earliest = &workers[0];

	work(&workers[0]);
	for (uint32_t i = 1; i < started; i++) {
		pthread_join(workers[i].thread, NULL);
		if (workers[i].failed_index < earliest->failed_index)
			earliest = &workers[i];
	}
	if (loop.is_exhausted)
		memory_exhausted();
	if (loop.failed)
		*err = earliest->err;
	return !loop.failed;
}

struct steps {
	parallel_step *step;
	void *context;
};

static bool take_step(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	const struct steps *steps = context;

	(void)err;
	steps->step(steps->context, index, worker);
	return true;
}

void parallel_each(struct team team, uint32_t count, parallel_step *step, void *context)
{
	struct steps steps = {step, context};
	struct error unused;

	parallel_for(team, count, take_step, &steps, &unused);
}

uint32_t parallel_cpu_count(void)
{
	long count = sysconf(_SC_NPROCESSORS_ONLN);

#if HAVE_SCHED_GETAFFINITY
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
		count = CPU_COUNT(&allowed);
#endif
	return (uint32_t)MAX(MIN(count, MAX_THREADS), 1);
}
