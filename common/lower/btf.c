/* What BTF's records, or the kernel's verifier, would not take of one unit. See also verifier.c. */
#include <inttypes.h>
#include <stdio.h>

#include "common/format/btf.h"
#include "common/lower/pass.h"

enum { MAX_STEPS = 64 };

static void replace_with_bytes(const struct pass *pass, type_id id)
{
	const struct type old = *graph_type(pass->graph, id);
	const struct type bytes = old.size ? pass_bytes(pass, old.size) : (struct type){0};

	pass_lose(pass, LOSS_TYPE,
		  "BTF has no kind for '%s%s', which is written as %" PRIu64 " plain bytes",
		  type_keyword(&old), pass_text(pass, old.name), old.size);
	*graph_type(pass->graph, id) = bytes;
}

/* A float is known by its size alone, so its encoding must not set it apart from a base's. */
static bool lower_float(const struct pass *pass, struct type *type)
{
	if (type->encoding >= FLOAT_COMPLEX && type->encoding <= FLOAT_LAST &&
	    type->encoding != FLOAT_LONG_DOUBLE)
		return false;
	type->encoding = type->size == 2   ? FLOAT_HALF
			 : type->size == 4 ? FLOAT_SINGLE
			 : type->size == 8 ? FLOAT_DOUBLE
					   : FLOAT_LONG_DOUBLE;
	if (pass->keeps->floats_are_integers) {
		*type = (struct type){.kind = KIND_INTEGER,
				      .name = type->name,
				      .size = type->size,
				      .bits = (uint16_t)(type->size * 8)};
		return type->size && type->size <= 16 && !(type->size & (type->size - 1));
	}
	return type->size == 2 || (type->size && type->size <= 16 && type->size % 4 == 0);
}

/* An integer may have one flag, and pahole never sets that of `char`. */
static bool lower_scalar(const struct pass *pass, struct type *type)
{
	if (type->kind == KIND_FLOAT)
		return lower_float(pass, type);
	if (type->kind == KIND_INTEGER) {
		type->encoding &= type->encoding & INTEGER_BOOL ? INTEGER_BOOL : INTEGER_SIGNED;
		type->bits = (uint16_t)(type->size * 8);
		type->bit_offset = 0;
		return type->size <= 16 && !(type->size & (type->size - 1));
	}
	if (type->kind == KIND_ENUM)
		return type->size && type->size <= 8 && !(type->size & (type->size - 1));
	return !type->size;
}

/* ---- Arrays ---- */

/* The array as one of a single dimension, as far as its count allows. */
static struct type flatten(const struct graph *graph, struct type array)
{
	for (int steps = 0; steps < MAX_STEPS; steps++) {
		const struct type *row = graph_type(graph, array.ref);
		uint64_t count;

		if (row->kind != KIND_ARRAY ||
		    __builtin_mul_overflow(array.size, row->size, &count) || count > UINT32_MAX)
			break;
		array.size = count;
		array.ref = row->ref;
	}
	return array;
}

static bool wants_flat(const struct pass *pass, type_id id)
{
	return pass->keeps->flattens_arrays ||
	       map_get(&pass->lowering->flat_counts,
		       flatten(pass->graph, *graph_type(pass->graph, id)).size);
}

static void flatten_arrays(struct pass *pass)
{
	struct graph *graph = pass->graph;
	const uint32_t count = graph->types.count;
	SCOPED index_list chosen = {0};

	for (pass->subject = 1; pass->subject < count; pass->subject++) {
		type_id id = pass->subject;

		if (graph_type(graph, id)->kind != KIND_ARRAY ||
		    graph_type(graph, graph_type(graph, id)->ref)->kind != KIND_ARRAY)
			continue;
		pass_forbid_caching(pass);
		if (wants_flat(pass, id)) {
			vec_push(&chosen, id);
			continue;
		}
		/* It keeps its rows as they are, even if one is flattened where it stands alone. */
		for (int steps = 0; steps < MAX_STEPS; steps++) {
			const struct type row = *graph_type(graph, graph_type(graph, id)->ref);

			if (row.kind != KIND_ARRAY ||
			    graph_type(graph, row.ref)->kind != KIND_ARRAY)
				break;
			const type_id copy = graph_add(graph, row);

			id = graph_type(graph, id)->ref = copy;
		}
	}
	EACH (id, &chosen)
		*graph_type(graph, *id) = flatten(graph, *graph_type(graph, *id));
}

/* ---- Qualifiers ---- */

static uint32_t qualifier_bit(uint8_t kind)
{
	return 1U << (kind - KIND_VOLATILE);
}

/* Returns what lies under the qualifiers at `id`, which are added to `*set`. */
static type_id strip_qualifiers(const struct graph *graph, type_id id, uint32_t *set)
{
	for (int steps = 0; steps < MAX_STEPS && kind_is_qualifier(graph_type(graph, id)->kind);
	     steps++) {
		*set |= qualifier_bit(graph_type(graph, id)->kind);
		id = graph_type(graph, id)->ref;
	}
	return id;
}

/*
 * A base may have qualifiers in the compiler's order, and GCC's on an array as well as on its
 * elements. The converter gives a module's in one form, so the base's are restated to match.
 */
static void order_qualifiers(const struct pass *pass, type_id id)
{
	static const uint8_t inside_out[] = {KIND_CONST, KIND_VOLATILE, KIND_RESTRICT};
	struct graph *graph = pass->graph;
	struct type rows[MAX_STEPS];
	uint32_t set = 0, rank = 0;
	type_id inner = strip_qualifiers(graph, id, &set);

	if (inner == graph_type(graph, id)->ref && graph_type(graph, inner)->kind != KIND_ARRAY)
		return;
	for (; rank < MAX_STEPS && graph_type(graph, inner)->kind == KIND_ARRAY; rank++) {
		rows[rank] = *graph_type(graph, inner);
		inner = strip_qualifiers(graph, rows[rank].ref, &set);
	}
	/* It is a cycle, which the merger reports. */
	if (rank == MAX_STEPS || kind_is_qualifier(graph_type(graph, inner)->kind))
		return;
	for (size_t i = 0; i < COUNT_OF(inside_out); i++)
		if (set & qualifier_bit(inside_out[i]))
			inner = graph_add(graph,
					  (struct type){.kind = inside_out[i], .ref = inner});
	while (rank--) {
		rows[rank].ref = inner;
		inner = graph_add(graph, rows[rank]);
	}
	*graph_type(graph, id) = vec_pop(&graph->types);
}

/* ---- Members ---- */

static void lose_member(const struct pass *pass, const struct type *record,
			const struct member *member, const char *fate)
{
	pass_lose(pass, LOSS_TYPE, "%s of %s%s %s", pass_text(pass, member->name),
		  type_keyword(record), pass_text(pass, record->name), fate);
}

/* A member states a bit-field's width, where its offset leaves room. Else its type must. */
static void lower_bit_field(struct pass *pass, const struct type *record, struct member *member,
			    bool has_room)
{
	struct type slice = *graph_type(pass->graph, member->type);
	struct type base = *graph_type(pass->graph, gauge_resolve(&pass->gauge, slice.ref));
	const bool is_wide_enum = base.kind == KIND_ENUM && slice.bits > BTF_MAX_ENUM_BITS;

	if (has_room && !is_wide_enum && !slice.bit_offset)
		return;
	/* If it is no bit-field that C could have, verifier.c leaves it out. */
	has_room |= !slice.bits || slice.bits > bits_in(base.size) ||
		    (base.kind != KIND_INTEGER && base.kind != KIND_ENUM);
	pass_forbid_caching(pass);
	member->value += slice.bit_offset;
	slice.bit_offset = 0;
	if (base.kind == KIND_ENUM && (is_wide_enum || !has_room)) {
		lose_member(pass, record, member,
			    "is a bit-field that BTF can hold only as an integer");
		base = (struct type){.kind = KIND_INTEGER,
				     .encoding = base.encoding,
				     .size = 8,
				     .bits = 64,
				     .name = string_intern(pass->lowering->strings,
							   base.encoding
								   ? "long long int"
								   : "long long unsigned int")};
		slice.ref = graph_add(pass->graph, base);
	}
	base.bits = slice.bits;
	base.visibility = HIDDEN;
	base.flags = TYPE_BIT_FIELD;
	member->type = graph_add(pass->graph, has_room ? slice : base);
}

/* BTF states a width at the member. CTF may state it behind a typedef, or only by an offset. */
static void expose_width(struct pass *pass, struct member *member)
{
	type_id id = member->type;

	for (int steps = 0; steps < MAX_STEPS && graph_type(pass->graph, id)->kind != KIND_SLICE &&
			    kind_is_alias(graph_type(pass->graph, id)->kind);
	     steps++)
		id = graph_type(pass->graph, id)->ref;
	const struct type type = *graph_type(pass->graph, id);

	if (type.kind == KIND_SLICE)
		member->type = id;
	else if (type.kind == KIND_INTEGER && member->value % 8)
		member->type = graph_add(pass->graph, slice_of(member->type, type.bits));
}

/*
 * In a struct that has bit-fields, the verifier takes any enum for one of 32 bits unless its width
 * is stated. So it would refuse a smaller one near the end.
 */
static void state_last_enum_widths(struct pass *pass, const struct type *record)
{
	struct member *members = graph_members(pass->graph, record);

	for (uint32_t i = record->count;
	     i-- > 0 && members[i].value + BTF_MAX_ENUM_BITS > bits_in(record->size);) {
		const struct type type =
			*graph_type(pass->graph, gauge_resolve(&pass->gauge, members[i].type));

		if (type.kind == KIND_ENUM && type.size < 4 && members[i].value % 8 == 0 &&
		    graph_type(pass->graph, members[i].type)->kind != KIND_SLICE)
			members[i].type = graph_add(
				pass->graph, slice_of(members[i].type, (uint16_t)(type.size * 8)));
	}
}

static void lower_record(struct pass *pass, type_id id, bool has_floats)
{
	struct graph *graph = pass->graph;
	struct type record = *graph_type(graph, id);
	struct member *members = graph_members(graph, &record);
	bool has_widths = false;

	while (record.count && members[record.count - 1].value > UINT32_MAX)
		lose_member(pass, &record, &members[--record.count],
			    "lies beyond BTF's 32-bit offsets, so it is left out");
	graph_type(graph, id)->count = record.count;
	for (struct member *member = members; member < members + record.count; member++) {
		if (pass->unit->role != UNIT_COMPILED)
			expose_width(pass, member);
		if (graph_type(graph, member->type)->kind == KIND_SLICE) {
			lower_bit_field(pass, &record, member,
					members[record.count - 1].value >> BTF_WIDTH_SHIFT == 0);
			has_widths |= graph_type(graph, member->type)->kind == KIND_SLICE;
			continue;
		}
		if (!has_floats || member->value % 64 == 0)
			continue;
		const struct type type =
			*graph_type(graph, gauge_resolve(&pass->gauge, member->type));

		if (type.kind == KIND_FLOAT &&
		    member->value / 8 % MIN(type.size, pass->lowering->target.pointer_size)) {
			lose_member(
				pass, &record, member,
				"is a float off its alignment, so it is written as plain bytes");
			member->type = graph_add(graph, pass_bytes(pass, type.size));
		}
	}
	if (has_widths)
		state_last_enum_widths(pass, &record);
}

static void fill_names(const struct pass *pass, const struct type *function)
{
	struct member *parameters = graph_members(pass->graph, function);

	for (uint32_t i = 0; i < function->count; i++) {
		char name[sizeof "arg4294967295"];

		if (parameters[i].name)
			continue;
		snprintf(name, sizeof name, "arg%" PRIu32, i);
		parameters[i].name = string_intern(pass->lowering->strings, name);
	}
}

static bool lacks_names(const struct graph *graph, const struct type *function)
{
	for (uint32_t i = 0; i < function->count; i++)
		if (!graph_members(graph, function)[i].name)
			return true;
	return false;
}

/* From DWARF each function has a type of its own. Others may share theirs with pointers. */
static bool *find_shared_types(const struct pass *pass)
{
	const struct graph *graph = pass->graph;
	bool *is_shared = NEW(bool, graph->types.count);

	EACH (type, &graph->types)
		if (type->kind != KIND_DECL_TAG)
			is_shared[type->ref] = true;
	return is_shared;
}

/* The kernel refuses a function whose parameters have no names, or whose type is a typedef. */
static void name_parameters(struct pass *pass)
{
	struct graph *graph = pass->graph;
	SCOPED bool *is_shared = pass->unit->role == UNIT_COMPILED ? NULL : find_shared_types(pass);
	const uint32_t known = is_shared ? graph->types.count : 0;

	EACH (symbol, &pass->unit->symbols) {
		type_id *referenced = &symbol->type;

		if (symbol->kind != SYMBOL_FUNCTION)
			continue;
		for (int steps = 0;
		     steps < MAX_STEPS && graph_type(graph, *referenced)->kind == KIND_DECL_TAG;
		     steps++)
			referenced = &graph_type(graph, *referenced)->ref;
		const type_id id = gauge_resolve(&pass->gauge, *referenced);
		const struct type function = *graph_type(graph, id);

		if (function.kind != KIND_FUNCTION)
			continue;
		*referenced = id;
		if (id < known && is_shared[id] && lacks_names(graph, &function)) {
			SCOPED struct member *parameters =
				memory_copy(graph_members(graph, &function),
					    function.count * sizeof *parameters);

			*referenced = graph->types.count;
			fill_names(pass,
				   graph_type(graph, graph_add_copy(graph, function, parameters)));
		} else {
			fill_names(pass, &function);
		}
	}
}

void lower_to_btf(struct pass *pass)
{
	struct graph *graph = pass->graph;
	bool has_floats = false;

	for (type_id id = 1; id < graph->types.count; id++) {
		const uint8_t kind = graph_type(graph, id)->kind;

		pass->subject = id;
		if ((kind <= KIND_FLOAT || kind == KIND_ENUM) &&
		    !lower_scalar(pass, graph_type(graph, id)))
			replace_with_bytes(pass, id);
		else if (kind_is_qualifier(kind) && pass->unit->role != UNIT_COMPILED)
			order_qualifiers(pass, id);
		has_floats |= kind == KIND_FLOAT;
	}
	if (pass->keeps->flattens_arrays || pass->lowering->flat_counts.count)
		flatten_arrays(pass);
	for (pass->subject = 1; pass->subject < graph->types.count; pass->subject++)
		if (kind_is_record(graph_type(graph, pass->subject)->kind))
			lower_record(pass, pass->subject, has_floats);
	name_parameters(pass);
}
