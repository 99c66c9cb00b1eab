/* The file of --cu-map. */
#pragma once

#include "common/base/error.h"
#include "common/base/map.h"
#include "common/base/string_pool.h"
#include "common/base/vec.h"

struct unit_map {
	const char *path;
	const struct strings *strings;
	struct map children; /* a path, as a line has it, to its child */
	struct map by_tail;  /* what follows a slash in those, to a child or to AMBIGUOUS_CHILD */
	struct map used;     /* the keys of either that a unit has matched */
	string_id ambiguous_unit;
	VEC(struct unit_map_line {
		string_id unit;
		uint32_t number;
		bool is_joined; /* from several words, on the guess that the path has spaces */
	}) lines;
};

/* Free the map even after a failure. */
bool unit_map_read(struct unit_map *map, const char *path, const struct strings *strings,
		   struct error *err);
/*
 * A line matches a unit if either path is the end of the other: a line may give only a source's
 * name, and CTF may hold only that.
 */
string_id unit_map_child_of(void *map, string_id unit);
/* Warns of lines that matched no unit. If such a line was a guess, that is an error. */
bool unit_map_check_use(const struct unit_map *map, const struct warning_sink *warnings,
			struct error *err);
void unit_map_free(struct unit_map *map);
