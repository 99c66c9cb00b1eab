/*
 * Surviving a failed allocation, for the library. Our code never tests for one: allocation does not
 * return NULL. Inside an *attempt* it jumps out instead, with longjmp(), and what the abandoned
 * functions had is given back in two ways:
 *
 *   a heap   lists every live block and mapping. memory.c and file.c keep it up to date, which is
 *            why free() is a macro. Its owner frees whatever is left.
 *   a hold   is for what lasts only for a scope: a lock, a descriptor, another library's handle.
 *
 * Outside an attempt, as in the programs, none of this does anything.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

struct heap {
	pthread_mutex_t lock;
	struct heap_entry {
		void *block;
		size_t mapped_size; /* 0 for a block from malloc() */
	} * entries;		    /* open addressing, by address */
	size_t count, capacity;
};

#define EMPTY_HEAP ((struct heap){.lock = PTHREAD_MUTEX_INITIALIZER})

void heap_free(struct heap *heap);

/*
 * False if memory ran out during `work`. What this thread allocates meanwhile belongs to `heap`,
 * and may be resized or freed only in an attempt on it.
 */
bool attempt(struct heap *heap, void (*work)(void *context), void *context);
/* That of this thread's attempt, or NULL. */
struct heap *attempt_heap(void);
/* Returns only if there is no attempt. */
void attempt_abandon(void);

/* Lists a new block or mapping. If there is no room to, it gives that back and abandons. */
void attempt_adopt(void *block, size_t mapped_size);
/* Returns whether it was listed. */
bool attempt_forget(const void *block);

/* They nest. */
struct hold {
	void (*release)(void *thing);
	void *thing;
	struct hold *outer;
};

void hold_take(struct hold *hold, void (*release)(void *thing), void *thing);
void hold_lock(struct hold *hold, pthread_mutex_t *lock);
void hold_descriptor(struct hold *hold, int *fd);
void hold_release(const struct hold *hold);
