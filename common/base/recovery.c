#include "common/base/recovery.h"

#include <setjmp.h>
#include <stdlib.h>

struct frame {
	jmp_buf start;
	struct heap *heap;
	struct hold *holds; /* those from before it */
	struct frame *outer;
};

static _Thread_local struct frame *current;
static _Thread_local struct hold *holds;

void heap_free(struct heap *heap)
{
	for (size_t i = 0; i < heap->count; i++)
		free(heap->blocks[i]);
	free(heap->blocks);
	*heap = (struct heap){0};
}

bool attempt(struct heap *heap, void (*work)(void *context), void *context)
{
	struct frame frame = {.heap = heap, .holds = holds, .outer = current};

	if (setjmp(frame.start)) {
		current = frame.outer;
		return false;
	}
	current = &frame;
	work(context);
	current = frame.outer;
	return true;
}

bool attempt_is_under_way(void)
{
	return current;
}

void attempt_abandon(void)
{
	if (!current)
		return;
	while (holds != current->holds)
		hold_release(holds);
	longjmp(current->start, 1);
}

/* What is freed or grown is nearly always recent. */
static void **find(const struct heap *heap, const void *block)
{
	for (size_t i = heap->count; block && i--;)
		if (heap->blocks[i] == block)
			return &heap->blocks[i];
	return NULL;
}

void **attempt_place_of(const void *block)
{
	struct heap *heap = current ? current->heap : NULL;

	if (!heap)
		return NULL;
	if (block)
		return find(heap, block);
	if (heap->count == heap->capacity) {
		const size_t capacity = heap->capacity ? 2 * heap->capacity : 64;
		void **blocks = realloc(heap->blocks, capacity * sizeof *blocks);

		if (!blocks) {
			attempt_abandon();
			return NULL;
		}
		heap->blocks = blocks;
		heap->capacity = capacity;
	}
	heap->blocks[heap->count] = NULL;
	return &heap->blocks[heap->count++];
}

void attempt_forget(const void *block)
{
	void **place = block ? attempt_place_of(block) : NULL;

	if (place)
		*place = current->heap->blocks[--current->heap->count];
}

void hold_take(struct hold *hold, void (*release)(void *thing), void *thing)
{
	*hold = (struct hold){release, thing, holds};
	holds = hold;
}

static void unlock(void *lock)
{
	pthread_mutex_unlock(lock);
}

void hold_lock(struct hold *hold, pthread_mutex_t *lock)
{
	pthread_mutex_lock(lock);
	hold_take(hold, unlock, lock);
}

void hold_release(const struct hold *hold)
{
	holds = hold->outer;
	hold->release(hold->thing);
}
