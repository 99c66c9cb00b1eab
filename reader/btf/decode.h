/* Decodes BTF. Each record keeps its id in the graph; one that is not a type leaves a gap. */
#pragma once

#include "reader/btf/records.h"
#include "reader/decoder.h"

/*
 * Finds the types of a module's outline, its .BTF.base, in the real base. `ids` has room for one
 * more than the outline's types, and maps their ids to the base's.
 */
bool btf_match_outline(const struct dictionary *module, const struct dictionary *base, type_id *ids,
		       struct error *err);
