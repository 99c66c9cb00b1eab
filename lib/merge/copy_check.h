/* Whether a file's CTF would be true in another file, into which its bytes are copied as they are.
 */
#pragma once

#include "common/model/settings.h"
#include "reader/reader.h"

/* `source` is open, and `settings` are those for writing `destination`. Errors name the files. */
bool check_copy_is_true(struct opened_file *source, const struct elf *destination,
			const char *destination_path, const struct settings *settings,
			struct error *err);
