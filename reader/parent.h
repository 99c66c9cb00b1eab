/*
 * A parent in a file of its own. A child refers to its parent's types by number, so with any other
 * parent it reads as nonsense.
 */
#pragma once

#include "reader/reader.h"

/* It must not move. A zeroed one is closed. */
struct outside_parent {
	struct opened_file file;
	const struct dictionary *dict;
	const char *name; /* as a child would refer to it; may be changed after opening */
	/*
	 * Files get renamed, so a child that refers to another name may still be this one's. Where
	 * the user has said that it is, set this, and such a child gets only a warning.
	 */
	const struct warning_sink *doubts;
	uint64_t *hashes; /* by count of types, the hash of that many; NULL for BTF */
	uint8_t *joined;  /* the bytes of a split one, together with its base */
};

/*
 * BTF may be split from a base that is itself split. These are the files behind the parent, nearest
 * first, up to a NULL. A user names them in the other order, by repeating the parent's option.
 */
enum { MAX_ANCESTORS = 7 };
typedef const char *ancestor_list[MAX_ANCESTORS + 1];

static inline void parent_name_next(const char **parent, ancestor_list ancestors, const char *path)
{
	memmove(ancestors + 1, ancestors, (MAX_ANCESTORS - 1) * sizeof *ancestors);
	ancestors[0] = *parent;
	*parent = path;
}

/* Whether `path` leads to the parent or an ancestor. Either may be NULL. */
bool parent_is_among(const char *path, const char *parent, const char *const *ancestors);

/*
 * Takes the file's one dictionary that is no child. `ancestors` may be NULL. Close it even after a
 * failure.
 */
bool parent_open(struct outside_parent *parent, const char *path, const char *const *ancestors,
		 struct open_request request, struct error *err);
void parent_close(struct outside_parent *parent);

/*
 * What a child that refers to only the first `count` types records of them. For CTF it still holds
 * after the parent has been compressed, stripped or added to. For BTF it is of the very bytes.
 */
uint64_t parent_fingerprint(const struct outside_parent *parent, uint32_t count);

/* Part of decoding a child. The error names the parent, and not the child. */
bool parent_fits(const struct dictionary *child, struct error *err);
