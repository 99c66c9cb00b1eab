/* Finds the untyped symbol within which an address lies. */
#include "merge/bind/binder.h"

/* Code, data and thread-local data are counted apart, as some machines address them so. */
static uint8_t space_of(uint8_t kind, bool is_thread_local)
{
	return is_thread_local ? SYMBOL_KIND_COUNT : kind;
}

static int compare_entries(const void *left, const void *right)
{
	const struct sorted_entry *a = left, *b = right;

	if (a->space != b->space)
		return ORDER(a->space, b->space);
	return a->address != b->address ? ORDER(a->address, b->address) : ORDER(a->entry, b->entry);
}

/* Entries only ever leave the open list, so they are sorted once. */
static void sort_open_entries(struct binder *binder)
{
	uint32_t kept = 0;

	EACH (sorted, &binder->sorted)
		if (!binder->states.items[sorted->entry].is_typed)
			binder->sorted.items[kept++] = *sorted;
	if (binder->sorted.count) {
		binder->sorted.count = kept;
		return;
	}
	EACH (id, &binder->open) {
		const struct symtab_entry *entry = entry_at(binder, *id);

		if (entry->has_address && entry->size)
			vec_push(&binder->sorted, {entry->address, *id,
						   space_of(entry->kind, entry->is_thread_local)});
	}
	vec_sort(&binder->sorted, compare_entries);
}

void extents_update(struct binder *binder)
{
	sort_open_entries(binder);
	binder->extents.count = 0;
	for (uint32_t i = 0; i < binder->sorted.count; i++) {
		const struct sorted_entry *sorted = &binder->sorted.items[i];
		const struct symtab_entry *entry = entry_at(binder, sorted->entry);

		if (!i || sorted[-1].address != sorted->address ||
		    sorted[-1].space != sorted->space)
			vec_push(&binder->extents,
				 {.address = sorted->address, .first = i, .space = sorted->space});
		struct extent *extent = vec_last(&binder->extents);
		const char *name = entry_name(binder, entry);

		extent->count++;
		extent->size = MAX(extent->size, entry->size);
		if (entry->kind == SYMBOL_FUNCTION && entry->has_suffix &&
		    !name[symbol_source_length(name)])
			extent->suffixed = name;
	}
}

const struct extent *extent_of(const struct binder *binder, const struct candidate *candidate)
{
	const uint8_t space = space_of(candidate->symbol->kind, candidate->place == PLACE_THREAD);
	const struct extent *extents = binder->extents.items;
	uint32_t low = 0, high = binder->extents.count;

	if (candidate->place != PLACE_STATIC && candidate->place != PLACE_THREAD)
		return NULL;
	while (low < high) {
		const uint32_t middle = low + (high - low) / 2;

		if (extents[middle].space != space ? extents[middle].space < space
						   : extents[middle].address <= candidate->address)
			low = middle + 1;
		else
			high = middle;
	}
	const struct extent *before = low ? &extents[low - 1] : NULL;

	return before && before->space == space &&
			       candidate->address - before->address < before->size
		       ? before
		       : NULL;
}

bool is_derived_from(const struct binder *binder, const struct extent *extent,
		     const struct candidate *candidate)
{
	const char *name = string_text(binder->strings, candidate->symbol->name);
	const size_t length = strlen(name);

	return extent->suffixed &&
	       (!length || symbol_is_clone(extent->suffixed) ||
		(strncmp(extent->suffixed, name, length) == 0 && extent->suffixed[length] == '.'));
}
