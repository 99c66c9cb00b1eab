/*
 * A file's types, for asking about. Whatever the source, be it CTF, BTF or DWARF, they are one
 * graph, in which a child's edges lead straight to its parent's types.
 *
 * They come in two states. types_open() gives them as written, for the listings and the checks.
 * types_settle() restates them as C would see them and measures them, after which no question
 * fails.
 */
#pragma once

#include "common/base/text.h"
#include "common/model/family.h"
#include "common/model/layout.h"
#include "reader/normalise.h"
#include "reader/parent.h"
#include "reader/symbols.h"

/* The first two are numbered as `enum symbol_kind`. */
enum table { TABLE_OBJECTS, TABLE_FUNCTIONS, TABLE_VARIABLES, TABLE_COUNT };

struct typed_symbol {
	const struct symtab_entry *entry; /* for a slot whose ELF symbol is known */
	string_id name;			  /* none for any other slot */
	type_id type;
	uint32_t dict;
	enum symbol_kind kind;
};

typedef VEC(struct typed_symbol) symbol_list;

/* One of BTF's declaration tags. They belong to no type's structure, so settling drops them. */
struct decl_tag {
	type_id type;	  /* its target, or else none */
	string_id symbol; /* its target otherwise */
	enum symbol_kind kind;
	uint32_t dict;
	string_id phrase; /* "'rcu' on member next of struct node"; not yet escaped */
};

/* The file, or one member of a static library. */
struct types_file {
	struct opened_file opened;
	const struct file_symbols *symbols;
	const char *member_name; /* NULL outside a library */
};

struct types_dict {
	const struct dictionary *read; /* an empty one for DWARF */
	const struct types_dict *parent;
	string_id name;			 /* in its archive, else its unit's; may be none */
	type_id base;			 /* its type N is `base` + N in the one graph */
	bool is_selected;		 /* else it is there only as a parent */
	symbol_list tables[TABLE_COUNT]; /* empty if the request seeks names */
	struct slot_order slots[SYMBOL_KIND_COUNT];
};

#define NO_DICT UINT32_MAX

struct origin {
	uint32_t dict;	  /* NO_DICT stands for a type of a parent that was not given */
	uint32_t file_id; /* 0 for a type that the file only implies */
};

/* It must not move. */
struct types {
	const struct strings *strings;
	const char *path;
	struct source_list sources;
	VEC(struct types_file) files; /* those that have types: at least one, all of one format */
	struct outside_parent parent;
	VEC(struct types_dict) dicts; /* each parent before its children */
	struct graph graph;
	VEC(struct origin) origins; /* by type */
	/* Those with a type, once for each dictionary. A nameless slot is named `#N`. */
	symbol_list symbols;
	VEC(struct decl_tag) tags;
	const struct format *format; /* FreeBSD's for the version 2 files that its tools wrote */
	uint8_t pointer_size;
	bool is_library, has_archive;

	/* These hold once it is settled. */
	struct layout layout;
	index_list order; /* each type after those it refers to; a struct's members do not count */
};

struct types_request {
	const char *path;
	const struct format *format; /* whose section to take, or NULL for the default */
	const char *parent;	     /* a file that holds the parent, or NULL */
	ancestor_list ancestors;
	const char *member; /* of an archive or a static library, or NULL for all */
	/* If there are any, symbols and children that lack all these names may be left out. */
	VEC(const char *) sought;
	/* These three are as in `struct open_request`. */
	bool as_written, skips_symbols;
	struct strings *borrower;
	const struct warning_sink *warnings;
};

/* ---- types_open.c ---- */

/* Errors name the file. Free `types` even after a failure. */
bool types_open(struct types *types, const struct types_request *request,
		const struct strings *strings, struct error *err);
/* After types_open() has found no CTF: takes the graph that was merged from the file's DWARF. */
bool types_adopt(struct types *types, const struct types_request *request, struct family *family,
		 struct error *err);
void types_free(struct types *types);

/* Fails if a child refers to a parent that is not there. */
bool types_require_parents(const struct types *types, struct error *err);

/* ---- types.c ---- */

enum types_detail {
	DETAIL_PLAIN,
	DETAIL_ANNOTATED, /* parameters keep their names, and pointers their tags */
	DETAIL_PORTABLE,  /* for any compiler, so without _BitInt */
};

/* Ids keep their meaning. It fails on a cycle that C cannot have, and does not name the file. */
bool types_settle(struct types *types, enum types_detail detail, struct error *err);
/* The same for two, in terms that both formats can express. Errors name the file. */
bool types_settle_alike(struct types *first, struct types *second, struct error *err);
/* Brings the layout and the order up to date after a change to the graph. */
bool types_measure(struct types *types, struct error *err);

/* NULL for a type that no dictionary lists. */
const struct types_dict *types_owner(const struct types *types, type_id id);
/* Names a type in a message: "type 7 (struct s)". The text lasts as long as the strings. */
const char *types_mention(const struct types *types, type_id id);

static inline uint32_t types_file_id(const struct types *types, type_id id)
{
	return id < types->origins.count ? types->origins.items[id].file_id : 0;
}

static inline struct type *types_get(const struct types *types, type_id id)
{
	return graph_type(&types->graph, id);
}

static inline uint64_t types_size(const struct types *types, type_id id)
{
	return layout_size(&types->layout, id);
}

static inline struct field types_field(const struct types *types, const struct type *record,
				       uint32_t index)
{
	return layout_field(&types->layout, record, index);
}

static inline type_id types_bare(const struct types *types, type_id id)
{
	return layout_resolve(&types->layout, id);
}

static inline const struct type *types_resolve(const struct types *types, type_id id)
{
	return types_get(types, layout_resolve(&types->layout, id));
}

/* Whether it has only a name. */
static inline bool type_is_declaration(const struct type *type)
{
	return type->kind == KIND_FORWARD || is_undefined_enum(type);
}
