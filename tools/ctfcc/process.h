/* Running other programs: their words, their names and their temporary files. */
#pragma once

#include <stdbool.h>
#include <sys/wait.h>

#include "tools/cli/arguments.h"

/* ---- words.c ---- */

/* Command lines as lists of words, which the list owns. */

void words_add(word_list *words, const char *word);
void words_free(word_list *words);

/* As GCC and Clang read a response file: quotes and backslashes join, and nothing is a comment. */
void words_split(word_list *words, const char *text);

/* Adds `word`, or for `@FILE` what that holds. False if it is no regular file that can be read. */
bool words_add_expanded(word_list *words, const char *word);

/* `patterns` is a list with blanks between; one that ends in `*` is a prefix. */
bool word_is(const char *word, const char *patterns);

/* ---- child.c ---- */

/* Running the compiler so that whoever runs us sees no difference. */

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 }; /* as in the shell */

/* Paths to stand for the child's streams; NULL leaves it ours. */
struct streams {
	const char *input, *printed; /* standard output and standard error both */
};

/*
 * In place of process_init(). From then on a signal to stop goes to the child, if there is one, and
 * ends us only in child_exit_like().
 */
void child_prepare(const char *name, remedy_table remedies);
bool child_was_interrupted(void);

/* Returns a status as from waitpid(), which is 0 for success. */
int child_run(char *const *words, struct streams streams);
_Noreturn void child_become(char *const *words);

/* Dies of the signal that we or the child got, or else returns the exit status. */
int child_exit_like(int status);

#ifndef W_EXITCODE /* musl lacks it */
#define W_EXITCODE(status, signal) ((status) << 8 | (signal))
#endif

/* ---- programs.c ---- */

/* Finding programs on PATH, where links to ctfcc may bear their names. */

/* Set for what ctfcc runs, so that a link which that reaches only passes the command on. */
#define RUNNING_VARIABLE "CTFCC_RUNNING"

/* The first program of that name that is not ctfcc, or NULL. The caller frees it. */
char *program_find(const char *name);
/* The installed folder of links, or that of the build, or NULL. `self` is argv[0]. */
char *program_links_folder(const char *self);

/* Sets the environment for what ctfcc runs. `compiler` is the name that ccache would look up. */
void program_prepare_children(const char *compiler);
/* Whether ccache has started this process, and would store what it makes. */
bool program_is_under_ccache(void);

/* ---- scratch.c ---- */

/* A private folder for the files of one run. */

/* A zeroed one has no folder yet. */
struct scratch {
	char *folder;
	word_list paths;
};

/* Makes the folder, if that has not been done. */
bool scratch_open(struct scratch *scratch, struct error *err);
/* Removes the folder with all that is in it. */
void scratch_close(struct scratch *scratch);

/* A new path in the open folder, which lasts as long as that. */
const char *scratch_path(struct scratch *scratch, const char *name);
