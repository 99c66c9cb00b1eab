#include "inspect/abi/judge.h"

#include "common/base/hash.h"

/* Nothing larger travels in registers. */
enum { MAX_SIZE = 128, MAX_STEPS = 4096, MAX_DEPTH = 64 };

/* In the order in which they prevail when they share an eightbyte on x86-64. */
enum class { CLASS_NONE, CLASS_FLOAT, CLASS_INTEGER, CLASS_X87, CLASS_MEMORY };

/* What the scalars of a value add up to. */
struct survey {
	const struct interface *interface;
	uint8_t eightbytes[2];
	uint64_t float_size; /* of them all, if they are alike */
	uint64_t digest;     /* of their places and classes */
	uint32_t steps;
	bool has_float, is_mixed, is_misaligned;
};

bool calling_is_x87(const struct interface *interface, const struct type *type)
{
	const char *name = string_text(interface->strings, type->name);

	return (interface->machine == EM_X86_64 || interface->machine == EM_386) &&
	       type->kind == KIND_FLOAT && type->size > (type_is_complex(type) ? 16U : 8U) &&
	       !strstr(name, "128");
}

static void add_scalar(struct survey *survey, enum class class, uint64_t offset, uint64_t size)
{
	for (uint64_t i = offset / 8; i < 2 && i * 8 < offset + size; i++) {
		const enum class other = survey->eightbytes[i];

		survey->eightbytes[i] =
			(uint8_t)(other && other != class && MAX(other, class) == CLASS_X87
					  ? CLASS_MEMORY
					  : MAX(other, class));
	}
	survey->is_mixed |=
		class == CLASS_INTEGER || (survey->float_size && survey->float_size != size);
	survey->float_size = class == CLASS_INTEGER ? survey->float_size : size;
	survey->has_float |= class != CLASS_INTEGER;
	survey->digest = hash_add(survey->digest, (offset << 16 ^ size) << 4 | class);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static void add_value(struct survey *survey, type_id id, uint64_t offset, uint32_t depth)
{
	const struct interface *interface = survey->interface;
	const struct type *type = interface_bare(interface, id);
	const uint64_t size = layout_size(&interface->layout, id);

	if (!size || depth == MAX_DEPTH || ++survey->steps > MAX_STEPS)
		return;
	if (interface_type(interface, id)->kind == KIND_SLICE) {
		add_scalar(survey, CLASS_INTEGER, offset, 1);
	} else if (kind_is_record(type->kind)) {
		const struct member *members = graph_members(&interface->graph, type);

		for (uint32_t i = 0; i < type->count; i++)
			add_value(survey, members[i].type, offset + members[i].value / 8,
				  depth + 1);
	} else if (type->kind == KIND_ARRAY && !(type->flags & TYPE_VECTOR)) {
		for (uint64_t i = 0; i < type->size && i < MAX_SIZE; i++)
			add_value(survey, type->ref, offset + i * (size / type->size), depth + 1);
	} else {
		const uint64_t each = type_is_complex(type) && size > 1 ? size / 2 : size;
		const enum class class = calling_is_x87(interface, type) ? CLASS_X87
					 : type->kind == KIND_FLOAT || type->kind == KIND_ARRAY
						 ? CLASS_FLOAT
						 : CLASS_INTEGER;

		survey->is_misaligned |= offset % each != 0;
		add_scalar(survey, class, offset, each);
		if (each != size)
			add_scalar(survey, class, offset + each, each);
	}
}

static uint64_t x86_64_class(const struct survey *survey, uint64_t size)
{
	const uint8_t *classes = survey->eightbytes;

	/* A vector or a _Float128 takes one register, where two doubles take two. */
	if (!survey->is_mixed && survey->float_size == size && size > 8 &&
	    classes[0] == CLASS_FLOAT)
		return CLASS_FLOAT | size << 16;
	if (size > 16 || survey->is_misaligned || MAX(classes[0], classes[1]) == CLASS_MEMORY)
		return CLASS_MEMORY;
	return classes[0] | (uint64_t)classes[1] << 8;
}

uint64_t calling_class(const struct interface *interface, type_id id)
{
	const uint64_t size = layout_size(&interface->layout, id);
	const uint8_t kind = interface_bare(interface, id)->kind;
	struct survey survey = {.interface = interface};

	if (size > MAX_SIZE)
		return CLASS_MEMORY;
	add_value(&survey, id, 0, 0);
	/* A few floats of one size, and nothing else, go in floating-point registers. */
	const uint64_t most = interface->machine == EM_PPC64 ? 8 : 4;
	const uint64_t uniform =
		survey.is_mixed || size > most * survey.float_size ? 0 : survey.float_size;

	switch (interface->machine) {
	case EM_X86_64:
		return x86_64_class(&survey, size);
	case EM_AARCH64:
		return uniform << 8;
	case EM_386:
		return kind_is_record(kind);
	case EM_ARM:
	case EM_PPC64:
		return uniform << 8 | kind_is_record(kind);
	default: /* any change to a small value with floats in it may matter */
		return hash_add(survey.has_float && size <= 16 ? survey.digest + kind : 0,
				kind_is_record(kind));
	}
}

bool calling_can_ignore(const struct interface *interface, type_id id)
{
	const struct type *type = interface_bare(interface, id);
	const uint64_t size = layout_size(&interface->layout, id);

	if (interface->machine == EM_X86_64)
		return (uint8_t)calling_class(interface, id) < CLASS_X87;
	if (interface->machine == EM_AARCH64)
		return size <= 16;
	/* The x87's stack must be popped, and other results may be stored through a pointer. */
	return size <= 8 && !kind_is_record(type->kind) &&
	       (type->kind != KIND_FLOAT || interface->machine != EM_386);
}
