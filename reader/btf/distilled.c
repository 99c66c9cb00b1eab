/*
 * A module that is built outside the kernel's tree is split against a distilled base of the
 * kernel's types, with only their names and sizes. As the kernel's loader does, this finds the real
 * ones.
 */
#include "reader/decoder.h"

/* A forward has the key of the definition that it stands for. */
static uint64_t key_of(const struct type *type, string_id name)
{
	return map_pair(name, type->kind == KIND_FORWARD ? type->encoding : type->kind);
}

/* Marks the distilled base's types that the module holds by value, so that their sizes matter. */
static void mark_held(const struct dictionary *module, bool *is_held)
{
	enum { MAX_STEPS = 64 };

	for (btf_id id = module->id_base + 1; id <= module->id_base + module->type_count; id++) {
		const struct btf_record record = btf_record(module, id);
		const bool is_record = kind_is_record(btf_kinds[record.kind].in_model);

		for (uint32_t i = 0; is_record && i < record.count; i++) {
			btf_id held = btf_entry(&record, i).type;

			for (int steps = 0; steps < MAX_STEPS && held > module->id_base &&
					    held - module->id_base <= module->type_count;
			     steps++) {
				const struct btf_record step = btf_record(module, held);

				if (step.kind == BTF_ARRAY)
					held = btf_data(&step, 0);
				else
					held = btf_kinds[step.kind].has_target &&
							       step.kind != BTF_PTR
						       ? step.word
						       : 0;
			}
			if (held <= module->id_base)
				is_held[held] = true;
		}
	}
}

/* Far more than any kernel has of one name. It keeps the search linear. */
enum { MAX_OF_ONE_NAME = 1024 };

struct search {
	const struct graph *base;
	struct map firsts; /* by key */
	type_id *nexts;	   /* by type: another of its key */
};

/* NO_TYPE unless there is just one. A forward will do only where the base has no definition. */
static type_id find(const struct search *search, const struct type *wanted, bool is_held)
{
	type_id of_size = NO_TYPE, defined = NO_TYPE, declared = NO_TYPE;
	uint32_t sized_count = 0, defined_count = 0, steps = 0;

	for (type_id id = map_get(&search->firsts, key_of(wanted, wanted->name)); id;
	     id = search->nexts[id]) {
		const struct type *type = graph_type(search->base, id);

		if (++steps > MAX_OF_ONE_NAME)
			return NO_TYPE;
		if (type->kind == KIND_FORWARD) {
			declared = id;
			continue;
		}
		defined = id;
		defined_count++;
		if (type->size == wanted->size &&
		    (type->kind != KIND_INTEGER || type->encoding == wanted->encoding)) {
			of_size = id;
			sized_count++;
		}
	}
	const bool any_size =
		wanted->kind == KIND_FORWARD || (kind_is_record(wanted->kind) && !is_held);

	if (any_size && defined_count == 1)
		return defined;
	if (sized_count == 1)
		return of_size;
	return any_size && (wanted->kind == KIND_FORWARD || !defined_count) ? declared : NO_TYPE;
}

bool btf_match_distilled(const struct dictionary *module, const struct dictionary *base,
			 type_id *ids, struct error *err)
{
	const struct dictionary *distilled = module->split_from;
	SCOPED bool *is_held = NEW(bool, (size_t)distilled->type_count + 1);
	SCOPED type_id *nexts = NEW(type_id, (size_t)base->type_count + 1);
	struct search search = {.base = &base->graph, .nexts = nexts};
	const struct type *missing = NULL;

	mark_held(module, is_held);
	for (type_id id = 1; id <= base->type_count; id++) {
		const struct type *type = graph_type(&base->graph, id);
		const string_id name = string_known(base->file->request.strings, type->name);

		if (!name)
			continue;
		type_id *first = map_at(&search.firsts, key_of(type, name));

		nexts[id] = *first;
		*first = id;
	}
	for (type_id id = 1; id <= distilled->type_count && !missing; id++) {
		const struct type *type = graph_type(&distilled->graph, id);

		ids[id] = find(&search, type, is_held[id]);
		missing = ids[id] ? NULL : type;
	}
	map_free(&search.firsts);
	return !missing ||
	       error_raise(err, ERROR_WRONG_PARENT,
			   "it was made for a base with one '%s%s' of its size, which %s lacks",
			   type_keyword(missing),
			   string_text(base->file->request.strings, missing->name),
			   base->file->file.path);
}
