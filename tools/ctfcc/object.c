#include "tools/ctfcc/object.h"

#include "common/elf/elf_symbols.h"
#include "common/format/format.h"
#include "convert/dwarf/sections.h"
#include "convert/input.h"
#include "writer/file/output_file.h"

/* It follows the file's last byte. LLVM passes over 8 such bytes, and no more. */
static const uint8_t mark[8] = {'c', 't', 'f', 'c', 'c', ' ', '-', 'g'};

static bool names_c_source(const struct elf *elf)
{
	struct elf_symbols table;

	elf_symbols_open(&table, elf, elf_section_typed(elf, SHT_SYMTAB));
	for (uint32_t i = 1; i < table.count; i++) {
		const struct elf_symbol symbol = elf_symbol_at(&table, i);
		const char *name =
			symbol.type == STT_FILE ? bytes_string(table.names, symbol.name) : NULL;

		if (name && is_own_c_source(name))
			return true;
	}
	return false;
}

static void examine_elf(const struct elf *elf, struct object_facts *facts)
{
	static const char lto_prefix[] = ".gnu.lto_";

	facts->is_elf = true;
	facts->is_relocatable = elf->header.e_type == ET_REL;
	facts->has_dwarf = elf_has_dwarf(elf);
	facts->has_symtab = elf_section_typed(elf, SHT_SYMTAB);
	if (!facts->is_relocatable)
		return;
	for (const struct format *const *format = formats; *format; format++)
		facts->has_ctf |= elf_section_named(elf, (*format)->section) != NULL;
	EACH (section, &elf->sections)
		facts->is_lto |= strncmp(section->name, lto_prefix, sizeof lto_prefix - 1) == 0;
	facts->is_c = !facts->has_ctf && names_c_source(elf);
}

struct object_facts object_examine(struct bytes bytes)
{
	struct object_facts facts = {0};
	struct elf elf = {0};
	struct error ignored;

	if (is_llvm_bitcode(bytes))
		facts.is_relocatable = facts.is_lto = true;
	else if (is_elf(bytes) && elf_parse(&elf, bytes, &ignored))
		examine_elf(&elf, &facts);
	elf_close(&elf);
	facts.is_marked = facts.is_lto && bytes.size > sizeof mark &&
			  memcmp(bytes.data + bytes.size - sizeof mark, mark, sizeof mark) == 0;
	return facts;
}

struct object_facts object_examine_path(const char *path)
{
	struct file file;
	struct error ignored;

	if (!file_open(&file, path, &ignored))
		return (struct object_facts){0};
	const struct object_facts facts = object_examine(file.bytes);

	file_close(&file);
	return facts;
}

/* Not by appending: the file may be a hard link into ccache's store. */
bool object_mark(const char *path, struct error *err)
{
	struct output_file output;
	struct file file;

	if (!file_open(&file, path, err))
		return false;
	bool ok =
		output_open(&output, (struct output_request){path, CONTENT_CODE, &file, true}, err);

	if (ok) {
		output_write(&output, file.bytes);
		output_write(&output, (struct bytes){mark, sizeof mark});
		ok = output_finish(&output, err);
	}
	file_close(&file);
	return ok;
}
