/* A library's interface: what it exports, as the loader sees it, and the types behind that. */
#pragma once

#include "common/elf/exports.h"
#include "reader/types.h"

/* What the source of an interface could tell. Only what both sides know is compared. */
enum knowledge {
	KNOWS_SYMBOLS = 1 << 0, /* else the exports are all the names in a raw file */
	KNOWS_WIDE_ENUMERATORS = 1 << 1,
	KNOWS_CALL_FACTS = 1 << 2,
	KNOWS_SOURCES = 1 << 3,
	KNOWS_ALIGNED_VARIABLES = 1 << 4,
	KNOWS_PUBLIC_ENUMS = 1 << 5, /* a baseline does only if it was written with the headers */
};

/* The base name of a file that defines a tag or a typedef. */
struct type_source {
	uint64_t key; /* see type_digest() */
	const char *file;
};

struct interface {
	const struct strings *strings;
	const char *path;
	struct graph graph;
	export_list exports;
	index_list versions; /* names; the loader gives the first to programs that ask for none */
	VEC(struct type_source) sources;
	string_id soname;
	string_id name, folder;	 /* by which it is paired; and in a folder, where it lies */
	index_list needed;	 /* the names of other libraries */
	index_list unselected;	 /* the types of the exports that the user left out */
	index_list public_enums; /* of the headers, or their typedefs if they have no tag */
	struct map opaque;	 /* the types that a baseline only declares, as the user asked */
	uint8_t calling_facts[CALLING_FACT_COUNT];
	uint16_t machine; /* 0 if unknown */
	uint8_t pointer_size, knows;
	bool big_endian;

	/* These are set by interface_finish(). */
	struct map first_source;  /* a key to 1 + an index in `sources` */
	struct map definitions;	  /* a tag's name_key() to one of its definitions */
	type_id *next_definition; /* by type: another of its tag */
	struct layout layout;
};

/* One side of a comparison: a file, or the libraries in a folder. Linux with its modules is one. */
struct package {
	const struct strings *strings;
	const char *path;
	VEC(struct interface *) libraries;
	bool is_folder;
};

/* Adds an empty library. `path` must last. */
struct interface *package_add(struct package *package, const char *path);
void package_free(struct package *package);

/* Sorts and measures it. Returns NO_TYPE, or else a type that holds itself. */
type_id interface_finish(struct interface *interface);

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

static inline bool type_is_definition(const struct type *type)
{
	return kind_has_tag(type->kind) && !type_is_declaration(type);
}

/* The files that define a type, as far as that is known. Returns how many. */
uint32_t interface_sources(const struct interface *interface, const struct type *type,
			   const struct type_source **first);
