/* A library's interface: what it exports, as the loader sees it, and the types behind that. */
#pragma once

#include "common/elf/elf_file.h"
#include "reader/types.h"

/* A label is an assembler's symbol that claims to be neither code nor data. */
enum export_kind { EXPORT_FUNCTION, EXPORT_DATA, EXPORT_THREAD, EXPORT_LABEL, EXPORT_KIND_COUNT };

enum export_flag {
	EXPORT_WEAK = 1 << 0,
	EXPORT_PROTECTED = 1 << 1, /* the library's own references do not go through the loader */
	EXPORT_READ_ONLY = 1 << 2,
	EXPORT_GPL_ONLY = 1 << 3,
	EXPORT_OLD_VERSION = 1 << 4, /* `name@V`, which only programs already linked can use */
	EXPORT_HAS_CRC = 1 << 5,
};

struct exported {
	const char *text, *version_text; /* for sorting */
	uint64_t address, size;
	string_id name, version;
	string_id space; /* Linux's namespace, which a module must import */
	type_id type;
	uint32_t crc;
	uint8_t kind, flags;
};

/* What the source of an interface could tell. Only what both sides know is compared. */
enum knowledge {
	KNOWS_SYMBOLS = 1 << 0, /* else the exports are all the names in a raw file */
	KNOWS_WIDE_ENUMERATORS = 1 << 1,
	KNOWS_CALL_FACTS = 1 << 2,
	KNOWS_SOURCES = 1 << 3,
};

/* The base name of a file that defines a tag or a typedef. */
struct type_source {
	uint64_t key; /* see name_key() */
	const char *file;
};

struct interface {
	const struct strings *strings;
	const char *path;
	struct graph graph;
	VEC(struct exported) exports;
	index_list versions; /* names; the loader gives the first to programs that ask for none */
	VEC(struct type_source) sources;
	string_id soname;
	uint16_t machine; /* 0 if unknown */
	uint8_t pointer_size, knows;
	bool big_endian;

	/* These are set by interface_finish(). */
	struct map first_source; /* a key to 1 + an index in `sources` */
	struct layout layout;
};

void interface_init(struct interface *interface, const char *path, const struct strings *strings);
void interface_free(struct interface *interface);

/* Sorts and measures it. Returns NO_TYPE, or else a type that holds itself. */
type_id interface_finish(struct interface *interface);

/* Fills in all but the types. Errors do not name the file. */
bool exports_read(struct interface *interface, const struct elf *elf, struct error *err);

/* Takes the types from CTF or BTF, and for a raw file the exports too. Errors name the file. */
bool interface_read_stored(struct interface *interface, const struct warning_sink *warnings,
			   struct error *err);

static inline const struct type *interface_type(const struct interface *interface, type_id id)
{
	return graph_type(&interface->graph, id);
}

static inline const struct type *interface_bare(const struct interface *interface, type_id id)
{
	return interface_type(interface, layout_base(&interface->layout, id));
}

/* `name`, `name@V` or `name@@V`. */
string_id export_full_name(const struct interface *interface, const struct exported *symbol);
const char *export_kind_name(enum export_kind kind);
