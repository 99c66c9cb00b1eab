/* Reads a file's types to ask about them, from whichever of CTF, BTF and DWARF it has. */
#pragma once

#include "common/base/parallel.h"
#include "convert/dwarf/debug_files.h"
#include "inspect/abi/interface.h"

struct load_request {
	struct debug_folders folders;
	const struct warning_sink *warnings;
	uint32_t threads;
	bool needs_sources; /* only for an interface */
};

/* As types_open(), but an ELF file that has neither CTF nor BTF gives the types of its DWARF. */
bool load_types(struct types *types, const struct types_request *request,
		const struct load_request *loading, const struct strings *strings,
		struct error *err);

/* One ELF file of a library. Only Linux has several, of which the first is the largest. */
struct library_file {
	const char *path;
	struct debug_folders folders;
	string_id module;
};

/*
 * Reads an interface from DWARF, which tells most, or else from CTF or BTF. Having none of them is
 * an error, except for a part of a package, whose exports then count as not judged.
 */
bool load_library(struct interface *interface, const struct library_file *files, uint32_t count,
		  const struct load_request *request, struct error *err);

/* ---- package.c ---- */

/*
 * Reads one package, or two at once, each from a folder, a baseline or a file. Each has only its
 * strings and its path so far. Errors name the file.
 */
bool load_packages(struct package *packages, const struct load_request *requests, uint32_t count,
		   struct error *err);
