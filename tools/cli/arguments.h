/* Command lines: options from a table, response files, --help and --version. */
#pragma once

#include <stdbool.h>

#include "common/base/vec.h"
#include "common/format/format.h"
#include "tools/cli/messages.h"

/* ---- arguments.c ---- */

struct option_spec {
	int id; /* a letter is also the short spelling; FIRST_LONG_OPTION and up have none */
	const char *name; /* the long spelling, or NULL */
	const char
		*argument; /* what --help calls its value, or NULL; in brackets if it is optional */
	const char *help;
};

enum { FIRST_LONG_OPTION = 256 };

struct command {
	const char *usage; /* what follows the program's name */
	const char *summary;
	const char *examples;
	const char *version; /* all that --version prints; NULL for ctfkit's own */
	/* Each ends with a zeroed entry. The second may be NULL. */
	const struct option_spec *tables[2];
	/* Called for each option in order. `value` lasts as long as the `struct arguments`. */
	bool (*take)(void *context, int id, const char *value, struct error *err);
};

typedef VEC(char *) word_list;

struct arguments {
	word_list words; /* owns those of response files */
	VEC(const char *) operands;
};

/*
 * Options and operands may be mixed, and `--` ends the options. `@FILE` in the place of either
 * stands for the words in that file. Returns false if the program should
 * now exit with `*status`: after --help, --version, or a reported error. Free `arguments` either
 * way.
 */
bool arguments_parse(struct arguments *arguments, const struct command *command, void *context,
		     int argc, char **argv, enum exit_status *status);
void arguments_free(struct arguments *arguments);

/* Reports `message` with a pointer to --help. Returns EXIT_USAGE. */
enum exit_status usage_error(const char *message);

/* The index of `value` among `choices`, which end with NULL. */
bool parse_choice(const char *option, const char *value, const char *const *choices, int *index,
		  struct error *err);
bool parse_format(const char *option, const char *value, const struct format **format,
		  struct error *err);
bool parse_count(const char *option, const char *value, uint32_t *count, struct error *err);

/* ---- debug_folders.c ---- */

/* Where debuginfod's clients, such as gdb, keep what they fetch, or NULL. The caller frees it. */
char *find_debuginfod_cache(void);
