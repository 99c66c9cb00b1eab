#include "lib/merge/steps.h"

#include "common/elf/elf_symbols.h"
#include "convert/dwarf/sections.h"
#include "convert/input.h"

static bool has_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool holds_text(struct bytes bytes, const char *text)
{
	return memmem(bytes.data, bytes.size, text, strlen(text));
}

/* Only LLVM can decode bitcode, but its source's name and its flags' names lie there as text. */
static void survey_bitcode(struct operand *operand, struct bytes bytes)
{
	static const char *const other_languages[] = {".cc", ".cpp", ".cxx", "rustc"};

	operand->is_object = operand->is_lto = operand->is_c = true;
	operand->has_dwarf = holds_text(bytes, "Debug Info Version");
	for (size_t i = 0; i < COUNT_OF(other_languages); i++)
		operand->is_c &= !holds_text(bytes, other_languages[i]);
}

static void survey_sections(struct operand *operand, const struct elf *elf)
{
	uint32_t unit_sections = 0;

	operand->has_dwarf = elf_has_dwarf(elf);
	EACH (section, &elf->sections) {
		const char *name = section->name;

		operand->is_lto |= has_prefix(name, ".gnu.lto_") || strcmp(name, ".llvm.lto") == 0;
		operand->has_dwarf |= has_prefix(name, ".gnu.debuglto_");
		operand->is_collectable |=
			has_prefix(name, ".text.") || has_prefix(name, ".data.") ||
			has_prefix(name, ".bss.") || has_prefix(name, ".rodata.");
		if (strcmp(name, ".debug_info") != 0 && strcmp(name, ".debug_types") != 0)
			continue;
		unit_sections++;
		operand->unit_size = section->bytes.size;
		/* A compression header has the true size after one word. */
		if ((section->header.sh_flags & FLAG_COMPRESSED_SECTION) &&
		    section->bytes.size >= 16)
			operand->unit_size = load_uint(section->bytes.data + (elf->is_64 ? 8 : 4),
						       elf->is_64 ? 8 : 4, elf->big_endian);
	}
	if (unit_sections != 1 || operand->is_lto)
		operand->unit_size = 0;
}

static void survey_symbols(struct operand *operand, const struct elf *elf,
			   const struct strings *strings, bool lists_globals)
{
	struct elf_symbols table;
	bool defines = false;

	elf_symbols_open(&table, elf, elf_fullest_symtab(elf));
	for (uint32_t index = 1; index < table.count; index++) {
		const struct elf_symbol symbol = elf_symbol_at(&table, index);
		const char *name = bytes_string(table.names, symbol.name);
		const bool is_defined = symbol.raw_section != SHN_UNDEF;

		if (!name || !*name)
			continue;
		if (symbol.type == STT_FILE) {
			vec_push(&operand->files, string_intern(strings, path_base_name(name)));
			operand->is_c |= is_own_c_source(path_base_name(name));
			continue;
		}
		defines |= is_defined && symbol.type != STT_NOTYPE && symbol.type != STT_SECTION;
		/* A weak reference makes the linker take no member. */
		if (!lists_globals || symbol.binding == STB_LOCAL ||
		    (!is_defined && symbol.binding == STB_WEAK))
			continue;
		vec_push(&operand->globals,
			 {symbol.size, string_intern_sized(strings, name, strcspn(name, "@")),
			  !is_defined					  ? GLOBAL_UNDEFINED
			  : symbol.binding == STB_WEAK || !symbol.section ? GLOBAL_WEAK
									  : GLOBAL_STRONG,
			  symbol.type != STT_OBJECT && symbol.type != STT_TLS});
	}
	operand->is_c &= defines;
	if (operand->files.count != 1)
		operand->unit_size = 0;
}

static void survey_elf(struct operand *operand, const struct opened_file *file, bool is_for_link)
{
	const struct elf *elf = &file->elf;

	operand->is_object = elf->header.e_type == ET_REL && elf_fullest_symtab(elf);
	operand->is_shared_library =
		elf->header.e_type == ET_DYN && !elf_section_named(elf, ".interp");
	operand->is_lto = file->is_embedded;
	if (!is_for_link && file->bytes.size)
		return;
	survey_sections(operand, elf);
	survey_symbols(operand, elf, file->request.strings, is_for_link && operand->is_object);
}

/*
 * GCC's own CTF leaves out wide enumerators and vectors without a word, and misplaces members
 * beyond 512 MiB. It alone leaves its tables unsorted.
 */
static bool has_compilers_ctf(const struct opened_file *file)
{
	enum { FLAGS_OFFSET = 3 };

	return file->bytes.size > FLAGS_OFFSET && !is_ctf_archive(file->bytes) &&
	       file->target.format->dialect.gcc_mark == GCC_LEAVES_TABLES_UNSORTED &&
	       !(file->bytes.data[FLAGS_OFFSET] & FLAG_SORTED_INDEX);
}

bool operand_survey(struct operand *operand, const struct open_request *opening, bool is_for_link,
		    struct error *err)
{
	struct opened_file file;
	bool ok = reader_identify(&file, operand->source, opening, err) &&
		  (file.is_elf || reader_index(&file, err));

	if (ok) {
		if (file.is_elf)
			survey_elf(operand, &file, is_for_link);
		operand->target = file.target;
		operand->target.pointer_size = reader_pointer_size(&file);
		operand->ctf_size = file.bytes.size;
	} else if (is_for_link && is_llvm_bitcode(file.file.bytes)) {
		survey_bitcode(operand, file.file.bytes);
		ok = true;
	}
	const bool has_own_dwarf = operand->has_dwarf && !operand->is_lto;
	const bool prefers_dwarf = has_own_dwarf && operand->is_object && has_compilers_ctf(&file);

	operand->use = operand->ctf_size && !prefers_dwarf ? USE_CTF
		       : has_own_dwarf			   ? USE_DWARF
		       : operand->is_c			   ? USE_LACKING
							   : USE_NOTHING;
	reader_close(&file);
	return ok;
}

void operand_free(struct operand *operand)
{
	vec_free(&operand->globals);
	map_free(&operand->overridden);
	vec_free(&operand->files);
}
