/* The BTF reader, and all that the programs make of its result. */
#include <stdio.h>
#include <stdlib.h>

#include "common/base/vec.h"
#include "common/format/btf.h"
#include "tests/fuzz/driver.h"

static void save(const char *path, const uint8_t *data, size_t size)
{
	FILE *file = fopen(path, "wb");

	if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
		abort();
}

/* The last header in the input starts split BTF, and what precedes it is its base. */
static void split(struct bytes input)
{
	size_t at = input.size - BTF_HEADER_SIZE;

	while (at && load_uint(input.data + at, 3, false) !=
			     (BTF_VERSION_NUMBER << 16 | BTF_MAGIC_NUMBER))
		at--;
	save("base", input.data, at ? at : input.size);
	save("in", input.data + at, input.size - at);
}

void fuzz(struct bytes input, uint8_t mode)
{
	static const struct {
		program *main_function;
		const char *words;
	} commands[] = {
		{ctfdump_main, "-p base in"},
		{ctfdump_main, "-p base --json in"},
		{ctfdump_main, "-p base -c in"},
		{ctfdump_main, "-p base --check in"},
		{ctfdump_main, "-p base --conflicts in"},
		{ctfdump_main, "-p base --type=node --symbol=walk in"},
		{ctfdiff_main, "-P base base in"},
		{ctfmerge_main, "-j1 --raw -o /dev/null --format=btf -d base in"},
		{ctfdump_main, "-c in"},
		{ctfdump_main, "--type=node --expand in"},
		{ctfdump_main, "--contains=node in"},
		{ctfdump_main, "--list in"},
		{ctfmerge_main, "-j1 --raw -o /dev/null --format=btf in"},
	};
	const size_t choice = mode % (COUNT_OF(commands) + 1);

	if (input.size < BTF_HEADER_SIZE)
		return;
	if (bytes_start_with(input, "\177ELF"))
		save("base", input.data, input.size);
	else
		split(input);
	if (choice < COUNT_OF(commands))
		run(commands[choice].main_function, commands[choice].words);
	else if (run(ctfmerge_main, "-j1 --raw -o out --format=illumos in") == 0)
		run(ctfdiff_main, "in out");
}
