#include "common/elf/dynamic.h"

#include "common/base/inflate.h"
#include "common/elf/elf_symbols.h"

/* Not every system's <elf.h> has these. */
enum {
	SECTION_VERSION_DEFINITIONS = 0x6ffffffd,
	SECTION_VERSION_NEEDS = 0x6ffffffe,
	VERSION_IS_BASE = 1,
	DYNAMIC_FLAGS_1 = 0x6ffffffb,
	FLAG_IS_PIE = 0x8000000,
};

struct table {
	const struct elf *elf;
	const struct elf_section *section;
	const struct strings *strings;
	bool is_damaged;
};

static struct cursor cursor_at(const struct table *table, uint64_t offset)
{
	struct cursor in = cursor_over(table->section->bytes, table->elf->big_endian);

	cursor_skip(&in, offset);
	return in;
}

/* `in` has read the name's offset, and whatever else its record holds. */
static string_id name_at(struct table *table, const struct cursor *in, uint64_t offset)
{
	const struct elf_section *names =
		elf_section_at(table->elf, table->section->header.sh_link);
	const char *name = names ? bytes_string(names->bytes, offset) : NULL;

	table->is_damaged |= !name || in->overrun;
	return name ? string_intern(table->strings, name) : NO_NAME;
}

static void read_definitions(struct elf_dynamic *dynamic, struct table *table)
{
	for (uint64_t offset = 0, next = 1; next && !table->is_damaged; offset += next) {
		struct cursor in = cursor_at(table, offset + 2);
		const uint16_t flags = cursor_u16(&in), number = cursor_u16(&in);

		cursor_skip(&in, 6);
		struct cursor names = cursor_at(table, offset + cursor_u32(&in));
		const string_id name = name_at(table, &names, cursor_u32(&names));

		next = cursor_u32(&in);
		table->is_damaged |= in.overrun;
		if (flags & VERSION_IS_BASE)
			continue;
		*map_at(&dynamic->defined_versions, number) = name;
		vec_push(&dynamic->versions, name);
		if (number == FIRST_VERSION) {
			*vec_last(&dynamic->versions) = dynamic->versions.items[0];
			dynamic->versions.items[0] = name;
		}
	}
}

/* A list of libraries, each with a list of versions. Every record takes 16 bytes. */
static void read_needs(struct elf_dynamic *dynamic, struct table *table)
{
	size_t room = table->section->bytes.size / 16;

	for (uint64_t offset = 0, next = 1; next && !table->is_damaged; offset += next) {
		struct cursor library = cursor_at(table, offset + 8);
		uint64_t at = offset + cursor_u32(&library);

		next = cursor_u32(&library);
		for (uint32_t step = 1; step && !table->is_damaged; at += step) {
			struct cursor in = cursor_at(table, at + 6);
			const uint16_t number = cursor_u16(&in);
			const uint32_t name = cursor_u32(&in);

			step = cursor_u32(&in);
			*map_at(&dynamic->needed_versions, number % VERSION_HIDDEN) =
				name_at(table, &in, name);
			table->is_damaged |= library.overrun || !room--;
		}
	}
}

static void read_entries(struct elf_dynamic *dynamic, struct table *table)
{
	const size_t size = table->elf->is_64 ? 8 : 4;
	struct cursor in = cursor_at(table, 0);

	for (uint64_t tag; (tag = cursor_uint(&in, size)) != DT_NULL;) {
		const uint64_t value = cursor_uint(&in, size);

		dynamic->binds_to_itself |=
			tag == DT_SYMBOLIC || (tag == DT_FLAGS && (value & DF_SYMBOLIC));
		dynamic->is_program |= tag == DYNAMIC_FLAGS_1 && (value & FLAG_IS_PIE);
		if (tag == DT_SONAME)
			dynamic->soname = name_at(table, &in, value);
		if (tag == DT_NEEDED)
			vec_push(&dynamic->needed, name_at(table, &in, value));
	}
}

bool elf_read_dynamic(struct elf_dynamic *dynamic, const struct elf *elf,
		      const struct strings *strings, struct error *err)
{
	static const struct {
		uint32_t type;
		void (*read)(struct elf_dynamic *dynamic, struct table *table);
	} readers[] = {{SHT_DYNAMIC, read_entries},
		       {SECTION_VERSION_DEFINITIONS, read_definitions},
		       {SECTION_VERSION_NEEDS, read_needs}};

	*dynamic = (struct elf_dynamic){.is_program = elf->header.e_type == ET_EXEC};
	for (size_t i = 0; i < COUNT_OF(readers); i++) {
		struct table table = {elf, elf_section_typed(elf, readers[i].type), strings, false};

		if (table.section && table.section->bytes.size)
			readers[i].read(dynamic, &table);
		if (table.is_damaged)
			return error_set(err, "%s: an entry lies outside its table",
					 table.section->name);
	}
	/* libc names a loader too, so that it can be run. */
	EACH (segment, &elf->segments)
		dynamic->is_program |= segment->p_type == PT_INTERP && !dynamic->soname;
	return true;
}

void elf_dynamic_free(struct elf_dynamic *dynamic)
{
	vec_free(&dynamic->needed);
	vec_free(&dynamic->versions);
	map_free(&dynamic->defined_versions);
	map_free(&dynamic->needed_versions);
}

bool linked_elf_open(struct linked_elf *linked, const char *path, const struct strings *strings,
		     struct error *err)
{
	*linked = (struct linked_elf){0};
	if (!file_open(&linked->file, path, err) ||
	    (is_packed(linked->file.bytes) && !file_unpack(&linked->file, err)))
		return false;
	return (elf_parse(&linked->elf, linked->file.bytes, err) &&
		elf_read_dynamic(&linked->dynamic, &linked->elf, strings, err)) ||
	       error_wrap(err, "%s", path);
}

void linked_elf_close(struct linked_elf *linked)
{
	elf_dynamic_free(&linked->dynamic);
	elf_close(&linked->elf);
	file_close(&linked->file);
}

void elf_list_imports(import_list *imports, const struct elf *elf,
		      const struct elf_dynamic *dynamic, const struct strings *strings)
{
	struct elf_symbols table;

	elf_symbols_open(
		&table, elf,
		elf_section_typed(elf, elf->header.e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM));
	struct cursor numbers = cursor_over(table.versions, elf->big_endian);

	for (uint32_t index = 0; index < table.count; index++) {
		const struct elf_symbol symbol = elf_symbol_at(&table, index);
		const char *name = bytes_string(table.names, symbol.name);
		const uint32_t number = cursor_u16(&numbers) % (uint32_t)VERSION_HIDDEN;

		if (name && *name &&
		    (symbol.raw_section == SHN_UNDEF ||
		     (dynamic->is_program && symbol.type == STT_OBJECT)))
			vec_push(imports, {string_intern(strings, name),
					   map_get(&dynamic->needed_versions, number)});
	}
}
