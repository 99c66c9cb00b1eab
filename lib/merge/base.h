/* The dictionary that -d or -w builds on. */
#pragma once

#include "common/model/settings.h"
#include "lib/merge/inputs.h"
#include "reader/ctf/import.h"

/* A zeroed one is closed. */
struct base {
	const struct merge_input *input;
	struct opened_input opened;
	struct ctf_dict dict;
	string_id name, label; /* as a child should cite it */
	uint32_t limit;	       /* the last id that a child may cite */
};

/* `label` is that of -D, or NULL. Close the base even after a failure. */
bool base_open(struct base *base, const struct merge_input *input, const struct settings *settings,
	       const char *label, const struct strings *strings,
	       const struct warning_sink *warnings, struct error *err);
void base_close(struct base *base);

/* Its types alone, with their ids. */
void base_as_unit(const struct base *base, const struct strings *strings, struct unit *unit);
