#include "common/format/machcpu.h"
#include "common/lower/pass.h"

enum row {
	ROW_LONG,
	ROW_UNSIGNED_LONG,
	ROW_UNSIGNED_INT,
	ROW_SIGNED_CHAR,
	ROW_CHAR,
	ROW_UNSIGNED_CHAR,
	ROW_INT
};
enum { AS_POINTER = 0 };

static const struct base_type {
	const char *gnu, *sun_family, *other; /* `sun` is a macro on illumos */
	uint8_t size;
} base_types[] = {
	[ROW_LONG] = {"long int", "long", NULL, AS_POINTER},
	[ROW_UNSIGNED_LONG] = {"long unsigned int", "unsigned long", NULL, AS_POINTER},
	[ROW_UNSIGNED_INT] = {"unsigned int", "unsigned int", "unsigned", 4},
	[ROW_SIGNED_CHAR] = {"signed char", "signed char", NULL, 1},
	[ROW_CHAR] = {"char", "char", NULL, 1},
	[ROW_UNSIGNED_CHAR] = {"unsigned char", "unsigned char", NULL, 1},
	[ROW_INT] = {"int", "int", NULL, 4},
	{"_Bool", "_Bool", "bool", 1},
	{"short int", "short", NULL, 2},
	{"short unsigned int", "unsigned short", NULL, 2},
	{"long long int", "long long", NULL, 8},
	{"long long unsigned int", "unsigned long long", NULL, 8},
	{"__int128", "__int128", NULL, 16},
	{"__int128 unsigned", "__int128 unsigned", "unsigned __int128", 16},
	{"_Float128", "_Float128", "__float128", 16},
};

_Static_assert(COUNT_OF(base_types) <= MAX_BASE_TYPES, "a name for each");

void lowering_init(struct lowering *lowering, const struct strings *strings, struct target target)
{
	*lowering = (struct lowering){
		.strings = strings, .target = target, .keeps = target.format->keeps};
	for (uint32_t row = 0; row < COUNT_OF(base_types); row++) {
		const struct base_type *base = &base_types[row];
		const string_id gnu = string_intern(strings, base->gnu);
		const string_id sun_family = string_intern(strings, base->sun_family);

		*map_at(&lowering->spellings, gnu) = row + 1;
		*map_at(&lowering->spellings, sun_family) = row + 1;
		if (base->other)
			*map_at(&lowering->spellings, string_intern(strings, base->other)) =
				row + 1;
		lowering->names[row] = target.format->dialect.has_sun_spelling ? sun_family : gnu;
	}
}

static bool is_spelling_of(const struct base_type *base, const char *name)
{
	return strcmp(name, base->gnu) == 0 || strcmp(name, base->sun_family) == 0 ||
	       (base->other && strcmp(name, base->other) == 0);
}

bool spell_one_base_type(const char *a, const char *b)
{
	for (uint32_t row = 0; row < COUNT_OF(base_types); row++)
		if (is_spelling_of(&base_types[row], a))
			return is_spelling_of(&base_types[row], b);
	return false;
}

/* What a glance at BTF's arrays tells of its producer. */
struct array_style {
	bool has_int_index, has_rows;
};

static inline void note_array(struct array_style *style, const struct graph *graph,
			      const struct type *array, string_id int_name)
{
	style->has_int_index |=
		graph_type(graph, graph_members(graph, array)->type)->name == int_name;
	style->has_rows |= graph_type(graph, array->ref)->kind == KIND_ARRAY;
}

/* pahole indexes arrays with `int`, and before 1.32 it wrote no array of arrays. */
static bool may_flatten(struct array_style style)
{
	return style.has_int_index && !style.has_rows;
}

bool graph_flattens_arrays(const struct graph *graph, const struct strings *strings,
			   const struct format *format)
{
	const string_id name = string_intern(strings, base_types[ROW_INT].gnu);
	struct array_style style = {0};

	EACH (type, &graph->types)
		if (type->kind == KIND_ARRAY)
			note_array(&style, graph, type, name);
	return format->dialect.obeys_verifier && may_flatten(style);
}

void lowering_follow_base(struct lowering *lowering, const struct graph *base)
{
	const string_id int_name = lowering->names[ROW_INT];
	const string_id double_name = string_intern(lowering->strings, "double");
	struct array_style style = {0};
	uint32_t spelt = 0; /* rows, as bits */

	EACH (type, &base->types) {
		if (type->kind == KIND_ARRAY) {
			note_array(&style, base, type, int_name);
			if (!style.has_rows)
				*map_at(&lowering->flat_counts, type->size) = true;
		}
		if (!kind_is_base(type->kind))
			continue;
		const uint32_t row = map_get(&lowering->spellings, type->name);

		if (row && !(spelt >> row & 1))
			lowering->names[row - 1] = type->name;
		spelt |= 1U << row;
		lowering->keeps.floats_are_integers |=
			type->kind == KIND_INTEGER && type->name == double_name;
	}
	lowering->keeps.spelling = false;
	lowering->keeps.int_indexes |= style.has_int_index;
	if (!may_flatten(style))
		map_clear(&lowering->flat_counts);
}

void lowering_free(struct lowering *lowering)
{
	map_free(&lowering->spellings);
	map_free(&lowering->flat_counts);
}

static void respell(struct pass *pass, struct type *type)
{
	const uint32_t row = map_get(&pass->lowering->spellings, type->name);

	if (row && !pass->keeps->spelling)
		type->name = pass->names[row - 1];
	if (!row && type->kind == KIND_INTEGER && !(type->flags & TYPE_BIT_FIELD) &&
	    name_is_bit_int(pass_text(pass, type->name))) {
		type->flags |= TYPE_BIT_PRECISE;
		pass->has_bit_ints = true;
	}
	if (type->kind == KIND_INTEGER && (type->encoding & INTEGER_BOOL))
		type->encoding = INTEGER_BOOL |
				 (pass->format->dialect.has_sun_spelling ? INTEGER_SIGNED : 0);
}

static struct type whole_integer(string_id name, uint8_t encoding, uint64_t size)
{
	return (struct type){.kind = KIND_INTEGER,
			     .name = name,
			     .encoding = encoding,
			     .size = size,
			     .bits = (uint16_t)(size * 8)};
}

struct type pass_bytes(const struct pass *pass, uint64_t size)
{
	struct graph *graph = pass->graph;
	const uint8_t encoding = pass->format->dialect.obeys_verifier ? 0 : INTEGER_CHAR;
	const type_id byte = graph_add(
		graph, whole_integer(pass->lowering->names[ROW_UNSIGNED_CHAR], encoding, 1));

	return (struct type){.kind = KIND_ARRAY,
			     .ref = byte,
			     .size = size,
			     .first = pass->spare_index,
			     .count = 1};
}

static type_id index_type(struct pass *pass)
{
	if (pass->index_type)
		return pass->index_type;
	const enum row row = pass->keeps->int_indexes		      ? ROW_INT
			     : pass->format->dialect.has_sun_spelling ? ROW_LONG
								      : ROW_UNSIGNED_LONG;
	const struct type usual = whole_integer(
		pass->lowering->names[row], row == ROW_UNSIGNED_LONG ? 0 : INTEGER_SIGNED,
		row == ROW_INT ? base_types[row].size : pass->lowering->target.pointer_size);

	for (type_id id = 1; id < pass->graph->types.count; id++) {
		const struct type *type = graph_type(pass->graph, id);

		if (type->name == usual.name && type->kind == KIND_INTEGER &&
		    type->visibility == VISIBLE) {
			pass->has_odd_index =
				type->size != usual.size || type->encoding != usual.encoding;
			return pass->index_type = id;
		}
	}
	return pass->index_type = graph_add(pass->graph, usual);
}

static type_id enum_named(struct pass *pass, string_id name)
{
	for (type_id id = 1; !pass->has_enums && id < pass->graph->types.count; id++) {
		const struct type *type = graph_type(pass->graph, id);

		if (type->kind == KIND_ENUM && type->name && type->visibility != HIDDEN)
			*map_at(&pass->enums, string_known(pass->lowering->strings, type->name)) =
				id;
	}
	pass->has_enums = true;
	return map_get(&pass->enums, name);
}

/* The whole type of which a narrow integer is a part. Its name is all that tells. */
static struct type base_of_bit_field(const struct pass *pass, const struct type *field)
{
	const uint32_t row = map_get(&pass->lowering->spellings, field->name);

	if (!row) {
		const uint32_t unsigned_int = pass->lowering->names[ROW_UNSIGNED_INT];

		if (field->bits <= 32 && !field->encoding)
			return whole_integer(unsigned_int, 0, 4);
		struct type base = whole_integer(field->name, field->encoding,
						 MAX(field->size, slice_size(field->bits)));

		base.visibility = HIDDEN;
		return base;
	}
	const uint8_t size = base_types[row - 1].size;

	return whole_integer(field->name, field->encoding,
			     size == AS_POINTER ? pass->lowering->target.pointer_size : size);
}

static void bit_field_to_slice(struct pass *pass, type_id id)
{
	const struct type field = *graph_type(pass->graph, id);
	type_id base = map_get(&pass->lowering->spellings, field.name)
			       ? NO_TYPE
			       : enum_named(pass, field.name);

	if (!base)
		base = graph_add(pass->graph, base_of_bit_field(pass, &field));
	*graph_type(pass->graph, id) = (struct type){.kind = KIND_SLICE,
						     .ref = base,
						     .size = slice_size(field.bits),
						     .bits = field.bits,
						     .bit_offset = field.bit_offset};
}

/* FreeBSD states the size of the whole type; illumos, the bytes that the bits need. */
static void size_bit_field(const struct pass *pass, struct type *field)
{
	const struct type base = base_of_bit_field(pass, field);

	if (pass->keeps->bit_fields == BIT_FIELD_NARROW)
		field->size = (field->bits + 7U) / 8;
	else if (base.name == field->name && base.bits == field->bits && !field->bit_offset)
		*field = base;
	else
		field->size = base.size;
}

static uint8_t encoding_of_enum(const struct graph *graph, const struct type *type)
{
	for (uint32_t i = 0; type->kind == KIND_ENUM && i < type->count; i++)
		if ((int64_t)graph_members(graph, type)[i].value < 0)
			return INTEGER_SIGNED;
	return 0;
}

static void slice_to_bit_field(struct pass *pass, struct type *slice)
{
	const type_id base_id = gauge_resolve(&pass->gauge, slice->ref);
	const struct type *base = graph_type(pass->graph, base_id);
	const bool has_name = base->name && (base->kind == KIND_INTEGER || base->kind == KIND_ENUM);
	uint32_t *known = map_at(&pass->enum_encodings, base_id);

	if (!*known)
		*known = 1U + (base->kind == KIND_INTEGER ? base->encoding
							  : encoding_of_enum(pass->graph, base));
	const uint8_t encoding = (uint8_t)(*known - 1);

	*slice = (struct type){
		.kind = KIND_INTEGER,
		.visibility = HIDDEN,
		.flags = TYPE_BIT_FIELD,
		.name = has_name ? base->name
				 : pass->lowering->names[encoding ? ROW_INT : ROW_UNSIGNED_INT],
		.encoding = encoding,
		.size = has_name && !map_get(&pass->lowering->spellings, base->name) ? base->size
										     : 0,
		.bits = slice->bits,
		.bit_offset = slice->bit_offset,
	};
	size_bit_field(pass, slice);
}

/* GCC qualifies an array as well as its elements, which the Sun family's consumers trip over. */
static void drop_array_qualifier(const struct pass *pass, struct type *qualifier)
{
	enum { MAX_STEPS = 64 };
	const struct type *inner = graph_type(pass->graph, qualifier->ref);
	const struct type *array = NULL;

	for (int steps = 0; steps < MAX_STEPS; steps++) {
		if (inner->kind == KIND_ARRAY && !array)
			array = inner;
		if (array && inner->kind == qualifier->kind) {
			*qualifier = *array;
			return;
		}
		if (inner->kind != KIND_ARRAY && !kind_is_qualifier(inner->kind))
			return;
		inner = graph_type(pass->graph, inner->ref);
	}
}

/* The old inner qualifiers stay, since others may refer to them. */
static void order_qualifiers(const struct pass *pass, type_id id)
{
	enum { MAX_STEPS = 64, COUNT = 3 };
	static const uint8_t orders[2][COUNT] = {{KIND_RESTRICT, KIND_VOLATILE, KIND_CONST},
						 {KIND_CONST, KIND_VOLATILE, KIND_RESTRICT}};
	const uint8_t *from_outside = orders[pass->format->dialect.puts_const_outermost];
	struct graph *graph = pass->graph;
	bool is_present[KIND_COUNT] = {0};
	type_id inner = id;
	size_t place = 0;

	for (int steps = 0; kind_is_qualifier(graph_type(graph, inner)->kind); steps++) {
		const struct type *type = graph_type(graph, inner);

		if (steps == MAX_STEPS)
			return;
		while (place < COUNT && from_outside[place] != type->kind)
			place++;
		is_present[type->kind] = true;
		inner = type->ref;
	}
	if (place < COUNT)
		return;
	while (place--)
		if (is_present[from_outside[place]])
			inner = graph_add(graph,
					  (struct type){.kind = from_outside[place], .ref = inner});
	*graph_type(graph, id) = vec_pop(&graph->types);
}

static void lower_to_sun(struct pass *pass, struct type *type)
{
	if (type->kind == KIND_SLICE)
		slice_to_bit_field(pass, type);
	else if (type->flags & TYPE_BIT_FIELD)
		size_bit_field(pass, type);
	else if (kind_is_qualifier(type->kind))
		drop_array_qualifier(pass, type);
	else if (type->kind == KIND_FUNCTION && !type->count)
		type->flags = 0; /* `int (*)()` has no parameters there, rather than `...` alone */
	else if (type->kind == KIND_UNKNOWN)
		*type = (struct type){0};
}

/*
 * The Sun family flags plain `char` as signed on every machine, or DTrace and mdb would not take
 * `char *` for a string. The true sign shows in the names:
 *
 *	signed, as is usual on the machine	`signed char` is written as `char`
 *	unsigned				there is a `signed char` beside `char`
 *	signed, against the machine's default	`char` is written as `signed char`
 */
static void choose_names(struct pass *pass)
{
	const struct lowering *lowering = pass->lowering;
	const struct unit *unit = pass->unit;
	const bool is_usually_unsigned = lowering->target.char_is_unsigned;

	memcpy(pass->names, lowering->names, sizeof pass->names);
	if (!pass->format->dialect.signs_plain_char && !unit->is_from_sun)
		return;
	pass->char_sign =
		unit->is_from_sun
			? unit->char_sign
			: graph_char_sign(pass->graph, lowering->names[ROW_CHAR], unit->char_sign);
	if (!pass->char_sign)
		pass->char_sign = is_usually_unsigned ? CHAR_UNSIGNED : CHAR_SIGNED;
	if (!pass->format->dialect.signs_plain_char || pass->char_sign == CHAR_UNSIGNED)
		return;
	if (is_usually_unsigned)
		pass->names[ROW_CHAR] = pass->names[ROW_SIGNED_CHAR];
	else
		pass->names[ROW_SIGNED_CHAR] = pass->names[ROW_CHAR];
}

/* A bit-field keeps its true sign, by which readers extend its value. */
static void flag_plain_char(const struct pass *pass)
{
	const string_id *names = pass->lowering->names;
	const bool hides_sign = pass->format->dialect.signs_plain_char;
	bool has_char = false, has_signed_char = false;

	for (type_id id = 1; pass->char_sign && id < pass->graph->types.count; id++) {
		struct type *type = graph_type(pass->graph, id);

		if (type->kind != KIND_INTEGER || (type->flags & TYPE_BIT_FIELD))
			continue;
		has_signed_char |= type->name == names[ROW_SIGNED_CHAR];
		if (type->name != names[ROW_CHAR])
			continue;
		has_char = true;
		if (hides_sign)
			type->encoding = INTEGER_SIGNED | INTEGER_CHAR;
		else if (pass->char_sign == CHAR_UNSIGNED)
			type->encoding &= (uint8_t)~INTEGER_SIGNED;
	}
	pass->unit->char_sign = hides_sign && has_char ? pass->char_sign : CHAR_UNKNOWN;
	if (pass->unit->char_sign == CHAR_UNSIGNED && !has_signed_char &&
	    pass->unit->role != UNIT_BASE)
		graph_add(pass->graph,
			  whole_integer(names[ROW_SIGNED_CHAR], INTEGER_SIGNED | INTEGER_CHAR, 1));
}

/*
 * CTF has 32 bits for a value, and readers take them as signed. In an enum of 4 bytes, 0xffffffff
 * and -1 are the same bits. In a wider one they are not.
 */
static void narrow_enumerators(const struct pass *pass, struct type *type)
{
	struct member *members = graph_members(pass->graph, type);
	const bool is_wide = !type->size || type->size > 4;
	const uint64_t largest = type->size ? INT32_MAX : UINT32_MAX;
	uint32_t kept = 0;

	for (const struct member *member = members; member < members + type->count; member++) {
		const bool is_negative = type->encoding && (int64_t)member->value < 0;

		if (is_wide &&
		    (is_negative ? (int64_t)member->value < INT32_MIN : member->value > largest))
			pass_lose(pass, LOSS_ENUMERATOR, "%s of enum %s does not fit in 32 bits",
				  pass_text(pass, member->name), pass_text(pass, type->name));
		else
			members[kept++] = (struct member){(uint64_t)(int64_t)(int32_t)member->value,
							  member->name, NO_TYPE};
	}
	type->count = kept;
	type->encoding = 0;
}

/* CTF lets any integer have fewer bits than it has room for, or start at a later one. */
static bool is_bit_field(const struct pass *pass, const struct type *type)
{
	return (type->flags & TYPE_BIT_FIELD) ||
	       (pass->format->dialect.obeys_verifier && type->kind == KIND_INTEGER && type->size &&
		type->bits && (type->bit_offset || type->bits < type->size * 8));
}

static void give_index(struct pass *pass, type_id id)
{
	const type_id index = index_type(pass);

	*graph_edge(pass->graph, id, 1) = index;
	pass->subject = id;
	if (pass->has_odd_index)
		pass_forbid_caching(pass);
}

void lower_unit(const struct lowering *lowering, struct unit *unit, const struct losses *losses)
{
	struct graph *graph = &unit->graph;
	struct pass pass = {.lowering = lowering,
			    .graph = graph,
			    .gauge.graph = graph,
			    .format = lowering->target.format,
			    .keeps = &lowering->keeps,
			    .unit = unit,
			    .losses = losses,
			    .spare_index = graph->members.count};
	const bool obeys_verifier = pass.format->dialect.obeys_verifier;

	vec_push(&graph->members, {0});
	if (unit->role != UNIT_COMPILED)
		drop_unkept_facts(&pass);
	else if (lowering->extends_cpu)
		machcpu_append(graph, lowering->strings, lowering->target.pointer_size);
	choose_names(&pass);
	for (pass.subject = 1; pass.subject < graph->types.count; pass.subject++) {
		struct type *type = graph_type(graph, pass.subject);

		if (type->kind == KIND_INTEGER || type->kind == KIND_FLOAT)
			respell(&pass, type);
		else if (type->kind == KIND_ENUM && !pass.keeps->wide_enumerators)
			narrow_enumerators(&pass, type);
	}
	if (pass.has_bit_ints)
		lower_bit_ints(&pass);
	/* What is added for a slice is whole, even if `bits` is too small to count its size. */
	const type_id first_added = graph->types.count;

	for (type_id id = 1; id < graph->types.count; id++) {
		if (pass.keeps->bit_fields != BIT_FIELD_SLICE)
			lower_to_sun(&pass, graph_type(graph, id));
		else if (id < first_added && is_bit_field(&pass, graph_type(graph, id)))
			bit_field_to_slice(&pass, id);
		if (!obeys_verifier && graph_type(graph, id)->kind == KIND_ARRAY)
			give_index(&pass, id);
	}
	/*
	 * Leaving the Sun family, types take the other order, or they would not merge with others.
	 */
	for (type_id id = 1; (pass.format->dialect.puts_const_outermost || unit->is_from_sun) &&
			     id < graph->types.count;
	     id++)
		order_qualifiers(&pass, id);
	flag_plain_char(&pass);
	if (obeys_verifier)
		lower_to_btf(&pass);
	for (type_id id = 1; obeys_verifier && id < graph->types.count; id++)
		if (graph_type(graph, id)->kind == KIND_ARRAY)
			give_index(&pass, id);
	map_free(&pass.enums);
	map_free(&pass.enum_encodings);
	gauge_free(&pass.gauge);
}

enum char_sign graph_char_sign(const struct graph *graph, string_id char_name,
			       enum char_sign otherwise)
{
	EACH (type, &graph->types)
		if (type->name == char_name && type->kind == KIND_INTEGER)
			return type->encoding & INTEGER_SIGNED ? CHAR_SIGNED : CHAR_UNSIGNED;
	return otherwise;
}

uint8_t graph_implied_pointer_size(const struct graph *graph, const struct strings *strings)
{
	EACH (type, &graph->types) {
		if (type->kind != KIND_INTEGER || type->visibility != VISIBLE ||
		    type->bits != type->size * 8 || (type->size != 4 && type->size != 8))
			continue;
		const char *name = string_text(strings, type->name);

		for (enum row row = ROW_LONG; row <= ROW_UNSIGNED_LONG; row++)
			if (is_spelling_of(&base_types[row], name))
				return (uint8_t)type->size;
	}
	return 0;
}
