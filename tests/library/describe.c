#include "describe.h"

#include <inttypes.h>
#include <stdlib.h>

static ctfkit_error *print_spelled(const ctfkit_dict *dict, ctfkit_type type, const char *name,
				   FILE *out)
{
	char *text;
	ctfkit_error *error = ctfkit_spell(dict, type, name, &text);

	fprintf(out, "\"%s\"", error ? "" : text);
	free(text);
	return error;
}

static ctfkit_error *describe_type(const ctfkit_dict *dict, ctfkit_type type, FILE *out)
{
	char *text;
	ctfkit_error *error = ctfkit_spell(dict, type, "", &text);

	if (error)
		return error;
	fprintf(out,
		"{\"type\": \"%s\", \"name\": \"%s\", \"found\": %d, \"kind\": %d, \"traits\": %u, "
		"\"size\": %" PRIu64 ", \"length\": %" PRIu64 ", \"under\": %d, \"members\": [",
		text, ctfkit_type_name(dict, type), ctfkit_find_type(dict, text) == type,
		ctfkit_type_kind(dict, type), ctfkit_type_traits(dict, type),
		ctfkit_type_size(dict, type), ctfkit_type_length(dict, type),
		ctfkit_type_kind(dict, ctfkit_type_resolve(dict, ctfkit_type_target(dict, type))));
	free(text);
	for (size_t i = 0; !error && i < ctfkit_member_count(dict, type); i++) {
		const char *name = ctfkit_member_name(dict, type, i);

		fprintf(out, "%s[", i ? ", " : "");
		if (ctfkit_type_kind(dict, type) == CTFKIT_ENUM)
			fprintf(out, "\"%s\"", name);
		else
			error = print_spelled(dict, ctfkit_member_type(dict, type, i), name, out);
		fprintf(out, ", %" PRIu64 ", %u, %" PRId64 "]", ctfkit_member_offset(dict, type, i),
			ctfkit_member_bits(dict, type, i),
			(int64_t)ctfkit_enumerator_value(dict, type, i));
	}
	fprintf(out, "]}\n");
	return error;
}

static ctfkit_error *describe_dict(const ctfkit_dict *dict, FILE *out)
{
	ctfkit_error *error = NULL;

	for (ctfkit_type type = 0; !error && (type = ctfkit_next_type(dict, type));)
		error = describe_type(dict, type, out);
	for (size_t i = 0; !error && i < ctfkit_symbol_count(dict); i++) {
		const char *name = ctfkit_symbol_name(dict, i);

		fprintf(out, "{\"symbol\": ");
		error = print_spelled(dict, ctfkit_find_symbol(dict, name), name, out);
		fprintf(out, "}\n");
	}
	return error;
}

ctfkit_error *describe_file(ctfkit_file *file, FILE *out)
{
	ctfkit_error *error = NULL;

	for (size_t i = 0; !error && i < ctfkit_dict_count(file); i++) {
		const ctfkit_dict *dict;

		fprintf(out, "{\"dict\": \"%s\", \"big_endian\": %d}\n", ctfkit_dict_name(file, i),
			ctfkit_is_big_endian(file));
		error = ctfkit_dict_at(file, i, &dict);
		if (!error)
			error = describe_dict(dict, out);
	}
	return error;
}
