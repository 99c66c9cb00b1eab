/* What --stats prints. */
#pragma once

#include <stdio.h>

#include "lib/run.h"

/* In one piece. */
void stats_print(FILE *stream, struct run *run);
