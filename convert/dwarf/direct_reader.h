/* The direct reader: entries straight from the mapped bytes, with no allocation for each. */
#pragma once

#include "convert/dwarf/abbrev.h"
#include "convert/dwarf/outline.h"

/* In all of these the context's abbreviations are loaded, and errors do not name the unit. */

struct root_entry {
	uint16_t tag;
	VEC(struct attribute) attributes;
};

bool direct_read_root(const struct abbrev_cache *cache, struct unit_context *context,
		      struct root_entry *root, struct error *err);

/* Adds the entries at file scope, in order. A function is added without its parameters. */
bool direct_read_unit(const struct abbrev_cache *cache, struct unit_context *context,
		      struct entries *entries, struct error *err);

struct skim {
	struct entries *entries;
	struct outline *outline;
	enum standing least;
	index_list *notable; /* takes the marks of the types that have at least that standing */
};

/* Marks the entries at file scope, and adds only those that are no types. */
bool direct_skim_unit(const struct abbrev_cache *cache, struct unit_context *context,
		      const struct skim *skim, struct error *err);
/* Adds one that was only marked. */
bool direct_read_marked(const struct abbrev_cache *cache, struct unit_context *context,
			const struct mark *mark, struct entries *entries, struct error *err);

/* Adds one entry of the unit, with its parts. `parts_size` is as in `struct entry`. */
bool direct_read_entry(const struct abbrev_cache *cache, struct unit_context *context,
		       entry_ref ref, uint32_t parts_size, struct entries *entries,
		       struct error *err);

/* Walks every entry of the unit, and checks the sibling pointers that the others trust. */
bool direct_check_unit(const struct abbrev_cache *cache, struct unit_context *context,
		       struct error *err);
