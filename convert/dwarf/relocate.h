/* Applies an object's relocations to a copy of a debug section. */
#pragma once

#include "common/elf/elf_file.h"

/* Zero it, then set `elf` and `section_offsets`. */
struct relocator {
	const struct elf *elf;
	/* By section: where it starts among the sections of its name, which are read as one. */
	const uint64_t *section_offsets;
	const struct elf_section *symtab;
	VEC(uint64_t) addresses; /* by symbol */
};

bool relocate(struct relocator *relocator, const struct elf_section *relocations, uint8_t *data,
	      size_t size, struct error *err);
void relocator_free(struct relocator *relocator);
