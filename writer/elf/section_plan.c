#include "writer/elf/section_plan.h"

#include "common/format/btf.h"
#include "writer/ctf/encoder.h"

#define FLAG_EXCLUDE 0x80000000U /* SHF_EXCLUDE, which not every <elf.h> has */

struct buffer *plan_edit(const struct section_plan *plan, struct planned_section *section)
{
	if (!section->edited.data) {
		section->edited.big_endian = plan->elf->big_endian;
		buffer_reserve(&section->edited, section->bytes.size);
		buffer_append(&section->edited, section->bytes.data, section->bytes.size);
		plan_edited(section);
	}
	return &section->edited;
}

void plan_edited(struct planned_section *section)
{
	section->bytes = buffer_bytes(&section->edited);
	section->header.sh_size = section->bytes.size;
}

/* The name table may also serve the symbols, so it only ever grows. */
static uint32_t add_section(struct section_plan *plan, const char *name, uint32_t type)
{
	vec_push(&plan->sections, {.header = {.sh_type = type, .sh_addralign = 1}});
	struct planned_section *names = &plan->sections.items[plan->names_index];
	struct buffer *text = plan_edit(plan, names);

	if (!text->size || text->data[text->size - 1])
		buffer_uint(text, 0, 1);
	vec_last(&plan->sections)->header.sh_name = (uint32_t)text->size;
	buffer_append(text, name, strlen(name) + 1);
	plan_edited(names);
	return plan->sections.count - 1;
}

void plan_new_file(struct section_plan *plan, const struct elf *model)
{
	*plan = (struct section_plan){.elf = model, .names_index = 1, .ctf_index = 1};
	vec_extend(&plan->sections, 1);
	add_section(plan, ".shstrtab", SHT_STRTAB);
}

uint32_t plan_add(struct section_plan *plan, const char *name, GElf_Shdr header, struct bytes bytes)
{
	const uint32_t index = add_section(plan, name, header.sh_type);
	struct planned_section *section = &plan->sections.items[index];

	header.sh_name = section->header.sh_name;
	header.sh_offset = header.sh_type == SHT_NOBITS ? 0 : UINT64_MAX;
	header.sh_size = header.sh_type == SHT_NOBITS ? header.sh_size : bytes.size;
	*section = (struct planned_section){.header = header, .bytes = bytes};
	return index;
}

void plan_add_build_id(struct section_plan *plan, struct bytes id, GElf_Shdr header)
{
	if (!id.size)
		return;
	header.sh_type = SHT_NOTE;
	header.sh_addralign = 4;
	plan_add(plan, BUILD_ID_SECTION, header, (struct bytes){0});
	struct buffer *note = plan_edit(plan, vec_last(&plan->sections));

	buffer_u32(note, sizeof "GNU");
	buffer_uint(note, id.size, 4);
	buffer_u32(note, NOTE_BUILD_ID);
	buffer_append(note, "GNU", sizeof "GNU");
	buffer_append(note, id.data, id.size);
	buffer_align(note, 4);
	plan_edited(vec_last(&plan->sections));
}

/*
 * GCC's .gnu.debuglto_ sections stay, since the intermediate code beside them refers to them. So
 * does .debug_gdb_scripts, which comes from the source and not from -g.
 */
static bool is_debug_section(const struct elf_section *section)
{
	static const char *const prefixes[] = {".debug", ".zdebug", ".stab", ".gdb_index"};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (strncmp(section->name, prefixes[i], strlen(prefixes[i])) == 0)
			return !(section->header.sh_flags & SHF_ALLOC) &&
			       strcmp(section->name, ".debug_gdb_scripts") != 0;
	return false;
}

static void remove_symtab(struct section_plan *plan)
{
	const struct elf_section *symtab = elf_section_typed(plan->elf, SHT_SYMTAB);

	if (!symtab || !elf_section_typed(plan->elf, SHT_DYNSYM))
		return;
	const struct elf_section *names = elf_section_at(plan->elf, symtab->header.sh_link);

	plan->sections.items[elf_section_index(plan->elf, symtab)].is_removed = true;
	if (names && !(names->header.sh_flags & SHF_ALLOC))
		plan->sections.items[symtab->header.sh_link].is_removed = true;
}

static void place_ctf(struct section_plan *plan, const struct settings *settings, struct bytes ctf)
{
	const struct elf *elf = plan->elf;
	const bool has_slots = !settings->target.format->names_symbols;
	const struct elf_section *symtab = has_slots ? sun_symbol_order(settings, elf) : NULL;

	if (!plan->ctf_index)
		plan->ctf_index = add_section(plan, settings->target.format->section, SHT_PROGBITS);
	struct planned_section *section = &plan->sections.items[plan->ctf_index];

	section->bytes = ctf;
	section->header = (GElf_Shdr){
		.sh_name = section->header.sh_name,
		.sh_type = SHT_PROGBITS,
		.sh_flags = settings->exclude_from_link && elf->header.e_type == ET_REL
				    ? FLAG_EXCLUDE
				    : 0,
		.sh_offset = UINT64_MAX, /* after all others */
		.sh_size = ctf.size,
		.sh_link = symtab ? elf_section_index(elf, symtab) : 0,
		.sh_addralign = has_slots ? 4 : 1,
	};
}

/* One that is left from an earlier run would be taken for the base of the new BTF. */
static void place_distilled_base(struct section_plan *plan, struct bytes base)
{
	const struct elf_section *old = elf_section_named(plan->elf, BTF_BASE_SECTION);
	uint32_t index = old ? elf_section_index(plan->elf, old) : 0;

	if (!base.size) {
		plan->sections.items[index].is_removed = index;
		return;
	}
	if (!index)
		index = add_section(plan, BTF_BASE_SECTION, SHT_PROGBITS);
	struct planned_section *section = &plan->sections.items[index];

	section->header.sh_offset = UINT64_MAX;
	buffer_append(&section->edited, base.data, base.size);
	plan_edited(section);
}

void plan_sections(struct section_plan *plan, const struct elf *elf,
		   const struct settings *settings, struct bytes ctf, struct bytes distilled_base)
{
	*plan = (struct section_plan){.elf = elf, .names_index = elf->names_index};
	EACH (section, &elf->sections) {
		const uint32_t index = plan->sections.count;
		const bool is_ctf = index && index != elf->names_index &&
				    strcmp(section->name, settings->target.format->section) == 0;

		vec_push(&plan->sections,
			 {.header = section->header,
			  .bytes = section->bytes,
			  .is_removed = is_ctf ? plan->ctf_index != 0
					       : index && settings->strip_debug &&
							 is_debug_section(section)});
		if (is_ctf && !plan->ctf_index)
			plan->ctf_index = index;
	}
	if (!elf->sections.count) {
		plan_new_file(plan, elf);
		plan->ctf_index = 0;
	}
	if (settings->use_dynsym)
		remove_symtab(plan);
	place_ctf(plan, settings, ctf);
	if (settings->target.format->base_section)
		place_distilled_base(plan, distilled_base);
	plan->sections.items[plan->names_index].is_removed = false;
	plan->sections.items[plan->ctf_index].is_removed = false;
	plan_remove_sections(plan);
}

void section_plan_free(struct section_plan *plan)
{
	EACH (section, &plan->sections)
		buffer_free(&section->edited);
	vec_free(&plan->sections);
}
