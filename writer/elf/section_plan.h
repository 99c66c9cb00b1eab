/* The sections that a rewritten ELF file will have, before they are given their places. */
#pragma once

#include "common/base/buffer.h"
#include "common/elf/elf_file.h"
#include "common/model/settings.h"
#include "writer/file/output_file.h"

struct planned_section {
	GElf_Shdr header;
	struct bytes bytes;
	struct buffer edited; /* if used, `bytes` is this and not the original's */
	bool is_removed;
};

struct section_plan {
	const struct elf *elf;
	VEC(struct planned_section) sections;
	uint32_t names_index, ctf_index;
	uint64_t first_removed; /* the file offset of the earliest bytes that were taken out */
};

/* The file's sections with `ctf` added or replaced, and without those that `settings` drop. */
void plan_sections(struct section_plan *plan, const struct elf *elf,
		   const struct settings *settings, struct bytes ctf, struct bytes distilled_base);
void section_plan_free(struct section_plan *plan);

/* A file with no sections yet. It has the header of `model`, and its loaded segments, but empty. */
void plan_new_file(struct section_plan *plan, const struct elf *model);
/* Borrows the bytes, and returns the section's index. */
uint32_t plan_add(struct section_plan *plan, const char *name, GElf_Shdr header,
		  struct bytes bytes);
/* `header` gives its flags and its address. Does nothing if `id` is empty. */
void plan_add_build_id(struct section_plan *plan, struct bytes id, GElf_Shdr header);
/* In save.c. It frees the plan. */
void plan_write_new_file(struct section_plan *plan, struct output_file *output);

/* A section's bytes in a buffer of its own. Call plan_edited() after changing its size. */
struct buffer *plan_edit(const struct section_plan *plan, struct planned_section *section);
void plan_edited(struct planned_section *section);

/*
 * Takes out the sections marked as removed, and whatever depends on them, and renumbers the rest.
 */
void plan_remove_sections(struct section_plan *plan);
/* A step of that, while the plan still has all of the file's sections. */
void plan_remove_symbols(struct section_plan *plan);
