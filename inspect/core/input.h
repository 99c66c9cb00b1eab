/*
 * A file opened for inspection. Its dictionaries are joined into one graph, in which a child's
 * edges lead straight to its parent's types, so that nothing is copied for each child.
 */
#pragma once

#include <stdio.h>

#include "reader/btf/excerpt.h"
#include "reader/import.h"
#include "reader/parent.h"
#include "reader/symbols.h"

/* The first two are numbered as `enum symbol_kind`. */
enum table { TABLE_OBJECTS, TABLE_FUNCTIONS, TABLE_VARIABLES, TABLE_COUNT };

struct input_symbol {
	const struct symtab_entry *entry; /* for a slot whose ELF symbol is known */
	string_id name;			  /* none for any other slot */
	type_id type;
	uint32_t dict;
	enum symbol_kind kind;
};

typedef VEC(struct input_symbol) symbol_list;

/* The file, or one member of a static library. */
struct input_file {
	struct opened_file opened;
	const struct file_symbols *symbols;
	const char *member_name; /* NULL outside a library */
};

struct input_dict {
	const struct dictionary *read;
	const struct input_dict *parent;
	string_id name;			 /* in its archive, else its unit's; may be none */
	type_id base;			 /* its type N is `base` + N in the joined graph */
	bool is_selected;		 /* else it is there only as a parent */
	symbol_list tables[TABLE_COUNT]; /* empty if the request seeks names */
	struct slot_order slots[SYMBOL_KIND_COUNT];
};

#define NO_DICT UINT32_MAX

struct origin {
	uint32_t dict;	  /* NO_DICT stands for a type of a parent that was not given */
	uint32_t file_id; /* 0 for a type that the file only implies */
};

struct input {
	const struct strings *strings;
	const char *path;
	struct source_list sources;
	VEC(struct input_file) files; /* those that have types: at least one, all of one format */
	struct outside_parent parent;
	struct btf_excerpt excerpt;   /* if that is all that was read */
	VEC(struct input_dict) dicts; /* each parent before its children */
	struct graph graph;	      /* names and flags are as written */
	VEC(struct origin) origins;   /* by type */
	/* Those with a type, once for each dictionary. A nameless slot is named `#N`. */
	symbol_list symbols;
	const struct format *format; /* FreeBSD's for the version 2 files that its tools wrote */
	uint8_t pointer_size;
	bool is_library, has_archive, skips_symbols;
};

struct input_request {
	const char *path;
	const struct format *format; /* whose section to take, or NULL for the default */
	const char *parent;	     /* a file that holds the parent, or NULL */
	const char
		*member; /* the one to select of an archive or a static library, or NULL for all */
	/* If there are any, symbols and children that lack all these names may be left out. */
	VEC(const char *) sought;
	bool as_written;	      /* as in an open_request */
	bool skips_symbols;	      /* only types will be asked about */
	struct btf_question question; /* all that will be asked */
	/* If there are any, these are read in place of the file, for a machine with such pointers.
	 */
	struct bytes converted;
	uint8_t pointer_size;
	const struct warning_sink *warnings;
};

/* Errors name the file. Close the input even after a failure. */
bool input_read(struct input *input, const struct input_request *request,
		const struct strings *strings, struct error *err);
void input_free(struct input *input);

/* Fails if a child cites a parent that is not there. */
bool input_require_parents(const struct input *input, struct error *err);

/* NULL for a type that no dictionary lists. */
const struct input_dict *input_owner(const struct input *input, type_id id);

static inline uint32_t input_file_id(const struct input *input, type_id id)
{
	return id < input->origins.count ? input->origins.items[id].file_id : 0;
}

/* How many members the graph would have had, were it not of an excerpt. */
static inline uint32_t input_members_left_out(const struct input *input)
{
	const uint32_t whole = input->excerpt.whole_member_count;

	return whole ? whole - input->graph.members.count : 0;
}

static inline const char *input_format_name(const struct input *input)
{
	return input->format->family;
}
