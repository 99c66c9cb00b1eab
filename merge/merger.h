/*
 * The merger: units in, one parent and its children out. docs/architecture.md tells how it works.
 * The result depends only on the set of units, never on their order or on the threads.
 */
#pragma once

#include "common/base/parallel.h"
#include "common/model/family.h"
#include "common/model/losses.h"
#include "common/model/settings.h"
#include "common/model/unit.h"

/* A linked file or an object whose symbols the output describes. */
struct image {
	/* Without a table, every unit's symbols are kept. It is read only by merger_finish(). */
	struct symtab symtab;
	/*
	 * The table lacks some of the file's symbols, which keep their types as they do under
	 * strip.
	 */
	bool is_stripped;
	bool is_from_lto; /* so statics have left their files */
	string_id child;  /* if set, the one child for all the image's units and symbols */
	uint64_t per_cpu_start, per_cpu_size;
	module_ranges builtins; /* but for those that lie in these */
};

struct type_name {
	enum name_space space;
	const char *name;
};

/* What it points to must outlive the merger. */
struct merge_request {
	const struct settings *settings;
	const struct strings *strings;
	const struct losses *losses;
	const struct image *images;
	uint32_t image_count;
	struct team team;
	/* If set, it gives the name of a unit's child, or none, for the unit's path. */
	struct child_chooser {
		string_id (*child_of)(void *context, string_id unit);
		void *context;
	} chooser;
	/*
	 * Types that the parent must define, as the first image does. NULL, or ends with no name.
	 */
	const struct type_name *parent_types;
	const struct graph
		*base; /* its base types and arrays, or NULL: see lowering_follow_base() */
};

struct merger *merger_new(const struct merge_request *request);
void merger_free(struct merger *merger);

/* Workers of the team may call this at once. It changes `unit`, and keeps nothing of it. */
bool merger_add(struct merger *merger, uint32_t image, struct unit *unit, uint32_t worker,
		struct error *err);

/* Adds the base, of whose types the output may refer to those up to `limit`: see base.c. */
bool merger_add_base(struct merger *merger, struct unit *unit, type_id limit, struct error *err);
/* Adds those of the types so far to the set: see model/sketch.h. */
void merger_sketch(const struct merger *merger, struct map *sketches);

/* With a base unit, the family's parent is that unit, with the ids that it had. */
bool merger_finish(struct merger *merger, struct family *family, struct merge_summary *summary,
		   struct error *err);
