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

/*
 * Makes a unit of the types that the units read so far could share, in their order, or of all.
 * `ids` gets the dictionary's id for each. The dictionary is no child. It is normalised where it
 * lies, so import its children first. The output may refer to those up to `limit`, and must copy
 * any other that it needs.
 */
void base_select(struct dictionary *dict, type_id limit, bool takes_all, struct unit *unit,
		 index_list *ids);
