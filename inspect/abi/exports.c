/* What an ELF file offers to others: its dynamic symbols, or a kernel's exports to modules. */
#include "common/elf/elf_symbols.h"
#include "common/elf/linux.h"
#include "inspect/abi/interface.h"

/* Not every system's <elf.h> has these. */
enum {
	TYPE_IFUNC = 10,
	SECTION_VERSION_DEFINITIONS = 0x6ffffffd,
	VERSION_HIDDEN = 0x8000,
	VERSION_IS_BASE = 1,
	FIRST_VERSION = 2,
};

struct exporter {
	struct interface *interface;
	const struct elf *elf;
	struct elf_symbols table;
	uint64_t *addresses;  /* by symbol, as types are bound to them */
	struct map versions;  /* an index to a name */
	bool binds_to_itself; /* linked with -Bsymbolic */
};

static const char *name_of(const struct exporter *exporter, const struct elf_symbol *symbol)
{
	const char *name = bytes_string(exporter->table.names, symbol->name);

	return name ? name : "";
}

static const char *linked_string(const struct elf *elf, const struct elf_section *section,
				 uint64_t offset)
{
	const struct elf_section *names = elf_section_at(elf, section->header.sh_link);

	return names ? bytes_string(names->bytes, offset) : NULL;
}

static struct cursor cursor_at(const struct elf *elf, const struct elf_section *section,
			       uint64_t offset)
{
	struct cursor in = cursor_over(section->bytes, elf->big_endian);

	cursor_skip(&in, offset);
	return in;
}

static bool read_versions(struct exporter *exporter, struct error *err)
{
	const struct elf *elf = exporter->elf;
	const struct elf_section *section = elf_section_typed(elf, SECTION_VERSION_DEFINITIONS);
	index_list *versions = &exporter->interface->versions;

	for (uint64_t offset = 0, next = 1; section && next; offset += next) {
		struct cursor in = cursor_at(elf, section, offset + 2);
		const uint16_t flags = cursor_u16(&in), index = cursor_u16(&in);

		cursor_skip(&in, 6);
		struct cursor names = cursor_at(elf, section, offset + cursor_u32(&in));
		const char *name = linked_string(elf, section, cursor_u32(&names));

		next = cursor_u32(&in);
		if (in.overrun || names.overrun || !name)
			return error_set(err, "%s: a version lies outside its table",
					 section->name);
		if (flags & VERSION_IS_BASE)
			continue;
		const string_id id = string_intern(exporter->interface->strings, name);

		*map_at(&exporter->versions, index) = id;
		vec_push(versions, id);
		if (index == FIRST_VERSION) {
			*vec_last(versions) = versions->items[0];
			versions->items[0] = id;
		}
	}
	return true;
}

static bool read_dynamic_section(struct exporter *exporter, struct error *err)
{
	const struct elf *elf = exporter->elf;
	const struct elf_section *section = elf_section_typed(elf, SHT_DYNAMIC);
	const size_t size = elf->is_64 ? 8 : 4;

	if (!section)
		return true;
	struct cursor in = cursor_at(elf, section, 0);

	for (uint64_t tag; (tag = cursor_uint(&in, size)) != DT_NULL;) {
		const uint64_t value = cursor_uint(&in, size);

		exporter->binds_to_itself |=
			tag == DT_SYMBOLIC || (tag == DT_FLAGS && (value & DF_SYMBOLIC));
		if (tag != DT_SONAME)
			continue;
		const char *name = linked_string(elf, section, value);

		if (!name)
			return error_set(err, "%s: the SONAME lies outside its table",
					 section->name);
		exporter->interface->soname = string_intern(exporter->interface->strings, name);
	}
	return true;
}

static uint8_t visibility_of(const struct exporter *exporter, uint32_t index)
{
	const size_t place = exporter->elf->is_64 ? offsetof(Elf64_Sym, st_other)
						  : offsetof(Elf32_Sym, st_other);

	return ELF64_ST_VISIBILITY(
		exporter->table.entries.data[index * elf_symbol_size(exporter->elf) + place]);
}

static enum export_kind kind_of(uint8_t type)
{
	return type == STT_FUNC || type == TYPE_IFUNC ? EXPORT_FUNCTION
	       : type == STT_TLS		      ? EXPORT_THREAD
	       : type == STT_NOTYPE		      ? EXPORT_LABEL
						      : EXPORT_DATA;
}

static struct exported describe(const struct exporter *exporter, uint32_t index)
{
	const struct elf_symbol symbol = elf_symbol_at(&exporter->table, index);
	const struct elf_section *section = elf_section_at(exporter->elf, symbol.section);
	struct exported result = {
		.address = exporter->addresses[index],
		.name = string_intern(exporter->interface->strings, name_of(exporter, &symbol)),
		.kind = (uint8_t)kind_of(symbol.type),
		.flags = symbol.binding == STB_WEAK ? EXPORT_WEAK : 0};

	if (result.kind != EXPORT_FUNCTION)
		result.size = symbol.size;
	if (visibility_of(exporter, index) == STV_PROTECTED ||
	    (exporter->binds_to_itself && result.kind == EXPORT_DATA))
		result.flags |= EXPORT_PROTECTED;
	if (result.kind == EXPORT_DATA && section &&
	    (!(section->header.sh_flags & SHF_WRITE) ||
	     strncmp(section->name, ".data.rel.ro", strlen(".data.rel.ro")) == 0))
		result.flags |= EXPORT_READ_ONLY;
	return result;
}

/* Some linkers export these, and every program has its own. */
static bool is_linkers_own(const char *name)
{
	static const char *const names[] = {"_init",
					    "_fini",
					    "_edata",
					    "_end",
					    "_etext",
					    "__bss_start",
					    "__bss_start__",
					    "__bss_end__",
					    "_bss_end__",
					    "__end__",
					    "_DYNAMIC",
					    "_GLOBAL_OFFSET_TABLE_",
					    "_PROCEDURE_LINKAGE_TABLE_"};

	for (size_t i = 0; *name == '_' && i < COUNT_OF(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return false;
}

static bool is_offered(const struct exporter *exporter, uint32_t index,
		       const struct elf_symbol *symbol)
{
	const uint8_t visibility = visibility_of(exporter, index);

	return symbol->raw_section != SHN_UNDEF && symbol->binding != STB_LOCAL &&
	       (visibility == STV_DEFAULT || visibility == STV_PROTECTED) &&
	       *name_of(exporter, symbol) && !is_linkers_own(name_of(exporter, symbol));
}

static void read_global_symbols(const struct exporter *exporter)
{
	struct cursor numbers = cursor_over(exporter->table.versions, exporter->elf->big_endian);

	for (uint32_t index = 0; index < exporter->table.count; index++) {
		const struct elf_symbol symbol = elf_symbol_at(&exporter->table, index);
		const uint32_t number = cursor_u16(&numbers), version = number % VERSION_HIDDEN;

		if (!is_offered(exporter, index, &symbol))
			continue;
		struct exported result = describe(exporter, index);

		result.version = map_get(&exporter->versions, version);
		if (result.version && number != version)
			result.flags |= EXPORT_OLD_VERSION;
		/*
		 * Not a program's copy of another's variable, nor the symbol that names a version.
		 */
		if ((result.version || version < FIRST_VERSION) &&
		    (result.name != result.version || symbol.raw_section != SHN_ABS))
			vec_push(&exporter->interface->exports, result);
	}
}

/* ---- Linux ---- */

/* The bytes from a symbol to the end of its section. */
static struct cursor content_of(const struct exporter *exporter, const struct elf_symbol *symbol)
{
	const struct elf_section *section = elf_section_at(exporter->elf, symbol->section);

	return section ? cursor_at(exporter->elf, section, symbol->value - section->header.sh_addr)
		       : cursor_over((struct bytes){0}, false);
}

/* The export that a symbol such as `__crc_NAME` is about, or NULL. */
static struct exported *export_after(const struct exporter *exporter, const struct map *places,
				     const char *name, const char *prefix)
{
	if (strncmp(name, prefix, strlen(prefix)) != 0)
		return NULL;
	name += strlen(prefix);
	const uint32_t place =
		map_get(places, string_find(exporter->interface->strings, name, strlen(name)));

	return place ? &exporter->interface->exports.items[place - 1] : NULL;
}

static void note_kernel_symbol(const struct exporter *exporter, const struct map *places,
			       uint32_t index)
{
	const struct elf_symbol symbol = elf_symbol_at(&exporter->table, index);
	const char *name = name_of(exporter, &symbol);
	struct cursor content = content_of(exporter, &symbol);
	struct exported *found;

	if ((found = export_after(exporter, places, name, "__crc_"))) {
		/* Before 5.19 the checksum was the symbol's value. */
		found->crc = symbol.section ? cursor_u32(&content) : (uint32_t)symbol.value;
		found->flags |= EXPORT_HAS_CRC;
	} else if ((found = export_after(exporter, places, name, "__kstrtabns_"))) {
		found->space = string_intern(exporter->interface->strings, cursor_string(&content));
	} else if (symbol.binding != STB_LOCAL && symbol.raw_section != SHN_UNDEF &&
		   (found = export_after(exporter, places, name, ""))) {
		const struct exported defined = describe(exporter, index);

		found->address = defined.address;
		found->size = defined.size;
		found->kind = defined.kind;
		found->flags |= defined.flags & EXPORT_READ_ONLY;
	}
}

static void read_kernel_exports(const struct exporter *exporter)
{
	static const char prefix[] = LINUX_EXPORTS "_";
	struct interface *interface = exporter->interface;
	SCOPED struct map places = {0};

	for (uint32_t index = 1; index < exporter->table.count; index++) {
		const struct elf_symbol symbol = elf_symbol_at(&exporter->table, index);
		const struct elf_section *section = elf_section_at(exporter->elf, symbol.section);
		const char *name = name_of(exporter, &symbol);

		if (!section || symbol.type == STT_SECTION ||
		    strncmp(name, prefix, strlen(prefix)) != 0 || !name[strlen(prefix)])
			continue;
		vec_push(&interface->exports,
			 {.name = string_intern(interface->strings, name + strlen(prefix)),
			  .kind = EXPORT_LABEL,
			  .flags = strstr(section->name, "_gpl") ? EXPORT_GPL_ONLY : 0});
		*map_at(&places, vec_last(&interface->exports)->name) = interface->exports.count;
	}
	for (uint32_t index = 1; index < exporter->table.count; index++)
		note_kernel_symbol(exporter, &places, index);
}

/* ---- The file ---- */

bool exports_read(struct interface *interface, const struct elf *elf, struct error *err)
{
	const bool is_linux = elf_section_named(elf, LINUX_EXPORTS) ||
			      elf_section_named(elf, LINUX_EXPORTS "_gpl");
	const bool is_dynamic =
		!is_linux && (elf->header.e_type == ET_DYN || elf_section_typed(elf, SHT_DYNSYM));
	const struct elf_section *section =
		elf_section_typed(elf, is_dynamic ? SHT_DYNSYM : SHT_SYMTAB);
	struct exporter exporter = {.interface = interface, .elf = elf};
	struct symtab symtab;

	interface->machine = elf->header.e_machine;
	interface->pointer_size = elf_target(elf).pointer_size;
	interface->big_endian = elf->big_endian;
	interface->knows |= KNOWS_SYMBOLS;
	if (!section)
		return error_set(err, is_dynamic ? "has no dynamic symbols; if it is a debug file, "
						   "give its library instead"
						 : "has no symbol table to tell what it exports");
	if (!elf_read_symtab(elf, section, interface->strings, &symtab, err))
		return false;
	elf_symbols_open(&exporter.table, elf, section);
	SCOPED uint64_t *addresses = exporter.addresses = NEW(uint64_t, exporter.table.count);
	const bool ok =
		is_linux || (read_versions(&exporter, err) && read_dynamic_section(&exporter, err));

	EACH (entry, &symtab.entries)
		addresses[entry->index] = entry->address;
	if (ok)
		(is_linux ? read_kernel_exports : read_global_symbols)(&exporter);
	symtab_free(&symtab);
	map_free(&exporter.versions);
	return ok;
}
