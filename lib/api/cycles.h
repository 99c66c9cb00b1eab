#pragma once

#include "reader/reader.h"

/* Fails if a type holds itself, or is in a cycle that has no struct or union. */
bool cycles_refuse(const struct dictionary *dict, struct error *err);
