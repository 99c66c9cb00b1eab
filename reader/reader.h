/*
 * An opened file of any format: raw or in an ELF section; one dictionary, an archive, or several
 * that a linker joined. Opening reads only the index. A dictionary is inflated and decoded on first
 * use, and a child borrows its parent. Any number of threads may read an opened file.
 *
 * Errors name the file.
 */
#pragma once

#include "common/base/name_tape.h"
#include "common/elf/elf_file.h"
#include "reader/dictionary.h"
#include "reader/sources.h"

/* illumos's scripts look for these words. */
#define NO_CTF_MESSAGE "File does not contain CTF data"

struct open_request {
	const struct strings *strings;
	/*
	 * Whose section to take from an ELF file that has several. Failing that, CTF comes before
	 * BTF, and then the section that was written last.
	 */
	const struct format *preferred;
	const struct outside_parent *parent; /* for children that come without their own, or NULL */
	bool as_written;		     /* even where the producer is known to be wrong */
	bool unpacks;			     /* a compressed file is read as its content */
	bool skips_symbols; /* only types will be asked about, so they may be missing */
	bool may_renumber;  /* and no child will refer to them: see `is_compact` in dictionary.h */
	bool is_for_selection; /* at first only its base types and arrays are needed: see base.c */
	bool defers_headers; /* of an archive's members, for a caller that will read few of them */
	/*
	 * NULL, or `strings` again. Then the first dictionary that can lends them its string table,
	 * and only its base types have interned names: see BORROWED_NAME.
	 */
	struct strings *borrower;
};

struct member_name {
	const char *text;
	uint32_t part;
	image_id image;
};

/* It must not move. */
struct opened_file {
	struct open_request request;
	struct file file;	    /* its path is the name for messages */
	const struct file *library; /* the one that it lies in, or NULL */
	struct elf elf;
	bool is_elf;
	bool is_embedded;		   /* `elf` lies in an LTO object: see elf/embedded.h */
	const struct elf_section *section; /* NULL in a raw file */
	struct bytes bytes;		   /* the CTF or BTF; empty if an ELF file has none */
	/* The format is that of those bytes, if any. For a raw file, see reader_pointer_size(). */
	struct target target;

	/* The index. */
	VEC(struct dict_image) images;
	uint32_t part_count; /* archives and bare dictionaries, which a linker may have joined */
	bool has_archive;

	/* The reader's own. */
	VEC(struct member_name) member_names; /* by part, then by text */
	bool is_indexed;
	pthread_mutex_t lock;
	struct file_symbols *symbols;
};

/* Whether the bytes begin like a raw file of some format. */
bool reader_knows(struct bytes bytes);

/* Reads no more than the first header. Close the file even after a failure. */
bool reader_identify(struct opened_file *file, const struct file_source *source,
		     const struct open_request *request, struct error *err);
/* Reads the index of a file that has been identified. ERROR_NO_CTF if there is nothing to read. */
bool reader_index(struct opened_file *file, struct error *err);
/* Both of those. */
bool reader_open(struct opened_file *file, const struct file_source *source,
		 const struct open_request *request, struct error *err);
/* Safe on a zeroed one. */
void reader_close(struct opened_file *file);

/*
 * `*dict` lasts as long as the file. Every id in it is valid, and its parent fits it. A child whose
 * parent is not at hand is still decoded if its format allows; see reader_require_parent().
 */
bool reader_dictionary(struct opened_file *file, image_id id, const struct dictionary **dict,
		       struct error *err);

/* One thread's memory for dictionaries that it reads once. A zeroed one is empty. */
struct reader_scratch {
	struct dictionary dict;
	struct name_tape names;
};

/*
 * As reader_dictionary(), but `*dict` may last only until `scratch` is used again, and its
 * function types may lack the names that GCC gives them.
 */
bool reader_borrow(struct opened_file *file, image_id id, struct reader_scratch *scratch,
		   const struct dictionary **dict, struct error *err);
void reader_scratch_free(struct reader_scratch *scratch);

/* Inflates an image without decoding it. */
bool reader_unpack(struct opened_file *file, image_id id, struct error *err);

/* ERROR_NO_PARENT for a child without its parent. */
bool reader_require_parent(const struct dictionary *dict, struct error *err);

/*
 * 0 if nothing tells. A bare dictionary does not state its data model, and GNU ld's archives may
 * state it wrongly, so for a raw file this decodes until it meets a `long`.
 */
uint8_t reader_pointer_size(struct opened_file *file);

/*
 * How well `name` fits a member's: SIZE_MAX if they are equal, or else the length of the one that
 * is the end of the other, since either may be a source's whole path. 0 if neither is.
 */
size_t member_name_fit(const char *member, const char *name);
/* The member that it fits best. NO_IMAGE if there is none, or several. */
image_id reader_find_member(const struct opened_file *file, const char *name);
