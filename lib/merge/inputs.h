/* ctfmerge's inputs: which there are, and what their headers say. */
#pragma once

#include "common/base/file.h"
#include "common/base/parallel.h"
#include "common/base/string_pool.h"
#include "reader/ctf/container.h"

/* illumos's scripts look for these words. */
#define NO_CTF_MESSAGE "File does not contain CTF data"

/* A file, or a member of a static library. */
struct merge_input {
	char *name; /* for messages */
	char *path; /* NULL for a member that lies in its library */
	const struct file *library;
	struct bytes member;
	struct target target;
	size_t ctf_size;
	bool is_elf;
	bool lacks_ctf; /* although it is C that defines something */
};

struct inputs {
	const struct strings *strings;
	const struct format *preferred; /* in a file that has two kinds of section */
	VEC(struct merge_input) all;
	VEC(struct file *) libraries;
};

/* An input that is open. */
struct opened_input {
	struct file file;
	struct ctf_container container;
};

/* Set the first two fields of a zeroed `inputs`. Repeated paths count once. */
bool inputs_survey(struct inputs *inputs, const char *const *paths, uint32_t count,
		   struct team team, struct error *err);
void inputs_free(struct inputs *inputs);

/* Errors name the input. Close it even after a failure. */
bool merge_input_open(const struct merge_input *input, const struct format *preferred,
		      struct opened_input *opened, struct error *err);
void merge_input_close(const struct merge_input *input, struct opened_input *opened);

/*
 * Settles the output's machine and default dialect. `target` starts as OUT's, named `origin`, or
 * with no pointer size if there is no such file. Fails if data models differ.
 */
bool inputs_agree(const struct inputs *inputs, const char *origin, struct target *target,
		  struct error *err);
