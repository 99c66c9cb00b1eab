/* Replaces the types that CTF can state and C cannot with others of the same size. */
#include <inttypes.h>

#include "common/base/text.h"
#include "inspect/header/plan.h"

static const char *integer_by_size(const struct type *type)
{
	static const char *const names[][2] = {
		{"unsigned char", "signed char"},  {"unsigned short", "short"},
		{"unsigned int", "int"},	   {"unsigned long long", "long long"},
		{"unsigned __int128", "__int128"},
	};

	for (unsigned i = 0; i < COUNT_OF(names); i++)
		if (type->size == 1U << i)
			return names[i][type->encoding & INTEGER_SIGNED];
	return NULL;
}

/* In bytes: 32-bit targets have no __int128. */
static uint16_t widest_integer(const struct types *types)
{
	return types->pointer_size == 4 ? 8 : 16;
}

static const char *integer_spelling(const struct plan *plan, const struct type *type)
{
	const struct types *types = plan->types;
	const char *name = string_text(types->strings, type->name);
	const char *first_long = strstr(name, "long");

	if (type->size == 1 && (type->encoding & INTEGER_BOOL))
		return "_Bool";
	if (type->size == 1 && strcmp(name, "char") == 0)
		return "char";
	if (type->size == types->pointer_size && first_long && !strstr(first_long + 1, "long") &&
	    !plan->is_for_narrow_kernel)
		return type->encoding & INTEGER_SIGNED ? "long" : "unsigned long";
	return type->size <= widest_integer(types) ? integer_by_size(type) : NULL;
}

/* The size of `long double` is the target's affair, so there the name has to be believed. */
static const char *float_spelling(const struct types *types, const struct type *type)
{
	const char *name = string_text(types->strings, type->name);
	const bool is_complex = type_is_complex(type);
	const uint64_t part = is_complex ? type->size / 2 : type->size;

	if (type->size % 2)
		return NULL;
	if (part == 4)
		return is_complex ? "_Complex float" : "float";
	if (part == 8)
		return is_complex ? "_Complex double" : "double";
	if ((part == 12 || part == 16) && (strstr(name, "long double") || !strcmp(name, "complex")))
		return is_complex ? "_Complex long double" : "long double";
	return NULL;
}

const char *base_type_spelling(const struct plan *plan, const struct type *type)
{
	if (type->kind == KIND_UNKNOWN || !type->size)
		return "void";
	return type->kind == KIND_FLOAT ? float_spelling(plan->types, type)
					: integer_spelling(plan, type);
}

static bool enum_size_is_usable(const struct graph *graph, const struct type *type)
{
	int64_t least = 0, most = 0;

	if (type->size != 1 && type->size != 2)
		return type->size == 4 || type->size == 8;
	const int64_t range = (int64_t)1 << (8 * type->size);

	for (uint32_t i = 0; i < type->count; i++) {
		least = MIN(least, (int64_t)graph_members(graph, type)[i].value);
		most = MAX(most, (int64_t)graph_members(graph, type)[i].value);
	}
	return least ? least >= -range / 2 && most < range / 2 : most < range;
}

struct repairer {
	struct plan *plan;
	struct types *types;
	const struct warning_sink *warnings;
};

/* A struct without members, which padding will fill. */
static struct type opaque(string_id name, uint64_t size)
{
	return (struct type){.kind = KIND_STRUCT, .visibility = HIDDEN, .name = name, .size = size};
}

static void repair_function(const struct repairer *repairer, type_id id)
{
	struct types *types = repairer->types;
	const type_id result = types_get(types, id)->ref;
	const uint8_t result_kind = types_resolve(types, result)->kind;

	/* A vector, or a type that CTF lacks, is stored as an array. */
	if (result_kind == KIND_ARRAY || result_kind == KIND_FUNCTION) {
		const type_id stand_in =
			graph_add(&types->graph, opaque(types_get(types, result)->name,
							types_size(types, result)));

		types_get(types, id)->ref = stand_in;
	}
	for (uint32_t edge = 1; edge <= types_get(types, id)->count; edge++) {
		type_id *parameter = graph_edge(&types->graph, id, edge);
		const struct type *type = types_resolve(types, *parameter);

		if (type->kind <= KIND_FLOAT && !layout_is_complete(&types->layout, *parameter))
			*parameter = repairer->plan->unknown_parameter;
	}
}

/* Where the format keeps 32 bits, the top one of a wider enum's value may or may not be a sign. */
static void drop_unsure_enumerators(const struct repairer *repairer, type_id id)
{
	const struct types *types = repairer->types;
	struct type *type = types_get(types, id);
	struct member *members = graph_members(&repairer->types->graph, type);
	uint32_t kept = 0;

	if (type->kind != KIND_ENUM || type->size <= 4 || types->format->keeps.wide_enumerators)
		return;
	for (uint32_t i = 0; i < type->count; i++) {
		if ((int64_t)members[i].value >= 0)
			members[kept++] = members[i];
		else
			warn_about(repairer->warnings, ERROR_INPUT, types->path,
				   "%s of %s is left out: it may be %" PRId64 " or %" PRIu32,
				   text_shown(types->strings, members[i].name),
				   types_mention(types, id), (int64_t)members[i].value,
				   (uint32_t)members[i].value);
	}
	type->count = kept;
}

static bool is_integral(const struct types *types, type_id id)
{
	const struct type *type = types_resolve(types, id);

	return type->size && (type->kind == KIND_INTEGER || type->kind == KIND_ENUM);
}

static void repair_type(const struct repairer *repairer, type_id id)
{
	struct types *types = repairer->types;
	struct type *type = types_get(types, id);

	drop_unsure_enumerators(repairer, id);
	if (kind_is_base(type->kind) && !base_type_spelling(repairer->plan, type))
		*type = opaque(type->name, type->size);
	else if (type->kind == KIND_ENUM && !enum_size_is_usable(&types->graph, type))
		type->size = 4;
	else if (type->kind == KIND_ARRAY && !layout_is_complete(&types->layout, type->ref))
		*type = (struct type){.kind = KIND_ARRAY, .ref = repairer->plan->byte_type};
	else if (type->kind == KIND_RESTRICT && types_resolve(types, id)->kind != KIND_POINTER)
		type->kind = KIND_CONST;
	else if (type->kind == KIND_SLICE && !is_integral(types, type->ref))
		type->ref = repairer->plan->wide_type;
	else if (type->kind == KIND_FUNCTION)
		repair_function(repairer, id);
}

/*
 * With -fms-extensions, an unnamed member may be a struct that has a name. An anonymous copy gives
 * the same access in standard C:
 *
 *	struct file { struct head; };		struct file { struct { int users; }; };
 */
static bool untag_embedded_records(struct types *types, struct error *err)
{
	struct graph *graph = &types->graph;
	SCOPED struct map copies = {0};

	EACH (id, &types->order) {
		const struct type holder = *types_get(types, *id);

		for (uint32_t i = 0; kind_is_record(holder.kind) && i < holder.count; i++) {
			struct member *member = &graph_members(graph, &holder)[i];
			const type_id bare = types_bare(types, member->type);
			struct type held = *types_get(types, bare);

			if (member->name || !kind_is_record(held.kind) ||
			    (!held.name && types_get(types, member->type)->kind != KIND_TYPEDEF))
				continue;
			type_id *copy = map_at(&copies, bare);
			SCOPED struct member *members =
				*copy ? NULL
				      : memory_copy(graph_members(graph, &held),
						    held.count * sizeof *members);

			held.name = NO_NAME;
			member->type = *copy ? *copy : graph->types.count;
			if (!*copy)
				*copy = graph_add_copy(graph, held, members);
		}
	}
	return !copies.count || types_measure(types, err);
}

static type_id add_unsigned(struct types *types, uint16_t size)
{
	return graph_add(
		&types->graph,
		(struct type){.kind = KIND_INTEGER, .size = size, .bits = (uint16_t)(size * 8)});
}

bool plan_repair(struct plan *plan, const struct warning_sink *warnings, struct error *err)
{
	struct types *types = plan->types;
	struct repairer repairer = {.plan = plan, .types = types, .warnings = warnings};

	plan->byte_type = add_unsigned(types, 1);
	plan->wide_type = add_unsigned(types, 8);
	plan->widest_type = add_unsigned(types, widest_integer(types));
	plan->unknown_parameter = graph_add(&types->graph, (struct type){.kind = KIND_POINTER});
	EACH (id, &types->order)
		repair_type(&repairer, *id);
	return types_measure(types, err) && untag_embedded_records(types, err);
}
