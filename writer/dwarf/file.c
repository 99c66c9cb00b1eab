/*
 * The ELF file around the DWARF. As in what `objcopy --only-keep-debug` makes, the loaded sections
 * keep their names and addresses, by which a debugger matches the two files, but have no bytes.
 */
#include "writer/deflate.h"
#include "writer/dwarf/debug_image.h"
#include "writer/elf/section_plan.h"

enum { MIN_PACKED_SIZE = 1024, COMPRESSED_BY_ZLIB = 1 };

/* Each machine's relocation for a whole address, in 32-bit and in 64-bit files. */
static const struct address_relocation {
	uint16_t machine, types[2];
	bool lacks_addends; /* in 32-bit files */
} relocations[] = {
	{EM_X86_64, {10, 1}, false},   {EM_386, {1, 0}, true},
	{EM_AARCH64, {0, 257}, false}, {EM_ARM, {2, 0}, true},
	{EM_RISCV, {1, 2}, false},     {EM_S390, {4, 22}, false},
	{EM_PPC, {1, 0}, false},       {EM_PPC64, {0, 38}, false},
	{EM_MIPS, {2, 0}, true},       {MACHINE_LOONGARCH, {1, 2}, false},
	{EM_SPARCV9, {0, 54}, false},
};

struct assembly {
	const struct debug_image *image;
	struct section_plan plan;
	size_t word;
	uint32_t *indexes; /* by section of the image: ours, which is also that of its symbol */
	uint32_t symtab;
	const struct address_relocation *relocation;
};

/* The buffer holds until the next section is added. Call plan_edited() when it is filled. */
static struct buffer *add_content(struct assembly *assembly, const char *name, GElf_Shdr header)
{
	plan_add(&assembly->plan, name, header, (struct bytes){0});
	return plan_edit(&assembly->plan, vec_last(&assembly->plan.sections));
}

static void add_loaded_sections(struct assembly *assembly)
{
	const struct elf *elf = &assembly->image->elf;
	struct bytes id = assembly->image->build_id;

	EACH (section, &elf->sections) {
		const GElf_Shdr *old = &section->header;
		/* readelf fails on unwind tables that have a size and no bytes. */
		const bool is_dropped =
			strncmp(section->name, ".eh_frame", strlen(".eh_frame")) == 0;
		const GElf_Shdr header = {.sh_type = SHT_NOBITS,
					  .sh_flags = old->sh_flags & (SHF_ALLOC | SHF_WRITE |
								       SHF_EXECINSTR | SHF_TLS),
					  .sh_addr = old->sh_addr,
					  .sh_size = is_dropped ? 0 : old->sh_size,
					  .sh_addralign = old->sh_addralign};

		if (!(old->sh_flags & SHF_ALLOC))
			continue;
		assembly->indexes[elf_section_index(elf, section)] = assembly->plan.sections.count;
		if (id.size && strcmp(section->name, BUILD_ID_SECTION) == 0) {
			plan_add_build_id(&assembly->plan, id, header);
			id.size = 0;
		} else {
			plan_add(&assembly->plan, section->name, header, (struct bytes){0});
		}
	}
	plan_add_build_id(&assembly->plan, id, (GElf_Shdr){0});
}

static void put_symbol(struct buffer *out, struct elf_symbol symbol, size_t word)
{
	buffer_u32(out, symbol.name);
	if (word == 4) {
		buffer_uint(out, symbol.value, word);
		buffer_uint(out, symbol.size, word);
	}
	buffer_uint(out, (uint8_t)GELF_ST_INFO(symbol.binding, symbol.type), 1);
	buffer_uint(out, symbol.other, 1);
	buffer_uint(out, symbol.section, 2);
	if (word == 8) {
		buffer_uint(out, symbol.value, word);
		buffer_uint(out, symbol.size, word);
	}
}

/* Locals come first. A module's table begins with its sections, for the relocations. */
static void add_symbols(struct assembly *assembly)
{
	const struct debug_image *image = assembly->image;
	const uint32_t index = assembly->symtab = assembly->plan.sections.count;
	const size_t size = elf_symbol_size(&image->elf);
	SCOPED struct buffer names = {0};
	struct buffer *table = add_content(assembly, ".symtab",
					   (GElf_Shdr){.sh_type = SHT_SYMTAB,
						       .sh_link = index + 1,
						       .sh_addralign = assembly->word,
						       .sh_entsize = size});

	buffer_uint(&names, 0, 1);
	for (uint32_t i = 0; i < (image->elf.header.e_type == ET_REL ? index : 1); i++)
		put_symbol(table, (struct elf_symbol){.type = i ? STT_SECTION : 0, .section = i},
			   assembly->word);
	for (int is_global = 0; is_global < 2; is_global++) {
		vec_last(&assembly->plan.sections)->header.sh_info = (uint32_t)(table->size / size);
		EACH (each, &image->symbols) {
			struct elf_symbol symbol = each->elf;

			if ((symbol.binding != STB_LOCAL) != is_global)
				continue;
			const char *name = string_text(image->strings, symbol.name);

			symbol.name = (uint32_t)names.size;
			symbol.section = assembly->indexes[symbol.section];
			symbol.section = symbol.section ? symbol.section : SHN_ABS;
			buffer_append(&names, name, strlen(name) + 1);
			put_symbol(table, symbol, assembly->word);
		}
	}
	plan_edited(vec_last(&assembly->plan.sections));
	buffer_append(add_content(assembly, ".strtab", (GElf_Shdr){.sh_type = SHT_STRTAB}),
		      names.data, names.size);
	plan_edited(vec_last(&assembly->plan.sections));
}

/* They are for the section that will be added next. */
static void add_relocations(struct assembly *assembly, const char *name, struct dwarf_output *part)
{
	const size_t word = assembly->word;
	const bool has_addends = word == 8 || !assembly->relocation->lacks_addends;
	SCOPED char *own_name = text_format(".rel%s%s", has_addends ? "a" : "", name);
	struct buffer *out = add_content(assembly, own_name,
					 (GElf_Shdr){.sh_type = has_addends ? SHT_RELA : SHT_REL,
						     .sh_flags = SHF_INFO_LINK,
						     .sh_link = assembly->symtab,
						     .sh_info = assembly->plan.sections.count + 1,
						     .sh_addralign = word,
						     .sh_entsize = word * (2U + has_addends)});

	EACH (place, &part->addresses) {
		const uint64_t symbol = assembly->indexes[place->section];
		uint8_t *at = part->bytes.data + place->offset;

		buffer_uint(out, place->offset, word);
		buffer_uint(out,
			    symbol << (word == 8 ? 32 : 8) | assembly->relocation->types[word == 8],
			    word);
		if (has_addends) {
			buffer_append(out, at, word);
			memset(at, 0, word);
		}
	}
	plan_edited(vec_last(&assembly->plan.sections));
}

static void add_dwarf(struct assembly *assembly, const char *name, struct bytes plain,
		      struct team team)
{
	const bool packs = plain.size >= MIN_PACKED_SIZE;
	SCOPED struct buffer packed = {0};
	struct buffer *out =
		add_content(assembly, name,
			    (GElf_Shdr){.sh_type = SHT_PROGBITS,
					.sh_flags = packs ? FLAG_COMPRESSED_SECTION : 0,
					.sh_addralign = packs ? assembly->word : 1});

	if (packs) {
		buffer_u32(out, COMPRESSED_BY_ZLIB);
		buffer_align(out, assembly->word);
		buffer_uint(out, plain.size, assembly->word);
		buffer_uint(out, 1, assembly->word); /* its alignment */
		deflate_in_parallel(plain, team, &packed);
		plain = buffer_bytes(&packed);
	}
	buffer_append(out, plain.data, plain.size);
	plan_edited(vec_last(&assembly->plan.sections));
}

bool debug_image_save(const struct debug_image *image, struct output_request request,
		      struct team team, struct error *err)
{
	static const char *const names[] = {".debug_info", ".debug_abbrev", ".debug_str",
					    ".debug_rnglists"};
	const struct elf *elf = &image->elf;
	SCOPED uint32_t *indexes = NEW(uint32_t, elf->sections.count + 1);
	struct assembly assembly = {.image = image, .word = elf->is_64 ? 8 : 4, .indexes = indexes};
	struct dwarf_output parts[DWARF_PART_COUNT] = {0};
	struct output_file output;

	for (size_t i = 0; i < COUNT_OF(relocations); i++)
		if (relocations[i].machine == elf->header.e_machine &&
		    relocations[i].types[elf->is_64])
			assembly.relocation = &relocations[i];
	if (elf->header.e_type == ET_REL && !assembly.relocation)
		return error_set(err, "%s: cannot be made for a module of machine %u", request.path,
				 elf->header.e_machine);
	if (MAX(elf->sections.count, elf->segments.count) > SHN_LORESERVE - 16)
		return error_set(err, "%s: would have over 65,000 sections", request.path);
	if (!output_open(&output, request, err))
		return false;
	plan_new_file(&assembly.plan, elf);
	add_loaded_sections(&assembly);
	add_symbols(&assembly);
	plan_add(&assembly.plan, ".comment", (GElf_Shdr){.sh_type = SHT_PROGBITS},
		 (struct bytes){(const uint8_t *)DEBUG_FILE_MARK, sizeof DEBUG_FILE_MARK});
	dwarf_encode(image, parts);
	for (int part = 0; part < DWARF_PART_COUNT; part++) {
		if (assembly.relocation && parts[part].addresses.count)
			add_relocations(&assembly, names[part], &parts[part]);
		add_dwarf(&assembly, names[part], buffer_bytes(&parts[part].bytes), team);
		buffer_free(&parts[part].bytes);
		vec_free(&parts[part].addresses);
	}
	plan_write_new_file(&assembly.plan, &output);
	return output_finish(&output, err);
}
