/* What decoding forgets about a dictionary's bytes. The dictionary has been decoded, so they fit.
 */
#pragma once

#include "reader/dictionary.h"

struct record_survey {
	uint64_t bytes[CTF_KIND_COUNT]; /* of the type section, by kind */
	bool has_freebsd_marks;		/* fields that FreeBSD's tools fill and illumos's do not */
};

struct record_survey records_survey(const struct dictionary *dict);

/* In lower case: "integer", "struct". */
const char *kind_name(enum type_kind kind);
const char *section_name(enum section section);
