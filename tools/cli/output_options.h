/* The options that ctfconvert and ctfmerge share. */
#pragma once

#include "lib/run.h"
#include "tools/cli/arguments.h"

enum debug_choice { DEBUG_BY_FORMAT, DEBUG_KEEP, DEBUG_STRIP };

/* Zero it before parsing. */
struct output_options {
	struct settings settings; /* all but what depends on the file; the format may be NULL */
	const char *output;
	uint32_t threads; /* 0 until output_options_finish() */
	enum debug_choice debug;
	bool letter_s; /* means one thing to FreeBSD and another to illumos */
	bool strict, verbose, stats;
	const char *gnu_only; /* the last option given that only GNU CTF has */
};

/* A program's own long options are numbered from here. */
enum { FIRST_PROGRAM_OPTION = FIRST_LONG_OPTION + 64 };

extern const struct option_spec output_option_specs[];

bool output_options_take(struct output_options *options, int id, const char *value,
			 struct error *err);
/* Fails on bad usage. */
bool output_options_finish(struct output_options *options, struct error *err);

/* Does as the options say, and prints what there is to tell. `progress` may be NULL. */
struct client output_options_client(const struct output_options *options,
				    const struct progress *progress);

/* The remedies for what the writer cannot do. */
#define OUTPUT_REMEDIES                                                                            \
	[ERROR_TOO_MANY_TYPES] =                                                                   \
		"use --format=freebsd or --format=gnu, or move shared types to a parent with -d",  \
	[ERROR_TOO_MANY_MEMBERS] = "use --format=freebsd or --format=gnu",                         \
	[ERROR_TOO_MANY_ENUMERATORS] =                                                             \
		"use --format=freebsd or --format=gnu, or -s to cut the enum short"
