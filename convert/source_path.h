/* Where an object's source was, which its CTF does not tell. */
#pragma once

#include "common/base/file.h"
#include "common/elf/elf_file.h"
#include "common/model/unit.h"

/* Gives `unit` the name and folder of the file's DWARF, if that has just one unit. */
void take_source_path(struct unit *unit, const struct file *file, const struct elf *elf,
		      const struct strings *strings);
