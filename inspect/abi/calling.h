/* How a machine's calling convention treats a value. */
#pragma once

#include "inspect/abi/interface.h"

/* Two types of one size travel in the same places if their classes are equal. */
uint64_t calling_class(const struct interface *interface, type_id id);

/* Whether a caller that expects no result is unharmed by one of this type. */
bool calling_can_ignore(const struct interface *interface, type_id id);

/* On x86, `long double` and `_Float128` have one size and nothing else in common. */
bool calling_is_x87(const struct interface *interface, const struct type *type);
