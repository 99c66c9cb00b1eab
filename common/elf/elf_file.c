#include "common/elf/elf_file.h"

#include <pthread.h>
#include <stdio.h>

#include "common/base/inflate.h"
#include "common/base/recovery.h"
#include "common/format/format.h"

enum { FIRST_MADE_UP_ADDRESS = 0x10000 };

bool is_elf(struct bytes bytes)
{
	return bytes_start_with(bytes, ELFMAG);
}

bool is_core_dump(struct bytes bytes)
{
	return is_elf(bytes) && bytes.size >= sizeof(Elf32_Ehdr) &&
	       load_uint(bytes.data + offsetof(Elf32_Ehdr, e_type), sizeof(Elf32_Half),
			 bytes.data[EI_DATA] == ELFDATA2MSB) == ET_CORE;
}

bool is_llvm_bitcode(struct bytes bytes)
{
	return bytes_start_with(bytes, "BC\xc0\xde") || bytes_start_with(bytes, "\xde\xc0\x17\x0b");
}

static bool is_text(struct bytes bytes)
{
	for (size_t i = 0; i < MIN(bytes.size, (size_t)512); i++)
		if (bytes.data[i] < ' ' && (!bytes.data[i] || !strchr("\t\n\f\r", bytes.data[i])))
			return false;
	return true;
}

const char *describe_foreign_file(struct bytes bytes)
{
	if (!bytes.size)
		return "is empty";
	if (is_llvm_bitcode(bytes))
		return "is LLVM bitcode from -flto, not ELF; run ctfconvert on the linked file";
	if (bytes_start_with(bytes, "!<arch>\n") || bytes_start_with(bytes, "!<thin>\n"))
		return "is a static library, not an ELF file";
	if (is_packed(bytes))
		return "is a compressed file, not ELF; decompress it first";
	if (is_text(bytes))
		return "is text (a linker script or source file?), not ELF";
	return "is not an ELF file";
}

static bool libelf_failed(struct error *err)
{
	return error_set(err, "damaged ELF headers: %s", elf_errmsg(-1));
}

static bool table_fits(const struct elf *elf, uint64_t offset, uint64_t count, size_t entry_size)
{
	return offset <= elf->bytes.size && count <= (elf->bytes.size - offset) / entry_size;
}

static bool read_segments(struct elf *elf, Elf *handle, struct error *err)
{
	const size_t entry_size = elf->is_64 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
	size_t count = elf->header.e_phnum;

	elf->headers_end = elf->is_64 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
	if (count == PN_XNUM && elf->sections.count)
		count = elf->sections.items[0].header.sh_info;
	if (!count)
		return true;
	if (elf->header.e_phentsize != entry_size ||
	    !table_fits(elf, elf->header.e_phoff, count, entry_size))
		return error_set(err, "is truncated or damaged: the program headers do not fit");
	elf->headers_end = MAX(elf->headers_end, elf->header.e_phoff + count * entry_size);
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr segment;

		if (!gelf_getphdr(handle, (int)i, &segment))
			return libelf_failed(err);
		/* A separate debug file keeps the segments of a file whose bytes it lacks. */
		if (!table_fits(elf, segment.p_offset, segment.p_filesz, 1))
			segment.p_filesz = 0;
		vec_push(&elf->segments, segment);
	}
	return true;
}

static bool read_sections(struct elf *elf, Elf *handle, struct error *err)
{
	const size_t entry_size = elf->is_64 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
	size_t count, names_index;

	if (!elf->header.e_shoff)
		return true;
	if (elf_getshdrnum(handle, &count) != 0 || !count ||
	    elf->header.e_shentsize != entry_size ||
	    !table_fits(elf, elf->header.e_shoff, count, entry_size))
		return error_set(err, "is truncated or damaged: the section headers do not fit");
	if (elf_getshdrstrndx(handle, &names_index) != 0)
		return libelf_failed(err);
	if (!names_index || names_index >= count)
		return error_set(err, "is damaged: it has no table of section names");
	elf->names_index = (uint32_t)names_index;
	vec_extend(&elf->sections, count);
	for (size_t i = 0; i < count; i++) {
		struct elf_section *section = &elf->sections.items[i];
		const GElf_Shdr *header = &section->header;

		if (!gelf_getshdr(elf_getscn(handle, i), &section->header))
			return libelf_failed(err);
		if (i && header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL &&
		    header->sh_size &&
		    !bytes_slice(elf->bytes, header->sh_offset, header->sh_size, &section->bytes))
			return error_set(err, "is truncated or damaged: section %zu does not fit",
					 i);
	}
	return true;
}

static bool name_sections(struct elf *elf, struct error *err)
{
	uint64_t address = FIRST_MADE_UP_ADDRESS, total = 0;

	EACH (section, &elf->sections) {
		section->name = bytes_string(elf->sections.items[elf->names_index].bytes,
					     section->header.sh_name);
		if (!section->name)
			return error_set(err, "is damaged: section %u has no name",
					 elf_section_index(elf, section));
		total += section->bytes.size;
		if (elf->header.e_type == ET_REL && (section->header.sh_flags & SHF_ALLOC)) {
			section->base = address;
			address = align_up(address + section->header.sh_size + 1, 16);
		}
	}
	elf->common_base = address;
	/* Work on sections must stay in proportion to the file. */
	if (total / 2 > elf->bytes.size)
		return error_set(err, "is damaged: its sections overlap");
	return true;
}

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

static void end_handle(void *handle)
{
	elf_end(handle);
}

bool elf_parse_any(struct elf *elf, struct bytes bytes, struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	*elf = (struct elf){.bytes = bytes};
	if (!is_elf(bytes))
		return error_set(err, "%s", describe_foreign_file(bytes));
	if (bytes.size < sizeof(Elf64_Ehdr))
		return error_set(err, "is truncated: the ELF header does not fit");
	elf->is_64 = bytes.data[EI_CLASS] == ELFCLASS64;
	elf->big_endian = bytes.data[EI_DATA] == ELFDATA2MSB;
	pthread_once(&once, start_libelf);
	Elf *handle = elf_memory((char *)bytes.data, bytes.size);
	struct hold hold;

	hold_take(&hold, end_handle, handle);
	const bool ok =
		(handle && gelf_getehdr(handle, &elf->header) ? true : libelf_failed(err)) &&
		read_sections(elf, handle, err) && name_sections(elf, err) &&
		read_segments(elf, handle, err);

	hold_release(&hold);
	if (!ok)
		elf_close(elf);
	return ok;
}

bool elf_parse(struct elf *elf, struct bytes bytes, struct error *err)
{
	*elf = (struct elf){0};
	if (is_core_dump(bytes))
		return error_raise(err, ERROR_IS_CORE,
				   "is a core dump, which holds no types itself");
	return elf_parse_any(elf, bytes, err);
}

void elf_close(struct elf *elf)
{
	vec_free(&elf->sections);
	vec_free(&elf->segments);
}

bool elf_is_wrapped_archive(const struct elf *elf)
{
	EACH (section, &elf->sections)
		if (section->header.sh_size && section->header.sh_type != SHT_STRTAB &&
		    strcmp(section->name, BUILD_ID_SECTION) != 0 &&
		    strcmp(section->name, format_gnu.section) != 0)
			return false;
	return !elf->segments.count && elf_section_named(elf, format_gnu.section);
}

/* An object may have nothing but .bss. Here code or constants have been emptied too. */
bool elf_is_debug_file(const struct elf *elf)
{
	bool is_emptied = false;

	EACH (section, &elf->sections) {
		const GElf_Shdr *header = &section->header;

		if (!(header->sh_flags & SHF_ALLOC) || header->sh_type == SHT_NOTE)
			continue;
		if (section->bytes.size)
			return false;
		is_emptied |= header->sh_type == SHT_NOBITS && !(header->sh_flags & SHF_WRITE);
	}
	return is_emptied;
}

const struct elf_section *elf_section_named(const struct elf *elf, const char *name)
{
	EACH (section, &elf->sections)
		if (strcmp(section->name, name) == 0)
			return section;
	return NULL;
}

const struct elf_section *elf_section_typed(const struct elf *elf, uint32_t type)
{
	EACH (section, &elf->sections)
		if (section->header.sh_type == type)
			return section;
	return NULL;
}

const struct elf_section *elf_section_at(const struct elf *elf, uint64_t index)
{
	return index && index < elf->sections.count ? &elf->sections.items[index] : NULL;
}

struct target elf_target(const struct elf *elf)
{
	const uint16_t machine = elf->header.e_machine;

	return (struct target){
		.format = format_of_system(elf->header.e_ident[EI_OSABI]),
		.pointer_size = elf->is_64 ? 8 : 4,
		.big_endian = elf->big_endian,
		.char_is_unsigned = machine == EM_ARM || machine == EM_AARCH64 ||
				    machine == EM_PPC || machine == EM_PPC64 ||
				    machine == EM_S390 || machine == EM_RISCV,
	};
}

struct bytes elf_find_note(struct cursor notes, const char *owner, uint32_t wanted)
{
	while (cursor_left(&notes)) {
		const uint32_t name_size = cursor_u32(&notes), size = cursor_u32(&notes);
		const uint32_t type = cursor_u32(&notes);
		const uint8_t *name = notes.at;

		cursor_skip(&notes, align_up(name_size, 4));
		if (type == wanted && name_size == strlen(owner) + 1 && size && !notes.overrun &&
		    size <= cursor_left(&notes) && memcmp(name, owner, name_size) == 0)
			return (struct bytes){notes.at, size};
		cursor_skip(&notes, align_up(size, 4));
	}
	return (struct bytes){0};
}

struct bytes elf_build_id(const struct elf *elf)
{
	struct bytes id = {0};

	EACH (section, &elf->sections)
		if (!id.size && section->header.sh_type == SHT_NOTE)
			id = elf_find_note(cursor_over(section->bytes, elf->big_endian), "GNU",
					   NOTE_BUILD_ID);
	return id;
}

char *build_id_digits(struct bytes id)
{
	enum { MAX_ID_SIZE = 64 };
	char digits[2 * MAX_ID_SIZE + 1];

	if (id.size < 2 || id.size > MAX_ID_SIZE)
		return NULL;
	for (size_t i = 0; i < id.size; i++)
		snprintf(digits + 2 * i, 3, "%02x", id.data[i]);
	return text_format("%s", digits);
}

char *build_id_path(const char *root, const char *digits)
{
	return text_format("%s/.build-id/%.2s/%s.debug", root, digits, digits + 2);
}
