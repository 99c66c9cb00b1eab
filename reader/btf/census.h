/* One quick pass over BTF that is not split: where its records are, and that they can be read. */
#pragma once

#include "reader/btf/records.h"

struct btf_name {
	btf_id id;
	uint32_t offset;
};

/* A pointer, an array or an alias, and its target; or an anonymous record and a member's type. */
struct btf_link {
	btf_id from, to;
};

/* The lists spare their users a second pass, which would find little in the cache. */
struct btf_census {
	const struct dict_image *image;
	index_list places;	    /* by id, in the type section */
	VEC(struct btf_name) names; /* of tags and typedefs */
	VEC(struct btf_link) links;
	index_list base_types, enums, decl_tags;
	uint32_t member_count; /* that a graph of them all would have */
	bool has_links;
};

/*
 * False if the decoder would find a fault. Otherwise every id and name in the records is valid.
 * Free it in either case.
 */
bool btf_census_take(struct btf_census *census, const struct dict_image *image, bool with_links);
void btf_census_free(struct btf_census *census);

/* `id` is not void's. */
static inline struct btf_record btf_census_record(const struct btf_census *census, btf_id id)
{
	struct btf_record record = btf_read_record(census->image->sections[SECTION_TYPES].data +
							   census->places.items[id],
						   census->image->big_endian);

	record.id = id;
	return record;
}
