#pragma once

#include "tools/ctfcc/launch.h"

/* Links, and gives the output its CTF. The scratch folder is open. Returns as waitpid() does. */
int link_program(struct launch *launch);
