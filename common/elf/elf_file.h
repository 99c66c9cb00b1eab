/* An ELF file's headers and sections, checked against the bytes that are really there. */
#pragma once

#include <gelf.h>

#include "common/base/buffer.h"
#include "common/base/bytes.h"
#include "common/base/vec.h"
#include "common/format/format.h"

/* ---- elf_file.c ---- */

enum { FLAG_COMPRESSED_SECTION = 0x800 }; /* SHF_COMPRESSED, which not every <elf.h> has */

struct elf_section {
	const char *name;
	GElf_Shdr header;
	struct bytes bytes; /* empty for SHT_NOBITS */
	/* In an object, a made-up address that keeps loaded sections apart. Otherwise 0. */
	uint64_t base;
};

/* Borrows the bytes that it was opened on. */
struct elf {
	struct bytes bytes;
	GElf_Ehdr header;
	VEC(struct elf_section) sections;
	uint32_t names_index;
	VEC(GElf_Phdr) segments;
	uint64_t headers_end; /* as a file offset */
	uint64_t common_base; /* made-up addresses for an object's common symbols */
	bool is_64, big_endian;
};

enum { SECTION_CREL = 0x40000014 };		     /* LLVM's compact relocations */
enum { MACHINE_BPF = 247, MACHINE_LOONGARCH = 258 }; /* not in every system's headers */

static inline bool elf_is_relocation(const GElf_Shdr *header)
{
	return header->sh_type == SHT_REL || header->sh_type == SHT_RELA ||
	       header->sh_type == SECTION_CREL;
}

bool is_elf(struct bytes bytes);
/* Even a truncated one. */
bool is_core_dump(struct bytes bytes);
bool is_llvm_bitcode(struct bytes bytes);
/* What a file that is not ELF seems to be, to end "x.o: ...". */
const char *describe_foreign_file(struct bytes bytes);

/* Errors do not name the file. Only the second takes a core dump. */
bool elf_parse(struct elf *elf, struct bytes bytes, struct error *err);
bool elf_parse_any(struct elf *elf, struct bytes bytes, struct error *err);
/* Safe on a zeroed one. */
void elf_close(struct elf *elf);

/* Whether it has nothing but .ctf and perhaps a build id, as a kernel's vmlinux.ctfa has. */
bool elf_is_wrapped_archive(const struct elf *elf);
/* Whether it is what `objcopy --only-keep-debug` leaves of another file. */
bool elf_is_debug_file(const struct elf *elf);

/* The first section of that name or type, or NULL. */
const struct elf_section *elf_section_named(const struct elf *elf, const char *name);
const struct elf_section *elf_section_typed(const struct elf *elf, uint32_t type);
/* NULL for an index that is 0 or out of range. */
const struct elf_section *elf_section_at(const struct elf *elf, uint64_t index);

static inline uint32_t elf_section_index(const struct elf *elf, const struct elf_section *section)
{
	return (uint32_t)(section - elf->sections.items);
}

/* The machine, and the dialect that its system uses. */
struct target elf_target(const struct elf *elf);

#define BUILD_ID_SECTION ".note.gnu.build-id"
enum { NOTE_BUILD_ID = 3 };

/* Both are empty if there is none. */
struct bytes elf_find_note(struct cursor notes, const char *owner, uint32_t wanted);
struct bytes elf_build_id(const struct elf *elf);
/* In hexadecimal, or NULL if it is too short or too long to name a file. The caller frees both. */
char *build_id_digits(struct bytes id);
/* Where debuggers seek its debug file. */
char *build_id_path(const char *root, const char *digits);

/* ---- embedded.c ---- */

/*
 * An LTO object has no code or symbols yet, and so no place for types. ctfcc compiles its source a
 * second time without LTO, and appends that ordinary object, with its CTF. Linkers pass over it.
 */

/* Empty if the file has none. */
struct bytes embedded_object(struct bytes file);

/* Adds `object` to `file`, which holds GCC's LTO object or LLVM bitcode. */
void embed_object(struct buffer *file, struct bytes object);
