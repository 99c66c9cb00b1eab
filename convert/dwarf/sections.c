#include "convert/dwarf/sections.h"

#include "common/base/inflate.h"

enum { ELF_ZLIB = 1, ELF_ZSTD = 2 };

const char *debug_section_name(enum debug_section section, bool is_split)
{
	static const char *const names[DEBUG_SECTION_COUNT][2] = {
		[DEBUG_INFO] = {".debug_info", ".debug_info.dwo"},
		[DEBUG_TYPES] = {".debug_types", ".debug_types.dwo"},
		[DEBUG_ABBREV] = {".debug_abbrev", ".debug_abbrev.dwo"},
		[DEBUG_STR] = {".debug_str", ".debug_str.dwo"},
		[DEBUG_LINE_STR] = {".debug_line_str", ".debug_line_str.dwo"},
		[DEBUG_STR_OFFSETS] = {".debug_str_offsets", ".debug_str_offsets.dwo"},
		[DEBUG_ADDR] = {".debug_addr", ".debug_addr.dwo"},
		[DEBUG_RANGES] = {".debug_ranges", ".debug_ranges.dwo"},
		[DEBUG_RNGLISTS] = {".debug_rnglists", ".debug_rnglists.dwo"},
		[DEBUG_CU_INDEX] = {".debug_cu_index", ".debug_cu_index"},
		[DEBUG_TU_INDEX] = {".debug_tu_index", ".debug_tu_index"},
		[DEBUG_SUP] = {".debug_sup", ".debug_sup"},
		[DEBUG_LOC] = {".debug_loc", ".debug_loc.dwo"},
		[DEBUG_LOCLISTS] = {".debug_loclists", ".debug_loclists.dwo"},
		[DEBUG_LINE] = {".debug_line", ".debug_line.dwo"},
	};

	return names[section][is_split];
}

static bool is_zdebug(const struct elf_section *section)
{
	return strncmp(section->name, ".zdebug_", 8) == 0;
}

/* DEBUG_SECTION_COUNT if it is none of ours. */
static enum debug_section identify(const struct elf_section *section, bool is_split)
{
	if (!section->bytes.size ||
	    (!is_zdebug(section) && strncmp(section->name, ".debug_", 7) != 0))
		return DEBUG_SECTION_COUNT;
	const char *name = section->name + (is_zdebug(section) ? 2 : 1);
	enum debug_section kind = 0;

	while (kind < DEBUG_SECTION_COUNT &&
	       strcmp(name, debug_section_name(kind, is_split) + 1) != 0)
		kind++;
	return kind;
}

bool elf_has_dwarf(const struct elf *elf)
{
	EACH (section, &elf->sections)
		if (identify(section, false) == DEBUG_INFO)
			return true;
	return false;
}

uint8_t elf_dwarf_address_size(const struct elf *elf)
{
	const struct elf_section *info =
		elf_section_named(elf, debug_section_name(DEBUG_INFO, false));

	if (!info || (info->header.sh_flags & FLAG_COMPRESSED_SECTION))
		return 0;
	struct cursor in = cursor_over(info->bytes, elf->big_endian);
	const size_t offset_size = cursor_u32(&in) == UINT32_MAX ? 8 : 4;

	cursor_skip(&in, offset_size == 8 ? 8 : 0);
	cursor_skip(&in, cursor_u16(&in) < 5 ? offset_size : 1);
	return cursor_u8(&in);
}

/* One ELF section's part of a debug section. */
struct piece {
	const struct elf_section *section, *relocations;
	enum debug_section kind;
	struct bytes stored;
	uint64_t size;
	enum compression method;
	bool is_compressed;
};

struct loader {
	const struct file *file;
	const struct elf *elf;
	enum debug_section first, end; /* the kinds to load */
	VEC(struct piece) pieces;
	uint64_t *offsets; /* by ELF section */
	bool needs_copy[DEBUG_SECTION_COUNT];
	uint64_t sizes[DEBUG_SECTION_COUNT], packed_size, unpacked_size;
};

static bool read_compression_header(struct loader *loader, struct piece *piece, struct error *err)
{
	const struct elf *elf = loader->elf;
	struct cursor in = cursor_over(piece->stored, elf->big_endian);
	uint32_t method = ELF_ZLIB;

	if (piece->section->header.sh_flags & FLAG_COMPRESSED_SECTION) {
		method = cursor_u32(&in);
		cursor_skip(&in, elf->is_64 ? 4 : 0);
		piece->size = cursor_uint(&in, elf->is_64 ? 8 : 4);
		cursor_skip(&in, elf->is_64 ? 8 : 4);
	} else if (is_zdebug(piece->section) && bytes_start_with(piece->stored, "ZLIB")) {
		in.big_endian = true;
		cursor_skip(&in, 4);
		piece->size = cursor_u64(&in);
	} else {
		return true;
	}
	if (in.overrun || (method != ELF_ZLIB && method != ELF_ZSTD))
		return error_set(err, "is compressed in an unknown way");
	piece->is_compressed = true;
	piece->method = method == ELF_ZLIB ? COMPRESSION_ZLIB : COMPRESSION_ZSTD;
	piece->stored = (struct bytes){in.at, cursor_left(&in)};
	loader->packed_size += piece->stored.size;
	loader->unpacked_size += piece->size;
	return inflate_check_size(piece->method, piece->stored.size, piece->size, DWARF_ALLOWANCE,
				  err) &&
	       inflate_check_size(COMPRESSION_ZSTD, (size_t)loader->packed_size,
				  loader->unpacked_size, DWARF_ALLOWANCE, err);
}

/* A section of a type that we do not know may still be one, and must not be passed over. */
static bool may_be_relocations(const struct elf *elf, const GElf_Shdr *header)
{
	const struct elf_section *linked = elf_section_at(elf, header->sh_link);

	return elf_is_relocation(header) ||
	       (header->sh_type != SHT_GROUP && linked && linked->header.sh_type == SHT_SYMTAB);
}

static bool find_pieces(struct loader *loader, bool is_split, struct error *err)
{
	const struct elf *elf = loader->elf;
	SCOPED uint32_t *relocations = NEW(uint32_t, elf->sections.count);

	EACH (section, &elf->sections) {
		const struct elf_section *target = elf_section_at(elf, section->header.sh_info);

		if (elf->header.e_type != ET_REL || !target ||
		    !may_be_relocations(elf, &section->header))
			continue;
		if (relocations[section->header.sh_info] &&
		    identify(target, is_split) != DEBUG_SECTION_COUNT)
			return error_set(err, "%s: it has two sections of relocations",
					 target->name);
		relocations[section->header.sh_info] = elf_section_index(elf, section);
	}
	EACH (section, &elf->sections) {
		const uint32_t index = elf_section_index(elf, section);
		struct piece piece = {.section = section,
				      .relocations = elf_section_at(elf, relocations[index]),
				      .kind = identify(section, is_split),
				      .stored = section->bytes,
				      .size = section->bytes.size};

		if (piece.kind < loader->first || piece.kind >= loader->end)
			continue;
		if (!read_compression_header(loader, &piece, err))
			return error_wrap(err, "%s", section->name);
		loader->needs_copy[piece.kind] |=
			piece.is_compressed || piece.relocations || loader->sizes[piece.kind];
		loader->offsets[index] = loader->sizes[piece.kind];
		loader->sizes[piece.kind] += piece.size;
		vec_push(&loader->pieces, piece);
	}
	return true;
}

/*
 * We read these only to compare their addresses with a function's. One that is not relocated
 * matches none, and so is no evidence.
 */
static bool holds_only_addresses(enum debug_section kind)
{
	return kind == DEBUG_LOC || kind == DEBUG_LOCLISTS || kind == DEBUG_LINE;
}

static bool load_piece(const struct loader *loader, const struct piece *piece,
		       struct relocator *relocator, struct debug_sections *sections,
		       struct error *err)
{
	const enum debug_section kind = piece->kind;
	size_t used;

	if (!loader->needs_copy[kind]) {
		sections->bytes[kind] = piece->stored;
		return true;
	}
	if (!sections->copies[kind]) {
		sections->copies[kind] = memory_resize(NULL, (size_t)loader->sizes[kind], 1);
		memory_prefer_huge(sections->copies[kind], (size_t)loader->sizes[kind]);
		sections->bytes[kind] =
			(struct bytes){sections->copies[kind], (size_t)loader->sizes[kind]};
	}
	uint8_t *data = sections->copies[kind] +
			loader->offsets[elf_section_index(loader->elf, piece->section)];

	if (!piece->is_compressed)
		memcpy(data, piece->stored.data, piece->stored.size);
	else if (!inflate_into(piece->method, piece->stored, data, (size_t)piece->size, &used, err))
		return false;
	file_release(loader->file, piece->stored);
	if (!piece->relocations)
		return true;
	unknown_relocations harmless = {0};

	relocator->unknown = kind == DEBUG_INFO || kind == DEBUG_TYPES ? &sections->unknown
			     : holds_only_addresses(kind)	       ? &harmless
								       : NULL;
	const bool ok = relocate(relocator, piece->relocations, data, (size_t)piece->size, err);

	vec_free(&harmless);
	file_release(loader->file, piece->relocations->bytes);
	return ok;
}

static bool load_kinds(struct debug_sections *sections, struct loader loader, bool is_split,
		       struct error *err)
{
	const struct elf *elf = loader.elf;
	SCOPED uint64_t *offsets = NEW(uint64_t, elf->sections.count);
	struct relocator relocator = {.elf = elf, .section_offsets = offsets};

	loader.offsets = offsets;
	bool ok = find_pieces(&loader, is_split, err);

	for (uint32_t i = 0; ok && i < loader.pieces.count; i++)
		if (!load_piece(&loader, &loader.pieces.items[i], &relocator, sections, err))
			ok = error_wrap(err, "%s", loader.pieces.items[i].section->name);
	relocator_free(&relocator);
	vec_free(&loader.pieces);
	return ok;
}

bool debug_sections_load(struct debug_sections *sections, const struct file *file,
			 const struct elf *elf, bool is_split, struct error *err)
{
	*sections = (struct debug_sections){0};
	return load_kinds(sections, (struct loader){.file = file, .elf = elf, .end = DEBUG_LOC},
			  is_split, err);
}

bool debug_sections_load_locations(struct debug_sections *sections, const struct file *file,
				   const struct elf *elf, bool is_split, struct error *err)
{
	const struct loader loader = {
		.file = file, .elf = elf, .first = DEBUG_LOC, .end = DEBUG_LINE};

	return load_kinds(sections, loader, is_split, err);
}

bool debug_sections_load_lines(struct debug_sections *sections, const struct file *file,
			       const struct elf *elf, struct error *err)
{
	const struct loader loader = {
		.file = file, .elf = elf, .first = DEBUG_LINE, .end = DEBUG_SECTION_COUNT};

	return load_kinds(sections, loader, false, err);
}

void debug_sections_free(struct debug_sections *sections)
{
	for (enum debug_section kind = 0; kind < DEBUG_SECTION_COUNT; kind++)
		free(sections->copies[kind]);
	vec_free(&sections->unknown);
	*sections = (struct debug_sections){0};
}
