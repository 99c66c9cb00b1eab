/* The objects that a linker says it took, from its trace. */
#pragma once

#include <stdio.h>

#include "common/base/file.h"
#include "common/base/map.h"
#include "common/elf/ar.h"
#include "tools/ctfcc/object.h"

struct taken_object {
	char *name;	    /* for a member, "LIBRARY(MEMBER)"; else its path */
	struct bytes bytes; /* of a member; else empty */
	struct object_facts facts;
	/* A library may hold several members of one name, and linkers tell only the name. */
	bool is_doubtful;
	bool is_lazy; /* mold names each member that it could have taken */
	char *alias;  /* what the linker called a member of a thin library, or NULL */
};

struct library_file {
	struct file file;
	struct ar ar;
	struct map first_of_name; /* by its hash: the index of a member, plus 1 */
	uint32_t *next_of_name;	  /* the same for each member's next namesake */
	uint32_t *mentions;	  /* of a name, at its first member */
	uint32_t *objects;	  /* by member: its index in `objects`, plus 1 */
};

/* Zero it first. */
struct taken {
	VEC(struct taken_object) objects;
	VEC(struct library_file) libraries;
	struct map seen;
	bool has_answer;
	bool has_temporaries; /* objects that the compiler made and has removed again */
	bool is_mold;
};

/* Reads a linker's standard output. Lines that are not of the trace go to `rest`, unless NULL. */
void taken_read_trace(struct taken *taken, const char *path, FILE *rest);
/* Drops the lazy members that mold's map does not name. */
void taken_read_map(struct taken *taken, const char *path);
void taken_free(struct taken *taken);
