/* The file of --cu-map. */
#pragma once

#include "common/base/map.h"
#include "common/model/family.h"

struct unit_map {
	const char *path;
	struct map children; /* a unit's name to its child's */
	VEC(struct unit_map_line {
		string_id unit;
		uint32_t number;
		bool is_joined; /* from several words, on the guess that the path has spaces */
	}) lines;
};

/* Free the map even after a failure. */
bool unit_map_read(struct unit_map *map, const char *path, const struct strings *strings,
		   struct error *err);
/* Warns of lines that matched no unit. If such a line was a guess, that is an error. */
bool unit_map_check_use(const struct unit_map *map, const struct merge_summary *summary,
			const struct strings *strings, const struct warning_sink *warnings,
			struct error *err);
void unit_map_free(struct unit_map *map);
