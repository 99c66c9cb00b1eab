/* What the merger's passes hand to one another. merger_finish() lists them in order. */
#pragma once

#include <stdatomic.h>

#include "common/lower/lower.h"
#include "merge/merger.h"
#include "merge/shaper.h"

/* Units that share a child form a group. */
typedef uint32_t group_id;

enum { PARENT_GROUP = 0 };

/* A node is a type of the expanded graph, in which every edge has been decided. */
typedef type_id node_id;

/* All that is remembered of a unit. */
struct unit_record {
	held_list held;
	held_list roots;		 /* those of them to expand, in order */
	VEC(struct unit_symbol) symbols; /* their types are shapes, as referenced */
	const char *sort_names[3];	 /* of its child, and its own two */
	uint64_t content_hash;
	string_id name, folder;
	string_id shipped_name; /* see unit_names.c */
	string_id child;	/* if it shares a named child with other units */
	uint32_t image;
	group_id group;
	enum unit_role role;
	enum char_sign char_sign; /* as lower_unit() leaves it */
	uint32_t type_count, repeat_count;
	bool is_nameless;
	bool has_conflicts, has_private;
};

/* A symbol of the output, and the unit's description that it takes. */
struct binding {
	const struct symtab_entry *entry; /* NULL if the image has no symbol table */
	const struct unit_symbol *symbol;
	uint32_t unit;
	uint32_t candidate; /* only while its image is being bound */
	node_id node;
	group_id group;		  /* where it goes if another symbol has its name */
	bool by_address, is_copy; /* see struct dict_symbol */
};

static inline string_id binding_name(const struct binding *binding)
{
	return binding->entry ? binding->entry->name : binding->symbol->name;
}

/* Who uses something: nobody, one group, or several. */
typedef uint32_t owner_id;

#define NO_OWNER ((owner_id)PARENT_GROUP)
#define MANY_OWNERS UINT32_MAX

static inline owner_id owner_join(owner_id a, owner_id b)
{
	return a == NO_OWNER || a == b ? b : b == NO_OWNER ? a : MANY_OWNERS;
}

struct shape_facts {
	uint64_t hash;	 /* of its content, so the same in every run */
	uint64_t digest; /* the same, but blind to what is hidden */
	_Atomic uint64_t votes, child_votes;
	uint32_t units; /* that hold it, not counting children of a merged input */
	owner_id owner;
	shape_id chosen;   /* of a tag: the definition that keeps it */
	type_id base_type; /* if the base holds it */
	shape_id tag; /* this and the next two repeat the shape, to spare loops a visit to it */
	bool is_tag, is_definition;

	bool is_held;	     /* by some unit */
	bool is_undescribed; /* see undescribed.c */
	bool is_pinned;	     /* it must be in the parent: see pin.c */

	/*
	 * Conflicts: see vote.c. The `leads_to` flags say that it refers to such a shape, directly
	 * or through unnamed types. They let the passes skip the many shapes that no conflict
	 * touches.
	 */
	bool is_conflicting; /* another shape defines one of its names */
	bool is_outvoted;    /* and that one was chosen */
	bool leads_to_conflict;
	bool has_variants; /* of a tag: it has more than one definition */
	bool leads_to_variants;
	atomic_bool is_shared; /* some unit holds it, and not privately: see mark.c */
};

/* What the tags and shapes of one unit mean in it. */
struct scope {
	VEC(struct scope_slot {
		uint32_t stamp;
		uint32_t position; /* of a shape, or of a tag's definition, in the unit's list */
	}) slots;
	uint32_t stamp;
	const struct unit_record *unit;
};

struct merge_worker {
	struct shaper shaper;
	struct scope scope;
	VEC(struct unit_record) units;
	char cache_line[64];
};

struct group {
	string_id name;
	bool is_required; /* even if it stays empty */
};

struct node {
	shape_id shape;
	uint32_t unit; /* that first needed it */
	group_id home;
	owner_id owner;
	bool wants_name;
};

struct merger {
	struct merge_request request;
	struct lowering lowering;
	struct intern_pool shapes;
	struct merge_worker *workers;
	struct graph base;
	type_id base_limit;

	VEC(struct unit_record) units; /* sorted by child, name and content */
	VEC(struct group) groups;
	struct map named_groups; /* by the name of their child */
	struct shape_facts *facts;
	uint32_t shape_count;
	uint64_t member_count; /* of all shapes */
	struct intern_pool
		known; /* pairs of a shape and a tag with variants that a holder defines */
	VEC(struct binding) bindings;		   /* by unit */
	VEC(struct unit_symbol *) derived_symbols; /* that bindings take, and no unit has */

	struct graph graph;	/* starts with a copy of the base */
	VEC(struct node) nodes; /* parallel to the graph's types */
	index_list roots;	/* nodes, in the order in which to number what they reach */
};

static inline const struct shape *merger_shape(const struct merger *merger, shape_id id)
{
	return shape_in(&merger->shapes, id);
}

static inline struct merge_worker *merger_worker(const struct merger *merger, uint32_t worker)
{
	return &merger->workers[worker - merger->request.team.first];
}

/* A base takes one child, and the ABI gate wants equal copies folded. */
static inline bool merger_has_one_output(const struct merger *merger)
{
	const struct settings *settings = merger->request.settings;

	return !settings->target.format->has_archives || settings->base_use != BASE_NONE ||
	       settings->keeps_own_definitions;
}

static inline bool merger_inlines_signatures(const struct merger *merger)
{
	return merger->request.settings->target.format->spells_signatures;
}

void scope_open(struct scope *scope, const struct merger *merger, const struct unit_record *unit);

/* Adds the unnamed types that shape_list.h leaves out: all, or those that lead to a conflict. */
void scope_complete(struct scope *scope, const struct merger *merger, struct unit_record *unit,
		    bool wants_all);

/*
 * What `referenced` is in the unit: the shape itself, or a tag's definition. NULL for a bare tag.
 */
static inline struct held *scope_find(const struct scope *scope, shape_id referenced)
{
	const struct scope_slot *slot = &scope->slots.items[referenced];

	return slot->stamp == scope->stamp ? &scope->unit->held.items[slot->position] : NULL;
}

/* Whether `a` has the better claim to a name that both define. */
bool outranks(const struct merger *merger, shape_id a, shape_id b);

/*
 * The steps of base.c, in order. The base's list is of all its types, so that a position is an id.
 */
void base_take(struct merger *merger, struct graph *graph);
void base_list_types(struct shaper *shaper);
void base_claim_shapes(struct merger *merger, const struct unit_record *base);
/* Starts the expanded graph, and sets `shared`, by shape, to the base's node where that will do. */
void base_begin_graph(struct merger *merger, node_id *shared);

void gather_units(struct merger *merger, struct merge_summary *summary);
/* Steps of that. */
void complete_typedefs(struct merger *merger);
void name_units(struct merger *merger);
/* A step of the election, once each shape's holders are counted. */
void pin_parent_types(struct merger *merger);
void choose_definitions(struct merger *merger, struct team team, struct merge_summary *summary);
void mark_private_shapes(struct merger *merger, struct team team);
void pick_roots(struct merger *merger);
void bind_symbols(struct merger *merger, struct ledger *ledger);
/* The named child that a unit of the image belongs to, if any. */
string_id child_of_unit(const struct image *image, const struct unit_record *unit);
/* Gives a group to each binding from `first` on, which are the image's. */
void route_bindings(struct merger *merger, const struct image *image, uint32_t first);
/* For BTF: keeps only the bindings that it lists, each function once. */
void select_bindings(struct merger *merger, struct ledger *ledger);
void expand_graph(struct merger *merger);
/* A step of that, between units: joins alike nodes of one home, and renumbers those in `shared`. */
void fold_copies(struct merger *merger, node_id *shared);
void fold_graph(struct merger *merger);
void group_symbols(struct merger *merger);
void assemble_family(struct merger *merger, struct family *family);
/* A step of that, given the nodes that are written. */
void report_undescribed(const struct merger *merger, const index_list *used);
/* `types` gives each node's id in the family, and `dicts` has one dictionary for each group. */
void place_symbols(const struct merger *merger, const type_id *types, struct dict *dicts);
