#include "convert/input.h"

#include "common/base/inflate.h"
#include "common/elf/elf_symbols.h"

bool is_own_c_source(const char *name)
{
	/* The start-up files of GCC and glibc. */
	static const char *const others[] = {"crtstuff.c", "abi-note.c", "static-reloc.c",
					     "elf-init.c"};

	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (strcmp(name, others[i]) == 0)
			return false;
	return text_ends_with(name, ".c");
}

static bool has_section_prefix(const struct elf *elf, const char *prefix)
{
	EACH (section, &elf->sections)
		if (strncmp(section->name, prefix, strlen(prefix)) == 0)
			return true;
	return false;
}

/*
 * For a C file that holds only top-level asm, Clang writes no debug section even with -g. Code that
 * it had compiled itself would have unwind tables on these machines, and be aligned.
 */
static bool is_clang_assembler_only(const struct elf *elf, const struct symtab *symtab)
{
	const struct elf_section *comment = elf_section_named(elf, ".comment");
	const uint16_t machine = elf->header.e_machine;

	EACH (entry, &symtab->entries)
		if (entry->kind != SYMBOL_FUNCTION)
			return false;
	EACH (section, &elf->sections)
		if ((section->header.sh_flags & SHF_EXECINSTR) &&
		    section->header.sh_addralign >= 16)
			return false;
	return comment && comment->bytes.size &&
	       memmem(comment->bytes.data, comment->bytes.size, "clang", 5) &&
	       (machine == EM_X86_64 || machine == EM_386 || machine == EM_AARCH64) &&
	       !elf_section_named(elf, ".eh_frame");
}

static enum input_kind classify_without_dwarf(const struct elf *elf, const struct symtab *symtab,
					      const struct strings *strings)
{
	bool has_c = false;

	EACH (entry, &symtab->entries)
		if (strcmp(string_text(strings, entry->name), "__gnu_lto_slim") == 0)
			return INPUT_LTO;
	/* A stripped file no longer tells what it was made from. */
	if (elf_debug_link(elf) ||
	    (elf->header.e_type != ET_REL && !elf_section_typed(elf, SHT_SYMTAB)))
		return INPUT_DWARF_MISSING;
	EACH (file, &symtab->files)
		has_c |= is_own_c_source(string_text(strings, *file));
	/* `strip -g` takes the STT_FILE symbols too, but leaves the compiler's mark. */
	if (!has_c)
		return !symtab->files.count && symtab->entries.count &&
				       elf_section_named(elf, ".comment")
			       ? INPUT_DWARF_MISSING
			       : INPUT_NOT_C;
	if (elf->header.e_type == ET_REL &&
	    (!symtab->entries.count || has_section_prefix(elf, ".debug_") ||
	     has_section_prefix(elf, ".zdebug_") || is_clang_assembler_only(elf, symtab)))
		return INPUT_NOTHING_TO_TELL;
	return INPUT_DWARF_MISSING;
}

bool input_read_symbols(const struct input *input, const struct strings *strings,
			struct symtab *symtab, struct error *err)
{
	const struct elf *elf = &input->elf;

	if (!elf_section_typed(elf, SHT_SYMTAB) && input->separate.file.path)
		elf = &input->separate.elf;
	return elf_read_symtab(elf, elf_section_typed(elf, SHT_SYMTAB), strings, symtab, err) &&
	       elf_add_dynamic_symbols(&input->elf, strings, symtab, err);
}

bool input_read_headers(struct input *input, const struct input_options *options,
			const struct strings *strings, struct symtab *symtab, struct error *err)
{
	const char *path = input->file.path;

	*symtab = (struct symtab){0};
	if (options->unpacks && is_packed(input->file.bytes) && !file_unpack(&input->file, err))
		return false;
	if (is_llvm_bitcode(input->file.bytes)) {
		input->kind = INPUT_LTO;
		return true;
	}
	if (!elf_parse(&input->elf, input->file.bytes, err))
		return error_wrap(err, "%s", path);
	const struct elf *elf = &input->elf;
	bool has_dwarf = !options->debug_file && elf_has_dwarf(elf);

	if (!has_dwarf && (options->debug_file || elf_build_id(elf).size || elf_debug_link(elf)))
		has_dwarf = open_separate_debug_file(&input->separate, &input->file, elf,
						     options->debug_file, &options->folders,
						     &input->search_failure);
	if (!has_dwarf && options->debug_file)
		return error_set(err, "%s: no usable debug file: %s", path,
				 input->search_failure.message);
	input->has_deferred_symbols = has_dwarf && options->defers_symbols;
	if (!input->has_deferred_symbols && !input_read_symbols(input, strings, symtab, err))
		return error_wrap(err, "%s", path);
	input->kind = has_dwarf ? INPUT_DWARF : classify_without_dwarf(elf, symtab, strings);
	return true;
}

struct target input_target(const struct input *input, bool is_raw)
{
	struct target target = elf_target(&input->elf);
	const uint8_t size = elf_dwarf_address_size(input->separate.file.path ? &input->separate.elf
									      : &input->elf);

	if (is_raw && (size == 4 || size == 8))
		target.pointer_size = size;
	return target;
}

void input_close(struct input *input)
{
	debug_file_close(&input->separate);
	elf_close(&input->elf);
	file_close(&input->file);
}
