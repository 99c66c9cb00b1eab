/* What an ELF file offers to others: its dynamic symbols, or a kernel's exports to modules. */
#pragma once

#include "common/elf/dynamic.h"
#include "common/model/graph.h"

/* A label is an assembler's symbol that claims to be neither code nor data. */
enum export_kind { EXPORT_FUNCTION, EXPORT_DATA, EXPORT_THREAD, EXPORT_LABEL, EXPORT_KIND_COUNT };

enum export_flag {
	EXPORT_WEAK = 1 << 0,
	EXPORT_PROTECTED = 1 << 1, /* the library's own references do not go through the loader */
	EXPORT_READ_ONLY = 1 << 2,
	EXPORT_GPL_ONLY = 1 << 3,
	EXPORT_DESCRIBED = 1 << 4,   /* it has no type, yet it is not from assembler */
	EXPORT_OLD_VERSION = 1 << 5, /* `name@V`, which only programs already linked can use */
	EXPORT_HAS_CRC = 1 << 6,
	EXPORT_UNTRACED =
		1 << 7, /* the file names no sources, so nothing shows that it is assembler */
};

struct exported {
	const char *text, *version_text; /* for sorting */
	uint64_t address, size;
	string_id name, version;
	string_id space;  /* Linux's namespace, which a module must import */
	string_id module; /* of Linux, in a package */
	type_id type;
	uint32_t crc;
	uint8_t kind, flags;
	uint8_t alignment; /* that a variable states: see alignment_code() */
};

typedef VEC(struct exported) export_list;

/*
 * Adds them, with no types or texts yet. If `module` is not none, the file is that part of Linux.
 * Errors do not name the file.
 */
bool elf_read_exports(export_list *exports, const struct elf *elf,
		      const struct elf_dynamic *dynamic, string_id module,
		      const struct strings *strings, struct error *err);

/* `name`, `name@V` or `name@@V`. */
string_id export_full_name(const struct strings *strings, const struct exported *symbol);
const char *export_kind_name(enum export_kind kind);
