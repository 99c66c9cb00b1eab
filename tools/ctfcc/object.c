#include "tools/ctfcc/launch.h"

#include "common/elf/ar.h"
#include "common/elf/elf_symbols.h"
#include "convert/dwarf/sections.h"

struct object_facts object_examine(const char *path)
{
	struct object_facts facts = {0};
	struct elf elf = {0};
	struct error ignored;
	struct file file;
	uint64_t address;

	/* The merge will say what is wrong with it. */
	if (!file_open(&file, path, &ignored))
		return (struct object_facts){.is_linker_input = path_is_file(path)};
	facts.lacks_code = is_llvm_bitcode(file.bytes);
	facts.is_linker_input = facts.lacks_code || is_ar(file.bytes);
	facts.is_elf = is_elf(file.bytes) && elf_parse(&elf, file.bytes, &ignored);
	if (facts.is_elf && elf.header.e_type == ET_REL) {
		facts.is_linker_input = true;
		facts.lacks_code = elf_find_symbol(&elf, "__gnu_lto_slim", &address);
		facts.has_dwarf =
			elf_has_dwarf(&elf) || elf_section_named(&elf, ".gnu.debuglto_.debug_info");
	}
	elf_close(&elf);
	file_close(&file);
	return facts;
}
