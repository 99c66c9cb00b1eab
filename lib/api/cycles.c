/* Every dictionary pays for this before its first answer, so it keeps one byte for each type. */
#include "lib/api/cycles.h"

enum state { UNSEEN, OPEN, DONE };

struct step {
	uint32_t index, edge;
};

typedef VEC(struct step) step_list;

/* The next of the step's edges that leads to an unfinished type, or 0. A parent cites no child. */
static inline uint32_t advance(const struct dictionary *dict, const uint8_t *states,
			       struct step *step)
{
	const struct type *type = graph_type(&dict->graph, step->index);

	for (uint32_t edge = step->edge; edge <= type->count; edge++) {
		const type_id id = edge ? dictionary_member_type(dict, type, edge - 1) : type->ref;

		if (dictionary_owner(dict, id) == dict && states[id & ~CHILD_TYPE] != DONE) {
			step->edge = edge + 1;
			return id & ~CHILD_TYPE;
		}
	}
	return 0;
}

/* `ends` is the set of kinds that a cycle may pass through. Returns a type in another, or 0. */
static uint32_t find_cycle(const struct dictionary *dict, uint32_t ends)
{
	const uint32_t count = dict->graph.types.count;
	SCOPED uint8_t *states = NEW(uint8_t, count);
	step_list path = {0};
	uint32_t found = 0;

	ends |= 1U << KIND_UNKNOWN | 1U << KIND_ENUM; /* which cite nothing */
	for (uint32_t index = 0; index < count; index++)
		states[index] = ends >> graph_type(&dict->graph, index)->kind & 1 ? DONE : UNSEEN;
	for (uint32_t start = 1; start < count && !found; start++) {
		if (states[start] == UNSEEN)
			vec_push(&path, {start, 0});
		while (path.count && !found) {
			states[vec_last(&path)->index] = OPEN;
			const uint32_t next = advance(dict, states, vec_last(&path));

			if (!next)
				states[vec_pop(&path).index] = DONE;
			else if (states[next] == OPEN)
				found = next;
			else
				vec_push(&path, {next, 0});
		}
	}
	vec_free(&path);
	return found;
}

bool cycles_refuse(const struct dictionary *dict, struct error *err)
{
	uint32_t found = find_cycle(dict, 1U << KIND_POINTER | 1U << KIND_FUNCTION);

	if (!found)
		found = find_cycle(dict, 1U << KIND_STRUCT | 1U << KIND_UNION);
	return !found || error_set(err, "%s: is damaged: type %u is in a cycle that C cannot have",
				   dict->file->file.path, dict->id_base + found);
}
