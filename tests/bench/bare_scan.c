/* The floor for any converter: find each entry of a file's DWARF, and do nothing with it. */
#include "convert/dwarf/unit_reader.h"
#include "tools/cli/messages.h"

int main(int argc, char **argv)
{
	struct strings strings;
	struct unit_reader reader = {.strings = &strings};
	struct dwarf_file dwarf = {0};
	struct file file;
	struct elf elf;
	struct error err;

	process_init("bare-scan", EXIT_FAILED, NULL);
	strings_init(&strings);

	bool ok = (argc == 2 || error_set(&err, "give one file")) &&
		  file_open(&file, argv[1], &err) && elf_parse(&elf, file.bytes, &err) &&
		  dwarf_file_load(&dwarf, &file, &elf, false, &err);

	EACH (unit, &dwarf.units)
		ok = ok && unit_reader_check(&reader, unit, &err);
	if (!ok)
		report_error(&err);
	return ok ? EXIT_OK : EXIT_FAILED;
}
