/* The options that ctfconvert and ctfmerge share. */
#pragma once

#include "common/model/settings.h"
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

/* The settings for one output. `target.format` is the default, which --format overrides. */
bool output_options_settle(const struct output_options *options, struct target target,
			   struct settings *settings, struct error *err);
