#include "common/elf/elf_symbols.h"

#include "common/base/file.h"

/* Not every system's <elf.h> has these. */
enum { SECTION_VERSIONS = 0x6fffffff, VERSION_HIDDEN = 0x8000 };

void elf_symbols_open(struct elf_symbols *table, const struct elf *elf,
		      const struct elf_section *section)
{
	*table = (struct elf_symbols){.elf = elf};
	if (!section)
		return;
	const struct elf_section *names = elf_section_at(elf, section->header.sh_link);

	table->entries = section->bytes;
	table->count = (uint32_t)MIN(section->bytes.size / elf_symbol_size(elf), UINT32_MAX);
	if (names)
		table->names = names->bytes;
	EACH (other, &elf->sections) {
		if (other->header.sh_link != elf_section_index(elf, section))
			continue;
		if (other->header.sh_type == SHT_SYMTAB_SHNDX)
			table->long_indexes = other->bytes;
		else if (other->header.sh_type == SECTION_VERSIONS)
			table->versions = other->bytes;
	}
}

struct elf_symbol elf_symbol_at(const struct elf_symbols *table, uint32_t index)
{
	const bool is_64 = table->elf->is_64, big_endian = table->elf->big_endian;
	const uint8_t *at = table->entries.data + index * elf_symbol_size(table->elf);
	const uint8_t *info =
		at + (is_64 ? offsetof(Elf64_Sym, st_info) : offsetof(Elf32_Sym, st_info));
	struct elf_symbol symbol = {
		.name = load_u32(at, big_endian),
		.value = is_64 ? load_uint(at + 8, 8, big_endian) : load_u32(at + 4, big_endian),
		.size = is_64 ? load_uint(at + 16, 8, big_endian) : load_u32(at + 8, big_endian),
		.type = (uint8_t)GELF_ST_TYPE(*info),
		.binding = (uint8_t)GELF_ST_BIND(*info),
		.other = info[1],
		.raw_section = (uint16_t)load_uint(info + 2, 2, big_endian),
	};

	if (symbol.raw_section < SHN_LORESERVE)
		symbol.section = symbol.raw_section;
	else if (symbol.raw_section == SHN_XINDEX && index < table->long_indexes.size / 4)
		symbol.section = load_u32(table->long_indexes.data + (size_t)index * 4, big_endian);
	return symbol;
}

/* Some machines have further special sections for small or large commons. */
static bool is_common(const struct elf_symbol *symbol)
{
	return symbol->raw_section >= SHN_LORESERVE && symbol->raw_section != SHN_ABS &&
	       symbol->raw_section != SHN_XINDEX;
}

uint64_t elf_symbol_address(const struct elf_symbols *table, uint32_t index,
			    const struct elf_symbol *symbol)
{
	const struct elf *elf = table->elf;

	if (elf->header.e_type == ET_REL && is_common(symbol))
		return elf->common_base + index;
	if (symbol->section < elf->sections.count)
		return symbol->value + elf->sections.items[symbol->section].base;
	return symbol->value;
}

static enum linkage linkage_of(const struct elf_symbol *symbol)
{
	if (symbol->binding == STB_LOCAL)
		return LINKAGE_LOCAL;
	if (symbol->binding == STB_WEAK)
		return LINKAGE_WEAK;
	return is_common(symbol) ? LINKAGE_COMMON : LINKAGE_STRONG;
}

/* The rule that every dialect's readers follow. */
static bool has_slot(const struct elf_symbol *symbol, const char *name)
{
	if (symbol->type != STT_OBJECT && symbol->type != STT_FUNC)
		return false;
	if (symbol->type == STT_OBJECT && symbol->raw_section == SHN_ABS && symbol->value == 0)
		return false;
	return name[0] != '_' || (strcmp(name, "_START_") != 0 && strcmp(name, "_END_") != 0);
}

/* libctf 2.45 stopped counting these, and no flag tells by which rule a table was written. */
static bool is_slot_disputed(const char *name)
{
	static const char *const names[] = {
		"_DYNAMIC", "_GLOBAL_OFFSET_TABLE_", "_PROCEDURE_LINKAGE_TABLE_", "_edata", "_end",
		"_etext"};

	for (size_t i = 0; name[0] == '_' && name[1] != '_' && i < COUNT_OF(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return false;
}

static bool lies_in(const GElf_Shdr *section, uint64_t value)
{
	return value - section->sh_addr <= section->sh_size;
}

/*
 * HWASan puts a tag in the top byte of a variable's symbol, but ppc64 and LoongArch kernels use
 * that byte for the address. It is a tag only if it takes the symbol out of its own section.
 */
static uint64_t tag_of(const struct elf_section *section, uint64_t value)
{
	const uint64_t top_byte = (uint64_t)0xff << 56;

	if (!section || lies_in(&section->header, value))
		return 0;
	const uint64_t tag = (value - section->header.sh_addr) & top_byte;

	return lies_in(&section->header, value - tag) ? tag : 0;
}

static void locate(const struct elf_symbols *table, const struct elf_symbol *symbol,
		   struct symtab_entry *entry)
{
	const struct elf *elf = table->elf;
	const struct elf_section *section = elf_section_at(elf, symbol->section);
	const uint16_t machine = elf->header.e_machine;
	/* On big-endian ppc64, a function's symbol is that of its descriptor. */
	const bool is_descriptor =
		machine == EM_PPC64 && section && strcmp(section->name, ".opd") == 0;

	entry->address = elf_symbol_address(table, entry->index, symbol);
	if (entry->kind == SYMBOL_FUNCTION && (machine == EM_ARM || machine == EM_MIPS))
		entry->address &= ~(uint64_t)1; /* marks Thumb or microMIPS code */
	if (entry->kind == SYMBOL_DATA && symbol->type != STT_TLS)
		entry->address -= tag_of(section, symbol->value);
	entry->is_thread_local = symbol->type == STT_TLS;
	entry->has_address = !is_descriptor;
}

/* .symtab spells versions `name@@DEFAULT` and `name@OLD`; .dynsym has a table of them. */
static struct bytes split_version(const struct elf_symbols *table, const char *name,
				  struct symtab_entry *entry)
{
	const char *version = strchr(name + 1, '@');

	entry->is_versioned = version;
	entry->is_old_version = version && version[1] != '@';
	if (entry->index < table->versions.size / 2) {
		const uint64_t number = load_uint(table->versions.data + (size_t)entry->index * 2,
						  2, table->elf->big_endian);

		entry->is_versioned |= number > 1;
		entry->is_old_version |= (number & VERSION_HIDDEN) != 0;
	}
	return (struct bytes){(const uint8_t *)name,
			      version ? (size_t)(version - name) : strlen(name)};
}

static bool is_function_or_data(uint8_t type)
{
	return type == STT_OBJECT || type == STT_FUNC || type == STT_TLS || type == STT_COMMON ||
	       type == TYPE_IFUNC;
}

static void find_thread_data(const struct elf *elf, struct symtab *symtab)
{
	EACH (section, &elf->sections) {
		if (elf->header.e_type == ET_REL || !(section->header.sh_flags & SHF_TLS))
			continue;
		if (!symtab->thread_end)
			symtab->thread_start = section->header.sh_addr;
		symtab->thread_end = section->header.sh_addr + section->header.sh_size;
	}
}

bool elf_read_symtab(const struct elf *elf, const struct elf_section *section,
		     const struct strings *strings, struct symtab *symtab, struct error *err)
{
	struct elf_symbols table;

	*symtab = (struct symtab){.is_present = section};
	find_thread_data(elf, symtab);
	elf_symbols_open(&table, elf, section);
	intern_expect(&strings->pool, table.count);
	for (uint32_t index = 1; index < table.count; index++) {
		const struct elf_symbol symbol = elf_symbol_at(&table, index);
		const char *name = bytes_string(table.names, symbol.name);

		symtab->has_redzones |=
			name && *name == 'a' && strcmp(name, "asan.module_ctor") == 0;
		if (symbol.type != STT_FILE &&
		    (!is_function_or_data(symbol.type) || symbol.raw_section == SHN_UNDEF))
			continue;
		if (!name) {
			symtab_free(symtab);
			return error_set(err, "%s: the name of symbol %u lies outside its table",
					 section->name, index);
		}
		if (symbol.type == STT_FILE) {
			vec_push(&symtab->files, string_intern(strings, path_base_name(name)));
			continue;
		}
		struct symtab_entry entry = {
			.size = symbol.size,
			.index = index,
			.kind = symbol.type == STT_FUNC || symbol.type == TYPE_IFUNC
					? SYMBOL_FUNCTION
					: SYMBOL_DATA,
			.linkage = (uint8_t)linkage_of(&symbol),
			.has_slot = has_slot(&symbol, name),
			.is_slot_disputed = is_slot_disputed(name),
			.is_indirect = symbol.type == TYPE_IFUNC,
			.is_prefix =
				strncmp(name, "__pfx_", 6) == 0 || strncmp(name, "__cfi_", 6) == 0,
			.is_btf_id = strncmp(name, "__BTF_ID_", 9) == 0,
		};

		if (!*name || (symbol.type == STT_OBJECT && !entry.has_slot))
			continue;
		if (entry.linkage == LINKAGE_LOCAL && symtab->files.count) {
			entry.file = *vec_last(&symtab->files);
			entry.file_run = symtab->files.count;
		}
		const struct bytes bare = split_version(&table, name, &entry);

		entry.name = intern(&strings->pool, bare.data, bare.size);
		entry.has_suffix = memchr(bare.data, '.', bare.size);
		locate(&table, &symbol, &entry);
		vec_push(&symtab->entries, entry);
	}
	return true;
}

/*
 * Only GNU ld spells versions in .symtab, and it spells a program's copy of a library's variable as
 * if it were an old one. Where two share an address, the default one counts.
 */
static void take_version(struct symtab_entry *entry, const struct symtab_entry *dynamic)
{
	entry->is_old_version =
		dynamic->is_old_version && (entry->is_old_version || !entry->is_versioned);
	entry->is_versioned = true;
}

bool elf_add_dynamic_symbols(const struct elf *elf, const struct strings *strings,
			     struct symtab *symtab, struct error *err)
{
	struct symtab dynamic;
	struct symbol_index index = {0};
	SCOPED struct map has_old_version = {0};

	if (!elf_read_symtab(elf, elf_section_typed(elf, SHT_DYNSYM), strings, &dynamic, err))
		return false;
	for (uint32_t i = 0; dynamic.is_present && i < symtab->entries.count; i++)
		*symbol_index_at(&index, symtab->entries.items[i].name,
				 symtab->entries.items[i].address) = i + 1;
	EACH (entry, &dynamic.entries)
		if (entry->is_old_version)
			*map_at(&has_old_version, entry->name) = true;
	EACH (entry, &dynamic.entries) {
		const uint32_t same = symbol_index_get(&index, entry->name, entry->address);

		if (!same)
			vec_push(&symtab->entries, *entry);
		else if (map_get(&has_old_version, entry->name) ||
			 symtab->entries.items[same - 1].is_old_version)
			take_version(&symtab->entries.items[same - 1], entry);
	}
	symtab->is_present |= dynamic.is_present;
	symtab->has_redzones |= dynamic.has_redzones;
	symbol_index_free(&index);
	symtab_free(&dynamic);
	return true;
}

bool elf_find_symbol(const struct elf *elf, const char *name, uint64_t *address)
{
	struct elf_symbols table;

	elf_symbols_open(&table, elf, elf_fullest_symtab(elf));
	for (uint32_t index = 1; index < table.count; index++) {
		const struct elf_symbol symbol = elf_symbol_at(&table, index);
		const char *other = bytes_string(table.names, symbol.name);

		*address = symbol.value;
		if (other && symbol.raw_section != SHN_UNDEF && strcmp(other, name) == 0)
			return true;
	}
	return false;
}

const struct elf_section *elf_fullest_symtab(const struct elf *elf)
{
	const struct elf_section *symtab = elf_section_typed(elf, SHT_SYMTAB);

	return symtab ? symtab : elf_section_typed(elf, SHT_DYNSYM);
}

bool symtab_has_c_source(const struct symtab *symtab, const struct strings *strings)
{
	EACH (file, &symtab->files)
		if (text_ends_with(string_text(strings, *file), ".c"))
			return true;
	return false;
}
