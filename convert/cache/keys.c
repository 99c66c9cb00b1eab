#include "common/base/hash.h"
#include "convert/translate/translator.h"

/* These fit no entry. */
enum { UNSEEN, VOID_KEY = NO_KEY + 1, FIRST_KEY };
#define END UINT64_MAX /* as an item's facts */

/* The key of a tag is this bit, its name's token, and whether it is a union's. */
enum { TAG_KEY = 1 << 29 };

enum { MAX_DEPTH = 64 };

/* The key of its tag, or UNSEEN if it has none. */
static inline key_id tag_of(const struct found_entry *head)
{
	const uint16_t tag = head->abbrev->tag;

	return (tag == DW_TAG_structure_type || tag == DW_TAG_union_type) && head->packed.name
		       ? TAG_KEY | head->packed.name << 1 | (tag == DW_TAG_union_type)
		       : UNSEEN;
}

static inline uint32_t slot_of(key_id key, uint32_t offset)
{
	return key * 4 + offset % 4;
}

// NOLINTBEGIN(misc-no-recursion): it ends at MAX_DEPTH

static key_id refer_to(struct keys *keys, uint32_t offset, key_id guess, uint32_t depth);

/* A packed entry is either compared with the item at an index, or recorded in the scratch. */
enum purpose { COMPARE, RECORD };

HOT bool take(struct keys *keys, struct packed_entry packed, enum purpose purpose, key_id index,
	      uint32_t depth)
{
	if (purpose == RECORD) {
		const key_id type = refer_to(keys, packed.type, UNSEEN, depth + 1);

		vec_push(&keys->scratch, {{packed.facts, packed.name, type}});
		return type != NO_KEY;
	}
	const union key_word known = keys->items.items[index];

	return known.facts == packed.facts && known.name == packed.name &&
	       packed.type / 4 < keys->entry_keys.count &&
	       (keys->entry_keys.items[packed.type / 4] == slot_of(known.type, packed.type) ||
		refer_to(keys, packed.type, known.type, depth + 1) == known.type);
}

/* Takes the entry and its parts. False if any is refused. */
HOT bool walk(struct keys *keys, const struct found_entry *head, enum purpose purpose, key_id index,
	      uint32_t depth)
{
	struct packer *packer = &keys->packer;
	const uint8_t tag = (uint8_t)head->abbrev->part_tag;
	const uint8_t *at = head->end;

	if (!take(keys, head->packed, purpose, index++, depth))
		return false;
	while (tag) {
		struct packed_entry packed;
		const uint8_t *end = read_plain(packer, at, tag, &packed);

		if (!end) {
			const struct found_entry child =
				at < packer->scanner.plain_end && !*at
					? (struct found_entry){.end = at + 1}
					: read_any(packer, at, tag);

			if (!(at = end = child.end))
				return false;
			if (!child.abbrev) {
				check_sibling(&packer->scanner, head->sibling, end);
				break;
			}
			if (child.abbrev->tag != tag && !child.packed.facts)
				continue;
			packed = child.packed;
		}
		if (!take(keys, packed, purpose, index++, depth))
			return false;
		at = end;
	}
	return purpose == RECORD || keys->items.items[index].facts == END;
}

/* Keeps the items from `first` on as a key, unless they are one already. */
static key_id keep_key(struct keys *keys, uint32_t offset, uint32_t first)
{
	vec_push(&keys->scratch, {{.facts = END}});
	const union key_word *fresh = keys->scratch.items + first;
	const uint32_t count = keys->scratch.count - first;
	key_id *known = map_at(&keys->by_hash, hash_bytes(fresh, count * sizeof *fresh));

	if (*known && count <= keys->items.count - *known &&
	    memcmp(keys->items.items + *known, fresh, count * sizeof *fresh) == 0)
		return *known;
	for (uint32_t i = 0; i < count; i++)
		if (fresh[i].type >= TAG_KEY &&
		    !token_has_letters(&keys->packer, (fresh[i].type - TAG_KEY) >> 1))
			return NO_KEY;
	if (keys->items.count + count >= TAG_KEY ||
	    !translator_finds_usual(keys->translator, keys->outline->start + offset))
		return NO_KEY;
	*known = keys->items.count + 1;
	vec_extend(&keys->items, (size_t)*known + count);
	memcpy(keys->items.items + *known, fresh, count * sizeof *fresh);
	return *known;
}

/* For when the guess is wrong. Comparing may have met damage, after which nothing reads. */
static key_id build_key(struct keys *keys, uint32_t offset, uint32_t depth)
{
	const struct found_entry head = read_head(&keys->packer, keys->packer.start + offset);
	const uint32_t first = keys->scratch.count;
	const key_id key = head.end && walk(keys, &head, RECORD, UNSEEN, depth)
				   ? keep_key(keys, offset, first)
				   : NO_KEY;

	keys->scratch.count = first;
	return key;
}

HOT key_id key_of(struct keys *keys, uint32_t offset, const struct found_entry *head, key_id guess,
		  uint32_t depth)
{
	return guess < TAG_KEY && walk(keys, head, COMPARE, guess, depth)
		       ? guess
		       : build_key(keys, offset, depth);
}

HOT key_id settle(struct keys *keys, uint32_t offset, bool is_marked, key_id guess, uint32_t depth)
{
	const struct found_entry head = read_head(&keys->packer, keys->packer.start + offset);

	/* A named one in an inner scope is no root, so nothing would bring its definition. */
	if (!head.end || !head.abbrev->is_type || depth >= MAX_DEPTH ||
	    (!is_marked && head.packed.name && head.abbrev->tag != DW_TAG_pointer_type))
		return NO_KEY;
	const key_id tag = tag_of(&head);

	return tag ? tag : key_of(keys, offset, &head, guess, depth);
}

static key_id refer_to_other(struct keys *keys, uint32_t offset, key_id guess, uint32_t depth)
{
	const entry_ref ref = keys->outline->start + offset;
	key_id key = offset ? map_get(&keys->others, offset) : VOID_KEY;

	if (key || ref <= (entry_ref)keys->packer.scanner.unit->root || ref >= keys->outline->end)
		return key ? key : NO_KEY;
	const mark_id mark = outline_search(keys->outline, ref);

	*map_at(&keys->others, offset) = NO_KEY;
	key = settle(keys, offset, keys->outline->marks.items[mark].position == ref, guess, depth);
	return *map_at(&keys->others, offset) = key;
}

static key_id refer_to(struct keys *keys, uint32_t offset, key_id guess, uint32_t depth)
{
	if (!outline_peek(keys->outline, keys->outline->start + offset))
		return refer_to_other(keys, offset, guess, depth);
	uint32_t *slot = &keys->entry_keys.items[offset / 4];

	if (!*slot) {
		/* What leads back here meanwhile finds that there is no key. */
		*slot = slot_of(NO_KEY, offset);
		*slot = slot_of(settle(keys, offset, true, guess, depth), offset);
	}
	return *slot / 4;
}

// NOLINTEND(misc-no-recursion)

key_id keys_take_root(struct keys *keys, entry_ref ref)
{
	const uint32_t offset = (uint32_t)(ref - keys->outline->start);
	uint32_t spare = 0;
	uint32_t *slot =
		outline_peek(keys->outline, ref) ? &keys->entry_keys.items[offset / 4] : &spare;

	if (*slot && *slot / 4 < TAG_KEY)
		return *slot / 4;
	const struct found_entry head = read_head(&keys->packer, keys->packer.start + offset);

	if (!head.end)
		return NO_KEY;
	const key_id tag = tag_of(&head);
	key_id guess = keys_header(keys, keys->last_root)->next_root;

	if (keys->items.items[guess].name != head.packed.name)
		guess = map_get(&keys->by_name, head.packed.name);
	*slot = slot_of(tag ? tag : NO_KEY, offset);
	const key_id key = key_of(keys, offset, &head, guess, 0);

	if (key == NO_KEY)
		return key;
	if (!tag && head.abbrev->is_type)
		*slot = slot_of(key, offset);
	if (key != guess)
		*map_at(&keys->by_name, head.packed.name) = key;
	return keys->last_root = keys_header(keys, keys->last_root)->next_root = key;
}

void keys_begin(struct keys *keys, struct translator *translator)
{
	struct unit_reader *reader = translator->reader;

	while (keys->items.count < FIRST_KEY)
		vec_push(&keys->items, {{.facts = END}});
	keys->translator = translator;
	keys->outline = &reader->outline;
	keys->last_root = NO_KEY;
	packer_begin(&keys->packer, reader, !reader->roots.items[0].context.names);
	vec_reset(&keys->entry_keys, reader->outline.buckets.count);
	keys->entry_keys.items[0] = slot_of(VOID_KEY, 0);
	map_clear(&keys->others);
}

void keys_free(struct keys *keys)
{
	vec_free(&keys->items);
	vec_free(&keys->scratch);
	vec_free(&keys->entry_keys);
	map_free(&keys->by_hash);
	map_free(&keys->by_name);
	map_free(&keys->others);
}
