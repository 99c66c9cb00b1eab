/* Allocation that never returns NULL: running out ends the process, or an attempt in recovery.h. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "common/base/error.h"

#define RETURNS_MEMORY __attribute__((returns_nonnull, warn_unused_result))

/*
 * For a program to call first. It tunes the allocator for a short run, where the system allows.
 * `give_up` is called when memory runs out, and does not return; without one, we abort.
 */
void memory_init(void (*give_up)(void));
void memory_on_exhaustion(void (*give_up)(void));
_Noreturn void memory_exhausted(void);

void *memory_zeroed(size_t count, size_t size) RETURNS_MEMORY;
void *memory_resize(void *old, size_t count, size_t size) RETURNS_MEMORY;
void *memory_copy(const void *data, size_t size) RETURNS_MEMORY;
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2) RETURNS_MEMORY;
char *text_format_list(const char *format, va_list args) PRINTF_LIKE(1, 0) RETURNS_MEMORY;

/* Has the pages of a block that is about to be filled made in one step, where the system can. */
void memory_prepare(void *block, size_t size);

/* A large block is cheaper to fill, and to read in no order, if it lies in huge pages. */
void memory_prefer_huge(void *block, size_t size);
/* The same for about that much of what this thread will allocate, if the heap is a program's own.
 */
void memory_expect(size_t size);

/* Gives freed memory back to the system, where the allocator would keep it. */
void memory_trim(void);

/* An attempt must learn of each block that goes. */
void memory_free(void *block);
#ifndef __clang_analyzer__
#define free(block) memory_free(block)
#endif

/* A zeroed array. */
#define NEW(type, count) ((type *)memory_zeroed(count, sizeof(type)))

/*
 * Frees a variable when it leaves its scope: a pointer, or a VEC, map or buffer, which start with
 * one.
 */
#define SCOPED __attribute__((cleanup(memory_release)))
void memory_release(void *variable);
