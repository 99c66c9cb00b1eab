#include "common/model/graph.h"

#include "common/base/hash.h"

#include "common/model/walk.h"

void graph_reset(struct graph *graph)
{
	vec_reset(&graph->types, 1);
	vec_reset(&graph->members, 0);
	graph->parent = NULL;
}

void graph_free(struct graph *graph)
{
	vec_free(&graph->types);
	vec_free(&graph->members);
}

type_id graph_add_copy(struct graph *graph, struct type type, const struct member *members)
{
	type.first = type.count ? graph->members.count : 0;
	if (type.count) {
		vec_reserve(&graph->members, (size_t)type.first + type.count);
		memcpy(graph_members(graph, &type), members, type.count * sizeof *members);
		graph->members.count += type.count;
	}
	return graph_add(graph, type);
}

type_id graph_add_owned(struct graph *graph, const struct graph *from, type_id id,
			const struct strings *strings)
{
	const struct type *original = graph_type(from, id);
	const type_id copy = graph_add_copy(graph, *original, graph_members(from, original));
	struct type *type = graph_type(graph, copy);

	type->name = string_own(strings, type->name);
	for (uint32_t i = 0; i < type->count; i++)
		graph_members(graph, type)[i].name =
			string_own(strings, graph_members(graph, type)[i].name);
	return copy;
}

const char *type_keyword(const struct type *type)
{
	static const char *const keywords[] = {"", "struct ", "union ", "enum "};

	return keywords[type_name_space(type)];
}

const char *kind_name(uint8_t kind)
{
	static const char *const names[KIND_COUNT] = {
		"unknown", "integer",  "float", "pointer", "array",    "function",
		"struct",  "union",    "enum",	"forward", "typedef",  "volatile",
		"const",   "restrict", "slice", "none",	   "type_tag", "decl_tag"};

	return names[kind];
}

struct graph_walk {
	const struct type *types;
	const struct member *members;
	uint32_t ends;	  /* the set of kinds whose edges are not followed */
	type_id own_mark; /* a parent refers to no child, so its types end the walk too */
};

static inline uint32_t follow(const void *context, uint32_t index, uint32_t edge)
{
	const struct graph_walk *walk = context;
	const struct type *type = &walk->types[index];

	if ((walk->ends >> type->kind & 1) || edge > type->count)
		return WALK_END;
	const type_id next = edge ? walk->members[type->first + edge - 1].type : type->ref;

	return (next & CHILD_TYPE) == walk->own_mark ? next & ~CHILD_TYPE : 0;
}

type_id graph_order(const struct graph *graph, enum edge_set edges, index_list *order)
{
	const uint32_t ends = edges == EDGES_BY_VALUE ? 1U << KIND_POINTER | 1U << KIND_FUNCTION
						      : 1U << KIND_STRUCT | 1U << KIND_UNION;
	const struct graph_walk walk = {graph->types.items, graph->members.items,
					ends | 1U << KIND_ENUM | 1U << KIND_UNKNOWN,
					graph->parent ? CHILD_TYPE : 0};

	return walk_order(graph->types.count, follow, &walk, order);
}

/* ---- The order of members ---- */

struct placed_member {
	struct member member;
	uint32_t index;
};

static int compare_places(const void *first, const void *second)
{
	const struct placed_member *a = first, *b = second;

	return a->member.value != b->member.value ? ORDER(a->member.value, b->member.value)
						  : ORDER(a->index, b->index);
}

void graph_sort_members(struct graph *graph, type_id own_mark)
{
	/* By a member's old place in the graph, its new index in its struct. */
	SCOPED uint32_t *new_index = NEW(uint32_t, graph->members.count);
	SCOPED VEC(struct placed_member) sorted = {0};

	EACH (type, &graph->types) {
		sorted.count = 0;
		for (uint32_t i = 0; type->kind == KIND_STRUCT && i < type->count; i++)
			vec_push(&sorted, {graph_members(graph, type)[i], i});
		vec_sort(&sorted, compare_places);
		for (uint32_t i = 0; i < sorted.count; i++) {
			graph_members(graph, type)[i] = sorted.items[i].member;
			new_index[type->first + sorted.items[i].index] = i;
		}
	}
	/* A declaration tag knows its member by index. */
	EACH (tag, &graph->types) {
		if (tag->kind != KIND_DECL_TAG || (tag->ref & CHILD_TYPE) != own_mark)
			continue;
		const struct type *target = graph_type(graph, tag->ref & ~CHILD_TYPE);
		uint64_t *index = &graph_members(graph, tag)->value;

		if (tag->encoding == TAG_ON_TYPE && target->kind == KIND_STRUCT &&
		    *index < target->count)
			*index = new_index[target->first + *index];
	}
}

uint64_t type_digest(const struct graph *graph, const struct type *type)
{
	uint64_t digest = hash_add(hash_add(type->kind, type->size), (uint64_t)type->name << 8);

	for (uint32_t i = 0; kind_has_tag(type->kind) && i < type->count; i++)
		digest = hash_add(digest, graph_members(graph, type)[i].name);
	return digest;
}

uint64_t *graph_digests(const struct graph *graph, int depth)
{
	const uint32_t count = graph->types.count;
	uint64_t *digests = NEW(uint64_t, count);

	for (type_id id = 1; depth >= 0 && id < count; id++)
		digests[id] = type_digest(graph, graph_type(graph, id));
	while (depth-- > 0) {
		SCOPED uint64_t *shallower = memory_copy(digests, count * sizeof *digests);

		for (type_id id = 1; id < count; id++) {
			const struct type *type = graph_type(graph, id);

			digests[id] = hash_add(digests[id], shallower[type->ref]);
			for (uint32_t i = 0; type->kind != KIND_ARRAY && i < type->count; i++) {
				const struct member *member = &graph_members(graph, type)[i];

				digests[id] = hash_add(digests[id],
						       member->value + shallower[member->type]);
			}
		}
	}
	return digests;
}
