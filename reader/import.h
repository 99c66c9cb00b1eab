/* Turns a decoded dictionary into a unit, in the model's own terms. */
#pragma once

#include "common/model/losses.h"
#include "reader/normalise.h"
#include "reader/reader.h"

/* ---- import.c ---- */

/*
 * A child's unit also holds the part of its parent that it reaches, so it must have its parent.
 * Otherwise the unit's ids are the dictionary's. Errors name the file.
 */
bool import_unit(const struct dictionary *dict, const struct losses *losses, struct unit *unit,
		 struct error *err);

/* ---- base.c ---- */

struct base_selection {
	index_list ids;	       /* the dictionary's for each type of the unit, after NO_TYPE */
	table_strings strings; /* those of its table among the first `string_count` of the pool */
	uint32_t string_count;
};

/*
 * Makes a unit of the types that the units read so far could share, in their order. `sketches` is
 * the set of theirs, or NULL to take all. The dictionary is no child. It is normalised where it
 * lies, so import its children first. The output may refer to the types up to `limit`, and must
 * copy any other that it needs.
 */
bool base_select(struct dictionary *dict, type_id limit, const struct map *sketches,
		 struct unit *unit, struct base_selection *selected, struct error *err);
