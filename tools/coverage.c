#include "tools/coverage.h"

#include <inttypes.h>

#include "common/base/parallel.h"
#include "common/elf/exports.h"
#include "common/elf/linux.h"
#include "inspect/core/json.h"
#include "lib/tree.h"
#include "reader/typing.h"

struct row {
	const char *path;
	const char *kernel; /* in the same tree, for a module that builds on it; or NULL */
	uint64_t bytes;
	uint32_t exported, typed;
	char *fault; /* why it has no row, or NULL */
};

struct survey {
	const struct types_request *request;
	VEC(struct row) rows;
};

static bool count_types(struct row *row, struct types_request request, const export_list *exports,
			const struct strings *strings, struct error *err)
{
	struct types types;
	struct typing typing;

	request.path = row->path;
	bool ok = types_open(&types, &request, strings, err);

	if (!ok && err->code == ERROR_NO_PARENT && row->kernel) {
		types_free(&types);
		request.parent = row->kernel;
		ok = types_open(&types, &request, strings, err);
	}
	if (ok) {
		row->bytes = types.files.items->opened.bytes.size;
		typing_init(&typing, &types);
		EACH (symbol, exports)
			row->typed += typing_of_export(&typing, symbol) != NULL;
		typing_free(&typing);
	}
	types_free(&types);
	return ok || err->code == ERROR_NO_CTF;
}

/* Every program has these from the C library's start-up code, and they may be exported. */
static bool counts(const struct exported *symbol, const struct strings *strings)
{
	static const char *const names[] = {
		"_start",	   "_IO_stdin_used",  "_dl_relocate_static_pie",
		"__libc_csu_init", "__libc_csu_fini", "_fp_hw"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(string_text(strings, symbol->name), names[i]) == 0)
			return false;
	return symbol->kind != EXPORT_LABEL;
}

static bool list_exports(export_list *exports, const struct linked_elf *linked,
			 const struct strings *strings, struct error *err)
{
	const struct elf *elf = &linked->elf;
	const bool is_linux =
		elf_section_named(elf, ".modinfo") || elf_section_named(elf, LINUX_EXPORTS);
	uint32_t kept = 0;

	if (!is_linux && elf->header.e_type != ET_REL && !elf_section_typed(elf, SHT_DYNSYM))
		return true; /* a static program */
	if (!elf_read_exports(exports, elf, &linked->dynamic,
			      is_linux ? string_intern(strings, LINUX_IMAGE_NAME) : NO_NAME,
			      strings, err))
		return error_wrap(err, "%s", linked->file.path);
	EACH (symbol, exports)
		if (counts(symbol, strings))
			exports->items[kept++] = *symbol;
	exports->count = kept;
	return true;
}

static void measure(void *context, uint32_t index, uint32_t worker)
{
	const struct survey *survey = context;
	struct row *row = &survey->rows.items[index];
	SCOPED export_list exports = {0};
	struct linked_elf linked;
	struct strings strings;
	struct error err;

	(void)worker;
	strings_init(&strings);
	if (!linked_elf_open(&linked, row->path, &strings, &err) ||
	    !list_exports(&exports, &linked, &strings, &err) ||
	    !count_types(row, *survey->request, &exports, &strings, &err))
		row->fault = text_format("%s", err.message);
	row->exported = exports.count;
	linked_elf_close(&linked);
	strings_free(&strings);
}

static bool add_folder(struct survey *survey, struct tree *tree, const char *folder)
{
	const char *kernel = NULL;
	const uint32_t first = survey->rows.count;
	struct strings strings;
	struct error err;

	strings_init(&strings);
	bool ok = tree_read(tree, folder, &strings, &standard_error, &err);

	EACH (file, &tree->files)
		kernel = file->kind == TREE_KERNEL ? file->path : kernel;
	EACH (file, &tree->files)
		if (file->kind != TREE_DEBUG_FILE && file->kind != TREE_STATIC_LIBRARY)
			vec_push(&survey->rows, {.path = file->path, .kernel = kernel});
	ok = ok && (survey->rows.count > first ||
		    error_set(&err, "%s: holds no program, shared library or module", folder));
	if (!ok)
		report_error(&err);
	strings_free(&strings);
	return ok && !tree->fault_count;
}

/* A program may export nothing, and then it is enough that it has types. */
static double percentage(const struct row *row)
{
	return row->exported ? 100.0 * row->typed / row->exported : row->bytes ? 100 : 0;
}

static void print_row(const struct row *row, struct json *json)
{
	if (!json) {
		printf("%8u %8u %6.1f%% %10" PRIu64 "  ", row->exported, row->typed,
		       (int)(10 * percentage(row)) / 10.0, row->bytes);
		print_escaped(stdout, row->path);
		putchar('\n');
		return;
	}
	json_object(json, NULL);
	json_text(json, "path", row->path);
	json_unsigned(json, "exported", row->exported);
	json_unsigned(json, "typed", row->typed);
	json_unsigned(json, "bytes", row->bytes);
	json_close(json);
}

enum exit_status coverage_run(const struct arguments *arguments,
			      const struct types_request *request, const char *minimum,
			      bool as_json)
{
	char *rest = NULL;
	const double least = minimum ? strtod(minimum, &rest) : 0;

	if (minimum && (rest == minimum || rest[*rest == '%'] || !(least >= 0 && least <= 100)))
		return usage_error("--min takes a percentage from 0 to 100");
	SCOPED struct tree *trees = NEW(struct tree, arguments->operands.count);
	struct survey survey = {.request = request};
	struct json json;
	bool ok = true;

	EACH (path, &arguments->operands)
		if (path_is_directory(*path))
			ok &= add_folder(&survey, &trees[path - arguments->operands.items], *path);
		else
			vec_push(&survey.rows, {.path = *path});
	parallel_each((struct team){0, parallel_cpu_count()}, survey.rows.count, measure, &survey);
	if (as_json) {
		json = json_begin(stdout, 2);
		json_array(&json, "files");
	} else {
		printf("%8s %8s %7s %10s  file\n", "exported", "typed", "share", "bytes");
	}
	EACH (row, &survey.rows) {
		if (row->fault)
			report("%s", row->fault);
		else
			print_row(row, as_json ? &json : NULL);
		if (!row->fault && percentage(row) < least)
			report(row->bytes ? "%s: too few of its exports have a type"
					  : "%s: has no types",
			       row->path);
		ok &= !row->fault && percentage(row) >= least;
		free(row->fault);
	}
	for (int level = 0; as_json && level < 2; level++)
		json_close(&json);
	for (uint32_t i = 0; i < arguments->operands.count; i++)
		tree_free(&trees[i]);
	vec_free(&survey.rows);
	return flush_output() && ok ? EXIT_OK : EXIT_FAILED;
}
