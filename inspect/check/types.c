/* Rules for type records. They are read as written; the model supplies sizes and places. */
#include <inttypes.h>

#include "common/base/text.h"
#include "common/format/machcpu.h"
#include "inspect/check/check.h"

enum { MAX_SLICE_BITS = 255 };

/* One type being checked. */
struct subject {
	struct checker *checker;
	const struct types *settled;
	const struct type *type;
	type_id id;
};

#define FAULT(subject, severity, rule, format, ...)                                                \
	check_report((subject)->checker, severity, rule, "%s: " format,                            \
		     types_mention((subject)->checker->types, (subject)->id), ##__VA_ARGS__)

static const char *shown(const struct subject *subject, string_id name)
{
	return text_shown(subject->checker->types->strings, name);
}

static const struct member *members_of(const struct subject *subject)
{
	return graph_members(&subject->checker->types->graph, subject->type);
}

/* NULL where that cannot be told: after a cycle, or in a parent that was not given. */
static const struct type *resolve(const struct subject *subject, type_id id)
{
	const struct types *types = subject->checker->types;

	if (!subject->settled)
		return NULL;
	id = types_bare(subject->settled, id);
	return id && !types_owner(types, id) ? NULL : types_get(subject->settled, id);
}

static void check_base_type(const struct subject *subject)
{
	const struct type *type = subject->type;
	const bool is_float = type->kind == KIND_FLOAT;

	if (type->bits > bits_in(type->size))
		FAULT(subject, SEVERITY_ERROR, "bits",
		      "%u bits do not fit in its %" PRIu64 " bytes", type->bits, type->size);
	if (is_float ? !type->encoding || type->encoding > FLOAT_LAST
		     : type->encoding >= 2 * INTEGER_VARARGS)
		FAULT(subject, SEVERITY_ERROR, "encoding", "the encoding 0x%x is unknown",
		      type->encoding);
	if (check_is_for_libctf(subject->checker) && !is_float && type->visibility == HIDDEN &&
	    type->bits && type->bits < bits_in(type->size))
		FAULT(subject, SEVERITY_WARNING, "bits",
		      "it is a bit-field but no slice, so gdb loses its width");
}

static void check_slice(const struct subject *subject)
{
	const struct type *type = subject->type, *base = resolve(subject, type->ref);

	if (type->bits > MAX_SLICE_BITS || type->bit_offset > MAX_SLICE_BITS)
		FAULT(subject, SEVERITY_ERROR, "slice",
		      "its %u bits at offset %u exceed the limit of 255", type->bits,
		      type->bit_offset);
	else if (base && base->kind != KIND_INTEGER && base->kind != KIND_ENUM)
		FAULT(subject, SEVERITY_ERROR, "slice", "its base is not an integer or an enum");
	else if (base && base->kind == KIND_INTEGER && type->bits > bits_in(base->size))
		FAULT(subject, SEVERITY_ERROR, "slice", "its %u bits are more than its base has",
		      type->bits);
	if (type->size & (type->size - 1))
		FAULT(subject, SEVERITY_WARNING, "slice",
		      "its size of %" PRIu64 " bytes is no power of two, which can abort gdb",
		      type->size);
}

static void check_array(const struct subject *subject)
{
	const struct type *element = resolve(subject, subject->type->ref);

	if (check_is_for_libctf(subject->checker) && !members_of(subject)->type)
		FAULT(subject, SEVERITY_ERROR, "array-index",
		      "its index type is 0, which GNU ld refuses");
	if (element && element->kind == KIND_FUNCTION)
		FAULT(subject, SEVERITY_ERROR, "array-element", "its elements are functions");
	else if (element && element->kind == KIND_FORWARD)
		FAULT(subject, SEVERITY_WARNING, "incomplete",
		      "its element type is a forward, so its size is lost");
}

static void check_function(const struct subject *subject)
{
	const struct type *result = resolve(subject, subject->type->ref);

	if (result && result->kind == KIND_FUNCTION)
		FAULT(subject, SEVERITY_ERROR, "function", "it returns a function");
	for (uint32_t i = 0; i < subject->type->count; i++)
		if (!members_of(subject)[i].type)
			FAULT(subject, SEVERITY_WARNING, "function",
			      "parameter %u is 0, which means `...` only at the end", i + 1);
}

static void check_member_names(const struct subject *subject)
{
	const bool is_enum = subject->type->kind == KIND_ENUM;
	struct map *names = &subject->checker->names;

	map_clear(names);
	for (uint32_t i = 0; i < subject->type->count; i++) {
		const string_id name = members_of(subject)[i].name;

		if (name && (*map_at(names, name))++ == 1)
			FAULT(subject, SEVERITY_ERROR, "repeated-member", "the %s '%s' is repeated",
			      is_enum ? "enumerator" : "member name", shown(subject, name));
		if (!name && is_enum)
			FAULT(subject, SEVERITY_ERROR, "nameless", "enumerator %u has no name",
			      i + 1);
	}
}

static void check_member_type(const struct subject *subject, uint32_t index)
{
	const struct member *member = &members_of(subject)[index];
	const struct type *type = resolve(subject, member->type);
	const char *name = shown(subject, member->name);
	const bool leads = index == 0 || subject->type->kind == KIND_UNION;

	if (type && (type->kind == KIND_FUNCTION || type_is_void(type)))
		FAULT(subject, SEVERITY_ERROR, "member-type", "member '%s' is void or a function",
		      name);
	else if (type && type->kind == KIND_FORWARD)
		FAULT(subject, SEVERITY_WARNING, "incomplete",
		      "member '%s' holds a forward by value, so its size is lost", name);
	else if (type && type->kind == KIND_UNKNOWN && leads &&
		 check_is_for_libctf(subject->checker))
		FAULT(subject, SEVERITY_WARNING, "incomplete",
		      "member '%s' is of an unknown type, which aborts gdb 13", name);
}

static void check_layout(const struct subject *subject)
{
	const struct type *record = types_get(subject->settled, subject->id);
	const bool is_union = record->kind == KIND_UNION;
	const struct member *appended =
		machcpu_member(&subject->settled->graph, subject->settled->strings, record);
	uint64_t end = 0;

	for (uint32_t i = 0; i < record->count; i++) {
		const struct field field = types_field(subject->settled, record, i);
		const char *name = shown(subject, field.name);

		check_member_type(subject, i);
		if (field.offset + field.bits > bits_in(record->size) &&
		    !(appended && i + 1 == record->count))
			FAULT(subject, SEVERITY_ERROR, "member-offset",
			      "member '%s' ends at bit %" PRIu64 ", beyond the size of %" PRIu64
			      " bytes",
			      name, field.offset + field.bits, record->size);
		else if (is_union ? field.offset && !field.is_bit_field : field.offset < end)
			FAULT(subject, SEVERITY_ERROR, "member-offset",
			      "member '%s' is at bit %" PRIu64 ", %s", name, field.offset,
			      is_union ? "not 0" : "and overlaps or precedes the one before");
		else if (field.is_guess)
			FAULT(subject, SEVERITY_WARNING, "lost-width",
			      "member '%s' has less room than its enum, so a width or size was "
			      "lost",
			      name);
		end = field.offset + field.bits;
	}
}

static void check_tagged(const struct subject *subject)
{
	const struct type *type = subject->type;

	check_member_names(subject);
	if (type->kind == KIND_ENUM &&
	    (!type->size || type->size > 16 || (type->size & (type->size - 1))))
		FAULT(subject, SEVERITY_ERROR, "enum-size", "no enum has %" PRIu64 " bytes",
		      type->size);
	if (type->kind != KIND_ENUM && check_is_for_libctf(subject->checker) &&
	    subject->checker->dict->read->has_long_members_after_short_size &&
	    type->size >= 1U << 29 && type->size < UINT32_MAX)
		FAULT(subject, SEVERITY_WARNING, "struct-size",
		      "libctf 2.40 misreads the members from 2^29 bytes on, unless the size is "
		      "written in its long form");
	if (type->kind != KIND_ENUM && subject->settled)
		check_layout(subject);
}

static void check_type(const struct subject *subject)
{
	const struct type *type = subject->type;
	const bool needs_name = kind_is_base(type->kind) || type->kind == KIND_FORWARD ||
				type->kind == KIND_TYPEDEF;

	if (needs_name && !type->name)
		FAULT(subject,
		      check_is_for_libctf(subject->checker) ? SEVERITY_ERROR : SEVERITY_WARNING,
		      "nameless", "it has no name");
	if (type->kind == KIND_FORWARD && !kind_has_tag(type->encoding) &&
	    (type->encoding || check_is_for_libctf(subject->checker)))
		FAULT(subject, SEVERITY_ERROR, "forward-kind",
		      "its kind is %u, not that of a struct, union or enum", type->encoding);
	if (kind_is_base(type->kind))
		check_base_type(subject);
	else if (kind_has_tag(type->kind))
		check_tagged(subject);
	else if (type->kind == KIND_SLICE)
		check_slice(subject);
	else if (type->kind == KIND_ARRAY)
		check_array(subject);
	else if (type->kind == KIND_FUNCTION)
		check_function(subject);
}

/* In the Sun dialects the root bit promises nothing about lookup. */
static void check_root_name(const struct subject *subject, struct map *roots)
{
	const struct type *type = subject->type;
	const bool is_found_by_name =
		kind_is_base(type->kind) || kind_has_tag(type->kind) || type->kind == KIND_TYPEDEF;

	if (!check_is_for_libctf(subject->checker) || !is_found_by_name || !type->name ||
	    type->visibility == HIDDEN)
		return;
	uint32_t *earlier = map_at(roots, type_name_key(type));

	if (*earlier)
		FAULT(subject, SEVERITY_WARNING, "duplicate-root",
		      "type %u is a root type of the same name, and a lookup finds only one",
		      *earlier);
	*earlier = types_file_id(subject->checker->types, subject->id);
}

void check_types(struct checker *checker)
{
	const struct types_dict *dict = checker->dict;
	SCOPED struct map roots = {0};

	for (type_id id = dict->base + 1; id <= dict->base + dict->read->type_count; id++) {
		const struct subject subject = {checker, checker->settled,
						graph_type(&checker->types->graph, id), id};

		check_type(&subject);
		check_root_name(&subject, &roots);
	}
}
