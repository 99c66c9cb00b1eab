/*
 * The name under which a unit ships, which must not tell where it was built. A source in the
 * compiler's folder is named from there, and any other by its last part. Units that would then
 * share a name take as many more parts as tell them apart:
 *
 *	folder		source			name
 *	/home/u/p	src/main.c		src/main.c
 *	/home/u/p/build	/home/u/p/net/util.c	net/util.c
 *	/home/u/p/build	/home/u/p/disk/util.c	disk/util.c
 *	/home/u/p/build	../log/write.c		write.c
 */
#include "common/base/file.h"
#include "merge/state.h"

struct naming {
	struct unit_record *unit;
	char *path;	  /* without `.` and `..` */
	const char *name; /* a tail of that */
};

static const char *name_within(const char *path, const char *folder)
{
	const size_t length = strlen(folder);

	if (*folder && strcmp(folder, "/") != 0 && strncmp(path, folder, length) == 0 &&
	    path[length] == '/')
		return path + length + 1;
	return path[0] == '/' || strncmp(path, "../", 3) == 0 ? path_base_name(path) : path;
}

/* From the end, so that paths with the longest common tail become neighbours. */
static int compare_namings(const void *left, const void *right)
{
	const struct naming *a = left, *b = right;
	size_t i = strlen(a->path), j = strlen(b->path);
	int order = strcmp(a->name, b->name);

	while (!order && i && j)
		order = (uint8_t)a->path[--i] - (uint8_t)b->path[--j];
	return order ? order : ORDER(i, j);
}

/* The shortest tail of `path` that `other` does not end in. */
static const char *distinct_tail(const char *path, const char *other)
{
	const char *at = path + strlen(path), *other_at = other + strlen(other);

	while (at > path && other_at > other && at[-1] == other_at[-1])
		at--, other_at--;
	at -= at > path && at[-1] == '/';
	while (at > path && at[-1] != '/')
		at--;
	return at;
}

/* The first two folders, as in /home/u, are the machine's and not the project's. */
static bool is_in_project(const char *path, const char *tail)
{
	uint32_t slashes = 0;

	for (const char *at = path; at < tail; at++)
		slashes += *at == '/';
	return path[0] == '/' ? slashes > 2 : path[0] != '.';
}

static const char *choose_name(const struct naming *naming, const struct naming *neighbours[2])
{
	const char *name = naming->name;

	for (int i = 0; i < 2; i++) {
		if (!neighbours[i] || strcmp(neighbours[i]->name, naming->name) != 0)
			continue;
		const char *tail = distinct_tail(naming->path, neighbours[i]->path);

		if (tail < name && is_in_project(naming->path, tail))
			name = tail;
	}
	return name;
}

void name_units(struct merger *merger)
{
	const struct strings *strings = merger->request.strings;
	SCOPED VEC(struct naming) namings = {0};

	EACH (unit, &merger->units) {
		unit->shipped_name = unit->name;
		if (!unit->name || merger->request.settings->full_unit_names)
			continue;
		char *path = path_normalise(string_text(strings, unit->name));
		SCOPED char *folder = path_normalise(string_text(strings, unit->folder));

		vec_push(&namings, {unit, path, name_within(path, folder)});
	}
	vec_sort(&namings, compare_namings);
	for (uint32_t first = 0, end = 0; first < namings.count; first = end) {
		while (end < namings.count &&
		       !compare_namings(&namings.items[first], &namings.items[end]))
			end++;
		const struct naming *neighbours[] = {first ? &namings.items[first - 1] : NULL,
						     end < namings.count ? &namings.items[end]
									 : NULL};
		const string_id name =
			string_intern(strings, choose_name(&namings.items[first], neighbours));

		for (uint32_t i = first; i < end; i++)
			namings.items[i].unit->shipped_name = name;
	}
	EACH (naming, &namings)
		free(naming->path);
}
