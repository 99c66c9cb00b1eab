/* ctfconvert's operands, each on its own: files, and all that lies below folders. */
#pragma once

#include "lib/convert/convert.h"
#include "tools/cli/arguments.h"
#include "tools/cli/output_options.h"

/* As with strip, one bad file does not stop the others. Faults are reported here. */
bool convert_operands(const struct convert_request *request, const struct arguments *arguments,
		      const struct output_options *output, const struct progress *progress);
