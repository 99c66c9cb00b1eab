/* Whether one type can stand in for another. Tagged types are paired here, and judged later. */
#include <inttypes.h>

#include "common/base/text.h"
#include "inspect/abi/judge.h"
#include "reader/types.h"

enum { MAX_DEPTH = 256, MAX_PATH = 200 };

/* How a pair of types is reached. */
struct site {
	const struct use *use;
	subject_id *held; /* takes the subject that is held by value; NULL behind a pointer */
	string_id alias;  /* the nearest typedef */
	uint32_t depth;
	bool is_opaque;
	bool is_buffer; /* a pointer's target or an array's element */
	bool is_passed; /* an argument or a result */
	bool is_element;
	bool is_aligned; /* an outer type has answered for the alignment */
};

/* These give the reason why the new type will not do, which may be empty; or NULL. */
static const char *misfit(struct judge *judge, struct site site, type_id old, type_id new);

static const struct type *type_in(const struct judge *judge, int side, type_id id)
{
	return interface_type(judge->sides[side], id);
}

static const struct measure *measures_in(const struct judge *judge, int side, type_id id)
{
	return layout_of(&judge->sides[side]->layout, id);
}

static bool has_remark(const struct judged *subject, string_id text)
{
	EACH (remark, &subject->remarks)
		if (remark->text == text)
			return true;
	return false;
}

/* Many uses may lead to the same finding. */
static void break_once(struct judge *judge, subject_id id, string_id text)
{
	if (!has_remark(judge_subject(judge, id), text))
		vec_push(&judge_subject(judge, id)->remarks, {GRADE_BREAK, NO_NAME, text, false});
}

/* ---- Subjects ---- */

static subject_id add_type_subject(struct judge *judge, struct site site, const struct type *type)
{
	const struct judged *owner = judge_subject(judge, site.use->owner);

	if (type->name)
		return judge_add(judge, TOPIC_TYPE,
				 type->kind == KIND_TYPEDEF ? "typedef " : type_keyword(type),
				 type->name);
	if (site.alias)
		return judge_add(judge, TOPIC_TYPE, "typedef ", site.alias);
	const string_id outer = owner->short_name;
	const subject_id id = judge_add(
		judge, TOPIC_TYPE, owner->topic == TOPIC_TYPE ? owner->keyword : type_keyword(type),
		text_intern(judge->strings, "%.*s%s%s", MAX_PATH,
			    string_text(judge->strings, owner->name), site.use->part ? "." : "",
			    string_text(judge->strings, site.use->part)));

	judge_subject(judge, id)->short_name = outer;
	return id;
}

static subject_id pair_up(struct judge *judge, struct site site, type_id old, type_id new)
{
	subject_id id = map_get(&judge->pairs, map_pair(old, new));

	if (!id) {
		id = add_type_subject(judge, site, type_in(judge, BEFORE, old));
		*map_at(&judge->pairs, map_pair(old, new)) = id;
		judge_subject(judge, id)->types[BEFORE] = old;
		judge_subject(judge, id)->types[AFTER] = new;
		if (type_in(judge, BEFORE, old)->kind != KIND_TYPEDEF)
			vec_push(&judge->pending, id);
	}
	judge_link(judge, site.use->owner, id);
	judge_subject(judge, id)->uses |=
		site.use->is_arm && site.use->types[BEFORE] == old ? USED_AS_ARM
		: site.held || site.is_passed || site.is_element   ? USED_BY_VALUE
								   : USED_BY_POINTER;
	if (site.held)
		*site.held = id;
	return id;
}

void judge_pair_types(struct judge *judge, subject_id user, type_id old, type_id new)
{
	pair_up(judge, (struct site){.use = &(struct use){.owner = user}}, old, new);
}

/* For a type that NEW only declares, or has erased to `void` or an integer. */
static const char *pair_by_name(struct judge *judge, struct site site, type_id old, type_id new)
{
	site.held = NULL;
	if (site.is_opaque)
		account_cover(judge, old, HIDDEN_SUBJECT);
	else if (*type_keyword(type_in(judge, BEFORE, old)))
		pair_up(judge, site, old, new);
	else
		account_cover(judge, old, site.use->owner);
	return NULL;
}

/* Less alignment harms only code that relies on more than a word's. */
const char *judge_alignments(const struct judge *judge, type_id old, type_id new)
{
	const struct measure *before = measures_in(judge, BEFORE, old);
	const uint8_t after = measures_in(judge, AFTER, new)->alignment;
	const bool is_comparable =
		before->alignment && after &&
		!((judge->sides[BEFORE]->knows ^ judge->sides[AFTER]->knows) & KNOWS_CALL_FACTS);

	if (!is_comparable || after == before->alignment ||
	    (after < before->alignment && before->alignment <= alignment_code(8) &&
	     before->stated_alignment <= after))
		return NULL;
	return string_text(judge->strings,
			   text_intern(judge->strings, "alignment %" PRIu64 " -> %" PRIu64,
				       alignment_bytes(before->alignment), alignment_bytes(after)));
}

static string_id spell_change(struct judge *judge, type_id old, type_id new, const char *reason)
{
	const char *before = spell(&judge->spellers[BEFORE], old, "");
	const char *after = spell(&judge->spellers[AFTER], new, "");

	if (strcmp(before, after) == 0)
		return reason ? text_intern(judge->strings, "%s: %s", before,
					    *reason ? reason : "its layout differs")
			      : NO_NAME;
	return text_intern(judge->strings, "%s -> %s%s%s", before, after,
			   reason && *reason ? ": " : "", reason ? reason : "");
}

/* ---- Kinds ---- */

static const char *integer_misfit(struct site site, const struct type *old, const struct type *new)
{
	if (old->size != new->size && !site.use->is_bit_field)
		return "";
	if (old->kind == KIND_ENUM || new->kind == KIND_ENUM)
		return NULL;
	const uint8_t changed = old->encoding ^ new->encoding;

	if ((changed & INTEGER_BOOL) && !site.use->is_bit_field)
		return "only one of them is limited to 0 and 1";
	/* Text and bytes are copied, whatever the sign of their characters. */
	return (changed & INTEGER_SIGNED) && !(site.is_buffer && old->size == 1)
		       ? "the same bits mean another value"
		       : NULL;
}

static const char *float_misfit(const struct judge *judge, const struct type *old,
				const struct type *new)
{
	const bool formats_differ =
		(judge->knows & KNOWS_SYMBOLS) && calling_is_x87(judge->sides[BEFORE], old) !=
							  calling_is_x87(judge->sides[AFTER], new);

	return old->size != new->size || type_is_complex(old) != type_is_complex(new) ||
			       formats_differ
		       ? ""
		       : NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static const char *pointer_misfit(struct judge *judge, struct site site, type_id old, type_id new)
{
	const struct interface *side = judge->sides[BEFORE];
	struct site inner = {.use = site.use,
			     .alias = site.alias,
			     .depth = site.depth,
			     .is_opaque =
				     site.is_opaque || policy_is_private(judge->policy, side, old),
			     .is_buffer = true};

	if (type_is_void(interface_bare(side, old)))
		return NULL;
	if (!type_is_void(interface_bare(judge->sides[AFTER], new)))
		return misfit(judge, inner, old, new);
	for (; kind_is_alias(type_in(judge, BEFORE, old)->kind);
	     old = type_in(judge, BEFORE, old)->ref)
		inner.is_opaque |= policy_names_opaque(judge->policy, type_in(judge, BEFORE, old));
	inner.is_opaque |= policy_names_opaque(judge->policy, type_in(judge, BEFORE, old));
	return pair_by_name(judge, inner, old, layout_base(&judge->sides[AFTER]->layout, new));
}

/* Some producers of BTF write `int [2][3]` as `int [6]`. */
static uint64_t flatten(const struct interface *side, type_id *element, uint64_t count)
{
	for (const struct type *inner;
	     (inner = interface_bare(side, *element))->kind == KIND_ARRAY &&
	     !(inner->flags & TYPE_VECTOR);
	     *element = inner->ref)
		count *= inner->size;
	return count;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static const char *array_misfit(struct judge *judge, struct site site, const struct type *old,
				const struct type *new)
{
	type_id elements[BOTH] = {old->ref, new->ref};
	uint64_t counts[BOTH] = {old->size, new->size};

	if ((interface_bare(judge->sides[BEFORE], old->ref)->kind == KIND_ARRAY) !=
	    (interface_bare(judge->sides[AFTER], new->ref)->kind == KIND_ARRAY))
		for (int side = 0; side < BOTH; side++)
			counts[side] = flatten(judge->sides[side], &elements[side], counts[side]);
	/* A missing bound says nothing; the size of what holds the array does. */
	if (counts[BEFORE] && counts[AFTER] && counts[BEFORE] != counts[AFTER])
		return "";
	site.is_buffer = site.is_element = true;
	site.is_passed = false;
	return misfit(judge, site, elements[BEFORE], elements[AFTER]);
}

static bool travels_alike(const struct judge *judge, type_id old, type_id new)
{
	return judge->sides[BEFORE]->machine != judge->sides[AFTER]->machine ||
	       measures_in(judge, BEFORE, old)->size != measures_in(judge, AFTER, new)->size ||
	       calling_class(judge->sides[BEFORE], old) == calling_class(judge->sides[AFTER], new);
}

static const char *tagged_misfit(struct judge *judge, struct site site, type_id old, type_id new)
{
	const struct type *before = type_in(judge, BEFORE, old),
			  *after = type_in(judge, AFTER, new);
	const bool is_other = before->name && after->name && before->name != after->name;

	if (site.is_opaque || is_other) {
		if ((site.held || site.is_passed || !site.is_opaque) &&
		    before->size != after->size && !site.use->is_bit_field)
			return string_text(judge->strings,
					   text_intern(judge->strings,
						       "size %" PRIu64 " -> %" PRIu64, before->size,
						       after->size));
		if (site.is_opaque) {
			account_cover(judge, old, HIDDEN_SUBJECT);
			return site.is_passed && !travels_alike(judge, old, new)
				       ? "it is passed in other registers"
				       : NULL;
		}
	}
	const subject_id id = pair_up(judge, site, old, new);

	if (site.is_passed && !travels_alike(judge, old, new))
		break_once(judge, id,
			   string_intern(judge->strings,
					 "is passed by value, and now in other registers"));
	return NULL;
}

/* `int (*)()` says nothing of the parameters. */
static bool is_unprototyped(const struct type *function)
{
	return !function->count && (function->flags & TYPE_VARIADIC);
}

static const char *call_misfit(const struct judge *judge, const struct type *old,
			       const struct type *new)
{
	if ((judge->knows & KNOWS_CALL_FACTS) && old->encoding != new->encoding)
		return "the calling convention differs";
	if (is_unprototyped(old) || is_unprototyped(new))
		return NULL;
	if (old->count != new->count)
		return "the number of parameters differs";
	return (old->flags ^ new->flags) & TYPE_VARIADIC ? "only one of them is variadic" : NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static const char *function_misfit(struct judge *judge, struct site site, type_id old, type_id new)
{
	const struct type *before = type_in(judge, BEFORE, old),
			  *after = type_in(judge, AFTER, new);
	const struct site inner = {.use = site.use, .depth = site.depth, .is_passed = true};
	const char *reason = call_misfit(judge, before, after);

	if (is_unprototyped(after) && before->count)
		account_cover(judge, old, site.use->owner);
	if (!reason && (*map_at(&judge->signatures, map_pair(old, new)))++)
		return NULL;
	for (uint32_t edge = 0; !reason && edge <= MIN(before->count, after->count); edge++)
		reason = misfit(judge, inner, *graph_edge(&judge->sides[BEFORE]->graph, old, edge),
				*graph_edge(&judge->sides[AFTER]->graph, new, edge));
	return reason;
}

/* A struct of one member, or an array of one element, is laid out as what it wraps. */
static type_id unwrap(const struct interface *side, type_id id)
{
	const struct type *type = interface_type(side, id);
	type_id inner = NO_TYPE;

	if (kind_is_record(type->kind) && type->count == 1)
		inner = graph_members(&side->graph, type)->type;
	else if (type->kind == KIND_ARRAY && type->size == 1)
		inner = type->ref;
	return layout_size(&side->layout, inner) == layout_size(&side->layout, id) &&
			       interface_type(side, inner)->kind != KIND_SLICE
		       ? inner
		       : NO_TYPE;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static const char *wrapped_misfit(struct judge *judge, struct site site, type_id old, type_id new)
{
	const type_id inner_old = unwrap(judge->sides[BEFORE], old);
	const type_id inner_new = unwrap(judge->sides[AFTER], new);

	if (!inner_old && !inner_new)
		return "";
	if (site.is_passed && !travels_alike(judge, old, new))
		return "it is passed in other registers";
	site.is_passed = false;
	if (inner_old && kind_is_record(type_in(judge, BEFORE, old)->kind))
		account_keep(judge, old, site.use->owner);
	return misfit(judge, site, inner_old ? inner_old : old, inner_old ? new : inner_new);
}

static uint8_t family_of(const struct type *type)
{
	return type->kind == KIND_UNION	 ? KIND_STRUCT
	       : type->kind == KIND_ENUM ? KIND_INTEGER
					 : type->kind;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static const char *bare_misfit(struct judge *judge, struct site site, type_id old, type_id new)
{
	const struct type *before = type_in(judge, BEFORE, old),
			  *after = type_in(judge, AFTER, new);

	if (before->kind == KIND_UNKNOWN || after->kind == KIND_UNKNOWN) {
		judge_remark(judge, site.use->owner, GRADE_UNKNOWN, site.use->part,
			     "uses a type that is not C's, or that its file could not describe");
		return NULL;
	}
	if (type_is_declaration(before) ||
	    (site.is_opaque && !site.held && !site.is_passed && kind_has_tag(before->kind)))
		return pair_by_name(judge, site, old, new);
	if (type_is_declaration(after))
		return kind_has_tag(before->kind) ? pair_by_name(judge, site, old, new) : "";
	if (before->kind == KIND_ENUM && after->kind == KIND_INTEGER)
		pair_by_name(judge, site, old, new);
	if (family_of(before) != family_of(after))
		return wrapped_misfit(judge, site, old, new);
	if (kind_has_tag(before->kind) && kind_has_tag(after->kind))
		return tagged_misfit(judge, site, old, new);
	switch (before->kind) {
	case KIND_POINTER:
		return pointer_misfit(judge, site, before->ref, after->ref);
	case KIND_ARRAY:
		return array_misfit(judge, site, before, after);
	case KIND_FUNCTION:
		return function_misfit(judge, site, old, new);
	case KIND_FLOAT:
		return float_misfit(judge, before, after);
	default:
		return integer_misfit(site, before, after);
	}
}

static type_id unqualified(const struct judge *judge, int side, type_id id)
{
	while (kind_is_qualifier(type_in(judge, side, id)->kind))
		id = type_in(judge, side, id)->ref;
	return id;
}

/* Whether the step inwards from these bare types meets their alignments again. */
static bool passes_alignment_on(struct site site, const struct type *old, const struct type *new)
{
	return kind_is_record(old->kind) ? kind_is_record(new->kind) && !site.is_opaque
					 : old->kind == KIND_ARRAY && new->kind == KIND_ARRAY &&
						   !((old->flags | new->flags) & TYPE_VECTOR);
}

/*
 * A typedef that keeps its name takes the blame for all its uses. A new alignment is blamed on the
 * innermost type that has it.
 */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static const char *misfit(struct judge *judge, struct site site, type_id old, type_id new)
{
	old = unqualified(judge, BEFORE, old);
	new = unqualified(judge, AFTER, new);
	const struct type *before = type_in(judge, BEFORE, old),
			  *after = type_in(judge, AFTER, new);

	if (++site.depth > MAX_DEPTH) {
		judge_remark(judge, site.use->owner, GRADE_UNKNOWN, site.use->part,
			     "uses a type that is nested too deeply");
		return NULL;
	}
	site.is_opaque |= policy_names_opaque(judge->policy, before);
	const bool is_typedef = before->kind == KIND_TYPEDEF;
	const bool keeps_name =
		is_typedef && after->kind == KIND_TYPEDEF && after->name == before->name;
	const type_id inner_old =
		is_typedef ? before->ref : layout_base(&judge->sides[BEFORE]->layout, old);
	const type_id inner_new = keeps_name   ? after->ref
				  : is_typedef ? new
					       : layout_base(&judge->sides[AFTER]->layout, new);
	const char *realignment =
		site.is_aligned || (site.is_opaque && !site.held && !site.is_passed)
			? NULL
			: judge_alignments(judge, old, new);

	site.is_aligned =
		!realignment || !judge_alignments(judge, inner_old, inner_new) ||
		(!is_typedef && !passes_alignment_on(site, type_in(judge, BEFORE, inner_old),
						     type_in(judge, AFTER, inner_new)));
	site.alias = is_typedef ? before->name : site.alias;
	const char *reason = (is_typedef ? misfit : bare_misfit)(judge, site, inner_old, inner_new);

	reason = reason || !site.is_aligned ? reason : realignment;
	if (reason && keeps_name)
		break_once(judge, pair_up(judge, site, old, new),
			   spell_change(judge, inner_old, inner_new, reason));
	return keeps_name ? NULL : reason;
}

/* ---- Uses ---- */

static subject_id judge_site(struct judge *judge, const struct use *use, bool is_passed)
{
	subject_id held = NO_SUBJECT;
	/* A member's alignment shows in that of its record. */
	const struct site site = {
		.use = use, .held = &held, .is_passed = is_passed, .is_aligned = use->part};

	map_clear(&judge->signatures);
	const char *reason = misfit(judge, site, use->types[BEFORE], use->types[AFTER]);
	const string_id change = spell_change(judge, use->types[BEFORE], use->types[AFTER], reason);

	if (change)
		judge_remark(judge, use->owner, reason ? GRADE_BREAK : GRADE_COMPATIBLE, use->part,
			     "%s%s%s%s: %s", use->role ? use->role : "type", use->part ? " '" : "",
			     text_shown(judge->strings, use->part), use->part ? "'" : "",
			     string_text(judge->strings, change));
	return held;
}

subject_id judge_use(struct judge *judge, const struct use *use)
{
	return judge_site(judge, use, false);
}

/* Parameters of one type can change places unseen, but for their names. */
static void find_exchange(struct judge *judge, subject_id owner, const struct member *old,
			  const struct member *new, uint32_t count)
{
	enum { MAX_PARAMETERS = 127 };

	for (uint32_t i = 0; i < count && i < MAX_PARAMETERS; i++)
		for (uint32_t j = i + 1; j < count && old[i].name != new[i].name; j++)
			if (old[i].name && old[j].name && (old[i].name == new[j].name) &&
			    (old[j].name == new[i].name))
				judge_remark(judge, owner, GRADE_BREAK, NO_NAME,
					     "parameters '%s' and '%s' changed places",
					     text_shown(judge->strings, old[i].name),
					     text_shown(judge->strings, old[j].name));
}

void judge_signatures(struct judge *judge, subject_id owner, type_id old, type_id new)
{
	const struct type *before = interface_bare(judge->sides[BEFORE], old);
	const struct type *after = interface_bare(judge->sides[AFTER], new);
	const struct member *olds = graph_members(&judge->sides[BEFORE]->graph, before);
	const struct member *news = graph_members(&judge->sides[AFTER]->graph, after);
	const char *reason = call_misfit(judge, before, after);
	const uint32_t count = reason ? 0 : MIN(before->count, after->count);

	if (reason) {
		judge_remark(judge, owner, GRADE_BREAK, NO_NAME, "%s",
			     string_text(judge->strings, spell_change(judge, old, new, reason)));
		return;
	}
	if (is_unprototyped(after) && before->count)
		judge_remark(judge, owner, GRADE_UNKNOWN, NO_NAME,
			     "has no prototype in the new file");
	if (type_is_void(interface_bare(judge->sides[BEFORE], before->ref)) &&
	    measures_in(judge, AFTER, after->ref)->size &&
	    calling_can_ignore(judge->sides[AFTER], after->ref))
		judge_remark(judge, owner, GRADE_COMPATIBLE, NO_NAME,
			     "result: %s, which old programs ignore",
			     string_text(judge->strings,
					 spell_change(judge, before->ref, after->ref, NULL)));
	else
		judge_site(
			judge,
			&(struct use){
				owner, NO_NAME, "result", {before->ref, after->ref}, false, false},
			true);
	for (uint32_t i = 0; i < count; i++) {
		char role[sizeof "parameter 4294967295"];

		snprintf(role, sizeof role, "parameter %u", i + 1);
		judge_site(
			judge,
			&(struct use){
				owner, NO_NAME, role, {olds[i].type, news[i].type}, false, false},
			true);
	}
	find_exchange(judge, owner, olds, news, count);
}
