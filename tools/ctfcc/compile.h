#pragma once

#include "tools/ctfcc/launch.h"

/* Compiles, and gives each C object its CTF. These return a status as from waitpid(). */
int compile_objects(struct launch *launch);
/* GCC passes over a precompiled header that lacks the -g of the source that includes it. */
int compile_header(struct launch *launch);
