/* Symbols, as the loader binds them. */
#include <inttypes.h>

#include "common/base/text.h"
#include "inspect/abi/judge.h"

struct binder {
	struct judge *judge;
	const struct interface *old, *new;
	struct map first_named; /* to 1 + an index in the new exports */
	struct map versions;	/* that NEW defines */
	struct map lost;	/* a version that it does not, to its subject */
	bool *is_bound;		/* by new export */
	subject_id checksums;
};

static const char *shown(const struct binder *binder, string_id name)
{
	return name ? text_shown(binder->judge->strings, name) : "none";
}

static subject_id add_library(const struct binder *binder, const char *name)
{
	return judge_add_library(binder->judge, string_intern(binder->judge->strings, name));
}

static void break_loading(const struct binder *binder, subject_id id, const char *text)
{
	judge_remark(binder->judge, id, GRADE_BREAK, NO_NAME, "%s", text);
}

static void judge_file(const struct binder *binder)
{
	const struct interface *old = binder->old, *new = binder->new;
	static const char *const facts[CALLING_FACT_COUNT] = {
		"the float ABI differs", "long doubles or vectors are passed differently",
		"the variant of the calling convention differs"};
	struct judge *judge = binder->judge;

	for (int i = 0; i < CALLING_FACT_COUNT && old->machine == new->machine; i++)
		if (old->calling_facts[i] && new->calling_facts[i] &&
		    old->calling_facts[i] != new->calling_facts[i])
			break_loading(binder, add_library(binder, "machine"), facts[i]);
	if (old->pointer_size != new->pointer_size ||
	    ((judge->knows & KNOWS_SYMBOLS) &&
	     (old->machine != new->machine || old->big_endian != new->big_endian)))
		judge_remark(judge, add_library(binder, "machine"), GRADE_BREAK, NO_NAME,
			     "the two files are for different machines");
	if (!(judge->knows & KNOWS_SYMBOLS) || old->soname == new->soname)
		return;
	const subject_id id = add_library(binder, "soname");

	judge_remark(judge, id, old->soname ? GRADE_BREAK : GRADE_COMPATIBLE, NO_NAME,
		     "SONAME %s -> %s%s", shown(binder, old->soname), shown(binder, new->soname),
		     old->soname ? ": old programs ask for the old name" : "");
}

/* The higher the better; 0 if the loader would pass it by. These are the rules of glibc's. */
static int rank(const struct binder *binder, const struct exported *wanted,
		const struct exported *offered)
{
	const bool is_default = !(offered->flags & EXPORT_OLD_VERSION);

	if (!(binder->judge->knows & KNOWS_SYMBOLS))
		return 1 + is_default;
	if (wanted->version == offered->version)
		return 3;
	if (wanted->version)
		return !offered->version;
	return offered->version == binder->new->versions.items[0] ? 2 : is_default;
}

static const struct exported *bind(const struct binder *binder, const struct exported *wanted)
{
	const struct exported *best = NULL;
	int best_rank = 0;

	for (uint32_t i = map_get(&binder->first_named, wanted->name);
	     i && best_rank < 3 && i <= binder->new->exports.count; i++) {
		const struct exported *offered = &binder->new->exports.items[i - 1];

		if (offered->name != wanted->name)
			break;
		if (rank(binder, wanted, offered) > best_rank)
			best_rank = rank(binder, wanted, best = offered);
	}
	return best;
}

static bool gains(const struct exported *old, const struct exported *new, enum export_flag flag)
{
	return flag & ~old->flags & new->flags;
}

static void judge_binding(const struct binder *binder, subject_id id, const struct exported *old,
			  const struct exported *new)
{
	struct judge *judge = binder->judge;
	const bool is_copied = new->kind == EXPORT_DATA && !(EXPORT_READ_ONLY & new->flags);

	if (gains(old, new, EXPORT_PROTECTED) && is_copied)
		break_loading(
			binder, id,
			"is now bound within the library, which will not see a program's copy");
	else if (gains(old, new, EXPORT_PROTECTED))
		judge_remark(judge, id, GRADE_COMPATIBLE, NO_NAME, "is now protected");
	if (gains(old, new, EXPORT_READ_ONLY) && old->kind == EXPORT_DATA)
		break_loading(binder, id, "is now read-only");
	if ((old->flags ^ new->flags) & EXPORT_WEAK)
		judge_remark(judge, id, GRADE_COMPATIBLE, NO_NAME, "is %s weak",
			     old->flags & EXPORT_WEAK ? "no longer" : "now");
	if (old->version != new->version || ((old->flags ^ new->flags) & EXPORT_OLD_VERSION))
		judge_remark(judge, id, GRADE_COMPATIBLE, NO_NAME, "is now %s",
			     shown(binder, export_full_name(judge->strings, new)));
}

static void judge_module_rules(struct binder *binder, subject_id id, const struct exported *old,
			       const struct exported *new)
{
	struct judge *judge = binder->judge;

	if (old->module && new->module && old->module != new->module)
		judge_remark(judge, id, GRADE_COMPATIBLE, NO_NAME, "moved to %s",
			     shown(binder, new->module));
	if (gains(old, new, EXPORT_GPL_ONLY))
		break_loading(binder, id, "is now exported only to GPL modules");
	if (new->space != NO_NAME &&new->space != old->space)
		judge_remark(judge, id, GRADE_BREAK, NO_NAME,
			     "is now in the namespace %s, which old modules do not import",
			     shown(binder, new->space));
	if (!(EXPORT_HAS_CRC & old->flags & new->flags) || old->crc == new->crc)
		return;
	if (!binder->checksums) {
		binder->checksums = add_library(binder, "checksums");
		break_loading(
			binder, binder->checksums,
			"modversions changed, so the kernel refuses old modules that use them");
	}
	judge_link(judge, id, binder->checksums);
}

/* Where the types account for a new size, the change is reported in them. */
static void judge_size(const struct binder *binder, subject_id id, const struct exported *old,
		       const struct exported *new)
{
	const uint64_t before = layout_size(&binder->old->layout, old->type);
	const uint64_t after = layout_size(&binder->new->layout, new->type);

	if (old->size == new->size ||
	    (before && after && before == old->size && after == new->size))
		return;
	/* An assembler's symbol need not state its size. */
	if (old->kind == EXPORT_FUNCTION || new->kind == EXPORT_FUNCTION || !old->size ||
	    (old->kind == EXPORT_LABEL && new->kind == EXPORT_LABEL && !new->size))
		return;
	judge_remark(binder->judge, id, GRADE_BREAK, NO_NAME, "size %" PRIu64 " -> %" PRIu64,
		     old->size, new->size);
}

/* A program's copy of a variable is aligned as the library that it was linked with asked. */
static void judge_stated_alignment(const struct binder *binder, subject_id id,
				   const struct exported *old, const struct exported *new)
{
	const uint8_t before =
		MAX(old->alignment, layout_of(&binder->old->layout, old->type)->alignment);
	const uint8_t of_type = layout_of(&binder->new->layout, new->type)->alignment;

	if ((binder->judge->knows & KNOWS_ALIGNED_VARIABLES) && old->kind == EXPORT_DATA &&
	    old->type && MAX(before, of_type) < new->alignment)
		judge_remark(binder->judge, id, GRADE_BREAK, NO_NAME,
			     "alignment %" PRIu64 " -> %" PRIu64, alignment_bytes(before),
			     alignment_bytes(new->alignment));
}

static bool is_described(const struct exported *symbol)
{
	return !symbol->type &&
	       ((symbol->flags & EXPORT_DESCRIBED) || symbol_is_mangled(symbol->text));
}

static void remark_on_untyped(struct judge *judge, subject_id id, const struct exported *old,
			      const struct exported *new)
{
	const bool is_excused = !(old->type && (EXPORT_UNTRACED & new->flags)) &&
				!is_described(old) && !is_described(new);

	judge_subject(judge, id)->is_untyped = true;
	judge_subject(judge, id)->outcome = is_excused ? OUTCOME_UNDESCRIBED : OUTCOME_JUDGED;
	judge_remark(judge, id, GRADE_UNKNOWN, NO_NAME, "has no type in %s%s",
		     old->type	 ? "the new file"
		     : new->type ? "the old file"
				 : "either file",
		     is_excused ? "" : ": it is not C, or was built without -g");
}

static bool kinds_agree(const struct judge *judge, uint8_t old, uint8_t new)
{
	if (old == new || old == EXPORT_THREAD || new == EXPORT_THREAD)
		return old == new || (!(judge->knows & KNOWS_SYMBOLS) && old != EXPORT_FUNCTION &&
				      new != EXPORT_FUNCTION);
	return old == EXPORT_LABEL || new == EXPORT_LABEL;
}

static void judge_pair(struct binder *binder, subject_id id, const struct exported *old,
		       const struct exported *new)
{
	struct judge *judge = binder->judge;

	if (!kinds_agree(judge, old->kind, new->kind)) {
		SCOPED char *text =
			text_format("was a %s and is now a %s", export_kind_name(old->kind),
				    export_kind_name(new->kind));

		break_loading(binder, id, text);
		return;
	}
	if (judge->knows & KNOWS_SYMBOLS) {
		judge_binding(binder, id, old, new);
		judge_module_rules(binder, id, old, new);
		judge_size(binder, id, old, new);
		judge_stated_alignment(binder, id, old, new);
	}
	if (!old->type || !new->type)
		remark_on_untyped(judge, id, old, new);
	else if (interface_bare(binder->old, old->type)->kind == KIND_FUNCTION &&
		 interface_bare(binder->new, new->type)->kind == KIND_FUNCTION)
		judge_signatures(judge, id, old->type, new->type);
	else
		judge_use(judge, &(struct use){.owner = id, .types = {old->type, new->type}});
}

subject_id judge_add_export(struct judge *judge, const struct exported *symbol)
{
	const string_id keyword =
		text_intern(judge->strings, "%s ", export_kind_name(symbol->kind));
	const subject_id id = judge_add(judge, TOPIC_SYMBOL, string_text(judge->strings, keyword),
					export_full_name(judge->strings, symbol));

	judge_subject(judge, id)->short_name = symbol->name;
	if (symbol->module)
		judge_subject(judge, id)->library = symbol->module;
	return id;
}

/* A program that needs a missing version does not start, whichever symbols are still there. */
static bool has_lost_version(struct binder *binder, subject_id id, string_id version)
{
	if (!version || !(binder->judge->knows & KNOWS_SYMBOLS) ||
	    map_get(&binder->versions, version))
		return false;
	subject_id *lost = map_at(&binder->lost, version);

	if (!*lost) {
		*lost = judge_add(binder->judge, TOPIC_VERSION, "version ", version);
		break_loading(binder, *lost, "removed");
	}
	judge_link(binder->judge, id, *lost);
	account_cover(binder->judge, judge_subject(binder->judge, id)->types[BEFORE], *lost);
	return true;
}

static void judge_export(struct binder *binder, subject_id id, const struct exported *old)
{
	const struct exported *new = bind(binder, old);

	if (has_lost_version(binder, id, old->version))
		return;
	judge_subject(binder->judge, id)->is_unbound = !new;
	binder->judge->unbound_count += !new;
	if (new) {
		binder->is_bound[new - binder->new->exports.items] = true;
		judge_pair(binder, id, old, new);
	} else {
		break_loading(binder, id,
			      map_get(&binder->first_named, old->name)
				      ? "removed, though other versions of the name remain"
				      : "removed");
	}
}

static struct binder begin_binding(struct judge *judge)
{
	struct binder binder = {
		.judge = judge, .old = judge->sides[BEFORE], .new = judge->sides[AFTER]};

	for (uint32_t i = binder.new->exports.count; i > 0; i--)
		*map_at(&binder.first_named, binder.new->exports.items[i - 1].name) = i;
	return binder;
}

void judge_exports(struct judge *judge)
{
	struct binder binder = begin_binding(judge);
	const struct interface *old = binder.old, *new = binder.new;
	SCOPED bool *is_bound = binder.is_bound = NEW(bool, new->exports.count);

	EACH (version, &new->versions)
		*map_at(&binder.versions, *version) = true;
	judge_file(&binder);
	for (uint32_t i = 0; i < old->exports.count; i++)
		judge_export(&binder, judge->first_export + i, &old->exports.items[i]);
	EACH (symbol, &new->exports)
		if (!is_bound[symbol - new->exports.items])
			judge_remark(judge, judge_add_export(judge, symbol), GRADE_COMPATIBLE,
				     NO_NAME, "added");
	map_free(&binder.first_named);
	map_free(&binder.versions);
	map_free(&binder.lost);
}

void judge_moved_exports(struct judge *judge)
{
	struct binder binder = begin_binding(judge);

	EACH (old, &binder.old->exports) {
		const subject_id id =
			judge->first_export + (uint32_t)(old - binder.old->exports.items);
		const struct exported *new =
			judge_subject(judge, id)->is_unbound ? bind(&binder, old) : NULL;

		if (!new)
			continue;
		judge_subject(judge, id)->is_unbound = false;
		judge->unbound_count--;
		judge_subject(judge, id)->remarks.count = 0;
		judge_remark(judge, id, GRADE_COMPATIBLE, NO_NAME, "moved to %s",
			     shown(&binder, binder.new->name));
		judge_pair(&binder, id, old, new);
	}
	map_free(&binder.first_named);
}
