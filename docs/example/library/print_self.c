/* Prints a variable from its own memory, knowing only its name. Build it with ctfcc. */
#include <ctfkit.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct server {
	const char *name;
	int ports[2];
	struct {
		uint64_t served;
	} totals;
} server = {"example", {80, 443}, {12}};

static void print_scalar(const ctfkit_dict *dict, ctfkit_type type, const char *memory)
{
	const uint64_t size = ctfkit_type_size(dict, type);
	const char *target =
		ctfkit_type_name(dict, ctfkit_type_resolve(dict, ctfkit_type_target(dict, type)));
	union {
		const char *text;
		int32_t narrow;
		int64_t wide;
	} value = {0};

	memcpy(&value, memory, size < sizeof value ? (size_t)size : sizeof value);
	if (ctfkit_type_kind(dict, type) == CTFKIT_INTEGER)
		printf("%" PRId64, size == sizeof value.narrow ? value.narrow : value.wide);
	else if (ctfkit_type_kind(dict, type) == CTFKIT_POINTER && strcmp(target, "char") == 0)
		printf("\"%s\"", value.text);
	else
		printf("?");
}

// NOLINTNEXTLINE(misc-no-recursion): no type holds itself
static void print(const ctfkit_dict *dict, ctfkit_type declared, const char *memory)
{
	const ctfkit_type type = ctfkit_type_resolve(dict, declared);
	const ctfkit_type element = ctfkit_type_target(dict, type);
	const enum ctfkit_kind kind = ctfkit_type_kind(dict, type);

	if (kind != CTFKIT_STRUCT && kind != CTFKIT_ARRAY) {
		print_scalar(dict, type, memory);
		return;
	}
	printf("{");
	for (size_t i = 0; i < ctfkit_member_count(dict, type); i++) {
		printf("%s.%s = ", i ? ", " : "", ctfkit_member_name(dict, type, i));
		print(dict, ctfkit_member_type(dict, type, i),
		      memory + ctfkit_member_offset(dict, type, i) / 8);
	}
	for (uint64_t i = 0; i < ctfkit_type_length(dict, type); i++) {
		printf("%s", i ? ", " : "");
		print(dict, element, memory + i * ctfkit_type_size(dict, element));
	}
	printf("}");
}

int main(void)
{
	const ctfkit_dict *dict = NULL;
	ctfkit_file *file;
	ctfkit_error *error = ctfkit_open(NULL, "/proc/self/exe", NULL, &file);

	if (!error)
		error = ctfkit_locate_symbol(file, "server", &dict);
	if (error) {
		fprintf(stderr, "%s\n", ctfkit_error_message(error));
	} else {
		server.totals.served++;
		print(dict, ctfkit_find_symbol(dict, "server"), (const char *)&server);
		printf("\n");
	}
	ctfkit_error_free(error);
	ctfkit_close(file);
	return dict ? 0 : 1;
}
