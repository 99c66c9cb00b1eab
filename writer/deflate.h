#pragma once

#include "common/base/buffer.h"
#include "common/base/parallel.h"

/* Makes one zlib stream in the empty buffer `out`. Its bytes do not depend on the team's size. */
void deflate_in_parallel(struct bytes plain, struct team team, struct buffer *out);
