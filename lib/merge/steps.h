/* The steps of a merge at link time. merge.c takes them in order. */
#pragma once

#include "common/base/error.h"
#include "common/base/map.h"
#include "common/base/string_pool.h"
#include "common/base/vec.h"
#include "common/model/settings.h"
#include "convert/converter.h"
#include "convert/source_list.h"
#include "lib/merge/merge.h"
#include "lib/run.h"
#include "reader/reader.h"

/* ---- operand.c ---- */

/* What one of a merge's inputs has to offer, and what shows whether it was linked. */

/* In the order of their claims to a name. */
enum global_kind { GLOBAL_UNDEFINED, GLOBAL_WEAK, GLOBAL_STRONG };

struct global {
	uint64_t size;
	string_id name;
	uint8_t kind;
	bool is_function;
};

enum operand_use {
	USE_NOTHING, /* it was not linked, or the linked file's DWARF stands for it */
	USE_CTF,
	USE_DWARF,   /* its own, since the linked file lacks that */
	USE_LACKING, /* it is C that was linked, and nothing describes it */
};

struct operand {
	const struct file_source *source;
	struct target target;
	size_t ctf_size;
	enum operand_use use;
	bool is_object, is_shared_library;
	bool is_c;	     /* and it defines something */
	bool is_lto;	     /* so its code may not be that which was linked */
	bool has_dwarf;	     /* or, for LTO, what becomes that */
	bool is_collectable; /* it has a section for each function, for the linker to drop */
	/* Only for a merge into a linked file. */
	VEC(struct global) globals;
	struct map overridden; /* the weak ones that lost, if the linked file cannot show it */
	VEC(string_id) files;  /* the base names of its sources */
	uint64_t unit_size;    /* of its DWARF, if that is one unit; else 0 */
};

/* `operand` is zeroed but for its source. Errors name the file. */
bool operand_survey(struct operand *operand, const struct open_request *opening, bool is_for_link,
		    struct error *err);
void operand_free(struct operand *operand);

static inline bool operand_is_member(const struct operand *operand)
{
	return operand->source->member_name;
}

/* ---- inputs.c ---- */

/* A merge's operands: first what their headers say, then their units. Both in parallel. */

struct inputs {
	struct open_request opening;
	struct team team;
	bool is_for_link;	 /* they are merged into a linked file */
	bool are_of_this_link;	 /* they were given to the linker a moment ago */
	bool needs_source_paths; /* from the DWARF of the objects that have any */
	struct source_list sources;
	VEC(struct operand) all;
};

/* What is amiss, and need not stop the merge. The messages do not name the linked file. */
typedef VEC(struct error) doubt_list;

/* Set the fields before `sources` in a zeroed `inputs`. Repeated paths count once. */
bool inputs_survey(struct inputs *inputs, const char *const *paths, uint32_t count,
		   struct error *err);
void inputs_free(struct inputs *inputs);

/*
 * Settles the output's machine and default dialect. `target` starts as OUT's, named `origin`, or
 * with no pointer size if there is no such file. Fails if data models differ.
 */
bool inputs_agree(const struct inputs *inputs, const char *origin, struct target *target,
		  struct error *err);
/* A size of 0 agrees with any. */
bool data_models_agree(const char *name, uint8_t pointer_size, const char *other,
		       uint8_t other_size, struct error *err);

/*
 * Gives the merger each operand's CTF, or DWARF. `described`, unless NULL, takes their symbols'
 * names.
 */
bool inputs_load(const struct inputs *inputs, struct run *run, struct merger *merger,
		 struct map *described, struct error *err);

/* ---- linked_dwarf.c ---- */

/*
 * The units that no operand brings, such as those of a `-l` library or of LTO, come from the linked
 * file's DWARF. An object stands for a unit there if the two have one source name and as many bytes
 * of DWARF, which also finds out an object that has been compiled again since the link.
 *
 * Other operands, such as a raw dictionary, do not say which units they hold. Beside those, a unit
 * is taken only if it defines a symbol that they do not describe.
 */

/* Zero it, then set the first two fields. */
struct linked_dwarf {
	const struct input *input;
	struct symtab *symtab;

	dwarf_sources sources;
	index_list is_brought; /* by the index of a unit */
	bool has_work;
	bool has_opaque_operand;
	struct map opaque_sources; /* the names of those that operands hold but do not match */
	struct map described;	   /* the symbols that operands describe, if there are such */
};

/* Decides which units to take, and which operands they replace. Errors name the file. */
bool linked_dwarf_plan(struct linked_dwarf *dwarf, struct inputs *inputs, doubt_list *doubts,
		       struct error *err);

static inline bool linked_dwarf_needs_symbols(const struct linked_dwarf *dwarf)
{
	return dwarf->has_work && (dwarf->has_opaque_operand || dwarf->opaque_sources.count);
}

/* Gives those units to the merger, once `described` has been filled. */
bool linked_dwarf_load(const struct linked_dwarf *dwarf, struct run *run, struct merger *merger,
		       struct error *err);
void linked_dwarf_free(struct linked_dwarf *dwarf);

/* ---- membership.c ---- */

/*
 * Which of a merge's operands went into the linked file. An object did, unless its symbols
 * contradict the file's. A library's member did if the file has a global that only it can have
 * brought:
 *
 *	linked file	main.o		libx.a(used.o)	libx.a(spare.o)
 *	main		main
 *	used, 11 bytes	needs used	used, 11 bytes	used, 40 bytes; other
 *
 * A stripped file has too few symbols for that, and so has one after LTO or --gc-sections. There we
 * do as the linker did, and take the first member that defines each symbol which is still needed.
 */

struct link_result {
	const struct elf *elf; /* of the file that `symtab` is from */
	const struct symtab *symtab;
};

/*
 * Sets the use of each operand that was not linked to USE_NOTHING. Adds to `doubts` what the user
 * should hear of: an operand that is not of this link, or a symbol that came from no operand.
 */
void find_linked_operands(struct inputs *inputs, struct link_result linked, doubt_list *doubts);

/* Whether two members define one name, so that it took the order of the link to choose. */
bool members_are_rivals(const struct inputs *inputs);

/* ---- gaps.c ---- */

/* What a merge says of the C whose types it could not find. */

struct gaps {
	const struct link_request *request;
	const struct inputs *inputs;
	const doubt_list *doubts;
	bool has_types; /* something is left to merge */
};

/* With `require_ctf`, or for illumos, each C object must have CTF, whatever might stand for it. */
bool gaps_check_required(const struct link_request *request, const struct inputs *inputs,
			 const struct format *format, struct error *err);
/* Warns, or fails if the client is strict or there is nothing to merge. Errors name the file. */
bool gaps_report(struct gaps gaps, const struct run *run, struct error *err);

/* ---- copy_check.c ---- */

/*
 * Whether a file's CTF would be true in another file, into which its bytes are copied as they are.
 */

/* `source` is open, and `settings` are those for writing `destination`. Errors name the files. */
bool check_copy_is_true(struct opened_file *source, const struct elf *destination,
			const char *destination_path, const struct settings *settings,
			struct error *err);

/* ---- unit_map.c ---- */

/* The file of --cu-map. */

struct unit_map {
	const char *path;
	const struct strings *strings;
	struct map children; /* a path, as a line has it, to its child */
	struct map by_tail;  /* what follows a slash in those, to a child or to AMBIGUOUS_CHILD */
	struct map used;     /* the keys of either that a unit has matched */
	string_id ambiguous_unit;
	VEC(struct unit_map_line {
		string_id unit;
		uint32_t number;
		bool is_joined; /* from several words, on the guess that the path has spaces */
	}) lines;
};

/* Free the map even after a failure. */
bool unit_map_read(struct unit_map *map, const char *path, const struct strings *strings,
		   struct error *err);
/*
 * A line matches a unit if either path is the end of the other: a line may give only a source's
 * name, and CTF may hold only that.
 */
string_id unit_map_child_of(void *map, string_id unit);
/* Warns of lines that matched no unit. If such a line was a guess, that is an error. */
bool unit_map_check_use(const struct unit_map *map, const struct warning_sink *warnings,
			struct error *err);
void unit_map_free(struct unit_map *map);
