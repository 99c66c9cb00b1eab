#pragma once

#include "inspect/core/spell.h"
#include "lib/api/context.h"
#include "lib/api/dict.h"
#include "reader/parent.h"

struct ctfkit_file {
	ctfkit_context context;
	struct warning_sink warnings;
	struct strings strings;
	struct opened_file opened;
	struct outside_parent parent;

	/* The rest is under the lock. */
	pthread_mutex_t lock;
	struct heap heap;
	const ctfkit_dict **dicts; /* by image, and then the outside parent's */
	struct speller speller;
};

/* Runs `work`, which may allocate, with the file to itself. */
ctfkit_error *file_attempt(ctfkit_file *file, api_work *work, void *context);
