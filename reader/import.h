/* Turns a decoded dictionary into a unit, in the model's own terms. */
#pragma once

#include "common/model/losses.h"
#include "reader/normalise.h"
#include "reader/reader.h"

/*
 * A child's unit also holds the part of its parent that it reaches, so it must have its parent.
 * Otherwise the unit's ids are the dictionary's. Errors name the file.
 */
bool import_unit(const struct dictionary *dict, const struct losses *losses, struct unit *unit,
		 struct error *err);
