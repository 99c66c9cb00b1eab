/*
 * Structs and unions: every member that an old program knows must lie where it did. Members are
 * matched by name. If that shows nothing amiss, the rest are matched by place, opening nested
 * structs and arrays as needed, so that renaming and regrouping pass.
 */
#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "common/base/text.h"
#include "inspect/abi/judge.h"
#include "reader/types.h"

enum {
	MAX_NESTING = 32,
	MAX_ROUNDS = 8,
	MAX_ELEMENTS = 64,
	SPARE_SLOTS = 4096,
	MAX_CANDIDATES = 64
};

#define SEVERAL UINT32_MAX

/* A member, or a part of one that was opened. */
struct slot {
	uint64_t offset, bits;
	string_id name;
	type_id type;
	uint32_t whole; /* the index of the member */
	bool is_bit_field, is_reserved, is_in_union;
	bool is_settled; /* matched or opened */
	bool is_missed;	 /* a member with a part that found no match */
	bool has_match;	 /* a member with a part that did */
};

typedef VEC(struct slot) slot_list;

struct records {
	struct judge *judge;
	subject_id id;
	const struct type *types[BOTH];
	slot_list slots[BOTH];
	uint32_t member_counts[BOTH];
	VEC(struct move { uint32_t old, new; }) moves;
	subject_id cause;	 /* a member's type that changed its size */
	bool is_edited;		 /* in a way that may itself have moved members */
	bool inherits_alignment; /* from a member whose own subject tells of the change */
};

static const char *shown(const struct records *records, string_id name)
{
	return name ? text_shown(records->judge->strings, name) : "(unnamed)";
}

/*
 * As in `__glibc_reserved2` and `pad`. The word comes last, as it does not in `reserved_blocks`,
 * unless the rest shows that clients are to keep off: `_padding_word1`, `reserved_for_future_use`.
 */
static bool names_spare_room(const char *name)
{
	static const char *const words[] = {"reserved", "resv", "rsvd",	   "unused",
					    "spare",	"pad",	"padding", "filler"};
	const bool is_off_limits = *name == '_' || strstr(name, "future");

	for (const char *at = name + strspn(name, "_0123456789"); *at;) {
		const size_t length = strcspn(at, "_0123456789");
		const char *next = at + length + strspn(at + length, "_0123456789");

		for (size_t i = 0; (is_off_limits || !*next) && i < COUNT_OF(words); i++)
			if (strlen(words[i]) == length && strncasecmp(at, words[i], length) == 0)
				return true;
		at = next;
	}
	return false;
}

/* ---- Listing ---- */

/* The members of an anonymous member count as the record's own. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NESTING
static void list_members(struct records *records, int side, const struct type *record,
			 struct slot outer, uint32_t depth)
{
	const struct interface *interface = records->judge->sides[side];
	slot_list *slots = &records->slots[side];

	if (side == BEFORE)
		account_keep(records->judge, (type_id)(record - interface->graph.types.items),
			     records->id);
	for (uint32_t i = 0; i < record->count; i++) {
		const struct field field = layout_field(&interface->layout, record, i);
		const struct slot slot = {.offset = outer.offset + field.offset,
					  .bits = field.bits,
					  .name = field.name,
					  .type = field.type,
					  .whole = outer.is_settled ? outer.whole : slots->count,
					  .is_bit_field = field.is_bit_field,
					  .is_in_union = record->kind == KIND_UNION,
					  .is_reserved = names_spare_room(
						  string_text(interface->strings, field.name))};

		if (!slot.name && kind_is_record(interface_bare(interface, slot.type)->kind) &&
		    depth < MAX_NESTING &&
		    slots->count < SPARE_SLOTS + interface->graph.members.count) {
			struct slot inner = outer;

			inner.offset = slot.offset;
			list_members(records, side, interface_bare(interface, slot.type), inner,
				     depth + 1);
		} else if (slot.name || !field.is_bit_field) {
			vec_push(slots, slot);
		}
	}
}

/* Replaces each unmatched struct or short array by its parts. Returns whether there was one. */
static bool open_slots(struct records *records, int side)
{
	const struct interface *interface = records->judge->sides[side];
	slot_list *slots = &records->slots[side];
	const uint32_t count = slots->count;

	for (uint32_t i = 0; i < count && slots->count < SPARE_SLOTS; i++) {
		struct slot slot = slots->items[i];
		const struct type *type = interface_bare(interface, slot.type);
		const bool is_array =
			type->kind == KIND_ARRAY && type->size && type->size <= MAX_ELEMENTS;

		if (slot.is_settled || slot.is_reserved ||
		    !(is_array || kind_is_record(type->kind)))
			continue;
		slots->items[i].is_settled = slot.is_settled = true;
		if (!is_array)
			list_members(records, side, type, slot, 0);
		for (uint64_t k = 0; is_array && k < type->size; k++)
			vec_push(slots, {.offset = slot.offset + k * (slot.bits / type->size),
					 .bits = slot.bits / type->size,
					 .type = type->ref,
					 .whole = slot.whole});
	}
	return slots->count > count;
}

/* ---- Matching ---- */

static bool changes_size(const struct judge *judge, subject_id id)
{
	const type_id *types = judge_subject(judge, id)->types;

	return id && layout_size(&judge->sides[BEFORE]->layout, types[BEFORE]) !=
			     layout_size(&judge->sides[AFTER]->layout, types[AFTER]);
}

static void match(struct records *records, uint32_t old_index, uint32_t new_index)
{
	struct judge *judge = records->judge;
	struct slot *old = &records->slots[BEFORE].items[old_index];
	struct slot *new = &records->slots[AFTER].items[new_index];
	const string_id name =
		old->name ? old->name : records->slots[BEFORE].items[old->whole].name;
	const struct type *type = interface_type(judge->sides[BEFORE], old->type);
	const bool is_unnamed = kind_is_record(type->kind) && !type->name;
	const struct use use = {records->id,
				name,
				"member",
				{old->type, new->type},
				old->is_bit_field || new->is_bit_field,
				is_unnamed && old->is_in_union};
	const subject_id held = judge_use(judge, &use);

	const type_id *held_types = judge_subject(judge, held)->types;

	records->inherits_alignment |=
		held && !use.is_arm &&
		kind_is_record(interface_type(judge->sides[BEFORE], held_types[BEFORE])->kind) &&
		judge_alignments(judge, held_types[BEFORE], held_types[AFTER]);
	old->is_settled = new->is_settled = true;
	records->slots[AFTER].items[new->whole].has_match = true;
	if (old->offset != new->offset)
		vec_push(&records->moves, {old_index, new_index});
	if (old->bits == new->bits)
		return;
	if (use.is_bit_field)
		judge_remark(judge, records->id, GRADE_BREAK, name,
			     "member '%s': %" PRIu64 " -> %" PRIu64 " bits", shown(records, name),
			     old->bits, new->bits);
	if (use.is_bit_field || use.is_arm || !changes_size(judge, held))
		records->is_edited = true;
	else if (!records->cause)
		records->cause = held;
}

static void index_names(const slot_list *slots, struct map *names)
{
	for (uint32_t i = 0; i < slots->count; i++) {
		if (slots->items[i].is_settled || !slots->items[i].name)
			continue;
		uint32_t *known = map_at(names, slots->items[i].name);

		*known = *known ? SEVERAL : i + 1;
	}
}

/* As `void *queue[2]` that becomes a struct of two pointers. Their parts are matched instead. */
static bool is_regrouped(const struct records *records, const struct slot *old,
			 const struct slot *new)
{
	const uint8_t a = interface_bare(records->judge->sides[BEFORE], old->type)->kind;
	const uint8_t b = interface_bare(records->judge->sides[AFTER], new->type)->kind;

	return kind_is_record(a) != kind_is_record(b) && old->offset == new->offset &&
	       old->bits == new->bits &&
	       records->types[BEFORE]->size == records->types[AFTER]->size;
}

/*
 * Reserved room shrinks as it is put to use, and numbered words of it move up. A member that goes
 * anywhere else has moved, whatever its name.
 */
static bool is_room_in_use(const struct records *records, const struct slot *old,
			   const struct slot *new)
{
	const char *name = string_text(records->judge->strings, old->name);

	return old->is_reserved && (old->offset != new->offset || old->bits != new->bits) &&
	       new->offset >= old->offset &&
	       (new->offset < old->offset + old->bits || strpbrk(name, "0123456789") ||
		(*name == '_' && new->bits < old->bits));
}

static void match_names(struct records *records)
{
	struct map names[BOTH] = {{0}};
	uint32_t last = 0;

	for (int side = 0; side < BOTH; side++)
		index_names(&records->slots[side], &names[side]);
	for (uint32_t i = 0; i < records->slots[BEFORE].count; i++) {
		const struct slot *old = &records->slots[BEFORE].items[i];
		const uint32_t found = map_get(&names[AFTER], old->name);

		if (map_get(&names[BEFORE], old->name) != i + 1 || !found || found == SEVERAL)
			continue;
		const struct slot *new = &records->slots[AFTER].items[found - 1];

		if (is_regrouped(records, old, new) || is_room_in_use(records, old, new)) {
			records->slots[AFTER].items[found - 1].has_match = true;
			continue;
		}
		records->is_edited |= found < last && old->offset != new->offset;
		last = found;
		match(records, i, found - 1);
	}
	map_free(&names[BEFORE]);
	map_free(&names[AFTER]);
}

/* The higher the better; 0 if they cannot be one member. */
static int likeness(const struct records *records, const struct slot *old, const struct slot *new)
{
	const struct interface *const *sides = records->judge->sides;
	const struct type *a = interface_bare(sides[BEFORE], old->type);
	const struct type *b = interface_bare(sides[AFTER], new->type);
	const bool are_numbers = (a->kind == KIND_ENUM || a->kind == KIND_INTEGER) &&
				 (b->kind == KIND_ENUM || b->kind == KIND_INTEGER);

	if (old->offset != new->offset || old->bits != new->bits ||
	    (a->kind != b->kind && !are_numbers) || (a->kind == KIND_ARRAY && a->size != b->size))
		return 0;
	return 1 + 4 * (a->name == b->name) + !new->is_settled +
	       2 * (interface_bare(sides[BEFORE], a->ref)->name ==
		    interface_bare(sides[AFTER], b->ref)->name);
}

/* Returns whether an old member is still unmatched. */
static bool match_places(struct records *records)
{
	const slot_list *olds = &records->slots[BEFORE], *news = &records->slots[AFTER];
	SCOPED uint32_t *next = NEW(uint32_t, (size_t)news->count + 1);
	SCOPED struct map first = {0};
	bool has_open = false;

	for (uint32_t i = news->count; i > 0; i--) {
		next[i] = map_get(&first, news->items[i - 1].offset);
		*map_at(&first, news->items[i - 1].offset) = i;
	}
	for (uint32_t i = 0; i < olds->count; i++) {
		const struct slot *old = &olds->items[i];
		uint32_t best = 0;
		int best_score = 0;

		if (old->is_settled || old->is_reserved)
			continue;
		for (uint32_t k = map_get(&first, old->offset), tried = 0;
		     k && tried < MAX_CANDIDATES; k = next[k], tried++)
			if (likeness(records, old, &news->items[k - 1]) > best_score)
				best_score = likeness(records, old, &news->items[(best = k) - 1]);
		has_open |= !best;
		if (best && old->whole == i)
			judge_remark(records->judge, records->id, GRADE_COMPATIBLE, old->name,
				     "member '%s' is now %s '%s'", shown(records, old->name),
				     news->items[best - 1].whole == best - 1 ? "named" : "part of",
				     shown(records, news->items[news->items[best - 1].whole].name));
		if (best)
			match(records, i, best - 1);
	}
	return has_open;
}

static void match_members(struct records *records)
{
	match_names(records);
	for (int round = 0; round < MAX_ROUNDS && !records->moves.count &&
			    records->types[BEFORE]->size <= records->types[AFTER]->size &&
			    !records->cause && match_places(records);
	     round++) {
		const bool has_old_parts = open_slots(records, BEFORE);

		if (!open_slots(records, AFTER) && !has_old_parts)
			break;
		match_names(records);
	}
}

/* ---- Remarks ---- */

static const char *spell_offset(const struct records *records, uint64_t bits)
{
	const struct strings *strings = records->judge->strings;

	return string_text(
		strings, bits % 8 ? text_intern(strings, "%" PRIu64 ":%" PRIu64, bits / 8, bits % 8)
				  : text_intern(strings, "%" PRIu64, bits / 8));
}

static void mark_growth(const struct records *records, bool is_growth)
{
	vec_last(&judge_subject(records->judge, records->id)->remarks)->is_growth = is_growth;
}

static void remark_on_leftovers(struct records *records, bool is_broken, bool has_grown)
{
	struct judge *judge = records->judge;
	slot_list *olds = &records->slots[BEFORE];

	EACH (old, olds)
		olds->items[old->whole].is_missed |= !old->is_settled && !old->is_reserved;
	EACH (old, olds) {
		records->is_edited |= old->is_missed;
		if (!old->is_settled)
			account_cover(judge, old->type, records->id);
		if (old->is_missed)
			judge_remark(judge, records->id, GRADE_BREAK, old->name,
				     "member '%s' removed from offset %s: %s",
				     shown(records, old->name), spell_offset(records, old->offset),
				     spell(&judge->spellers[BEFORE], old->type, ""));
	}
	for (uint32_t i = 0; i < records->member_counts[AFTER]; i++) {
		const struct slot *new = &records->slots[AFTER].items[i];

		if (new->has_match)
			continue;
		records->is_edited = true;
		judge_remark(judge, records->id, is_broken ? GRADE_BREAK : GRADE_COMPATIBLE,
			     new->name, "member '%s' added at offset %s: %s%s",
			     shown(records, new->name), spell_offset(records, new->offset),
			     spell(&judge->spellers[AFTER], new->type, ""),
			     is_broken ? "" : ", in room that was there");
		mark_growth(records, has_grown);
	}
}

/* Members that moved by one amount take one line. */
static void remark_on_moves(const struct records *records)
{
	enum { LEAST_RUN = 4 };
	const struct slot *olds = records->slots[BEFORE].items, *news = records->slots[AFTER].items;
	const struct move *moves = records->moves.items;

	for (uint32_t i = 0, run; i < records->moves.count; i += run) {
		const struct slot *old = &olds[moves[i].old], *new = &news[moves[i].new];

		for (run = 1; i + run < records->moves.count &&
			      news[moves[i + run].new].offset - olds[moves[i + run].old].offset ==
				      new->offset - old->offset;)
			run++;
		run = run < LEAST_RUN ? 1 : run;
		SCOPED char *others = text_format(", and %u more with it", run - 1);

		judge_remark(records->judge, records->id, GRADE_BREAK,
			     run > 1 ? NO_NAME : old->name,
			     "member '%s' moved from offset %s to %s%s", shown(records, old->name),
			     spell_offset(records, old->offset), spell_offset(records, new->offset),
			     run > 1 ? others : "");
	}
}

static void remark_on_layout(struct records *records)
{
	struct judge *judge = records->judge;
	const uint64_t before = records->types[BEFORE]->size, after = records->types[AFTER]->size;
	const uint32_t moved = records->moves.count;
	const bool has_grown = !moved && after > before;
	const type_id *types = judge_subject(judge, records->id)->types;
	const char *realignment = judge_alignments(judge, types[BEFORE], types[AFTER]);
	/* A client that is too old for the new members is too old to need their alignment. */
	const bool is_for_new_members =
		judge_subject(judge, records->id)->uses == USED_AS_ARM ||
		(has_grown && layout_of(&judge->sides[AFTER]->layout, types[AFTER])->alignment <=
				      alignment_code(8));

	remark_on_leftovers(records, moved || before != after, has_grown);
	if (records->cause && !records->is_edited) {
		judge_subject(judge, records->id)->cause = records->cause;
		if (moved || before != after)
			judge_remark(judge, records->id, GRADE_FOLLOWS, NO_NAME,
				     "size %" PRIu64 " -> %" PRIu64 ", %u member%s moved", before,
				     after, moved, text_plural(moved));
		return;
	}
	remark_on_moves(records);
	if (before != after) {
		judge_remark(judge, records->id, GRADE_BREAK, NO_NAME,
			     "size %" PRIu64 " -> %" PRIu64, before, after);
		mark_growth(records, has_grown);
	}
	if (realignment && !records->inherits_alignment) {
		judge_remark(judge, records->id, GRADE_BREAK, NO_NAME, "%s", realignment);
		mark_growth(records, is_for_new_members);
	}
}

void judge_record(struct judge *judge, subject_id id)
{
	struct records records = {.judge = judge, .id = id};

	for (int side = 0; side < BOTH; side++) {
		records.types[side] =
			interface_type(judge->sides[side], judge_subject(judge, id)->types[side]);
		list_members(&records, side, records.types[side], (struct slot){0}, 0);
		records.member_counts[side] = records.slots[side].count;
	}
	match_members(&records);
	remark_on_layout(&records);
	vec_free(&records.slots[BEFORE]);
	vec_free(&records.slots[AFTER]);
	vec_free(&records.moves);
}
