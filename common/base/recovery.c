#include "common/base/recovery.h"

#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/hash.h"

struct frame {
	jmp_buf start;
	struct heap *heap;
	struct hold *holds; /* those from before it */
	struct frame *outer;
};

static _Thread_local struct frame *current;
static _Thread_local struct hold *holds;

static void give_back(struct heap_entry entry)
{
	if (entry.mapped_size)
		munmap(entry.block, entry.mapped_size);
	else
		free(entry.block);
}

void heap_free(struct heap *heap)
{
	for (size_t i = 0; i < heap->capacity; i++)
		give_back(heap->entries[i]);
	free(heap->entries);
	pthread_mutex_destroy(&heap->lock);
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

struct heap *attempt_heap(void)
{
	return current ? current->heap : NULL;
}

void attempt_abandon(void)
{
	if (!current)
		return;
	while (holds != current->holds)
		hold_release(holds);
	longjmp(current->start, 1);
}

/* The block's entry, or the empty one where it would go. */
static struct heap_entry *find(const struct heap *heap, const void *block)
{
	for (uint64_t at = hash_add(0, (uintptr_t)block);; at++) {
		struct heap_entry *entry = &heap->entries[at & (heap->capacity - 1)];

		if (!entry->block || entry->block == block)
			return entry;
	}
}

static bool grow(struct heap *heap)
{
	struct heap_entry *old = heap->entries;
	const size_t old_capacity = heap->capacity, capacity = old ? 2 * old_capacity : 128;
	struct heap_entry *entries = calloc(capacity, sizeof *entries);

	if (!entries)
		return false;
	heap->entries = entries;
	heap->capacity = capacity;
	for (size_t i = 0; old && i < old_capacity; i++)
		if (old[i].block)
			*find(heap, old[i].block) = old[i];
	free(old);
	return true;
}

void attempt_adopt(void *block, size_t mapped_size)
{
	const struct heap_entry entry = {block, mapped_size};
	struct heap *heap = attempt_heap();

	if (!heap)
		return;
	pthread_mutex_lock(&heap->lock);
	const bool has_room = 2 * heap->count < heap->capacity || grow(heap);

	if (has_room) {
		*find(heap, block) = entry;
		heap->count++;
	}
	pthread_mutex_unlock(&heap->lock);
	if (!has_room) {
		give_back(entry);
		attempt_abandon();
	}
}

bool attempt_forget(const void *block)
{
	struct heap *heap = attempt_heap();

	if (!heap || !block)
		return false;
	pthread_mutex_lock(&heap->lock);
	struct heap_entry *entry = heap->count ? find(heap, block) : NULL;
	const bool is_listed = entry && entry->block;

	/* The entries after it may have been pushed along by it, so each is placed again. */
	for (bool is_first = true; entry && entry->block; is_first = false) {
		const struct heap_entry taken = *entry;

		*entry = (struct heap_entry){0};
		if (!is_first)
			*find(heap, taken.block) = taken;
		entry = &heap->entries[(size_t)(entry - heap->entries + 1) & (heap->capacity - 1)];
	}
	heap->count -= is_listed;
	pthread_mutex_unlock(&heap->lock);
	return is_listed;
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

static void close_descriptor(void *fd)
{
	close(*(const int *)fd);
}

void hold_descriptor(struct hold *hold, int *fd)
{
	hold_take(hold, close_descriptor, fd);
}

void hold_release(const struct hold *hold)
{
	holds = hold->outer;
	hold->release(hold->thing);
}
