/* What a merge says of the C whose types it could not find. */
#pragma once

#include "lib/merge/inputs.h"
#include "lib/merge/merge.h"

struct gaps {
	const struct link_request *request;
	const struct inputs *inputs;
	const doubt_list *doubts;
	bool has_types; /* something is left to merge */
};

/* With `require_ctf`, or for illumos, each C object must have CTF, whatever might stand for it. */
bool gaps_check_required(const struct link_request *request, const struct inputs *inputs,
			 const struct format *format, struct error *err);
/* Warns, or fails if the client is strict or there is nothing to merge. Errors name the file. */
bool gaps_report(struct gaps gaps, const struct run *run, struct error *err);
