/* For the rare unit that defines a name in two ways: local types, LTO, or merged input. */
#pragma once

#include "common/base/map.h"
#include "common/model/unit.h"

/*
 * Folds types that unfold alike, then hides every definition of a name but the first. A forward to
 * one of the `clashes`, which are name keys, stays a forward. Ids are kept; a folded type becomes
 * a gap.
 */
void untangle_unit(struct unit *unit, const struct map *clashes);
