/* The dictionary that an output builds on, as its parent or as its beginning. */
#pragma once

#include "lib/run.h"
#include "reader/parent.h"

/* It must not move. A zeroed one is closed. */
struct base {
	struct outside_parent parent; /* its file's target suggests the output's */
	string_id label;	      /* as a child should cite it */
	uint32_t limit;		      /* the last id that a child may cite, for the merge request */
};

/* Call these in order. Errors name the file. */

/* `preferred` chooses among an ELF file's sections. Close the base even after a failure. */
bool base_open(struct base *base, const char *path, const struct format *preferred,
	       const struct strings *strings, struct error *err);
/* Checks it against the run's settings. With a `label`, only the types up to that are used. */
bool base_settle(struct base *base, const struct run *run, const char *label, struct error *err);
/* Gives the merger its types, with their ids. */
bool base_merge(const struct base *base, struct merger *merger, uint32_t worker, struct error *err);
/* Tells the writer about it. */
void base_describe(const struct base *base, struct write_request *request);
void base_close(struct base *base);
