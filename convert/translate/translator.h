/* Entries to a unit's types and symbols. docs/mapping.md lists the rules. */
#pragma once

#include "common/lower/lower.h"
#include "common/model/losses.h"
#include "common/model/unit.h"
#include "convert/cache/repeats.h"
#include "convert/dwarf/unit_reader.h"
#include "convert/translate/symbol_names.h"

/* What cannot be settled until the types that it rests on are filled in. */
struct doubt {
	enum {
		UNPLACED_MEMBER, /* its offset lacks the size of `type` */
		WIDE_MEMBER,	 /* a slice of `type`, which may be no integer */
		SIZED_ARRAY,	 /* `type` states its `size`, which may include padding */
		OVERLAP,	 /* in `type`, a member starts within a bit-field */
		UNBOUNDED_ARRAY, /* `type` is `T[]`, which a symbol's size may complete */
		AMBIGUOUS_TAG,	 /* `type` is a forward, which the unit ought to complete */
	} kind;
	uint32_t member;
	type_id type;
	uint64_t size;
};

/* One worker's. Zero it, then set the fields before `unit`. */
struct translator {
	struct unit_reader *reader;
	const struct strings *strings;
	const struct losses *losses;
	struct symbol_names *symbols;
	const struct kept_facts *keeps;
	const struct format *format; /* that of the output */
	uint8_t pointer_size;	     /* the output's */
	uint16_t machine;
	const struct map *type_unit_tags; /* NULL if no type unit can be shared: see type_units.c */

	struct unit unit;
	/* Once this is set, every function below gives NO_TYPE, so that it can be checked late. */
	bool has_failed;
	struct error *err;
	type_id void_type;
	bool abridges; /* see repeats.h */
	bool is_cxx, is_from_clang, is_from_gcc;
	bool is_our_own; /* it was made from CTF or BTF, so all that it says is meant to be kept */
	uint32_t clang_version; /* the major one, or 0 */
	bool has_own_typedefs;
	struct map own_typedefs; /* by name, to a head; filled on first use */
	bool has_overlap;	 /* in the record just made */
	bool has_reversed;	 /* some type is TYPE_REVERSED */
	struct gauge gauge;
	struct map qualified_arrays; /* by head and qualifiers */
	VEC(struct pending_type {
		head_id head;
		type_id type;
		uint32_t qualifiers; /* of an array, to be passed on to its elements */
	}) pending;
	VEC(struct doubt) doubts;
	VEC(head_id) roots; /* the types to keep for their own sake */
	struct repeats repeats;
};

/* Fills `translator->unit` from the unit that the reader has open. */
bool translate_unit(struct translator *translator, const struct unit_root *root, string_id name,
		    bool abridges, struct error *err);
void translator_free(struct translator *translator);

/* For the translator's own files. */

/* The type that a reference means, which for 0 is void. Its record may be filled in later. */
type_id translate_reference(struct translator *translator, entry_ref ref);
/* The type of the function whose entry has its parts. */
type_id translate_function(struct translator *translator, const struct entry *entry);
type_id translate_prototype(struct translator *translator, entry_ref ref);
void translate_symbols(struct translator *translator, const struct unit_root *root, bool has_types);

/* What a debugger may look up by name. Other types are kept only if these or symbols need them. */
bool translator_keeps(const struct translator *translator, const struct entry *entry);
/* Whether it takes that type as it stands, with no loss and no look at anything else. */
bool translator_finds_usual(struct translator *translator, entry_ref ref);

/* NO_HEAD on failure. */
static inline head_id translator_find(struct translator *translator, entry_ref ref)
{
	const head_id id = translator->has_failed
				   ? NO_HEAD
				   : unit_reader_find(translator->reader, ref, translator->err);

	translator->has_failed = !id;
	return id;
}

static inline struct part part_of(const struct translator *translator, uint32_t index)
{
	return translator->reader->entries.parts.items[index];
}

static inline uint64_t pointer_size_of(const struct translator *translator,
				       const struct entry *pointer)
{
	return pointer->size ? pointer->size : translator->reader->unit->address_size;
}

/*
 * Whether the file has BTF annotations that the format keeps. The next three are for when it has.
 */
static inline bool translator_meets_tags(const struct translator *translator)
{
	return translator->reader->abbrevs.has_annotations;
}

/* These two return `target` or `type` with the tags of the entry wrapped around it. */
type_id annotate_pointee(struct translator *translator, const struct entry *pointer,
			 type_id target);
type_id annotate_symbol(struct translator *translator, entry_ref ref, type_id type);
void annotate_type(struct translator *translator, const struct entry *entry, type_id id);
/* Adds the `call_facts` of `struct kept_facts`, and the source if that is kept too. */
void annotate_calls(struct translator *translator, const struct entry *entry, type_id id);
void translate_local_types(struct translator *translator);

struct function {
	const struct entry *code; /* its instance at `address` */
	uint64_t address;
	struct entry *prototype; /* the head with its parameters */
	bool is_static;
};

/* For PASSING_RESTATED, it has changed the prototype. */
enum passing judge_passing(struct translator *translator, const struct function *function);

/* The struct or union that an _Atomic qualifies, or NO_HEAD. These three may move the heads. */
head_id atomic_record(struct translator *translator, const struct entry *atomic);
/* 0 if it is the size of what it qualifies. */
uint64_t atomic_padded_size(struct translator *translator, const struct entry *atomic);
struct type translate_padded_atomic(struct translator *translator, const struct entry *atomic);

/* Adds to `counts`, by name key, how many of the file's type units define each tag. */
void type_units_count_tags(struct unit_reader *reader, const struct dwarf_file *dwarf,
			   struct map *counts);
type_id translate_type_unit_pointee(struct translator *translator, const struct entry *pointer);
void report_ambiguous_tags(const struct translator *translator);

/* For an entry of C++ that C has nothing like, sets what stands for it. */
bool translate_beyond_c(struct translator *translator, const struct entry *entry,
			struct type *type);

/* Whether a base type is one of the program's that CTF can express. */
bool base_type_is_plain(const struct translator *translator, const struct entry *entry);
struct type translate_base_type(struct translator *translator, const struct entry *entry);
/* Bytes in place of a type that CTF has no kind for. */
struct type translate_stand_in(struct translator *translator, const struct entry *entry);

struct type array_of_bytes(struct translator *translator, uint64_t size);

/* A name, for a message. */
static inline const char *translator_text(const struct translator *translator, string_id name)
{
	return name ? string_text(translator->strings, name) : "(anonymous)";
}

/* Settles the doubts, and corrects what compilers are known to misdescribe. */
void mend_layouts(struct translator *translator);
/* Leaves no type TYPE_REVERSED. */
void mend_byte_order(struct translator *translator);

static inline struct type void_named(string_id name)
{
	return (struct type){.kind = KIND_INTEGER, .name = name, .encoding = INTEGER_SIGNED};
}

/* The index type is left for lower_unit() to choose. */
static inline struct type array_of(type_id element, uint64_t count)
{
	return (struct type){.kind = KIND_ARRAY, .ref = element, .size = count, .count = 1};
}
