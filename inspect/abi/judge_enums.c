/* Enums: every value that an old program has compiled in must mean what it did. */
#include <inttypes.h>
#include <strings.h>

#include "common/base/text.h"
#include "inspect/abi/judge.h"

struct enums {
	struct judge *judge;
	subject_id id;
	const struct type *types[BOTH];
	const struct member *members[BOTH];
	struct map named[BOTH]; /* to 1 + an index */
	struct map fresh;	/* the value of a new name, to the same */
	uint64_t mask;		/* of the bits that both sides know */
};

/* As in COLOR_COUNT, NR_ZONES and __MAX_BPF_LINK_TYPE. */
static bool has_end_word(const char *name, const char *word)
{
	const char *first = name + strspn(name, "_");
	const size_t length = strlen(word);
	size_t end = strlen(first);

	while (end && first[end - 1] == '_')
		end--;
	return end >= length &&
	       ((strcspn(first, "_") == length && strncasecmp(first, word, length) == 0) ||
		(end > length && first[end - length - 1] == '_' &&
		 strncasecmp(first + end - length, word, length) == 0));
}

/*
 * ALIGN_END is a value that programs pass, and so is LEVEL_MAX beside a LEVEL_MIN. Such a word
 * marks a bound only with more evidence: underscores in front, or that it repeats the value before
 * it.
 */
static bool names_a_count(const struct enums *enums, const struct member *last)
{
	static const char *const counts[] = {"count", "cnt", "num", "nr"};
	const char *name = string_text(enums->judge->strings, last->name);
	const bool is_bound = *name == '_' || last->value == last[-1].value;
	bool has_minimum = false;

	for (size_t i = 0; i < COUNT_OF(counts); i++)
		if (has_end_word(name, counts[i]))
			return true;
	for (const struct member *other = enums->members[BEFORE]; other < last; other++)
		has_minimum |= has_end_word(string_text(enums->judge->strings, other->name), "min");
	return has_end_word(name, "max")
		       ? is_bound || !has_minimum
		       : is_bound && (has_end_word(name, "last") || has_end_word(name, "end"));
}

/* A last enumerator that counts the others must grow when one is appended. */
static bool is_growing_count(const struct enums *enums, uint32_t old, uint32_t new)
{
	const struct member *before = &enums->members[BEFORE][old];
	const struct member *after = &enums->members[AFTER][new];

	if (!old || old + 1 != enums->types[BEFORE]->count || new <= old ||
	    new + 1 != enums->types[AFTER]->count)
		return false;
	const uint64_t step = before->value - before[-1].value;

	return step <= 1 && after->value > before->value &&
	       after->value - after[-1].value == step && names_a_count(enums, before);
}

static const char *spell_value(const struct enums *enums, int side, uint32_t index)
{
	const struct strings *strings = enums->judge->strings;
	const uint64_t value = enums->members[side][index].value;

	return string_text(strings, enums->types[side]->encoding
					    ? text_intern(strings, "%" PRId64, (int64_t)value)
					    : text_intern(strings, "%" PRIu64, value));
}

static void judge_enumerator(const struct enums *enums, uint32_t index)
{
	struct judge *judge = enums->judge;
	const struct member *old = &enums->members[BEFORE][index];
	const char *name = text_shown(judge->strings, old->name);
	const uint32_t same_name = map_get(&enums->named[AFTER], old->name);
	const uint32_t heir = map_get(&enums->fresh, old->value & enums->mask);

	if (same_name &&
	    ((enums->members[AFTER][same_name - 1].value ^ old->value) & enums->mask)) {
		const bool is_count = is_growing_count(enums, index, same_name - 1);

		judge_remark(judge, enums->id, is_count ? GRADE_COMPATIBLE : GRADE_BREAK, old->name,
			     "enumerator '%s': %s -> %s%s", name, spell_value(enums, BEFORE, index),
			     spell_value(enums, AFTER, same_name - 1),
			     is_count ? ", which counts the others" : "");
	} else if (!same_name && heir) {
		judge_remark(judge, enums->id, GRADE_COMPATIBLE, old->name,
			     "enumerator '%s' is now named '%s'", name,
			     text_shown(judge->strings, enums->members[AFTER][heir - 1].name));
	} else if (!same_name) {
		const bool is_beyond = !(judge->sides[AFTER]->knows & KNOWS_WIDE_ENUMERATORS) &&
				       old->value > UINT32_MAX && old->value < (uint64_t)INT32_MIN;

		judge_remark(judge, enums->id, is_beyond ? GRADE_UNKNOWN : GRADE_BREAK, old->name,
			     "enumerator '%s' (%s) %s", name, spell_value(enums, BEFORE, index),
			     is_beyond ? "is too wide for CTF" : "removed");
	}
}

static void index_enumerators(struct enums *enums)
{
	for (int side = 0; side < BOTH; side++)
		for (uint32_t i = 0; i < enums->types[side]->count; i++)
			*map_at(&enums->named[side], enums->members[side][i].name) = i + 1;
	/* Dropping one of two names for a value takes nothing from old programs. */
	for (uint32_t i = 0; i < enums->types[AFTER]->count; i++) {
		const struct member *new = &enums->members[AFTER][i];
		const uint32_t old = map_get(&enums->named[BEFORE], new->name);

		if (!old || !((enums->members[BEFORE][old - 1].value ^ new->value) & enums->mask))
			*map_at(&enums->fresh, new->value & enums->mask) = i + 1;
	}
}

void judge_enum(struct judge *judge, subject_id id)
{
	struct enums enums = {.judge = judge, .id = id};

	for (int side = 0; side < BOTH; side++) {
		enums.types[side] =
			interface_type(judge->sides[side], judge_subject(judge, id)->types[side]);
		enums.members[side] = graph_members(&judge->sides[side]->graph, enums.types[side]);
	}
	const uint64_t before = enums.types[BEFORE]->size, after = enums.types[AFTER]->size;
	const bool has_wide = judge->knows & KNOWS_WIDE_ENUMERATORS;

	enums.mask = has_wide && MIN(before, after) > 4 ? UINT64_MAX : UINT32_MAX;
	if (before != after)
		judge_remark(judge, id, GRADE_BREAK, NO_NAME, "size %" PRIu64 " -> %" PRIu64,
			     before, after);
	else if (!has_wide && before > 4)
		judge_remark(judge, id, GRADE_UNKNOWN, NO_NAME,
			     "may have enumerators that are too wide for CTF");
	account_keep(judge, judge_subject(judge, id)->types[BEFORE], id);
	index_enumerators(&enums);
	for (uint32_t i = 0; i < enums.types[BEFORE]->count; i++)
		judge_enumerator(&enums, i);
	for (uint32_t i = 0; i < enums.types[AFTER]->count; i++)
		if (!map_get(&enums.named[BEFORE], enums.members[AFTER][i].name))
			judge_remark(judge, id, GRADE_COMPATIBLE, enums.members[AFTER][i].name,
				     "enumerator '%s' (%s) added",
				     text_shown(judge->strings, enums.members[AFTER][i].name),
				     spell_value(&enums, AFTER, i));
	map_free(&enums.named[BEFORE]);
	map_free(&enums.named[AFTER]);
	map_free(&enums.fresh);
}
