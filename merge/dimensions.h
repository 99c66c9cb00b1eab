#pragma once

#include "common/model/unit.h"

/* Makes `int [2][3]` an array of 3 arrays of 2, as GCC 12 wrote it and some readers assume. */
void reverse_dimensions(struct unit *unit);
