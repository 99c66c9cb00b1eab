/* What each format gives the opened file. These errors do not name the file. */
#pragma once

#include "reader/btf/records.h"
#include "reader/reader.h"

struct decoder {
	bool (*knows)(struct bytes bytes);
	/* Sets the file's target from the first header. */
	bool (*identify)(struct opened_file *file, struct error *err);
	/* Lists the images, reading as little of each as it can. */
	bool (*index)(struct opened_file *file, struct error *err);
	/* Is called for an image until `is_unpacked`. NULL if the index leaves nothing to do. */
	bool (*unpack)(const struct opened_file *file, struct dict_image *image, struct error *err);
	/*
	 * Fills an empty dictionary that has its file, its image, and the parent that it would
	 * have if it were a child. Sets `is_child` as soon as it knows. `names` may be NULL.
	 */
	bool (*decode)(struct dictionary *dict, struct name_tape *names, struct error *err);
};

/*
 * For `decode`: whether the dictionary's names are to be offsets in its table, with BORROWED_NAME.
 */
bool dictionary_lend_names(const struct dictionary *dict);

extern const struct decoder ctf_decoder, btf_decoder;

/* Their `decode`, which has a file of its own. */
bool ctf_decode(struct dictionary *dict, struct name_tape *names, struct error *err);
bool btf_decode(struct dictionary *dict, struct name_tape *names, struct error *err);

enum mark { UNJUDGED, LEFT_OUT, WHOLE, AS_STUB };

/* Decodes a partial dictionary again, with the records that have one of the last two marks. */
bool btf_decode_marked(struct dictionary *dict, const uint8_t *marks, struct error *err);

/* ---- dimensions.c ---- */

/*
 * With -gctf or -gbtf, GCC 12 and 13 write `char names[4][16]` as 16 arrays of 4. Nothing in a
 * dictionary says so, but its ELF file's .comment names the compilers, and GCC's dictionaries have
 * their marks.
 */

/* Notes how the dictionary nests arrays, and puts them right unless it was asked for as written. */
void mend_dimensions(struct dictionary *dict);

/* ---- btf/distilled.c ---- */

/*
 * Finds the types of a module's distilled base, its .BTF.base, in the real base. `ids` has room for
 * one more than the distilled base's types, and maps their ids to the base's.
 */
bool btf_match_distilled(const struct dictionary *module, const struct dictionary *base,
			 type_id *ids, struct error *err);
