/* Finding programs on PATH, where links to ctfcc may bear their names. */
#pragma once

#include <stdbool.h>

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
