/* What a command line asks of GCC or Clang. */
#pragma once

#include "tools/ctfcc/words.h"

enum action {
	ACTION_OTHER, /* none of our business */
	ACTION_COMPILE,
	ACTION_PRECOMPILE, /* a header */
	ACTION_LINK,
};

enum debug_request {
	REQUEST_NONE, /* so -g adds DWARF and nothing else */
	REQUEST_FULL,
	REQUEST_PECULIAR, /* no types, and -g would change more than can be dropped again */
};

struct source_file {
	const char *path;
	char *object; /* what -c makes of it */
	bool is_c;
};

struct invocation {
	char *const *typed; /* the compiler first; ends with NULL */
	enum action action;
	enum debug_request debug;
	const char *output; /* of a link */
	VEC(struct source_file) sources;
	VEC(const char *) operands; /* the other files that it names */
	uint32_t c_sources;
	bool reads_stdin;
	bool reads_stream; /* another pipe, which can be read only once */
	bool has_response_file;

	/* About the linker. */
	bool is_partial; /* -r */
	bool strips;
	bool prints_inputs; /* to standard output, where our trace would mix with it */
	bool names_mold;
	bool writes_map, writes_dependencies;

	word_list words;	/* `typed`, with response files read */
	word_list linker_words; /* those of -Wl and -Xlinker */
	word_list unstripped;	/* `words` without those that strip or name the output */
	uint32_t program_words; /* more than one after a launcher such as ccache */
};

void invocation_read(struct invocation *invocation, char *const *typed);
void invocation_free(struct invocation *invocation);
