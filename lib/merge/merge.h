/*
 * The driver of a merge: CTF -> units -> merger -> writer. A linked file is the truth, and the
 * inputs are evidence about it: see membership.h and linked_dwarf.h.
 */
#pragma once

#include "lib/run.h"
#include "reader/parent.h"

struct link_request {
	const struct client *client;
	const char *const *inputs; /* with none, the output's own dictionaries are merged */
	uint32_t input_count;
	const char *output;
	struct team team;
	/* As the client's settings will say. The format is NULL to follow the inputs. */
	const struct format *format;
	bool is_raw;
	enum base_use base_use;
	const char *base, *base_label;
	ancestor_list ancestors;
	const char *unit_map;
	bool require_ctf, allow_missing_ctf; /* of inputs that are C */

	/* The rest is for a caller that has just run the linker itself. */
	bool is_of_this_link; /* so no input is stale, and there may be none */
	bool is_whole;	      /* they hold all the types, whatever DWARF the output has */
	/*
	 * If set, it gives the path of a link of the same inputs with nothing stripped, or NULL if
	 * that fails. It is called if `needs_unstripped`, if an LTO object's types are only
	 * there, or if only it can tell which of two members was taken.
	 */
	const char *(*link_unstripped)(void *context);
	void *context;
	bool needs_unstripped;
};

/* Errors name the file. */
bool link_merge(const struct link_request *request, struct error *err);
/* Copies the one input's CTF into the output as it is. */
bool link_copy(const struct link_request *request, struct error *err);
