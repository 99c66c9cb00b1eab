/* A file's own records, as they are written. */
#pragma once

#include "common/base/buffer.h"
#include "inspect/core/spell.h"
#include "reader/types.h"

/* ---- native.c ---- */

/*
 * The listing of a dictionary's sections, in the layouts of illumos's and FreeBSD's ctfdump. The
 * GNU layout is illumos's, with that dialect's further fields, sections and kinds. So is BTF's,
 * but for its header and its records.
 */

enum part {
	PART_HEADER = 1,
	PART_LABELS = 2,
	PART_OBJECTS = 4, /* and variables */
	PART_FUNCTIONS = 8,
	PART_TYPES = 16,
	PART_STRINGS = 32,
	PART_STATISTICS = 64,
	PARTS_NATIVE = 127,
	PART_SIZES = 128,
};

/* Lists them as the tools of the format `like` would. */
void native_print(FILE *out, const struct types *types, unsigned parts, const struct format *like);

/* The rest is shared by the files that print the parts. */

struct listing {
	FILE *out;
	const struct types *types;
	const struct types_dict *dict;
	enum listing_style style;
	struct speller speller;
};

void native_print_types(struct listing *listing);
/* Prints `returns: 1 args: (2, 3)`. */
void native_print_signature(const struct listing *listing, const struct type *function);
void native_print_btf_header(const struct listing *listing);
void native_print_btf_types(const struct listing *listing);
void native_print_statistics(const struct listing *listing);
/* A total is of all the dictionaries up to the listing's. */
void native_print_sizes(const struct listing *listing, bool is_total);

/* The name, or "(anon)". */
const char *native_name(const struct listing *listing, string_id name);

/* ---- dump_json.c ---- */

/* A file's dictionaries as JSON, with the ids, names and flags that it gives them. */

/* `parts` is a set of `enum part`. */
void dump_json(FILE *out, const struct types *types, unsigned parts);

/* ---- extract.c ---- */

/* A file's types as a raw file, uncompressed. */

/* An archive stays an archive, unless `as_member` asks for the selected dictionary alone. */
bool extract_raw(const struct types *types, bool as_member, struct buffer *out, struct error *err);

/* Fails if no reader could use the bytes without their ELF file, and warns of what they lose. */
bool extract_check(const struct types *types, const struct warning_sink *warnings,
		   struct error *err);
