/* A merge's inputs: first what their headers say, then their units. Both in parallel. */
#pragma once

#include "common/base/parallel.h"
#include "common/base/progress.h"
#include "common/model/losses.h"
#include "reader/reader.h"

struct merge_input {
	const struct file_source *source;
	struct target target;
	size_t ctf_size;
	bool lacks_ctf; /* although it is C that defines something */
};

struct inputs {
	struct open_request opening;
	struct team team;
	bool needs_source_paths; /* from the DWARF of the objects that have any */
	struct source_list sources;
	VEC(struct merge_input) all;
};

/* Set the first two fields of a zeroed `inputs`. Repeated paths count once. */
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

bool inputs_load(const struct inputs *inputs, const struct losses *losses, struct unit_sink sink,
		 const struct progress *progress, struct error *err);
