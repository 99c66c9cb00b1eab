/* ctf2dwarf: makes a small debug file from CTF or BTF. */
#include "common/base/inflate.h"
#include "lib/debug/debug.h"
#include "tools/cli/arguments.h"

enum {
	OPTION_DEBUG_DIR = FIRST_LONG_OPTION,
	OPTION_SYSROOT,
	OPTION_SYMBOLS,
	OPTION_BUILD_ID,
	OPTION_SLIDE,
	OPTION_FORMAT
};

static remedy_table remedies = {
	[ERROR_NO_CTF] = "ctfconvert can add it",
	[ERROR_NO_PARENT] = "name that file with -p",
	[ERROR_NO_SYMBOL_TABLE] = "give System.map or /proc/kallsyms with --symbols",
	[ERROR_NO_BUILD_ID] = "use -o, or for a kernel's types --build-id",
};

static const struct option_spec specs[] = {
	{'o', "output", "OUT", "Write the debug file of one FILE to OUT"},
	{OPTION_DEBUG_DIR, "debug-dir", "DIR",
	 "Write each under DIR/.build-id, where debuggers look"},
	{OPTION_SYSROOT, "sysroot", "DIR", "Seek the files of a core dump under DIR"},
	{OPTION_SYMBOLS, "symbols", "FILE", "Take addresses from System.map or /proc/kallsyms"},
	{OPTION_SLIDE, "slide", "HEX", "With --symbols: subtract this KASLR offset"},
	{OPTION_BUILD_ID, "build-id", "HEX", "The kernel's build id, for types that lack it"},
	{'p', "parent", "FILE", "Take a module's parent or base from FILE"},
	{OPTION_FORMAT, "format", "NAME", "Read the section of gnu, freebsd, illumos or btf"},
	{0},
};

struct options {
	struct debug_request request;
	const char *sysroot;
	struct buffer build_id;
};

static bool take_digits(struct options *options, int id, const char *value, struct error *err)
{
	const char *digits = value + (strncmp(value, "0x", 2) == 0 ? 2 : 0);
	const size_t length = strspn(digits, "0123456789abcdefABCDEF");

	if (!length || digits[length] || (id == OPTION_SLIDE ? length > 16 : length % 2))
		return error_set(err, "'%s' is not a %s in hexadecimal", value,
				 id == OPTION_SLIDE ? "number" : "build id");
	if (id == OPTION_SLIDE) {
		options->request.slide = strtoull(digits, NULL, 16);
		return true;
	}
	for (options->build_id.size = 0; *digits; digits += 2)
		buffer_uint(&options->build_id,
			    strtoul((char[]){digits[0], digits[1], 0}, NULL, 16), 1);
	options->request.build_id = buffer_bytes(&options->build_id);
	return true;
}

static bool take(void *context, int id, const char *value, struct error *err)
{
	struct options *options = context;
	struct debug_request *request = &options->request;

	if (id == OPTION_SLIDE || id == OPTION_BUILD_ID)
		return take_digits(options, id, value, err);
	if (id == OPTION_FORMAT)
		return parse_format("--format", value, &request->types.format, err);
	if (id == 'p')
		parent_name_next(&request->types.parent, request->types.ancestors, value);
	else
		*(id == 'o'		   ? &request->output
		  : id == OPTION_DEBUG_DIR ? &request->folder
		  : id == OPTION_SYMBOLS   ? &request->symbols
					   : &options->sysroot) = value;
	return *value || error_set(err, "a path cannot be empty");
}

static const struct command command = {
	.usage = "[OPTION]... FILE...",
	.summary = "Make a debug file, which any debugger reads, from the CTF or BTF of each FILE.",
	.examples = "  ctf2dwarf --debug-dir=debug core    for all that is mapped in a core dump\n"
		    "  ctf2dwarf -o prog.debug prog\n"
		    "  ctf2dwarf --symbols=System.map -o vmlinux.debug vmlinux.ctfa\n",
	.tables = {specs},
	.take = take,
};

static const char *find_misuse(const struct debug_request *request, uint32_t count)
{
	if (!count)
		return "no input file";
	if (!request->output == !request->folder)
		return "give either -o or --debug-dir";
	if (count > 1 && (request->output || request->symbols || request->build_id.size))
		return "-o, --symbols and --build-id take one input file";
	return request->slide && !request->symbols ? "--slide needs --symbols" : NULL;
}

/* A folder that has the real debug file already is as good as we could make it. */
static bool make(const struct debug_request *request, struct error *err)
{
	if (debug_file_make(request, err))
		return true;
	if (err->code != ERROR_HAS_DEBUG_FILE || request->output)
		return false;
	report_error(err);
	return true;
}

/* Few of a process's files may have types, so only a core of which none has is a failure. */
static bool make_for_core(const struct options *options, const char *path, const struct elf *core,
			  struct error *err)
{
	static const char deleted[] = " (deleted)";
	SCOPED mapped_files files = {0};
	uint32_t made = 0;
	bool has_failed = false;

	if (options->request.output || options->request.symbols)
		return error_set(err, "%s: is a core dump, which needs --debug-dir alone", path);
	if (!core_list_files(&files, core, err))
		return error_wrap(err, "%s", path);
	EACH (mapped, &files) {
		const size_t length = strlen(mapped->path) -
				      (text_ends_with(mapped->path, deleted) ? strlen(deleted) : 0);
		SCOPED char *name =
			text_format("%s%.*s", options->sysroot, (int)length, mapped->path);
		struct debug_request request = options->request;

		request.types.path = name;
		request.build_id = mapped->build_id;
		if (make(&request, err)) {
			made++;
		} else if (mapped->is_known_elf || err->code == ERROR_NO_CTF) {
			has_failed |= err->code == ERROR_SYSTEM && path_is_file(name);
			report("%s; passed over%s", err->message,
			       err->code == ERROR_NO_BUILD_ID ? ", but -o can take it by itself"
							      : "");
		}
	}
	return (made && !has_failed) || error_set(err, "%s: %s of its files got a debug file", path,
						  made ? "not all" : "none");
}

static bool make_for_operand(const struct options *options, const char *path, struct error *err)
{
	struct debug_request request = options->request;
	struct file file;
	struct elf elf = {0};
	bool ok = file_open(&file, path, err) &&
		  (!is_packed(file.bytes) || file_unpack(&file, err)) &&
		  (!is_elf(file.bytes) || elf_parse_any(&elf, file.bytes, err) ||
		   error_wrap(err, "%s", path));

	request.types.path = path;
	ok = ok && (elf.header.e_type == ET_CORE ? make_for_core(options, path, &elf, err)
						 : make(&request, err));
	elf_close(&elf);
	file_close(&file);
	return ok;
}

int main(int argc, char **argv)
{
	struct options options = {.request.types.warnings = &standard_error, .sysroot = ""};
	struct arguments arguments;
	enum exit_status status;
	struct error err;

	process_init("ctf2dwarf", EXIT_FAILED, remedies);
	options.request.team.size = parallel_cpu_count();
	if (arguments_parse(&arguments, &command, &options, argc, argv, &status)) {
		const char *misuse = find_misuse(&options.request, arguments.operands.count);

		status = misuse ? usage_error(misuse) : EXIT_OK;
		EACH (path, &arguments.operands) {
			if (misuse || make_for_operand(&options, *path, &err))
				continue;
			report_error(&err);
			status = EXIT_FAILED;
		}
	}
	buffer_free(&options.build_id);
	arguments_free(&arguments);
	return (int)status;
}
