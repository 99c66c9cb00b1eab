/* ctfdiff's ABI gate: its options, and one run of it. */
#pragma once

#include "inspect/abi/judge.h"
#include "tools/cli/arguments.h"

enum { EXIT_SAME = 0, EXIT_DIFFERENT = 1, EXIT_TROUBLE = 3 };

extern const struct option_spec gate_option_specs[];

struct gate_options {
	VEC(struct gate_setting {
		int id;
		const char *value;
	}) settings;
	const char *baseline; /* to write */
	const char *paths[BOTH];
	uint32_t max_symbols;
	bool is_chosen, is_strict, is_quiet, as_json;
};

/* Returns whether the option is one of the gate's. */
bool gate_take_option(struct gate_options *options, int id, const char *value);

/* Returns the exit status. */
int gate_run(const struct gate_options *options);
