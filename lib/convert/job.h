/* The making of one output from one or more ELF files. */
#pragma once

#include "convert/converter.h"
#include "lib/convert/convert.h"

/* ---- job.c ---- */

struct source {
	const char *path;
	struct file *opened; /* if set, the job takes this in place of opening the path */
	const char *child;   /* the dictionary that all its units go to, or NULL */
	uint64_t size;	     /* for progress */
};

struct job_request {
	const struct convert_request *convert;
	/* The first has many units for the team to share; each of the rest is one worker's. */
	const struct source *sources;
	uint32_t source_count;
	bool is_joint; /* the output is for all sources together, and follows no one symbol table */
	bool is_member; /* of a static library */
	const char *builtin_ranges;
	const struct type_name *parent_types; /* as in a merge_request */
	const struct settings *settings;      /* if set, only the target is left to settle */
	const char *output;
	struct buffer *into; /* if set, it takes the file that would be written, if any */
	struct team team;
};

bool job_run(const struct job_request *request, struct error *err);

/*
 * Makes `copy` the object with CTF in place of its DWARF, for a merge that has those settings. It
 * stays empty if there is no C. Losses go to the client. Takes the file.
 */
bool convert_for_merging(const struct client *client, const struct settings *settings,
			 struct file *file, uint32_t threads, struct buffer *copy,
			 struct error *err);

/* Converts each member of `library`, or for a raw output all of them together. Takes the file. */
bool convert_library(const struct convert_request *request, struct file *library,
		     const char *output, struct team team, struct error *err);

/* ---- verdict.c ---- */

/* What to do about a file that has no C, or C without DWARF. The dialects' users differ on this. */

enum verdict { VERDICT_WRITE, VERDICT_LEAVE_ALONE, VERDICT_FAIL };

struct evidence {
	const struct convert_request *request;
	const struct run *run;
	const struct input *input;
	const struct symtab *symtab;
	const struct conversion_summary *converted; /* zeroed if the input has no DWARF */
};

/* May warn. With VERDICT_FAIL, sets an error that names the file. */
enum verdict judge_input(const struct evidence *evidence, struct error *err);
