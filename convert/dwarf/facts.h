/* What only an ABI check needs of an entry. It is read apart, so that other runs pay nothing. */
#pragma once

#include "convert/dwarf/abbrev.h"

struct entry_facts {
	uint64_t alignment; /* the largest that it or a member states */
	uint64_t file;	    /* an index into its unit's files */
	uint8_t convention;
	bool has_file, is_vector;
};

/* Damage gives no facts; the reader that made the entry has reported it. */
struct entry_facts facts_read(const struct abbrev_cache *cache, struct unit_context *context,
			      entry_ref ref);

/* Lists by index the base names in the line table at `offset`, as far as they can be read. */
void facts_read_files(struct unit_context *context, uint64_t offset, index_list *names);
