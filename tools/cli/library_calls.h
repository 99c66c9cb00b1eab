/* Converting and merging through ctfkit.h, with the options that only the programs have. */
#pragma once

#include "lib/convert/convert.h"
#include "lib/merge/merge.h"

bool library_convert(const struct convert_request *request, const char *path, const char *output,
		     uint32_t threads, struct error *err);
bool library_merge(const struct link_request *request, struct error *err);
