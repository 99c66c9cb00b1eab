/*
 * Writes the output file. A rewritten ELF file is the original up to its last loaded byte, then the
 * other sections in their old order, the CTF, the section headers, and whatever trailed the
 * original. Rewriting the result changes nothing.
 */
#include "common/elf/linux.h"
#include "common/format/btf.h"
#include "writer/elf/section_plan.h"
#include "writer/file/output_file.h"
#include "writer/writer.h"

enum { MAX_FILE_ALIGNMENT = 4096 };

struct placement {
	uint64_t old_offset;
	struct planned_section *section;
};

struct file_layout {
	uint64_t fixed_end;
	VEC(struct placement) moved; /* in the order of the new file */
	VEC(struct view {
		uint32_t segment;
		const struct planned_section *section;
	}) views; /* the segments that move with their sections */
	uint64_t table_offset;
};

static size_t section_header_size(const struct elf *elf)
{
	return elf->is_64 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
}

static uint64_t end_of(const struct elf_section *section)
{
	return section->bytes.size ? section->header.sh_offset + section->bytes.size : 0;
}

/* An empty section keeps its offset too, and binutils wants that within the file. */
static uint64_t loaded_end_of(const struct elf *elf, const struct elf_section *section)
{
	const GElf_Shdr *header = &section->header;

	return header->sh_type == SHT_NOBITS || header->sh_offset > elf->bytes.size
		       ? 0
		       : header->sh_offset + section->bytes.size;
}

static uint64_t segment_end(const GElf_Phdr *segment)
{
	return segment->p_filesz ? segment->p_offset + segment->p_filesz : 0;
}

/* A segment that is not loaded, such as RISC-V's attributes, is just a view of one section. */
static bool is_view_of(const GElf_Phdr *segment, const struct planned_section *section)
{
	return segment->p_type != PT_LOAD && segment->p_filesz &&
	       !(section->header.sh_flags & SHF_ALLOC) &&
	       section->header.sh_offset == segment->p_offset &&
	       section->bytes.size == segment->p_filesz;
}

/* Such a segment moves only if it stands in the way of the space that stripping has freed. */
static void find_fixed_end(struct file_layout *layout, const struct section_plan *plan)
{
	enum { MAX_MOVED = 8 };
	const struct elf *elf = plan->elf;
	uint32_t tried = 0;

	layout->fixed_end = elf->headers_end;
	EACH (segment, &elf->segments) {
		const struct planned_section *viewed = NULL;

		if (segment->p_type != PT_LOAD && segment->p_offset > plan->first_removed &&
		    tried++ < MAX_MOVED)
			EACH (section, &plan->sections)
				viewed = is_view_of(segment, section) ? section : viewed;
		if (viewed)
			vec_push(&layout->views,
				 {(uint32_t)(segment - elf->segments.items), viewed});
		else
			layout->fixed_end = MAX(layout->fixed_end, segment_end(segment));
	}
	EACH (section, &elf->sections)
		if (elf->header.e_type != ET_REL && (section->header.sh_flags & SHF_ALLOC))
			layout->fixed_end = MAX(layout->fixed_end, loaded_end_of(elf, section));
}

static struct bytes find_trailer(const struct elf *elf)
{
	uint64_t end = MAX(elf->headers_end,
			   elf->header.e_shoff + elf->sections.count * section_header_size(elf));
	struct bytes trailer = {0};

	EACH (segment, &elf->segments)
		end = MAX(end, segment_end(segment));
	EACH (section, &elf->sections)
		end = MAX(end, end_of(section));
	bytes_slice(elf->bytes, end, elf->bytes.size - end, &trailer);
	return trailer;
}

static int compare_placements(const void *left, const void *right)
{
	const struct placement *a = left, *b = right;

	if (a->old_offset != b->old_offset)
		return ORDER(a->old_offset, b->old_offset);
	if (!a->section->bytes.size != !b->section->bytes.size)
		return a->section->bytes.size ? 1 : -1;
	return ORDER(a->section, b->section);
}

static bool stays_put(const struct section_plan *plan, const struct planned_section *section,
		      uint64_t fixed_end)
{
	const GElf_Shdr *header = &section->header;

	if (section->edited.data || section == &plan->sections.items[plan->ctf_index])
		return false;
	return section == plan->sections.items || header->sh_type == SHT_NULL ||
	       (plan->elf->header.e_type != ET_REL && (header->sh_flags & SHF_ALLOC)) ||
	       (header->sh_offset <= fixed_end &&
		section->bytes.size <= fixed_end - header->sh_offset);
}

static void lay_out(struct file_layout *layout, const struct section_plan *plan)
{
	*layout = (struct file_layout){0};
	find_fixed_end(layout, plan);
	uint64_t offset = layout->fixed_end;

	EACH (section, &plan->sections)
		if (!stays_put(plan, section, layout->fixed_end))
			vec_push(&layout->moved, {section->header.sh_offset, section});
	vec_sort(&layout->moved, compare_placements);
	EACH (placement, &layout->moved) {
		struct planned_section *section = placement->section;

		if (section->bytes.size && section->header.sh_addralign > 1)
			offset = align_up(offset, MIN(section->header.sh_addralign,
						      (uint64_t)MAX_FILE_ALIGNMENT));
		section->header.sh_offset = offset;
		offset += section->bytes.size;
	}
	layout->table_offset = align_up(offset, 8);
}

/* Counts too large for the ELF header go in section header 0. */
static struct buffer make_elf_header(struct section_plan *plan, uint64_t table_offset)
{
	const struct elf *elf = plan->elf;
	const size_t size = elf->is_64 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
	const bool many = plan->sections.count >= SHN_LORESERVE,
		   far = plan->names_index >= SHN_LORESERVE;
	struct buffer header = {.big_endian = elf->big_endian};

	buffer_append(&header, elf->bytes.data, size - 6);
	store_uint(header.data + (elf->is_64 ? offsetof(Elf64_Ehdr, e_shoff)
					     : offsetof(Elf32_Ehdr, e_shoff)),
		   table_offset, elf->is_64 ? 8 : 4, elf->big_endian);
	buffer_uint(&header, section_header_size(elf), 2);
	buffer_uint(&header, many ? 0 : plan->sections.count, 2);
	buffer_uint(&header, far ? SHN_XINDEX : plan->names_index, 2);
	plan->sections.items[0].header.sh_size = many ? plan->sections.count : 0;
	plan->sections.items[0].header.sh_link = far ? plan->names_index : 0;
	return header;
}

static void add_program_headers(struct buffer *headers, const struct elf *elf,
				const struct file_layout *layout)
{
	const size_t field =
		elf->is_64 ? offsetof(Elf64_Phdr, p_offset) : offsetof(Elf32_Phdr, p_offset);

	buffer_append(headers, elf->bytes.data + headers->size,
		      (size_t)elf->headers_end - headers->size);
	EACH (view, &layout->views)
		store_uint(headers->data + elf->header.e_phoff +
				   (size_t)view->segment * elf->header.e_phentsize + field,
			   view->section->header.sh_offset, elf->is_64 ? 8 : 4, elf->big_endian);
}

static struct buffer make_section_table(const struct section_plan *plan)
{
	const size_t wide = plan->elf->is_64 ? 8 : 4;
	struct buffer table = {.big_endian = plan->elf->big_endian};

	EACH (section, &plan->sections) {
		const GElf_Shdr *header = &section->header;

		buffer_u32(&table, header->sh_name);
		buffer_u32(&table, header->sh_type);
		buffer_uint(&table, header->sh_flags, wide);
		buffer_uint(&table, header->sh_addr, wide);
		buffer_uint(&table, header->sh_offset, wide);
		buffer_uint(&table, header->sh_size, wide);
		buffer_u32(&table, header->sh_link);
		buffer_u32(&table, header->sh_info);
		buffer_uint(&table, header->sh_addralign, wide);
		buffer_uint(&table, header->sh_entsize, wide);
	}
	return table;
}

static void write_elf(struct output_file *output, struct section_plan *plan,
		      const struct file_layout *layout, struct bytes trailer)
{
	SCOPED struct buffer header = make_elf_header(plan, layout->table_offset);
	SCOPED struct buffer table = make_section_table(plan);

	add_program_headers(&header, plan->elf, layout);
	output_write(output, buffer_bytes(&header));
	output_write(output, (struct bytes){plan->elf->bytes.data + header.size,
					    (size_t)layout->fixed_end - header.size});
	EACH (placement, &layout->moved) {
		output_pad_to(output, placement->section->header.sh_offset);
		output_write(output, placement->section->bytes);
	}
	output_pad_to(output, layout->table_offset);
	output_write(output, buffer_bytes(&table));
	output_write(output, trailer);
}

static bool is_signature(struct bytes trailer)
{
	const size_t length = sizeof LINUX_MODULE_SIGNATURE - 1;

	return trailer.size >= length &&
	       memcmp(trailer.data + trailer.size - length, LINUX_MODULE_SIGNATURE, length) == 0;
}

static bool save_elf(const struct write_request *request, struct bytes ctf, const char *path,
		     struct error *err)
{
	struct bytes trailer = find_trailer(request->elf);
	struct section_plan plan;
	struct file_layout layout;
	struct output_file output = {.is_in_memory = true};
	const struct output_request wanted = {
		.path = path,
		.kind = elf_is_debug_file(request->elf) ? CONTENT_DEBUG_DATA : CONTENT_CODE,
		.source = request->file,
		.is_build_product = request->elf->header.e_type == ET_REL};
	bool ok;

	/* Its maps and externs are described only there, and .BTF.ext refers to it by number. */
	if (strcmp(request->settings->target.format->section, BTF_SECTION) == 0 &&
	    elf_section_named(request->elf, BTF_SECTION) &&
	    (request->elf->header.e_machine == MACHINE_BPF ||
	     elf_section_named(request->elf, BTF_SECTION ".ext")))
		return error_set(
			err,
			"%s: is a BPF object, which would not load with other BTF than its "
			"compiler's; write the types to a file of their own",
			request->file->path);
	if (is_signature(trailer)) {
		if (output_is_in_place(path, request->file))
			return error_set(
				err,
				"%s: is a signed kernel module, and a new section would break "
				"its signature; add CTF before signing, or write a copy",
				path);
		warn_about(request->warnings, ERROR_INPUT, path,
			   "the copy is not signed, as %s was", request->file->path);
		trailer = (struct bytes){0};
	}
	if (request->settings->target.format->has_archives &&
	    elf_section_named(request->elf, ".gnu_debugdata"))
		warn_about(
			request->warnings, ERROR_INPUT, path,
			"gdb ignores .gnu_debugdata beside CTF, so for names in backtraces give it "
			"the debug file that ctf2dwarf makes");
	plan_sections(&plan, request->elf, request->settings, ctf, request->distilled_base);
	lay_out(&layout, &plan);
	if (!request->elf->is_64 && layout.table_offset > UINT32_MAX)
		ok = error_set(err, "%s: would be too large for 32-bit ELF", path);
	else
		ok = request->into || output_open(&output, wanted, err);
	if (ok) {
		write_elf(&output, &plan, &layout, trailer);
		if (request->into)
			*request->into = output.pending;
		else
			ok = output_finish(&output, err);
	}
	vec_free(&layout.moved);
	vec_free(&layout.views);
	section_plan_free(&plan);
	return ok;
}

static void put_empty_segment(struct buffer *out, const GElf_Phdr *segment, size_t word)
{
	const uint64_t fields[] = {segment->p_align ? segment->p_vaddr % segment->p_align : 0,
				   segment->p_vaddr, segment->p_paddr, 0, segment->p_memsz};

	buffer_u32(out, segment->p_type);
	if (word == 8)
		buffer_u32(out, segment->p_flags);
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		buffer_uint(out, fields[i], word);
	if (word == 4)
		buffer_u32(out, segment->p_flags);
	buffer_uint(out, segment->p_align, word);
}

void plan_write_new_file(struct section_plan *plan, struct output_file *output)
{
	const struct elf *model = plan->elf;
	const size_t word = model->is_64 ? 8 : 4;
	const size_t size = model->is_64 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
	const size_t entry_size = model->is_64 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
	SCOPED struct buffer header = {.big_endian = model->big_endian}, segments = header;
	struct file_layout layout;

	EACH (segment, &model->segments)
		if (segment->p_type == PT_LOAD || segment->p_type == PT_TLS)
			put_empty_segment(&segments, segment, word);
	buffer_append(&header, model->header.e_ident, EI_NIDENT);
	buffer_uint(&header, model->header.e_type, 2);
	buffer_uint(&header, model->header.e_machine, 2);
	buffer_u32(&header, EV_CURRENT);
	buffer_uint(&header, model->header.e_entry, word);
	buffer_uint(&header, segments.size ? size : 0, word);
	buffer_uint(&header, 0, word);
	buffer_u32(&header, model->header.e_flags);
	buffer_uint(&header, size, 2);
	buffer_uint(&header, segments.size ? entry_size : 0, 2);
	buffer_uint(&header, segments.size / entry_size, 2);
	buffer_align(&header, size);
	buffer_append(&header, segments.data, segments.size);
	const struct elf empty = {.bytes = buffer_bytes(&header),
				  .header.e_type = ET_REL,
				  .headers_end = header.size,
				  .is_64 = model->is_64,
				  .big_endian = model->big_endian};

	plan->elf = &empty;
	lay_out(&layout, plan);
	write_elf(output, plan, &layout, (struct bytes){0});
	plan->elf = model;
	vec_free(&layout.moved);
	section_plan_free(plan);
}

/* An object for the same machine, with only the types and the build id that they belong to. */
static void write_wrapped(struct output_file *output, const struct write_request *request,
			  struct bytes ctf)
{
	struct elf model = *request->machine;
	struct section_plan plan;

	model.header.e_type = ET_REL;
	model.header.e_entry = model.segments.count = 0;
	plan_new_file(&plan, &model);
	/* DTrace reads the archive's 64-bit words in place. */
	plan_add(&plan, request->settings->target.format->section,
		 (GElf_Shdr){.sh_type = SHT_PROGBITS, .sh_addralign = 8}, ctf);
	plan_add_build_id(&plan, elf_build_id(request->machine), (GElf_Shdr){0});
	plan_write_new_file(&plan, output);
}

bool writer_save(const struct write_request *request, struct bytes ctf, const char *path,
		 struct error *err)
{
	struct output_file output;

	if (!request->settings->raw)
		return save_elf(request, ctf, path, err);
	if (!output_open(&output,
			 (struct output_request){path, CONTENT_TYPES, request->earlier, true}, err))
		return false;
	if (request->settings->wraps_in_elf)
		write_wrapped(&output, request, ctf);
	else
		output_write(&output, ctf);
	return output_finish(&output, err);
}

bool writer_copy(const struct file *file, const char *path, struct error *err)
{
	return output_is_in_place(path, file) || output_save(path, file->bytes, file, err);
}
