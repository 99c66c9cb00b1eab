/*
 * An entry's *key* is all that it says, with each reference replaced by the key of its target. Two
 * entries with one key translate alike, in whichever unit they lie. A struct or union that has a
 * tag is referred to by that tag alone, so keys have no cycles. An enum refers to nothing, so it
 * needs no such help.
 *
 *	struct node {			struct "node", 16 bytes
 *		struct node *next;	"next" at 0, of the key (pointer to the tag `struct node`)
 *		int value;		"value" at 8, of the key (base type "int", signed, 4 bytes)
 *	};				end
 *
 * What lies behind a tag is thus no part of a key, and a type whose translation looks there must
 * not be cached. An entry has no key if it is at all unusual, or refers to one that has none.
 *
 * Keys are not built and then looked up, which would be slow. The bytes are compared in place with
 * a guess, which is nearly always right. For a type at file scope, a *root*, the guess is the key
 * that followed the previous root last time. For any other, it is what the referrer's guess has in
 * that place. Only when the guess is wrong is a key built.
 */
#pragma once

#include "common/model/unit.h"
#include "convert/cache/packing.h"
#include "convert/dwarf/outline.h"

/* An index into `keys.items`. */
typedef uint32_t key_id;

enum { NO_KEY = 1 };

/*
 * A key is a run of these: a header, one for the entry, one for each member or the like, and an
 * end.
 */
union key_word {
	struct {
		uint64_t facts;
		name_token name;
		key_id type;
	};
	struct key_header {
		uint64_t facts; /* read only in the placeholders before the first key */
		cached_shape cached;
		key_id next_root;
	} header;
};

/* One worker's, for as long as it feeds one sink. A zeroed one is empty. */
struct keys {
	VEC(union key_word) items, scratch;
	struct map by_hash;
	struct map by_name; /* the latest root of each */

	struct translator *translator;
	const struct outline *outline;
	struct packer packer;
	/*
	 * What each entry is referenced as, by offset / 4: that key times 4, plus its offset % 4.
	 */
	index_list entry_keys;
	struct map others; /* the same by offset, for one that the outline has no bucket for */
	key_id last_root;
};

/* For the unit that the translator's reader has skimmed. */
void keys_begin(struct keys *keys, struct translator *translator);
/* For a type or a function at file scope. */
key_id keys_take_root(struct keys *keys, entry_ref ref);
void keys_free(struct keys *keys);

static inline struct key_header *keys_header(const struct keys *keys, key_id key)
{
	return &keys->items.items[key - 1].header;
}
