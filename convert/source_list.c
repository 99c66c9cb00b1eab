#include "convert/source_list.h"

#include "convert/dwarf/unit_reader.h"

bool list_dwarf_sources(dwarf_sources *sources, const struct file *file, const struct elf *elf,
			const struct strings *strings, struct error *err)
{
	struct unit_reader reader = {.strings = strings};
	struct dwarf_file dwarf = {0};
	bool ok = !elf_has_dwarf(elf) || dwarf_file_load(&dwarf, file, elf, false, err);

	for (uint32_t i = 0; ok && i < dwarf.units.count; i++) {
		const struct dwarf_unit *unit = &dwarf.units.items[i];
		struct unit_root root;

		if (unit->is_type_unit ||
		    !(ok = unit_reader_open(&reader, unit, NULL, &root, err)) ||
		    root.tag == DW_TAG_partial_unit)
			continue;
		vec_push(sources,
			 {unit_root_path(&root), root.folder, (uint64_t)(unit->end - unit->start),
			  i, root.is_c || root.split_name, root.is_link_time});
	}
	unit_reader_free(&reader);
	dwarf_file_free(&dwarf);
	return ok;
}
