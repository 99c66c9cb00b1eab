/* The driver of a merge: CTF -> units -> merger -> writer. */
#pragma once

#include "lib/run.h"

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
	const char *unit_map;
	bool require_ctf, allow_missing_ctf; /* of inputs that are C */
};

/* Errors name the file. */
bool link_merge(const struct link_request *request, struct error *err);
/* Copies the one input's CTF into the output as it is. */
bool link_copy(const struct link_request *request, struct error *err);
