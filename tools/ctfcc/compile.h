#pragma once

#include "tools/ctfcc/launch.h"

/* Compiles a header, or sources, and gives each C object its CTF. Returns a status as from
 * waitpid(). */
int compile(struct launch *launch);
