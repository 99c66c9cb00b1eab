/* The dictionary that an output builds on, as its parent or as its beginning. */
#pragma once

#include "lib/run.h"
#include "reader/import.h"
#include "reader/parent.h"

/* It must not move. A zeroed one is closed. */
struct base {
	struct outside_parent parent; /* its file's target suggests the output's */
	string_id label;	      /* as a child should refer to it */
	uint32_t limit;		      /* the last id that a child may refer to */
	struct base_selection selected;
};

/* Call these in order. Errors name the file. */

/* Of the request, set `preferred` and `is_for_selection`. Close the base even after a failure. */
bool base_open(struct base *base, const char *path, const char *const *ancestors,
	       struct open_request request, struct strings *strings, struct error *err);
/* Checks it against the run's settings. With a `label`, only the types up to that are used. */
bool base_settle(struct base *base, const struct run *run, const char *label, struct error *err);
/* For the merge request. This and the next take a closed base too. */
const struct graph *base_graph(const struct base *base);
/* After all other units, gives the merger those of its types that they could share. */
bool base_merge(struct base *base, const struct run *run, struct merger *merger, struct error *err);
/* Tells the writer about it. */
void base_describe(const struct base *base, struct write_request *request);
void base_close(struct base *base);
