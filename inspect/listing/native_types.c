#include <ctype.h>
#include <inttypes.h>

#include "inspect/core/records.h"
#include "inspect/listing/listing.h"

static bool is_freebsd(const struct listing *listing)
{
	return listing->style == LISTING_FREEBSD;
}

static uint32_t file_id(const struct listing *listing, type_id id)
{
	return types_file_id(listing->types, id);
}

static const struct member *members_of(const struct listing *listing, const struct type *type)
{
	return graph_members(&listing->types->graph, type);
}

void native_print_signature(const struct listing *listing, const struct type *function)
{
	fprintf(listing->out, "returns: %u args: (", file_id(listing, function->ref));
	for (uint32_t i = 0; i < function->count; i++)
		fprintf(listing->out, "%s%u", i ? ", " : "",
			file_id(listing, members_of(listing, function)[i].type));
	if (function->flags & TYPE_VARIADIC)
		fprintf(listing->out, "%s%s", function->count ? ", " : "",
			is_freebsd(listing) ? "0" : "...");
	fputc(')', listing->out);
}

static void print_encoding(const struct listing *listing, const struct type *type)
{
	static const char *const flags[] = {"SIGNED", "CHAR", "BOOL", "VARARGS"};
	static const char *const floats[FLOAT_LAST] = {
		"SINGLE",   "DOUBLE",	 "COMPLEX",    "DCOMPLEX",  "LDCOMPLEX",  "LDOUBLE",
		"INTERVAL", "DINTERVAL", "LDINTERVAL", "IMAGINARY", "DIMAGINARY", "LDIMAGINARY",
	};
	const bool is_float = type->kind == KIND_FLOAT;
	const char *separator = "";

	fprintf(listing->out, " encoding=");
	if (!type->encoding || type->encoding > (is_float ? FLOAT_LAST : 2 * INTEGER_VARARGS - 1)) {
		fprintf(listing->out, "0x%x", type->encoding);
	} else if (is_float) {
		fprintf(listing->out, "%s", floats[type->encoding - 1]);
	} else {
		for (unsigned bit = 0; bit < COUNT_OF(flags); bit++) {
			if (type->encoding & 1U << bit) {
				fprintf(listing->out, "%s%s", separator, flags[bit]);
				separator = " ";
			}
		}
	}
}

static void print_members(const struct listing *listing, const struct type *type)
{
	fprintf(listing->out, " (%" PRIu64 " bytes)\n", type->size);
	for (uint32_t i = 0; i < type->count; i++) {
		const struct member *member = &members_of(listing, type)[i];
		const bool is_blank = !member->name && listing->style == LISTING_ILLUMOS;

		fprintf(listing->out, "\t%s type=%u off=%" PRIu64,
			is_blank ? "" : native_name(listing, member->name),
			file_id(listing, member->type), member->value);
		if (!is_freebsd(listing))
			fprintf(listing->out, " bits (%" PRIu64 ".%" PRIu64 " bytes)",
				member->value / 8, member->value % 8);
		fputc('\n', listing->out);
	}
}

static void print_enumerators(const struct listing *listing, const struct type *type)
{
	if (type->size != 4 && !is_freebsd(listing))
		fprintf(listing->out, " (%" PRIu64 " bytes)", type->size);
	fputc('\n', listing->out);
	for (uint32_t i = 0; i < type->count; i++) {
		const struct member *member = &members_of(listing, type)[i];

		fprintf(listing->out, "\t%s = %" PRId64 "\n", native_name(listing, member->name),
			(int64_t)member->value);
	}
}

static void print_array(const struct listing *listing, const struct type *type)
{
	const uint32_t element = file_id(listing, type->ref);
	const uint32_t index = file_id(listing, members_of(listing, type)->type);

	if (is_freebsd(listing))
		fprintf(listing->out, " content: %u index: %u nelems: %" PRIu64 "\n", element,
			index, type->size);
	else
		fprintf(listing->out, " contents: %u, index: %u", element, index);
}

static void print_details(const struct listing *listing, const struct type *type)
{
	switch (type->kind) {
	case KIND_UNKNOWN:
		break;
	case KIND_INTEGER:
	case KIND_FLOAT:
		print_encoding(listing, type);
		fprintf(listing->out, " offset=%u bits=%u", type->bit_offset, type->bits);
		break;
	case KIND_SLICE:
		fprintf(listing->out, ":%u slice of %u offset=%u bits=%u", type->bits,
			file_id(listing, type->ref), type->bit_offset, type->bits);
		break;
	case KIND_ARRAY:
		print_array(listing, type);
		break;
	case KIND_FUNCTION:
		fputc(' ', listing->out);
		native_print_signature(listing, type);
		break;
	case KIND_STRUCT:
	case KIND_UNION:
		print_members(listing, type);
		break;
	case KIND_ENUM:
		print_enumerators(listing, type);
		break;
	case KIND_FORWARD:
		fprintf(listing->out, "%s", is_freebsd(listing) ? "" : "\n");
		break;
	default:
		fprintf(listing->out, " refers to %u", file_id(listing, type->ref));
	}
}

static void print_freebsd_name(const struct listing *listing, const struct type *type)
{
	if (type->kind == KIND_UNKNOWN)
		return;
	for (const char *letter = kind_name(type->kind); *letter; letter++)
		fputc(toupper((unsigned char)*letter), listing->out);
	fprintf(listing->out, " %s", native_name(listing, type->name));
}

static void print_c_name(struct listing *listing, type_id id)
{
	const struct types *types = listing->types;
	const struct type *type = graph_type(&types->graph, id);
	const type_id base = spell_base(&listing->speller, id);

	if (type->kind == KIND_TYPEDEF)
		fprintf(listing->out, "typedef ");
	if (type->kind == KIND_FORWARD)
		fprintf(listing->out, "forward %s", kind_has_tag(type->encoding) ? "" : "struct ");
	if (base && !types_owner(types, base))
		fprintf(listing->out, "(unknown %s)", kind_name(type->kind));
	else
		fprintf(listing->out, "%s", spell(&listing->speller, id, ""));
}

void native_print_types(struct listing *listing)
{
	for (uint32_t i = 1; i <= listing->dict->read->type_count; i++) {
		const type_id id = listing->dict->base + i;
		const struct type *type = graph_type(&listing->types->graph, id);

		fprintf(listing->out, type->visibility == HIDDEN ? "  [%u] " : "  <%u> ",
			file_id(listing, id));
		if (is_freebsd(listing))
			print_freebsd_name(listing, type);
		else
			print_c_name(listing, id);
		print_details(listing, type);
		fputc('\n', listing->out);
	}
}
