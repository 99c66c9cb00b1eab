/* Integers and floats, and stand-ins for the scalars that CTF has no encoding for. */
#include <inttypes.h>

#include "convert/translate/translator.h"

enum { MAX_SCALAR_SIZE = UINT16_MAX / 8 };

static bool integer_encoding(uint8_t encoding, uint8_t *flags)
{
	switch (encoding) {
	case DW_ATE_signed:
		*flags = INTEGER_SIGNED;
		return true;
	case DW_ATE_signed_char:
		*flags = INTEGER_SIGNED | INTEGER_CHAR;
		return true;
	case DW_ATE_unsigned_char:
		*flags = INTEGER_CHAR;
		return true;
	case DW_ATE_boolean:
		*flags = INTEGER_BOOL;
		return true;
	default:
		*flags = 0;
		return encoding == DW_ATE_unsigned || encoding == DW_ATE_UTF;
	}
}

/* 0 if there is none. On some machines long double is as small as double. */
static uint8_t float_encoding(const struct kept_facts *keeps, const struct entry *entry,
			      const char *name)
{
	const bool is_complex = entry->encoding == DW_ATE_complex_float;
	const uint64_t size = is_complex ? entry->size / 2 : entry->size;

	if (entry->encoding == DW_ATE_float && size == 2 && keeps->half_floats)
		return FLOAT_HALF;
	if ((!is_complex && entry->encoding != DW_ATE_float) || size < 4)
		return 0;
	if (size > 8 || strstr(name, "long double"))
		return is_complex ? FLOAT_LONG_DOUBLE_COMPLEX : FLOAT_LONG_DOUBLE;
	if (size == 4)
		return is_complex ? FLOAT_COMPLEX : FLOAT_SINGLE;
	return is_complex ? FLOAT_DOUBLE_COMPLEX : FLOAT_DOUBLE;
}

/* Of KIND_UNKNOWN if CTF cannot express it. */
static struct type encode(const struct translator *translator, const struct entry *entry)
{
	const char *name = string_text(translator->strings, entry->name);
	struct type type = {
		.name = entry->name, .size = entry->size, .bits = (uint16_t)(entry->size * 8)};

	/* GCC and Clang leave the type out. Others name it, and TCC even gives it a byte. */
	if (strcmp(name, "void") == 0)
		return void_named(entry->name);
	if (!entry->name || !entry->size || entry->size > MAX_SCALAR_SIZE)
		return type;
	if (integer_encoding(entry->encoding, &type.encoding))
		type.kind = KIND_INTEGER;
	else if ((type.encoding = float_encoding(translator->keeps, entry, name)))
		type.kind = KIND_FLOAT;
	/* Clang gives all of them one name. */
	if (type.kind == KIND_FLOAT && strcmp(name, "complex") == 0)
		type.name = string_intern(translator->strings,
					  type.encoding == FLOAT_COMPLEX ? "complex float"
					  : type.encoding == FLOAT_DOUBLE_COMPLEX
						  ? "complex double"
						  : "complex long double");
	return type;
}

bool base_type_is_plain(const struct translator *translator, const struct entry *entry)
{
	/* Compilers make these up for array bounds and location expressions. */
	static const char *const artificial[] = {"__ARRAY_SIZE_TYPE__", "sizetype", "ssizetype",
						 "__unknown__", "DW_ATE_"};
	const char *name = string_text(translator->strings, entry->name);

	for (size_t i = 0; i < COUNT_OF(artificial); i++)
		if (name[0] == artificial[i][0] &&
		    strncmp(name, artificial[i], strlen(artificial[i])) == 0)
			return false;
	return encode(translator, entry).kind != KIND_UNKNOWN;
}

struct type translate_base_type(struct translator *translator, const struct entry *entry)
{
	const struct type type = encode(translator, entry);

	return type.kind != KIND_UNKNOWN ? type : translate_stand_in(translator, entry);
}

struct type array_of_bytes(struct translator *translator, uint64_t size)
{
	const struct type byte = {.kind = KIND_INTEGER,
				  .name = string_intern(translator->strings, "unsigned char"),
				  .size = 1,
				  .bits = 8,
				  .encoding = INTEGER_CHAR};

	return array_of(graph_add(&translator->unit.graph, byte), size);
}

/* KIND_UNKNOWN would be truer, but it has no size in most readers, and gdb aborts on it. */
struct type translate_stand_in(struct translator *translator, const struct entry *entry)
{
	const char *name = translator_text(translator, entry->name);
	struct graph *graph = &translator->unit.graph;

	losses_add(translator->losses, LOSS_TYPE, translator->unit.name,
		   "CTF has no kind for '%s', which is written as %" PRIu64 " plain bytes", name,
		   entry->size);
	if (!entry->size)
		return (struct type){.kind = KIND_UNKNOWN,
				     .name = string_intern(translator->strings, "unknown")};
	const struct type bytes = array_of_bytes(translator, entry->size);

	/*
	 * Only a name such as _Float16 tells one type; `complex` and `__unknown__` cover several.
	 */
	if (name[0] != '_' || strchr(name, ' ') || strcmp(name, "__unknown__") == 0)
		return bytes;
	return (struct type){
		.kind = KIND_TYPEDEF, .name = entry->name, .ref = graph_add(graph, bytes)};
}

/* A class keeps its name and size, so that a rule can hide it, and has one member of no type. */
bool translate_beyond_c(struct translator *translator, const struct entry *entry, struct type *type)
{
	const bool is_class = entry->tag == DW_TAG_class_type;
	const uint8_t kind = entry->tag == DW_TAG_union_type ? KIND_UNION : KIND_STRUCT;
	struct graph *graph = &translator->unit.graph;

	if (!is_class && !tag_is_type(entry->tag))
		*type = (struct type){.name = string_intern(translator->strings, "C++")};
	else if (is_class && entry->name && (entry->flags & ENTRY_DECLARATION))
		*type = (struct type){.kind = KIND_FORWARD, .encoding = kind, .name = entry->name};
	else if (is_class ||
		 (tag_of_parts(entry->tag) == DW_TAG_member &&
		  !(entry->flags & ENTRY_DECLARATION) &&
		  unit_reader_facts(translator->reader, entry->position, NULL).is_beyond_c))
		*type = (struct type){.kind = kind,
				      .name = entry->name,
				      .size = entry->size,
				      .first = graph->members.count,
				      .count = 1};
	else
		return false;
	if (type->count)
		vec_push(&graph->members, {.name = string_intern(translator->strings, "C++")});
	return true;
}
