/* One run of ctfcc, and the ways in which it can run the compiler. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "lib/merge/merge.h"
#include "tools/cli/output_options.h"
#include "tools/ctfcc/invocation.h"
#include "tools/ctfcc/process.h"

/* ---- launch.c ---- */

struct launch {
	struct output_options options;
	bool allow_missing; /* C that has neither DWARF nor CTF */
	bool prints_links;
	struct invocation invocation;
	struct scratch *scratch;
	const char *input; /* a copy of standard input, if that is a source */
	bool has_compiled; /* the run that the user sees has succeeded */
	bool has_failed;   /* under --strict */
};

/* Words to add to a command. */
#define ADDING(...) ((const char *const[]){__VA_ARGS__, NULL})
/* For a run that is made only for its types. */
#define FOR_TYPES "-g2", "-gno-split-dwarf", "-w"

enum voice { ALOUD, SILENTLY };

/* Keeps standard input, so that the compiler can be run again. */
bool launch_keep_input(struct launch *launch, struct error *err);

/* These return a status as from waitpid(). `added` may be NULL. */
int launch_run(struct launch *launch, const char *const *added, enum voice voice);
/* Links silently to `output`, with DWARF, and strips nothing. The scratch folder is open. */
int launch_link_unstripped(struct launch *launch, const char *output);
/* After a run with added words has failed, sees whether those were to blame. */
int launch_retry(struct launch *launch, int status, const char *output);

/* Runs the command with words that make it only print, and gives all that it printed, or NULL. */
char *launch_ask(struct launch *launch, const char *const *added);

/* Says why `output` lacks CTF: a warning, or under --strict a failure that removes it. */
void launch_complain(struct launch *launch, const char *output, const struct error *err);

/* A compiler can succeed without writing, and an old file is not ours to change. */
struct stat file_stamp(const char *path);
bool file_is_newer(const char *path, const struct stat *stamp);
/* The same, but it complains if not. */
bool launch_check_written(struct launch *launch, const char *path, const struct stat *stamp);

/* ---- compile.c ---- */

enum vendor { VENDOR_OTHER, VENDOR_GCC, VENDOR_CLANG };

/* VENDOR_OTHER unless it is the compiler itself, with nothing that might add options. */
enum vendor plain_vendor(const struct invocation *invocation);

/*
 * Compiles a header, or sources, and gives each C object its CTF. Returns a status as from
 * waitpid().
 */
int compile(struct launch *launch);

/* ---- link.c ---- */

/* Links, and gives the output its CTF. The scratch folder is open. Returns as waitpid() does. */
int link_program(struct launch *launch);

/* ---- link_inputs.c ---- */

/* Adds the objects and static libraries that the link names, by any route. */
void link_inputs_list(struct launch *launch, word_list *inputs);

/* ---- object.c ---- */

/* What a file that was compiled or linked is. */

struct object_facts {
	bool is_elf;
	bool is_linker_input; /* an object or a static library, or a file that cannot be read */
	bool lacks_code;      /* an LTO object, whose code is made when it is linked */
	bool has_dwarf;	      /* or, for GCC's LTO, what becomes that */
};

struct object_facts object_examine(const char *path);

/* ---- types.c ---- */

/* Converting and merging, with the launcher's options. */

/* Gives an object the CTF of its own DWARF. */
bool types_convert(const struct launch *launch, const char *path, bool drops_dwarf,
		   struct error *err);
/* Makes `copy` such an object without its DWARF, or leaves it empty if there is no C. */
bool types_extract(const struct launch *launch, const char *path, struct buffer *copy,
		   struct error *err);
/*
 * `request` has the files. `is_object` says that the output will be linked, and so merged, again.
 */
bool types_merge(const struct launch *launch, struct link_request request, bool is_object,
		 struct error *err);
