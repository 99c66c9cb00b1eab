#pragma once

#include "tools/ctfcc/launch.h"

enum vendor { VENDOR_OTHER, VENDOR_GCC, VENDOR_CLANG };

/* VENDOR_OTHER unless it is the compiler itself, with nothing that might add options. */
enum vendor plain_vendor(const struct invocation *invocation);

/* Compiles a header, or sources, and gives each C object its CTF. Returns a status as from
 * waitpid(). */
int compile(struct launch *launch);
