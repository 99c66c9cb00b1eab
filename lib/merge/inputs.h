/* A merge's operands: first what their headers say, then their units. Both in parallel. */
#pragma once

#include "lib/merge/operand.h"
#include "lib/run.h"

struct inputs {
	struct open_request opening;
	struct team team;
	bool is_for_link;	 /* they are merged into a linked file */
	bool are_of_this_link;	 /* they were given to the linker a moment ago */
	bool needs_source_paths; /* from the DWARF of the objects that have any */
	struct source_list sources;
	VEC(struct operand) all;
};

/* What is amiss, and need not stop the merge. The messages do not name the linked file. */
typedef VEC(struct error) doubt_list;

/* Set the fields before `sources` in a zeroed `inputs`. Repeated paths count once. */
bool inputs_survey(struct inputs *inputs, const char *const *paths, uint32_t count,
		   struct error *err);
void inputs_free(struct inputs *inputs);

/*
 * Settles the output's machine and default dialect. `target` starts as OUT's, named `origin`, or
 * with no pointer size if there is no such file. Fails if data models differ.
 */
bool inputs_agree(const struct inputs *inputs, const char *origin, struct target *target,
		  struct error *err);
/* A size of 0 agrees with any. */
bool data_models_agree(const char *name, uint8_t pointer_size, const char *other,
		       uint8_t other_size, struct error *err);

/* Gives the merger each operand's CTF, or DWARF. `described`, unless NULL, takes their symbols'
 * names. */
bool inputs_load(const struct inputs *inputs, struct run *run, struct merger *merger,
		 struct map *described, struct error *err);
