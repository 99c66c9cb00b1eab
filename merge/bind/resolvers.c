/*
 * An IFUNC lies at the address of its resolver, which returns a pointer to the real function:
 *
 *	static size_t (*pick(void))(const char *) { ... }
 *	size_t strlen(const char *) __attribute__((ifunc("pick")));
 *
 * No compiler describes `strlen` there, but the resolver's type has all of it.
 *
 * For `target_clones`, Clang makes the resolver and describes only the clones. Then `f` takes the
 * type of `f.default.1`.
 */
#include "merge/bind/binder.h"

/* `void (*)(void)` and `int (*)()` are how C spells a pointer to any function. */
static bool is_generic(const struct merger *merger, const struct type *function)
{
	const struct type *result = &merger_shape(merger, function->ref)->type;

	return !function->count && ((function->flags & TYPE_VARIADIC) || type_is_void(result));
}

/* NO_SHAPE if the resolver does not say. */
static shape_id resolved_type(const struct merger *merger, shape_id resolver)
{
	const struct type *type = &merger_shape(merger, resolver)->type;

	if (type->kind != KIND_FUNCTION)
		return NO_SHAPE;
	type = &merger_shape(merger, shape_unspelled(merger, type->ref))->type;
	if (type->kind != KIND_POINTER)
		return NO_SHAPE;
	const shape_id target = shape_unspelled(merger, type->ref);

	type = &merger_shape(merger, target)->type;
	return type->kind == KIND_FUNCTION && !is_generic(merger, type) ? target : NO_SHAPE;
}

struct resolvers {
	struct map by_address; /* of an open IFUNC, to an index in `choices` */
	VEC(struct choice) choices;
};

/* Makes a candidate of what the function returns, if an IFUNC lies at its address. */
static void offer(struct binder *binder, const struct resolvers *resolvers, candidate_id id,
		  uint64_t address)
{
	const uint32_t index = map_get(&resolvers->by_address, address);
	const struct candidate resolver = *candidate_at(binder, id);
	const shape_id type =
		index ? resolved_type(binder->merger, resolver.symbol->type) : NO_SHAPE;

	if (!type)
		return;
	const struct unit_symbol resolved = {.name = resolver.symbol->name,
					     .type = type,
					     .kind = SYMBOL_FUNCTION,
					     .linkage = LINKAGE_DECLARED};
	const candidate_id added = binder->candidates.count;

	vec_push(&binder->merger->derived_symbols, memory_copy(&resolved, sizeof resolved));
	vec_push(&binder->candidates, {.symbol = *vec_last(&binder->merger->derived_symbols),
				       .unit = resolver.unit,
				       .whole = added});
	consider(binder, &resolvers->choices.items[index], added, 1);
}

static void bind_by_default_clone(struct binder *binder)
{
	const struct merger *merger = binder->merger;
	SCOPED struct map clones = {0}; /* by source file and name */

	for (uint32_t i = binder->first_binding; i < merger->bindings.count; i++) {
		const struct binding *binding = &merger->bindings.items[i];
		const struct symtab_entry *entry = binding->entry;
		const char *name = entry_name(binder, entry);
		const char *suffix = entry->has_suffix ? strstr(name, ".default") : NULL;

		if (suffix)
			*map_at(&clones,
				map_pair(entry->file_run, string_find(binder->strings, name,
								      (size_t)(suffix - name)))) =
				binding->candidate;
	}
	EACH (id, &binder->open) {
		const struct symtab_entry *entry = entry_at(binder, *id);
		const candidate_id clone = map_get(&clones, map_pair(entry->file_run, entry->name));

		if (entry->is_indirect && clone)
			give_type(binder, *id, clone, true);
	}
	close_typed(binder);
}

void bind_by_resolver(struct binder *binder)
{
	const struct merger *merger = binder->merger;
	const uint32_t described = binder->candidates.count;
	struct resolvers resolvers = {0};

	EACH (id, &binder->open) {
		const struct symtab_entry *entry = entry_at(binder, *id);

		if (entry->is_indirect && !map_get(&resolvers.by_address, entry->address)) {
			const uint32_t index = (uint32_t)resolvers.by_address.count + 1;

			*map_at(&resolvers.by_address, entry->address) = index;
		}
	}
	if (!resolvers.by_address.count)
		return;
	bind_by_default_clone(binder);
	vec_extend(&resolvers.choices, resolvers.by_address.count + 1);
	/* DWARF gives the resolver's address. With CTF, only its own symbol does. */
	for (candidate_id id = 1; id < described; id++)
		if (candidate_at(binder, id)->place == PLACE_STATIC)
			offer(binder, &resolvers, id, candidate_at(binder, id)->address);
	for (uint32_t i = binder->first_binding; i < merger->bindings.count; i++) {
		const struct binding *binding = &merger->bindings.items[i];

		if (!binding->entry->is_indirect && binding->by_address)
			offer(binder, &resolvers, binding->candidate, binding->entry->address);
	}
	EACH (id, &binder->open) {
		const struct symtab_entry *entry = entry_at(binder, *id);
		const struct choice choice =
			resolvers.choices.items[map_get(&resolvers.by_address, entry->address)];

		if (entry->is_indirect && choice.is_tied)
			binder->states.items[*id].doubt = DOUBT_FOLDED;
		else if (entry->is_indirect && choice.best)
			give_type(binder, *id, choice.best, true);
	}
	close_typed(binder);
	map_free(&resolvers.by_address);
	vec_free(&resolvers.choices);
}
