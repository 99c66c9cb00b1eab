/* A file's DWARF to units, in parallel. */
#pragma once

#include "common/base/parallel.h"
#include "common/base/progress.h"
#include "common/format/format.h"
#include "common/model/losses.h"
#include "common/model/unit.h"
#include "convert/input.h"

/* The workers' scratch memory, which serves one file after another. */
struct converter *converter_new(const struct strings *strings, const struct losses *losses,
				struct team team, bool use_libdwarf);
void converter_free(struct converter *converter);

struct conversion {
	const struct input *input; /* of INPUT_DWARF */
	struct symtab *symtab;	   /* filled here if the input deferred it */
	const struct debug_folders *folders;
	uint8_t pointer_size;		/* of the output */
	const struct format *format;	/* of the output */
	const struct kept_facts *keeps; /* which to gather */
	struct team team;		/* a part of the converter's that is doing nothing else */
	struct unit_sink sink; /* the shapes that it reports must hold for all of the files */
	index_list is_skipped; /* by the index of a unit; it may be short */
	bool is_module;	       /* another file came first, whose types and names it may repeat */
	const struct progress *progress; /* may be NULL */
};

struct conversion_summary {
	uint32_t c_units, other_units;
	uint64_t dwarf_size;
	struct map sources; /* the base names of all units, C or not; the caller frees it */
};

/* Errors name the file and the unit. */
bool convert_file(struct converter *converter, const struct conversion *conversion,
		  struct conversion_summary *summary, struct error *err);

/*
 * The workers that are worth their memory for so many bytes of DWARF. Each learns the common types
 * anew, in a cache of its own.
 */
struct team converter_team(struct team team, uint64_t size);
