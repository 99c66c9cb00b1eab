/*
 * Settles conflicts. Two definitions *conflict* if they have one name and different shapes. A
 * dictionary has room for one of them, so the one that is used most is *chosen* for the parent:
 *
 *	a.c	struct config { int port; };  struct server { struct config config; };
 *	b.c	struct config { char verbose; };
 *
 * In each unit, every type that refers to a conflicting definition casts a vote for it. Here
 * `struct server` votes for that of a.c, and that of b.c is *outvoted*. outranks() has the whole
 * order: a base's or a pinned definition beats any votes. Enumerators are names too, so an enum
 * must also be chosen for each enumerator's name.
 *
 * Nothing is lost by being outvoted. mark.c makes such a definition private to the units that have
 * it, and expand.c puts it in their children, where a lookup finds it first. In a format that has
 * no children, it lies in the one dictionary, hidden from lookup by name, and so does a second copy
 * of each type that leads to it.
 *
 * The ABI gate must give one verdict whichever wins, so it asks to keep each unit's own
 * definitions. Then all those of a tag are outvoted, and a unit that only declares the tag keeps
 * its forward. That costs a copy for each holder of all that leads to the tag, so one that many
 * units hold may still win, if it has no such rival.
 */
#include "merge/state.h"

/* The definitions of one name. */
struct claim {
	shape_id best;
	uint32_t definition_count;
	uint32_t common_count; /* of those that many units hold */
};

enum { MANY_UNITS = 32 };

struct election {
	struct merger *merger;
	struct claim *tags;	/* by the tag's shape */
	struct claim *ordinary; /* by string */
	struct merge_summary *summary;
};

/* Shape ids follow thread timing, so a tie must go to the hash. */
bool outranks(const struct merger *merger, shape_id a, shape_id b)
{
	const struct shape_facts *x = &merger->facts[a], *y = &merger->facts[b];

	if (!x->base_type != !y->base_type)
		return x->base_type;
	if (x->is_undescribed != y->is_undescribed)
		return y->is_undescribed;
	if (x->is_pinned != y->is_pinned)
		return x->is_pinned;
	/*
	 * With `share_duplicated`, a type that only one child uses would leave the parent anyway.
	 */
	if (merger->request.settings->share_duplicated &&
	    (x->owner == MANY_OWNERS) != (y->owner == MANY_OWNERS))
		return x->owner == MANY_OWNERS;
	if ((merger->request.settings->target.format->dialect.ranks_by_units ||
	     merger->request.settings->keeps_own_definitions) &&
	    x->units != y->units)
		return x->units > y->units;
	if (x->votes != y->votes)
		return x->votes > y->votes;
	if (x->units != y->units)
		return x->units > y->units;
	if (x->child_votes != y->child_votes)
		return x->child_votes > y->child_votes;
	return x->hash < y->hash;
}

/* This visits every type of every unit, so it counts in an array that fits the cache. */
static void count_holders(struct merger *merger)
{
	SCOPED struct tally {
		uint32_t units : 31, is_held : 1;
		owner_id owner;
	} *tallies = NEW(struct tally, merger->shape_count);

	EACH (unit, &merger->units) {
		const uint32_t weight = unit->role != UNIT_CHILD;
		const group_id group = unit->group;

		EACH (held, &unit->held) {
			struct tally *tally = &tallies[held->shape];

			*tally = (struct tally){(tally->units + weight) & INT32_MAX, true,
						owner_join(tally->owner, group)};
		}
		if (unit->role == UNIT_BASE)
			base_claim_shapes(merger, unit);
	}
	for (shape_id id = 1; id < merger->shape_count; id++) {
		struct shape_facts *facts = &merger->facts[id];

		facts->units = tallies[id].units;
		facts->owner = tallies[id].owner;
		facts->is_held = tallies[id].is_held;
	}
}

typedef void claim_visitor(struct election *election, shape_id id, struct claim *claim,
			   string_id name);

/* A hidden type claims no name, but the definitions of a variant tag still compete for it. */
static void visit_claims(struct election *election, bool only_conflicting, claim_visitor *visit)
{
	const struct merger *merger = election->merger;

	for (shape_id id = 1; id < merger->shape_count; id++) {
		const struct shape_facts *facts = &merger->facts[id];

		if (!facts->is_held || facts->is_tag ||
		    (only_conflicting && !facts->is_conflicting))
			continue;
		const struct shape *shape = merger_shape(merger, id);
		const struct type *type = &shape->type;

		if (shape->tag)
			visit(election, id, &election->tags[shape->tag], type->name);
		else if (type->name && type->visibility == VISIBLE)
			visit(election, id, &election->ordinary[type->name], type->name);
		for (uint32_t i = 0;
		     type->kind == KIND_ENUM && type->visibility == VISIBLE && i < type->count; i++)
			visit(election, id, &election->ordinary[shape->members[i].name],
			      shape->members[i].name);
	}
}

static void stake(struct election *election, shape_id id, struct claim *claim, string_id name)
{
	struct shape_facts *facts = election->merger->facts;

	(void)name;
	if (claim->best == id)
		return;
	if (claim->best)
		facts[id].is_conflicting = facts[claim->best].is_conflicting = true;
	claim->best = id;
	claim->definition_count++;
	claim->common_count += facts[id].units > MANY_UNITS;
}

static void contend(struct election *election, shape_id id, struct claim *claim, string_id name)
{
	(void)name;
	if (outranks(election->merger, id, claim->best))
		claim->best = id;
}

static void judge(struct election *election, shape_id id, struct claim *claim, string_id name)
{
	const struct shape *shape = merger_shape(election->merger, id);
	struct shape_facts *facts = &election->merger->facts[id];
	const bool may_win = !election->merger->request.settings->keeps_own_definitions ||
			     claim != &election->tags[shape->tag] || claim->definition_count == 1 ||
			     (facts->units > MANY_UNITS && claim->common_count == 1);

	if (claim->best != id || !may_win)
		facts->is_outvoted = !facts->base_type;
	else if (claim->definition_count > 1 && !shape->variant)
		vec_push(&election->summary->conflicts,
			 {claim == &election->tags[shape->tag] ? type_keyword(&shape->type) : "",
			  string_text(election->merger->request.strings, name),
			  claim->definition_count});
}

/* Sets what follows from the conflicts. A shape comes after those that it refers to. */
static void trace_conflicts(const struct election *election)
{
	const struct merger *merger = election->merger;
	struct shape_facts *all = merger->facts;

	for (shape_id id = 1; id < merger->shape_count; id++) {
		const struct shape *shape = merger_shape(merger, id);
		struct shape_facts *facts = &all[id];

		if (shape->type.visibility == SHADOWING)
			facts->is_conflicting = facts->is_outvoted = true;
		if (facts->is_tag) {
			const struct claim *claim = &election->tags[id];

			facts->has_variants = claim->definition_count > 1;
			facts->is_conflicting = claim->best && all[claim->best].is_conflicting;
		}
		for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++) {
			const struct shape_facts *referenced = &all[shape_edge(shape, edge)];

			facts->leads_to_conflict |=
				referenced->is_conflicting ||
				(referenced->leads_to_conflict && !referenced->is_definition);
			facts->leads_to_variants |=
				referenced->has_variants ||
				(referenced->leads_to_variants && !referenced->is_definition);
		}
	}
}

/*
 * Lists the unit's shapes that may vote. One that only a declaration needs may not, since it is in
 * the output only for want of a definition, and an object's CTF does not have it at all:
 *
 *	extern slot *second;		`slot *` casts no vote for this unit's `slot`
 */
static void list_voters(const struct merger *merger, const struct unit_record *unit,
			index_list *voters)
{
	SCOPED struct map listed = {0};

	EACH (held, &unit->held)
		if ((merger->facts[held->shape].is_definition || held->is_loose) &&
		    merger->facts[held->shape].leads_to_conflict &&
		    !(*map_at(&listed, held->shape))++)
			vec_push(voters, held->shape);
	EACH (symbol, &unit->symbols)
		if (symbol->linkage != LINKAGE_DECLARED &&
		    merger->facts[symbol->type].leads_to_conflict &&
		    !(*map_at(&listed, symbol->type))++)
			vec_push(voters, symbol->type);
	for (uint32_t i = 0; i < voters->count; i++) {
		const struct shape *shape = merger_shape(merger, voters->items[i]);

		for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++) {
			const shape_id referenced = shape_edge(shape, edge);

			if (merger->facts[referenced].leads_to_conflict &&
			    !merger->facts[referenced].is_definition &&
			    !(*map_at(&listed, referenced))++)
				vec_push(voters, referenced);
		}
	}
}

static void count_votes(void *context, uint32_t index, uint32_t worker)
{
	const struct merger *merger = context;
	struct unit_record *unit = &merger->units.items[index];
	struct scope *scope = &merger_worker(merger, worker)->scope;
	SCOPED index_list voters = {0};

	EACH (held, &unit->held)
		unit->has_conflicts |= merger->facts[held->shape].is_conflicting &&
				       !merger->facts[held->shape].is_tag;
	if (!unit->has_conflicts || unit->role == UNIT_BASE)
		return;
	scope_open(scope, merger, unit);
	scope_complete(scope, merger, unit, false);
	list_voters(merger, unit, &voters);
	EACH (voter, &voters) {
		const struct shape *shape = merger_shape(merger, *voter);

		for (uint32_t edge = 0; edge < type_edge_count(&shape->type); edge++) {
			const struct held *referenced = scope_find(scope, shape_edge(shape, edge));
			struct shape_facts *facts =
				&merger->facts[referenced ? referenced->shape : NO_SHAPE];

			/* A merged parent has already won the vote against its own children. */
			if (facts->is_conflicting)
				atomic_fetch_add_explicit(unit->role == UNIT_CHILD
								  ? &facts->child_votes
								  : &facts->votes,
							  1, memory_order_relaxed);
		}
	}
}

void choose_definitions(struct merger *merger, struct team team, struct merge_summary *summary)
{
	SCOPED struct claim *tags = NEW(struct claim, merger->shape_count);
	SCOPED struct claim *ordinary = NEW(struct claim, strings_count(merger->request.strings));
	struct election election = {merger, tags, ordinary, summary};

	count_holders(merger);
	pin_parent_types(merger);
	visit_claims(&election, false, stake);
	trace_conflicts(&election);
	parallel_each(team, merger->units.count, count_votes, merger);
	visit_claims(&election, true, contend);
	visit_claims(&election, true, judge);
	for (shape_id id = 1; id < merger->shape_count; id++)
		merger->facts[id].chosen = tags[id].best;
}
