#include "common/format/machcpu.h"

static bool is_named(const struct strings *strings, string_id name, const char *text)
{
	return name && strcmp(string_text(strings, name), text) == 0;
}

static bool has_member(const struct graph *graph, const struct strings *strings,
		       const struct type *record, const char *name)
{
	for (uint32_t i = 0; i < record->count; i++)
		if (is_named(strings, graph_members(graph, record)[i].name, name))
			return true;
	return false;
}

/* NULL unless `type` is `struct cpu` and ends in a member of that name. */
static const struct member *end_of_cpu(const struct graph *graph, const struct strings *strings,
				       const struct type *type, const char *name)
{
	if (type->kind != KIND_STRUCT || !type->count || !is_named(strings, type->name, "cpu"))
		return NULL;
	const struct member *last = &graph_members(graph, type)[type->count - 1];

	return is_named(strings, last->name, name) ? last : NULL;
}

static type_id find_machcpu(struct graph *graph, const struct strings *strings)
{
	const struct type forward = {.kind = KIND_FORWARD,
				     .encoding = KIND_STRUCT,
				     .name = string_intern(strings, "machcpu")};

	for (type_id id = 1; id < graph->types.count; id++)
		if (type_name_key(graph_type(graph, id)) == type_name_key(&forward) &&
		    graph_type(graph, id)->visibility != HIDDEN)
			return id;
	return graph_add(graph, forward);
}

static void append(struct graph *graph, const struct strings *strings, type_id id)
{
	const type_id machcpu = find_machcpu(graph, strings);
	struct type *cpu = graph_type(graph, id);
	const uint32_t first = graph->members.count;

	for (uint32_t i = 0; i < cpu->count; i++) {
		const struct member member = graph_members(graph, cpu)[i];

		vec_push(&graph->members, member);
	}
	vec_push(&graph->members, {cpu->size * 8, string_intern(strings, "cpu_m"), machcpu});
	cpu->first = first;
	cpu->count++;
}

void machcpu_append(struct graph *graph, const struct strings *strings, uint8_t pointer_size)
{
	struct gauge gauge = {.graph = graph, .pointer_size = pointer_size};

	for (type_id id = 1; id < graph->types.count; id++) {
		const struct type *type = graph_type(graph, id);
		const struct member *pad = end_of_cpu(graph, strings, type, "cpu_m_pad");

		if (pad && gauge_size(&gauge, pad->type) == pointer_size &&
		    has_member(graph, strings, type, "cpu_cyclic") &&
		    !has_member(graph, strings, type, "cpu_m")) {
			append(graph, strings, id);
			break;
		}
	}
	gauge_free(&gauge);
}

const struct member *machcpu_member(const struct graph *graph, const struct strings *strings,
				    const struct type *record)
{
	const struct member *last = end_of_cpu(graph, strings, record, "cpu_m");

	return last && last->value == record->size * 8 ? last : NULL;
}

void machcpu_hide_forward(const struct graph *graph, const struct strings *strings)
{
	EACH (type, &graph->types) {
		const struct member *member = machcpu_member(graph, strings, type);

		if (member && graph_type(graph, member->type)->kind == KIND_FORWARD)
			graph_type(graph, member->type)->visibility = HIDDEN;
	}
}
