/*
 * "SECTION OFFSET-OFFSET = SYMBOL" says that the symbol lies at that offset of the section. Each
 * "SECTION START-END MODULE..." after it gives a range of offsets to modules. Numbers are in hex.
 */
#include "lib/kernel/kernel.h"

#include <ctype.h>
#include <errno.h>

#include "common/base/word_file.h"
#include "convert/dwarf/debug_files.h"

#define FILE_NAME "modules.builtin.ranges"

/* Takes `path`. */
static void try_path(char **found, char *path)
{
	if (!*found && path_is_file(path))
		*found = path;
	else
		free(path);
}

/*
 * Debug packages put a kernel in boot/vmlinux-RELEASE or in lib/modules/RELEASE, under their root.
 */
static void try_installed(char **found, const char *real)
{
	const char *root = strstr(real, SYSTEM_DEBUG_ROOT "/"), *base = path_base_name(real);
	const char *modules = strstr(real, "/lib/modules/"), *boot = strstr(real, "/boot/vmlinux-");
	const char *release = boot	? base + strlen("vmlinux-")
			      : modules ? modules + strlen("/lib/modules/")
					: NULL;

	if (!release)
		return;
	const int prefix = (int)((root	 ? root
				  : boot ? boot
					 : modules) -
				 real),
		  length = (int)strcspn(release, "/");

	try_path(found,
		 text_format("%.*s/lib/modules/%.*s/" FILE_NAME, prefix, real, length, release));
	try_path(found, text_format("%.*s/usr/lib/modules/%.*s/" FILE_NAME, prefix, real, length,
				    release));
}

char *builtin_ranges_find(const char *kernel, const char *const *operands, uint32_t count)
{
	SCOPED char *real = path_real(kernel);
	char *found = NULL;

	if (!real)
		return NULL;
	try_path(&found, path_beside(real, FILE_NAME));
	try_installed(&found, real);
	for (uint32_t i = 0; i < count; i++) {
		SCOPED char *folder =
			path_is_directory(operands[i]) ? path_real(operands[i]) : NULL;

		if (folder)
			try_path(&found, text_format("%s/" FILE_NAME, folder));
		if (folder && strcmp(path_base_name(folder), "kernel") == 0)
			try_path(&found, path_beside(folder, FILE_NAME));
	}
	return found;
}

struct parser {
	module_ranges *ranges;
	const struct elf *kernel;
	const struct strings *strings;
	struct map anchors; /* a section's name to 1 + an index in `bases` */
	VEC(uint64_t) bases;
};

/* Returns what follows the number, or NULL. */
static const char *read_hex(const char *text, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 16);
	return isxdigit((unsigned char)*text) && !errno ? end : NULL;
}

static bool add_anchor(struct parser *parser, uint32_t *anchor, const char *symbol, uint64_t offset,
		       struct error *err)
{
	enum { MAX_ANCHORS = 256 };
	uint64_t address;

	if (parser->bases.count == MAX_ANCHORS)
		return error_set(err, "it has over %d anchors", MAX_ANCHORS);
	if (!elf_find_symbol(parser->kernel, symbol, &address))
		return error_set(err, "the kernel has no symbol '%s', so this is another's file",
				 symbol);
	vec_push(&parser->bases, address - offset);
	*anchor = parser->bases.count;
	return true;
}

static bool add_line(struct parser *parser, const struct word *words, uint32_t count,
		     struct error *err)
{
	uint64_t start, end;
	const char *rest = count >= 3 ? read_hex(words[1].text, &start) : NULL;

	rest = rest && *rest == '-' ? read_hex(rest + 1, &end) : NULL;
	const bool is_definition = rest && strcmp(words[2].text, "=") == 0;

	if (!rest || *rest || end < start || (is_definition && count != 4))
		return error_set(err, "expected SECTION START-END, then modules or '= SYMBOL'");
	uint32_t *anchor = map_at(&parser->anchors, string_intern(parser->strings, words[0].text));

	if (is_definition)
		return add_anchor(parser, anchor, words[3].text, start, err);
	if (!*anchor)
		return error_set(err, "no earlier line says where %s lies", words[0].text);
	const uint64_t base = parser->bases.items[*anchor - 1];

	if (base + end < base)
		return error_set(err, "the range lies outside the kernel");
	for (uint32_t i = 2; i < count; i++) {
		SCOPED char *name = module_name(words[i].text, strlen(words[i].text));

		if (!*name)
			return error_set(err, "a module has no name");
		vec_push(parser->ranges,
			 {base + start, base + end, string_intern(parser->strings, name)});
	}
	return true;
}

/*
 * Only this thread has interned names since the symbol table's, so their ids are in a fixed order.
 */
static int compare_ranges(const void *left, const void *right)
{
	const struct module_range *a = left, *b = right;

	if (a->start != b->start)
		return ORDER(a->start, b->start);
	return a->end != b->end ? ORDER(a->end, b->end) : ORDER(a->module, b->module);
}

static bool check_apart(const module_ranges *ranges, const struct strings *strings,
			struct error *err)
{
	for (uint32_t i = 1; i < ranges->count; i++) {
		const struct module_range *a = &ranges->items[i - 1], *b = a + 1;

		if (b->start < a->end && (a->start != b->start || a->end != b->end))
			return error_set(err, "the ranges of %s and %s overlap",
					 string_text(strings, a->module),
					 string_text(strings, b->module));
	}
	return true;
}

bool builtin_ranges_read(module_ranges *ranges, const char *path, const struct elf *kernel,
			 const struct strings *strings, struct error *err)
{
	struct parser parser = {.ranges = ranges, .kernel = kernel, .strings = strings};
	struct word_file file;
	bool ok = word_file_read(&file, path, WORDS, err);

	for (uint32_t first = 0, count; ok && (count = word_file_line_length(&file, first));
	     first += count)
		ok = add_line(&parser, &file.words.items[first], count, err) ||
		     error_wrap(err, "%s:%u", path, file.words.items[first].line);
	vec_sort(ranges, compare_ranges);
	word_file_free(&file);
	map_free(&parser.anchors);
	vec_free(&parser.bases);
	return ok && (check_apart(ranges, strings, err) || error_wrap(err, "%s", path));
}
