#include "reader/decoder.h"

enum { MAX_RANK = 256 }; /* which also ends a cycle */

/* By .comment, whose strings are like "GCC: (Debian 12.2.0-14) 12.2.0". */
static enum dimension_order order_of_compilers(const struct opened_file *file)
{
	const struct elf_section *comment = elf_section_named(&file->elf, ".comment");
	bool has_reversing = false, has_other = false;
	const char *text;

	for (uint64_t at = 0; comment && (text = bytes_string(comment->bytes, at));
	     at += strlen(text) + 1) {
		const char *version = strncmp(text, "GCC: (", 6) == 0 ? strstr(text, ") ") : NULL;
		const unsigned long major = version ? strtoul(version + 2, NULL, 10) : 0;

		has_reversing |= major == 12 || major == 13;
		has_other |= major > 13;
	}
	return !has_reversing ? DIMENSIONS_RIGHT
	       : has_other    ? DIMENSIONS_UNSURE
			      : DIMENSIONS_REVERSED;
}

/* GNU ld drops the variables, and keeps its inputs' order of types. We sort them by kind. */
static bool is_from_ld(const struct dictionary *dict)
{
	uint32_t last = 0;

	EACH (type, &dict->graph.types) {
		if (type->kind != KIND_POINTER && type->kind < last)
			return true;
		last = type->kind == KIND_POINTER ? last : type->kind;
	}
	return !dict->variables.count && !dict->unit_name &&
	       dict->symbols[SYMBOL_DATA].count + dict->symbols[SYMBOL_FUNCTION].count;
}

static bool has_text(const struct elf_section *section, const char *text)
{
	return section && section->bytes.size &&
	       memmem(section->bytes.data, section->bytes.size, text, strlen(text));
}

/*
 * In CTF, GCC alone leaves the tables unsorted. What GNU ld has merged may have come from GCC or
 * from us, and only the compiler's options, which GCC records in DWARF, can tell which.
 */
static enum dimension_order order_by_marks(const struct dictionary *dict)
{
	const struct bytes table = dict->image->sections[SECTION_STRINGS];

	if (dict->image->format->dialect.gcc_mark == GCC_REPEATS_EMPTY_STRING)
		return table.size && memmem(table.data, table.size, "\0", 2) ? DIMENSIONS_REVERSED
									     : DIMENSIONS_RIGHT;
	if (!(dict->image->flags & FLAG_SORTED_INDEX))
		return DIMENSIONS_REVERSED;
	if (!is_from_ld(dict))
		return DIMENSIONS_RIGHT;
	const struct elf_section *strings = elf_section_named(&dict->file->elf, ".debug_str");

	return has_text(strings, " -gctf")				? DIMENSIONS_REVERSED
	       : has_text(strings, " -g") || has_text(strings, "clang") ? DIMENSIONS_RIGHT
									: DIMENSIONS_UNSURE;
}

struct nesting {
	uint32_t rank;
	uint64_t counts[MAX_RANK]; /* as written, from the outside in */
	type_id element;
};

/* A child's rows may lie in its parent, where they may have been put right already. */
static void read_nesting(const struct dictionary *dict, const struct type *array,
			 struct nesting *nesting)
{
	uint32_t own = 1;

	nesting->rank = 0;
	for (; array && array->kind == KIND_ARRAY && nesting->rank < MAX_RANK;) {
		const struct dictionary *owner = dictionary_owner(dict, array->ref);

		nesting->counts[nesting->rank++] = array->size;
		nesting->element = array->ref;
		own = owner == dict ? nesting->rank + 1 : own;
		array = owner ? dictionary_type(dict, array->ref) : NULL;
	}
	for (uint32_t i = own, j = nesting->rank - 1;
	     dict->parent && dict->parent->is_mended && i < j; i++, j--) {
		const uint64_t count = nesting->counts[i];

		nesting->counts[i] = nesting->counts[j];
		nesting->counts[j] = count;
	}
}

static bool reads_alike_backwards(const struct nesting *nesting)
{
	for (uint32_t i = 0; i < nesting->rank / 2; i++)
		if (nesting->counts[i] != nesting->counts[nesting->rank - 1 - i])
			return false;
	return true;
}

/* Arrays share rows, so each gets new ones, and none changes until all have been read. */
static void reverse_arrays(struct dictionary *dict, const index_list *arrays)
{
	SCOPED struct type *reversed = NEW(struct type, arrays->count);
	struct nesting nesting;

	for (uint32_t i = 0; i < arrays->count; i++) {
		struct type array = *graph_type(&dict->graph, arrays->items[i]);

		read_nesting(dict, &array, &nesting);
		array.ref = nesting.element;
		for (uint32_t level = 0; level < nesting.rank; level++) {
			array.size = nesting.counts[level];
			if (level + 1 == nesting.rank)
				break;
			const struct member index = *graph_members(&dict->graph, &array);

			array.ref = dictionary_own_id(dict,
						      graph_add_copy(&dict->graph, array, &index));
		}
		reversed[i] = array;
	}
	for (uint32_t i = 0; i < arrays->count; i++)
		*graph_type(&dict->graph, arrays->items[i]) = reversed[i];
}

void mend_dimensions(struct dictionary *dict)
{
	if (dict->image->format->dialect.gcc_mark == GCC_NEVER_WRITES_IT ||
	    (dict->image->flags & FLAG_ARRAYS_IN_ORDER))
		return;
	const enum dimension_order by_compilers = order_of_compilers(dict->file);
	const bool has_own_parent = dict->parent && dict->parent->file == dict->file;
	SCOPED index_list arrays = {0};
	struct nesting nesting;

	if (by_compilers == DIMENSIONS_RIGHT)
		return;
	dict->producer_order = has_own_parent ? dict->parent->producer_order : order_by_marks(dict);
	if (dict->producer_order == DIMENSIONS_RIGHT)
		return;
	dict->is_mended = !dict->file->request.as_written && by_compilers == DIMENSIONS_REVERSED &&
			  dict->producer_order == DIMENSIONS_REVERSED;
	for (type_id id = 1; id < dict->graph.types.count; id++) {
		if (graph_type(&dict->graph, id)->kind != KIND_ARRAY)
			continue;
		read_nesting(dict, graph_type(&dict->graph, id), &nesting);
		dict->has_suspect_arrays |= !reads_alike_backwards(&nesting);
		if (nesting.rank > 1)
			vec_push(&arrays, id);
	}
	if (dict->is_mended)
		reverse_arrays(dict, &arrays);
}
