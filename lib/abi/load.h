/* Reads an interface from whatever describes it best: a baseline, DWARF, or CTF or BTF. */
#pragma once

#include "common/base/parallel.h"
#include "inspect/abi/interface.h"

struct load_request {
	const char *debug_root, *debug_cache; /* where to seek separate debug files */
	const struct warning_sink *warnings;
	uint32_t threads;
	bool needs_sources;
};

/* The interface has been initialised, and is finished here. Errors name the file. */
bool abi_load(struct interface *interface, const struct load_request *request, struct error *err);
