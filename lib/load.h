/* Reads a file's types to ask about them, from whichever of CTF, BTF and DWARF it has. */
#pragma once

#include "common/base/parallel.h"
#include "inspect/abi/interface.h"

struct load_request {
	const char *debug_root, *debug_cache; /* where to seek separate debug files */
	const struct warning_sink *warnings;
	uint32_t threads;
	bool needs_sources; /* only for an interface */
};

/* As types_open(), but an ELF file that has neither CTF nor BTF gives the types of its DWARF. */
bool load_types(struct types *types, const struct types_request *request,
		const struct load_request *loading, const struct strings *strings,
		struct error *err);

/*
 * Reads an interface from a baseline, or else from DWARF, which tells most, or else from CTF or
 * BTF. The interface has been initialised, and is finished here. Errors name the file.
 */
bool load_interface(struct interface *interface, const struct load_request *request,
		    struct error *err);
