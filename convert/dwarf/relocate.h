/* Applies an object's relocations to a copy of a debug section. */
#pragma once

#include "common/elf/elf_file.h"

/* A relocation of a type that we do not know, which has left its place as it was. */
struct unknown_relocation {
	const uint8_t *place;
	uint32_t type;
};

typedef VEC(struct unknown_relocation) unknown_relocations;

/* Zero it, then set `elf` and `section_offsets`. */
struct relocator {
	const struct elf *elf;
	/* By section: where it starts among the sections of its name, which are read as one. */
	const uint64_t *section_offsets;
	const struct elf_section *symtab;
	VEC(uint64_t) addresses;      /* by symbol */
	unknown_relocations *unknown; /* takes those; if it is NULL, one is an error */
};

bool relocate(struct relocator *relocator, const struct elf_section *relocations, uint8_t *data,
	      size_t size, struct error *err);
void relocator_free(struct relocator *relocator);

/* Says that a value which we need has such a relocation. Returns false. */
bool refuse_relocation(uint32_t type, uint16_t machine, struct error *err);
