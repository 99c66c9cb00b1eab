/*
 * The entries of one unit, through either reader. Those at file scope are read first. Any other
 * that they refer to, in a function, another unit or another file, is read when it is asked for.
 */
#pragma once

#include "convert/dwarf/body.h"
#include "convert/dwarf/direct_reader.h"
#include "convert/dwarf/libdwarf_reader.h"

/* Of two that a unit states, the later holds. */
enum language { LANGUAGE_OTHER, LANGUAGE_ASSEMBLER, LANGUAGE_CXX, LANGUAGE_C };

/* What a unit's root entry says. */
struct unit_root {
	struct unit_context context;
	string_id name, folder, producer;
	string_id split_name; /* a skeleton's .dwo file */
	uint64_t split_id;
	const struct dwarf_unit *line_unit; /* the one with its line table, or NULL */
	uint64_t line_offset;
	uint32_t first_file, file_count; /* a range of the reader's `files` */
	bool has_read_files;
	uint16_t tag;
	enum language language;
	bool is_c; /* or is read as C */
	bool has_code;
	bool is_link_time; /* made by GCC's LTO, with addresses for the units of every language */
};

/* Its name, joined to its folder. */
string_id unit_root_path(const struct unit_root *root);

/* One worker's. Zero it, then set the first two fields. */
struct unit_reader {
	const struct strings *strings;
	bool use_libdwarf;
	bool takes_other_languages; /* see `struct kept_facts` */

	struct entries entries; /* head 0 is a placeholder */
	uint32_t type_count;	/* at file scope, whether read or not */
	uint32_t scope_end;	/* of the heads that were read or imported at the start */

	const struct dwarf_unit *unit;
	struct outline outline;
	struct map others; /* a reference to a head that has no mark */
	VEC(struct unit_root) roots;
	struct map root_index; /* by unit */
	/* Each of a kernel's modules has its own copy of the same names, as each split unit does.
	 */
	bool uses_tape;
	struct name_tape tape;
	index_list files;
	address_list range_starts;
	struct root_entry root_entry;
	struct body body;
	struct map callees;	     /* filled on first use */
	struct abbrev_cache abbrevs; /* its `reads_bodies` may be set while it is empty */
	struct libdwarf_reader libdwarf;
};

/*
 * Begins a unit by reading its root, and forgets the last. A split unit needs its `skeleton`;
 * otherwise that is NULL. Errors do not name the unit.
 */
bool unit_reader_open(struct unit_reader *reader, const struct dwarf_unit *unit,
		      const struct unit_root *skeleton, struct unit_root *root, struct error *err);
/* Reads the file scope of the open unit, anew at each call. */
bool unit_reader_read(struct unit_reader *reader, const struct unit_root *root, struct error *err);
/* The same, but its own types are only marked. See direct_skim_unit(). */
bool unit_reader_skim(struct unit_reader *reader, const struct unit_root *root, enum standing least,
		      index_list *notable, struct error *err);

/* Must pass for a file's every unit before libdwarf may see any. */
bool unit_reader_check(struct unit_reader *reader, const struct dwarf_unit *unit,
		       struct error *err);

/* Call before `file` is freed; NULL stands for all files. */
void unit_reader_forget(struct unit_reader *reader, const struct dwarf_file *file);
void unit_reader_free(struct unit_reader *reader);

/*
 * Fills `reader->body` for the entry at `ref`, and gives its unit's context; NULL on failure. With
 * `stays` it fails rather than open another unit, which would move what a scanner points to.
 */
struct unit_context *unit_reader_body(struct unit_reader *reader, entry_ref ref, bool stays,
				      struct error *err);

/* Whether the open unit records a direct call of this function of its own. */
bool unit_reader_calls(struct unit_reader *reader, const struct entry *function);

/* If `file` is not NULL, it takes the base name of the file that declares the entry, or none. */
struct entry_facts unit_reader_facts(struct unit_reader *reader, entry_ref ref, string_id *file);

/* These give NO_HEAD on failure. They may add heads and parts, and so move them. */

head_id unit_reader_fetch(struct unit_reader *reader, entry_ref ref, struct error *err);
/* A new head, which has its parts even if it is a function. */
head_id unit_reader_load(struct unit_reader *reader, entry_ref ref, struct error *err);

static inline struct entry *reader_head(const struct unit_reader *reader, head_id id)
{
	return &reader->entries.heads.items[id];
}

static inline head_id unit_reader_find(struct unit_reader *reader, entry_ref ref, struct error *err)
{
	const head_id id = reader->outline.marks.items[outline_peek(&reader->outline, ref)].head;

	return id ? id : unit_reader_fetch(reader, ref, err);
}

/* If `ref` belongs to a unit that is converted in its own right, its root, until the next call. */
const struct unit_root *unit_reader_foreign_root(struct unit_reader *reader, entry_ref ref);
