/* A family of dictionaries to the bytes of a format, and those bytes to a file. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/file.h"
#include "common/base/parallel.h"
#include "common/elf/ar.h"
#include "common/elf/elf_file.h"
#include "common/format/ctf.h"
#include "common/model/family.h"
#include "common/model/losses.h"
#include "common/model/settings.h"

/* ---- writer.c ---- */

struct write_request {
	const struct settings *settings;
	const struct strings *strings;
	const struct losses *losses;
	struct ledger *ledger; /* is told of the symbols for which the format has no room */
	const struct warning_sink *warnings;
	struct team team;
	/* The file whose symbols the output describes, and which it goes into; or both NULL. */
	const struct file *file;
	const struct elf *elf;
	const struct file
		*earlier; /* for a raw output that is also an input: that, as it was read */
	const struct elf *machine;   /* for `wraps_in_elf`: a file whose header to follow */
	struct bytes distilled_base; /* for writer_save() to add as a second section */
	struct buffer *into;	     /* if set, it takes the new ELF file, and nothing is saved */
	/* With BASE_PARENT, how the child names its parent. */
	string_id base_name, base_label;
	uint64_t base_fingerprint; /* 0 for none */
	index_list base_ids;	   /* for the family's first types, their ids in the base's file */
	/* For split BTF: how many records the base has, and its string section. */
	uint32_t base_type_count;
	struct bytes base_strings;
	table_strings shared_strings; /* those of them among the pool's first so many */
	uint32_t sought_string_count;
	/* With BASE_EXTEND, the labels that come before the new one; otherwise NULL. */
	const ctf_entries *base_labels;
};

struct encoded {
	struct buffer bytes;
	struct buffer distilled_base; /* empty but for such split BTF */
};

/* Errors do not name the file. The caller frees the buffers, even after a failure. */
bool writer_encode(const struct write_request *request, const struct family *family,
		   struct encoded *out, struct error *err);

/* For the encoders: adds it to a child's string table. */
void writer_put_fingerprint(struct buffer *strings, uint64_t fingerprint);

/*
 * Writes `ctf` to `path`: bare if the settings say raw, and otherwise as a section in a copy of the
 * request's ELF file, which `path` may be. The path gets the whole new file or is left as it was.
 */
bool writer_save(const struct write_request *request, struct bytes ctf, const char *path,
		 struct error *err);

/* Makes `path` an unchanged copy of `file`, in the same safe way. */
bool writer_copy(const struct file *file, const char *path, struct error *err);

/* ---- ar_rewrite.c ---- */

/* What becomes of one member. A zeroed one leaves it as it is. */
struct ar_change {
	struct buffer content; /* if not empty, its new bytes, which define the same symbols */
	struct ar_change
		*inner; /* in a thin library: that of the other library's member which it is */
	bool is_listed; /* by a thin library */
	uint64_t header_offset, size; /* ar_rewrite() sets these */
};

/*
 * Writes `library` to `path`, with a change for each member. A thin library gets its members'
 * present sizes and places, so the libraries that it names must be rewritten first.
 */
bool ar_rewrite(const struct file *library, const struct ar *ar, struct ar_change *changes,
		const char *path, struct error *err);
