/* Finds the dictionaries in a file: raw or in an ELF section; alone, archived or concatenated. */
#pragma once

#include "common/elf/elf_file.h"
#include "common/format/ctf.h"

enum { NO_PARENT = -1 };

/* One dictionary, decompressed and cut into sections, but not yet decoded. */
struct ctf_image {
	const struct layout *layout;
	uint8_t flags;
	bool big_endian;
	uint32_t parent_label, parent_name, unit_name; /* string references */
	uint32_t offsets[SECTION_COUNT];	       /* as in the header */
	struct bytes sections[SECTION_COUNT];
	struct bytes stored; /* the header and the body, as they are in the file */
	struct bytes body;
	uint8_t *inflated;
	const char *member_name; /* NULL outside an archive */
	int32_t parent;		 /* the image in the same archive that it names, or NO_PARENT */
};

/* Borrows the bytes that it was opened on. */
struct ctf_container {
	struct elf elf;
	bool is_elf;
	const struct elf_section *section; /* NULL in a raw file */
	struct bytes bytes;		   /* the CTF; empty if an ELF file has none */
	/* The dialect is that of the CTF, if any. A bare raw dictionary has no pointer size. */
	struct target target;
	/* These are set by ctf_container_split(). */
	VEC(struct ctf_image) images;
	uint32_t part_count; /* archives and bare dictionaries, which a linker may have joined */
	bool has_archive;
};

#define LATEST_DIALECT NULL /* as a preference: the section that was written last */

/* Whether the bytes begin like a dictionary or an archive. */
bool is_ctf(struct bytes bytes);

/*
 * Reads no more than the first header. If an ELF file has both kinds of section, the one of
 * `preferred` is taken. Errors do not name the file. Close the container even after a failure.
 */
bool ctf_container_open(struct ctf_container *container, struct bytes file,
			const struct format *preferred, struct error *err);
bool ctf_container_split(struct ctf_container *container, struct error *err);
void ctf_container_close(struct ctf_container *container);

/* The ELF symbol table that an image's tables and external strings follow, or NULL. */
const struct elf_section *ctf_image_symtab(const struct ctf_container *container,
					   const struct ctf_image *image);
