#pragma once

#include "tools/ctfcc/taken.h"

/* Clears `is_doubtful` for the members whose symbols are in `linked`, which is not stripped. */
void namesakes_resolve(struct taken *taken, const char *linked);
