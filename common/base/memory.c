/* <malloc.h> declares free(), so it comes before our macro of that name. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "common/base/memory.h"
#include "common/base/recovery.h"
#include "common/base/vec.h"

enum { WORTH_HUGE_PAGES = 4 << 20 };

static void (*on_exhaustion)(void) = abort;
/* So the heap is ours, not that of a library's user. */
static bool is_tuned;

void memory_on_exhaustion(void (*give_up)(void))
{
	on_exhaustion = give_up;
}

void memory_exhausted(void)
{
	attempt_abandon();
	on_exhaustion();
	abort();
}

/*
 * Page faults would be a third of the cost of converting a small object. So freed memory is kept
 * for reuse, and the start of the heap lies in huge pages. More of them gain nothing.
 */
void memory_init(void (*give_up)(void))
{
	on_exhaustion = give_up;
	is_tuned = true;
#if defined __GLIBC__ && defined MADV_HUGEPAGE
	enum {
		HUGE_PAGE = 2 << 20,
		HUGE_PART = 2 * HUGE_PAGE,
		MAP_FROM = 32 << 20,
		KEEP = 512 << 20
	};

	if (!mallopt(M_MMAP_THRESHOLD, MAP_FROM) || !mallopt(M_TRIM_THRESHOLD, KEEP) ||
	    !mallopt(M_TOP_PAD, HUGE_PART + HUGE_PAGE))
		return;
	/* A block that is never used brings the heap to just below a boundary. */
	char *filler = malloc(1);
	const size_t gap = HUGE_PAGE - (uintptr_t)filler % HUGE_PAGE;

	if (filler && gap > 64 && (filler = realloc(filler, gap - 64)))
		madvise(filler + gap, HUGE_PART, MADV_HUGEPAGE);
	mallopt(M_TOP_PAD, HUGE_PAGE / 8);
#endif
} /* NOLINT(clang-analyzer-unix.Malloc) */

void *memory_zeroed(size_t count, size_t size)
{
	enum { PAGE = 4096 };
	char *block = calloc(count ? count : 1, size ? size : 1);

	if (!block)
		memory_exhausted();
	attempt_adopt(block, 0);
	memory_prepare(block, count * size);
	/* A fresh page that is read first faults twice, the second time stopping all threads. */
	for (size_t at = 0; at < count * size; at += PAGE)
		((volatile char *)block)[at] = 0;

	return block;
}

void *memory_resize(void *old, size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total))
		memory_exhausted();
	/* It is forgotten first, since another thread may get its address at once. */
	const bool was_listed = attempt_forget(old);
	void *block = realloc(old, total ? total : 1);

	if (was_listed || (block && !old))
		attempt_adopt(block ? block : old, 0);
	if (!block)
		memory_exhausted();
	return block;
}

void memory_prepare(void *block, size_t size)
{
#ifdef MADV_POPULATE_WRITE
	enum { PAGE = 4096, WORTH_A_CALL = 64 * PAGE };
	const size_t skipped = PAGE - (uintptr_t)block % PAGE;

	if (size >= WORTH_A_CALL)
		madvise((char *)block + skipped, size - skipped, MADV_POPULATE_WRITE);
#else
	(void)block;
	(void)size;
#endif
}

void memory_prefer_huge(void *block, size_t size)
{
#ifdef MADV_HUGEPAGE
	enum { PAGE = 4096 };

	if (block && size >= WORTH_HUGE_PAGES)
		madvise((char *)block - (uintptr_t)block % PAGE, size, MADV_HUGEPAGE);
#else
	(void)block;
	(void)size;
#endif
}

void memory_expect(size_t size)
{
	enum { STEP = 28 << 20 }; /* a larger block would not come from the heap */
	void *blocks[4] = {0};

	/* The blocks return to the heap, which keeps the advice. */
	for (size_t i = 0; is_tuned && i < COUNT_OF(blocks) && size >= WORTH_HUGE_PAGES; i++) {
		const size_t part = MIN(size, (size_t)STEP);

		blocks[i] = malloc(part);
		memory_prefer_huge(blocks[i], part);
		size -= part;
	}
	for (size_t i = 0; i < COUNT_OF(blocks); i++)
		(free)(blocks[i]);
}

void memory_trim(void)
{
#ifdef __GLIBC__
	if (is_tuned)
		malloc_trim(0);
#endif
}

void memory_free(void *block)
{
	attempt_forget(block);
	(free)(block);
}

void *memory_copy(const void *data, size_t size)
{
	void *block = memory_resize(NULL, size, 1);

	return size ? memcpy(block, data, size) : block;
}

char *text_format_list(const char *format, va_list args)
{
	va_list again;

	va_copy(again, args);
	const int length = vsnprintf(NULL, 0, format, again);

	va_end(again);
	if (length < 0)
		memory_exhausted();
	char *text = memory_resize(NULL, (size_t)length + 1, 1);

	vsnprintf(text, (size_t)length + 1, format, args);
	return text;
}

char *text_format(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = text_format_list(format, args);

	va_end(args);
	return text;
}

void memory_release(void *variable)
{
	void *block;

	memcpy(&block, variable, sizeof block);
	free(block);
}

void *vec_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size)
{
	if (wanted > INT32_MAX)
		memory_exhausted();
	const size_t room = MAX(MAX(wanted, (size_t)16), MIN((size_t)*capacity * 2, INT32_MAX));

	items = memory_resize(items, room, item_size);
	*capacity = (uint32_t)room;
	return items;
}

void sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(items, count, size, compare);
}
