/* What --stats prints. */
#pragma once

#include "lib/run.h"

/* In one piece, to standard output, or to standard error if the run's output went there. */
void stats_print(struct run *run);
