#include "common/elf/exports.h"

#include "common/base/text.h"
#include "common/elf/elf_symbols.h"
#include "common/elf/linux.h"

struct exporter {
	export_list *exports;
	const struct strings *strings;
	const struct elf *elf;
	struct elf_symbols table;
	uint64_t *addresses; /* by symbol, as types are bound to them */
	const struct elf_dynamic *dynamic;
	string_id module;
};

static const char *name_of(const struct exporter *exporter, const struct elf_symbol *symbol)
{
	const char *name = bytes_string(exporter->table.names, symbol->name);

	return name ? name : "";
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
		.name = string_intern(exporter->strings, name_of(exporter, &symbol)),
		.kind = (uint8_t)kind_of(symbol.type),
		.flags = symbol.binding == STB_WEAK ? EXPORT_WEAK : 0};

	if (result.kind != EXPORT_FUNCTION)
		result.size = symbol.size;
	if (ELF64_ST_VISIBILITY(symbol.other) == STV_PROTECTED ||
	    (exporter->dynamic->binds_to_itself && result.kind == EXPORT_DATA))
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

static bool is_offered(const struct exporter *exporter, const struct elf_symbol *symbol)
{
	const uint8_t visibility = ELF64_ST_VISIBILITY(symbol->other);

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

		if (!is_offered(exporter, &symbol))
			continue;
		struct exported result = describe(exporter, index);

		result.version = map_get(&exporter->dynamic->defined_versions, version);
		if (result.version && number != version)
			result.flags |= EXPORT_OLD_VERSION;
		/*
		 * Not a program's copy of another's variable, nor the symbol that names a version.
		 */
		if ((result.version || version < FIRST_VERSION) &&
		    (result.name != result.version || symbol.raw_section != SHN_ABS))
			vec_push(exporter->exports, result);
	}
}

/* ---- Linux ---- */

/* The bytes from a symbol to the end of its section. */
static struct cursor content_of(const struct exporter *exporter, const struct elf_symbol *symbol)
{
	const struct elf_section *section = elf_section_at(exporter->elf, symbol->section);
	struct cursor in = cursor_over(section ? section->bytes : (struct bytes){0},
				       exporter->elf->big_endian);

	cursor_skip(&in, section ? symbol->value - section->header.sh_addr : 0);
	return in;
}

/* The export that a symbol such as `__crc_NAME` is about, or NULL. */
static struct exported *export_after(const struct exporter *exporter, const struct map *places,
				     const char *name, const char *prefix)
{
	if (strncmp(name, prefix, strlen(prefix)) != 0)
		return NULL;
	name += strlen(prefix);
	const uint32_t place = map_get(places, string_find(exporter->strings, name, strlen(name)));

	return place ? &exporter->exports->items[place - 1] : NULL;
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
	} else if ((found = export_after(exporter, places, name, "__flags_"))) {
		/* Linux 7.2 has a byte of flags in place of a second table. */
		found->flags |= cursor_u8(&content) & 1 ? EXPORT_GPL_ONLY : 0;
	} else if ((found = export_after(exporter, places, name, "__kstrtabns_"))) {
		found->space = string_intern(exporter->strings, cursor_string(&content));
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
	SCOPED struct map places = {0};

	for (uint32_t index = 1; index < exporter->table.count; index++) {
		const struct elf_symbol symbol = elf_symbol_at(&exporter->table, index);
		const struct elf_section *section = elf_section_at(exporter->elf, symbol.section);
		const char *name = name_of(exporter, &symbol);

		if (!section || symbol.type == STT_SECTION ||
		    strncmp(name, prefix, strlen(prefix)) != 0 || !name[strlen(prefix)])
			continue;
		vec_push(exporter->exports,
			 {.name = string_intern(exporter->strings, name + strlen(prefix)),
			  .module = exporter->module,
			  .kind = EXPORT_LABEL,
			  .flags = strstr(section->name, "_gpl") ? EXPORT_GPL_ONLY : 0});
		*map_at(&places, vec_last(exporter->exports)->name) = exporter->exports->count;
	}
	for (uint32_t index = 1; index < exporter->table.count; index++)
		note_kernel_symbol(exporter, &places, index);
}

/* ---- The file ---- */

bool elf_read_exports(export_list *exports, const struct elf *elf,
		      const struct elf_dynamic *dynamic, string_id module,
		      const struct strings *strings, struct error *err)
{
	const bool is_linux = module || elf_section_named(elf, LINUX_EXPORTS) ||
			      elf_section_named(elf, LINUX_EXPORTS "_gpl");
	const bool is_dynamic =
		!is_linux && (elf->header.e_type == ET_DYN || elf_section_typed(elf, SHT_DYNSYM));
	const struct elf_section *section =
		elf_section_typed(elf, is_dynamic ? SHT_DYNSYM : SHT_SYMTAB);
	struct exporter exporter = {.exports = exports,
				    .strings = strings,
				    .elf = elf,
				    .dynamic = dynamic,
				    .module = module};
	struct symtab symtab;

	if (!section)
		return error_set(err, is_dynamic ? "has no dynamic symbols; if it is a debug file, "
						   "give its library instead"
						 : "has no symbol table to tell what it exports");
	if (!elf_read_symtab(elf, section, strings, &symtab, err))
		return false;
	elf_symbols_open(&exporter.table, elf, section);
	SCOPED uint64_t *addresses = exporter.addresses = NEW(uint64_t, exporter.table.count);

	EACH (entry, &symtab.entries)
		addresses[entry->index] = entry->address;
	(is_linux ? read_kernel_exports : read_global_symbols)(&exporter);
	symtab_free(&symtab);
	return true;
}

string_id export_full_name(const struct strings *strings, const struct exported *symbol)
{
	if (!symbol->version)
		return symbol->name;
	return text_intern(strings, "%s%s%s", symbol->text,
			   symbol->flags & EXPORT_OLD_VERSION ? "@" : "@@", symbol->version_text);
}

const char *export_kind_name(enum export_kind kind)
{
	static const char *const names[EXPORT_KIND_COUNT] = {"function", "variable", "thread-local",
							     "label"};

	return names[kind];
}
