/* An installed tree or an unpacked package: its ELF files, and where their debug files lie. */
#pragma once

#include "common/base/folder.h"
#include "convert/dwarf/debug_files.h"

enum tree_kind {
	TREE_PROGRAM,
	TREE_LIBRARY, /* also a plug-in */
	TREE_STATIC_LIBRARY,
	TREE_KERNEL, /* Linux */
	TREE_MODULE,
	TREE_DEBUG_FILE,
	TREE_OTHER,
};

struct tree_file {
	const char *path;
	const char *place;	/* the end of that, within the tree */
	const char *debug_file; /* a file of the tree that may hold its DWARF, or NULL */
	uint64_t size;
	string_id name; /* a library's SONAME, a module's name, or else the base name */
	string_id build_id, debug_link;
	enum tree_kind kind;
	bool has_dwarf;
	bool is_packed; /* a compressed module, of which only the name is known */
};

struct tree {
	VEC(struct tree_file) files; /* by path; none is TREE_OTHER */
	path_list paths;
	uint32_t fault_count;
	char *debug_root; /* its /usr/lib/debug, or NULL */
};

/*
 * Symbolic links are passed over. A file that cannot be read, or an ELF file that is damaged, is an
 * error that names it; or if there is a sink for `faults`, it is told there and counted. Free the
 * tree even after a failure.
 */
bool tree_read(struct tree *tree, const char *folder, const struct strings *strings,
	       const struct warning_sink *faults, struct error *err);
void tree_free(struct tree *tree);

/* `usual` with the tree's own places first. A root that the user chose stays. */
struct debug_folders tree_debug_folders(const struct tree *tree, const struct tree_file *file,
					struct debug_folders usual);
