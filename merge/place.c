/*
 * Puts each symbol in a dictionary. A symbol lies with its type, but a table keyed by name holds
 * one symbol of a name: where types differ, the global keeps its place and the statics go to their
 * units' children.
 */
#include "merge/state.h"

enum rank { RANK_STATIC = 1, RANK_OLD_VERSION, RANK_GLOBAL, RANK_DEFAULT_VERSION };

struct same_name {
	uint32_t best; /* 1 + the index of the binding with the best claim */
	bool differ;
};

/* A global that the linker hid still outranks a static. */
static enum rank rank_of(const struct binding *binding)
{
	const struct symtab_entry *entry = binding->entry;
	const uint8_t linkage = binding->symbol->linkage;

	if (!entry)
		return linkage == LINKAGE_LOCAL || linkage == LINKAGE_INLINE ? RANK_STATIC
									     : RANK_GLOBAL;
	if (entry->is_versioned)
		return entry->is_old_version ? RANK_OLD_VERSION : RANK_DEFAULT_VERSION;
	return entry->linkage == LINKAGE_LOCAL && linkage == LINKAGE_LOCAL ? RANK_STATIC
									   : RANK_GLOBAL;
}

/* Of common symbols, a linker keeps the largest. */
static bool has_better_rank(const struct binding *a, const struct binding *b)
{
	if (rank_of(a) != rank_of(b))
		return rank_of(a) > rank_of(b);
	return a->symbol->linkage == LINKAGE_COMMON && b->symbol->linkage == LINKAGE_COMMON &&
	       a->symbol->size > b->symbol->size;
}

static void claim(const struct merger *merger, uint32_t *best, uint32_t index)
{
	const struct binding *bindings = merger->bindings.items;

	if (!*best || has_better_rank(&bindings[index], &bindings[*best - 1]))
		*best = index + 1;
}

static group_id choose_home(const struct merger *merger, const struct binding *binding,
			    const struct same_name *same_name)
{
	const struct binding *best = &merger->bindings.items[same_name->best - 1];

	if (merger_has_one_output(merger) || merger->request.settings->kernel)
		return binding->group;
	if (!same_name->differ || rank_of(binding) == RANK_OLD_VERSION ||
	    (rank_of(best) != RANK_STATIC && binding->node == best->node))
		return merger->nodes.items[binding->node].home;
	return binding->group;
}

/* Readers take the first dictionary with a name, which is sure to be right only in the parent. */
static bool yields(const struct merger *merger, const struct binding *binding,
		   const struct binding *best)
{
	return rank_of(binding) == RANK_STATIC && rank_of(best) != RANK_STATIC &&
	       binding->node != best->node && merger->nodes.items[best->node].home != PARENT_GROUP;
}

/* A dictionary that was merged before holds the statics of many files, which may need parting. */
void group_symbols(struct merger *merger)
{
	SCOPED struct map by_file = {0};

	EACH (binding, &merger->bindings) {
		const struct unit_record *unit = &merger->units.items[binding->unit];
		const string_id file = binding->symbol->file;

		if (!file || !unit->is_nameless || unit->child || merger_has_one_output(merger) ||
		    merger->nodes.items[binding->node].home != PARENT_GROUP)
			continue;

		group_id *group = map_at(&by_file, map_pair(binding->unit, file));

		if (!*group) {
			*group = merger->groups.count;
			vec_push(&merger->groups, {file, false});
		}
		binding->group = *group;
	}
}

void place_symbols(const struct merger *merger, const type_id *types, struct dict *dicts)
{
	const struct binding *bindings = merger->bindings.items;
	const uint32_t count = merger->bindings.count;
	SCOPED struct same_name *names =
		NEW(struct same_name, strings_count(merger->request.strings));
	SCOPED group_id *homes = NEW(group_id, count);
	SCOPED struct map holders = {0}; /* by dictionary and name, for names whose types differ */

	for (uint32_t i = 0; i < count; i++) {
		struct same_name *same_name = &names[binding_name(&bindings[i])];

		same_name->differ |=
			same_name->best && bindings[same_name->best - 1].node != bindings[i].node;
		claim(merger, &same_name->best, i);
	}
	for (uint32_t i = 0; i < count; i++) {
		const struct same_name *same_name = &names[binding_name(&bindings[i])];

		homes[i] = choose_home(merger, &bindings[i], same_name);
		if (same_name->differ || merger->request.settings->kernel)
			claim(merger,
			      map_at(&holders, map_pair(homes[i], binding_name(&bindings[i]))), i);
	}
	for (uint32_t i = 0; i < count; i++) {
		const struct binding *binding = &bindings[i];
		const struct symtab_entry *entry = binding->entry;
		const string_id name = binding_name(binding);
		const uint32_t in_dict = map_get(&holders, map_pair(homes[i], name));
		const struct binding *holder =
			&bindings[(in_dict ? in_dict : names[name].best) - 1];

		vec_push(&dicts[homes[i]].symbols,
			 {.address = entry ? entry->address : binding->symbol->address,
			  .size = entry ? entry->size : binding->symbol->size,
			  .section = entry ? NO_NAME : binding->symbol->section,
			  .linkage = entry && entry->linkage != LINKAGE_LOCAL
					     ? entry->linkage
					     : binding->symbol->linkage,
			  .is_thread_local = entry && entry->is_thread_local,
			  .is_unlisted = !entry,
			  .name = name,
			  .type = types[binding->node],
			  .kind = binding->symbol->kind,
			  .by_name = holder == binding,
			  .is_outranked = holder->node != binding->node,
			  .is_yielding = yields(merger, binding, &bindings[names[name].best - 1]),
			  .by_address = binding->by_address,
			  .is_copy = binding->is_copy});
	}
}
