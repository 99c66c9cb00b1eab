/* ctfmerge's inputs to units, in parallel. */
#pragma once

#include "common/base/progress.h"
#include "lib/merge/inputs.h"
#include "reader/ctf/import.h"

struct load_request {
	const struct inputs *inputs;
	const struct losses *losses;
	const struct ctf_dict *outside_parent; /* for a child that comes without its own, or NULL */
	string_id outside_parent_name;
	struct team team;
	struct unit_sink sink;
	const struct progress *progress;
};

bool load_inputs(const struct load_request *request, struct error *err);
