#include "convert/source_path.h"

#include "convert/dwarf/debug_files.h"
#include "convert/dwarf/unit_reader.h"

void take_source_path(struct unit *unit, const struct file *file, const struct elf *elf,
		      const struct strings *strings)
{
	struct unit_reader reader = {.strings = strings};
	struct dwarf_file dwarf = {0};
	struct error ignored; /* the CTF is good without it */
	struct unit_root root;

	if (elf_has_dwarf(elf) && dwarf_file_load(&dwarf, file, elf, false, &ignored) &&
	    dwarf.units.count == dwarf.type_unit_count + 1) {
		EACH (each, &dwarf.units) {
			if (each->is_type_unit ||
			    !unit_reader_open(&reader, each, NULL, &root, &ignored) || !root.name)
				continue;
			unit->name = unit_root_path(&root);
			unit->folder = root.folder;
		}
	}
	unit_reader_free(&reader);
	dwarf_file_free(&dwarf);
}
