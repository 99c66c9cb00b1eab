#include "convert/dwarf/dwarf_file.h"

#include <inttypes.h>

#include "convert/dwarf/location.h"

#define LONG_FORMAT 0xffffffffU /* in place of a length, announces 64-bit DWARF */

static bool read_header(struct dwarf_unit *unit, struct cursor *in, struct error *err)
{
	const uint16_t version = cursor_u16(in);
	uint8_t type = unit->section == DEBUG_TYPES ? DW_UT_type : DW_UT_compile;

	/* The draft of version 6, which Clang can write, lays a unit out as version 5 does. */
	if (version < 2 || version > 6)
		return error_set(err, "DWARF version %u is not supported", version);
	unit->version = (uint8_t)version;
	if (version >= 5) {
		type = cursor_u8(in);
		unit->address_size = cursor_u8(in);
	}
	unit->abbrev_offset = cursor_uint(in, unit->offset_size);
	if (version < 5)
		unit->address_size = cursor_u8(in);
	unit->is_type_unit = type == DW_UT_type || type == DW_UT_split_type;
	if (unit->is_type_unit || type == DW_UT_skeleton || type == DW_UT_split_compile)
		unit->signature = cursor_u64(in);
	if (unit->is_type_unit)
		unit->type_offset = cursor_uint(in, unit->offset_size);
	unit->root = in->at;
	if (in->overrun || !type || type > DW_UT_split_type ||
	    unit->type_offset >= (size_t)(unit->end - unit->start) ||
	    (unit->address_size != 2 && unit->address_size != 4 && unit->address_size != 8))
		return error_set(err, "its header is damaged");
	return true;
}

static bool read_units(struct dwarf_file *dwarf, enum debug_section section, struct error *err)
{
	struct cursor in = cursor_over(dwarf->sections.bytes[section], dwarf->big_endian);

	while (cursor_left(&in)) {
		struct dwarf_unit unit = {
			.file = dwarf, .start = in.at, .section = section, .offset_size = 4};
		uint64_t length = cursor_u32(&in);

		if (length == LONG_FORMAT) {
			length = cursor_u64(&in);
			unit.offset_size = 8;
		}
		struct cursor header = in;
		const bool fits = cursor_skip(&in, length) && !in.overrun;

		if (fits && !length)
			continue; /* a linker's padding */
		header.end = unit.end = in.at;
		if (!(fits ? read_header(&unit, &header, err)
			   : error_set(err, "it runs past the section's end")))
			return error_wrap(err, "%s: the unit at 0x%" PRIx64,
					  debug_section_name(section, dwarf->is_split),
					  dwarf_offset_of(&unit, (entry_ref)unit.start));
		dwarf->type_unit_count += unit.is_type_unit;
		dwarf->latest_version = MAX(dwarf->latest_version, unit.version);
		memcpy(vec_add(&dwarf->units), &unit, sizeof unit);
		file_release(dwarf->file,
			     (struct bytes){unit.start, (size_t)(unit.end - unit.start)});
	}
	return true;
}

/* A package's columns. The last means that only in version 5. */
enum {
	COLUMN_INFO = 1,
	COLUMN_TYPES,
	COLUMN_ABBREV,
	COLUMN_LOCLISTS = 5,
	COLUMN_STR_OFFSETS,
	COLUMN_RNGLISTS = 8,
	MAX_COLUMNS = 8
};

static bool apply_index_row(struct dwarf_file *dwarf, struct cursor names, struct cursor row,
			    uint32_t columns, uint64_t signature)
{
	uint32_t offsets[MAX_COLUMNS + 1] = {0};
	enum debug_section section = DEBUG_INFO;

	for (uint32_t i = 0; i < columns; i++) {
		const uint32_t column = cursor_u32(&names);

		offsets[column <= MAX_COLUMNS ? column : 0] = cursor_u32(&row);
		if (column == COLUMN_TYPES)
			section = DEBUG_TYPES;
	}
	const entry_ref start = (entry_ref)dwarf->sections.bytes[section].data +
				offsets[section == DEBUG_TYPES ? COLUMN_TYPES : COLUMN_INFO];
	struct dwarf_unit *unit = dwarf_unit_at(dwarf, start);

	if (!unit || (entry_ref)unit->start != start || row.overrun)
		return false;
	unit->signature = signature;
	unit->abbrev_offset += offsets[COLUMN_ABBREV];
	unit->str_offsets_start = offsets[COLUMN_STR_OFFSETS];
	unit->loclists_start = offsets[COLUMN_LOCLISTS];
	unit->rnglists_start = offsets[COLUMN_RNGLISTS];
	return true;
}

/* A .dwp file's index is a hash table of signatures, with a row of section offsets for each. */
static bool read_package_index(struct dwarf_file *dwarf, enum debug_section section,
			       struct error *err)
{
	struct cursor signatures = cursor_over(dwarf->sections.bytes[section], dwarf->big_endian);

	if (!cursor_skip(&signatures, 4))
		return true;
	const uint32_t columns = cursor_u32(&signatures);

	cursor_skip(&signatures, 4);
	const uint32_t slots = cursor_u32(&signatures);
	struct cursor rows = signatures, names = signatures;
	bool ok = cursor_skip(&rows, 8 * (uint64_t)slots) &&
		  cursor_skip(&names, 12 * (uint64_t)slots) && columns <= MAX_COLUMNS;

	for (uint32_t slot = 0; ok && slot < slots; slot++) {
		const uint64_t signature = cursor_u64(&signatures), number = cursor_u32(&rows);
		struct cursor row = names;

		cursor_skip(&row, 4 * number * columns);
		ok = !number || apply_index_row(dwarf, names, row, columns, signature);
	}
	return ok || error_set(err, "%s is damaged", debug_section_name(section, true));
}

bool dwarf_file_load(struct dwarf_file *dwarf, const struct file *file, const struct elf *elf,
		     bool is_split, struct error *err)
{
	*dwarf = (struct dwarf_file){
		.file = file, .big_endian = elf->big_endian, .is_split = is_split};
	if (!debug_sections_load(&dwarf->sections, file, elf, is_split, err) ||
	    !read_units(dwarf, DEBUG_INFO, err) || !read_units(dwarf, DEBUG_TYPES, err) ||
	    !read_package_index(dwarf, DEBUG_CU_INDEX, err) ||
	    !read_package_index(dwarf, DEBUG_TU_INDEX, err) ||
	    !settle_unrelocated(dwarf, elf->header.e_machine, err))
		return false;
	for (uint32_t i = dwarf->units.count; i-- > 0;) {
		const struct dwarf_unit *unit = &dwarf->units.items[i];

		if (unit->is_type_unit || is_split)
			*map_at(unit->is_type_unit ? &dwarf->type_units : &dwarf->split_units,
				unit->signature) = i + 1;
	}
	dwarf->string_ids = memory_zeroed(dwarf->sections.bytes[DEBUG_STR].size / STRING_STRIDE + 1,
					  sizeof *dwarf->string_ids);
	return true;
}

void dwarf_file_free(struct dwarf_file *dwarf)
{
	debug_sections_free(&dwarf->sections);
	vec_free(&dwarf->units);
	map_free(&dwarf->type_units);
	map_free(&dwarf->split_units);
	free(dwarf->string_ids);
	*dwarf = (struct dwarf_file){0};
}

struct dwarf_unit *dwarf_unit_at(const struct dwarf_file *dwarf, entry_ref ref)
{
	const struct bytes types = dwarf->sections.bytes[DEBUG_TYPES];
	const enum debug_section section =
		ref - (entry_ref)types.data < types.size ? DEBUG_TYPES : DEBUG_INFO;
	uint32_t low = 0, high = dwarf->units.count;

	while (low < high) {
		const uint32_t middle = low + (high - low) / 2;
		struct dwarf_unit *unit = &dwarf->units.items[middle];

		if (unit->section != section ? unit->section > section
					     : ref < (entry_ref)unit->start)
			high = middle;
		else if (unit->section != section || ref >= (entry_ref)unit->end)
			low = middle + 1;
		else
			return unit;
	}
	return NULL;
}
