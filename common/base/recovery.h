/*
 * Surviving a failed allocation, for the library. Allocation never returns NULL, so inside an
 * attempt it jumps out instead, and what the abandoned functions had is given back by other means.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* The live blocks of one owner, for one thread at a time. A zeroed one is empty. */
struct heap {
	void **blocks;
	size_t count, capacity;
};

/* Frees them all. */
void heap_free(struct heap *heap);

/*
 * False if memory ran out during `work`. What this thread allocates meanwhile belongs to `heap`,
 * and may be resized or freed only in an attempt on it. With no heap, an abandoned block is lost.
 */
bool attempt(struct heap *heap, void (*work)(void *context), void *context);
bool attempt_is_under_way(void);

/* Something other than a block, which is let go even if the attempt is abandoned. They nest. */
struct hold {
	void (*release)(void *thing);
	void *thing;
	struct hold *outer;
};

void hold_take(struct hold *hold, void (*release)(void *thing), void *thing);
void hold_lock(struct hold *hold, pthread_mutex_t *lock);
void hold_release(const struct hold *hold);

/* For memory.c. The first returns if there is no attempt. */
void attempt_abandon(void);
/* Where the heap has `block`, or a new place if that is NULL. NULL if there is no heap. */
void **attempt_place_of(const void *block);
void attempt_forget(const void *block);
