/* Every way in which DWARF says where a function or a static variable lies. */
#pragma once

#include "common/model/unit.h"
#include "convert/dwarf/attribute.h"

/* The value of DW_AT_low_pc or the like, in any form. */
enum place attribute_address(struct unit_context *context, const struct attribute *attribute,
			     uint64_t *address);
/* The value of DW_AT_location. */
enum place attribute_location(struct unit_context *context, const struct attribute *attribute,
			      uint64_t *address);
/* Adds the start of each range of DW_AT_ranges to the context's list. */
void attribute_ranges(struct unit_context *context, const struct attribute *attribute);
