/* What a command line asks of GCC, Clang or a linker. */
#pragma once

#include "tools/ctfcc/process.h"

enum action {
	ACTION_OTHER, /* none of our business */
	ACTION_COMPILE,
	ACTION_PRECOMPILE, /* a header */
	ACTION_LINK,
};

/* What its options, or the compiler's own defaults, ask for. They are bits. */
enum trait {
	FULL_DEBUG = 1 << 0,
	RESISTS_G = 1 << 1, /* it has no types, and -g would change more than can be dropped */
	CLANG_RESISTS_G =
		1 << 2, /* the same for Clang, which would put source lines in loaded data */
	USES_LTO = 1 << 3,
	OPTIMISES = 1 << 4,
	HAS_HIDDEN_OPTIONS = 1 << 5, /* it names a file of options that we do not read */
	HAS_C_SOURCES = 1 << 6,
	STRIPS = 1 << 7,
	/* What was linked cannot be told from the objects and a stripped result. */
	HIDES_SYMBOLS = 1 << 8,
	IS_PARTIAL = 1 << 9, /* -r */
	PREFERS_ARCHIVES = 1 << 10,
	WRITES_MAP = 1 << 11,
	WRITES_DEPENDENCIES = 1 << 12,
	MAKES_NO_CODE = 1 << 13,
	ONLY_COMPILES = 1 << 14,
	/* It would do something else as two commands, as by naming files after its output. */
	RESISTS_SPLITTING = 1 << 15,
};

struct source_file {
	const char *path;
	char *object; /* what -c makes of it */
	bool is_c;
};

struct invocation {
	char *const *typed; /* the compiler first; ends with NULL */
	enum action action;
	uint32_t traits;
	bool is_linker;	    /* run without a compiler */
	const char *output; /* of a link */
	VEC(struct source_file) sources;
	VEC(const char *) operands, libraries, folders; /* other files; the values of -l and -L */
	uint32_t c_sources;
	bool reads_stdin;
	const char *unreadable; /* a pipe, or a response file, that only the compiler can read */
	const char *pipe; /* one that an option names, so that the command can run only once */
	bool has_response_file;

	word_list words;	/* `typed`, with response files read */
	word_list linker_words; /* those of -Wl and -Xlinker, or all of a linker's */
	word_list unstripped;	/* `words` without those that strip or name the output */
	word_list options;	/* `unstripped` without files or the linker's words */
	uint32_t program_words; /* more than one after a launcher such as ccache */
	const char *compiler;	/* among those */
};

void invocation_read(struct invocation *invocation, char *const *typed);
/* Takes in one more of the compiler's options, such as one that its driver adds. */
void invocation_add_option(struct invocation *invocation, const char *word);
void invocation_free(struct invocation *invocation);
