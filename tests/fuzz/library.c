/* The public API: every question about every type, and converting and merging. */
#include <stdlib.h>

#include "tests/fuzz/driver.h"
#include "tests/library/describe.h"

static void ask_all(void)
{
	FILE *nowhere = fopen("/dev/null", "w");
	const ctfkit_dict *dict;
	ctfkit_file *file;
	ctfkit_error *error = ctfkit_open(NULL, "in", NULL, &file);

	if (!nowhere)
		abort();
	if (!error)
		error = describe_file(file, nowhere);
	if (!error)
		error = ctfkit_locate_symbol(file, "root", &dict);
	ctfkit_error_free(error);
	ctfkit_close(file);
	fclose(nowhere);
}

void fuzz(struct bytes input, uint8_t mode)
{
	static const char *const inputs[] = {"in"};

	(void)input;
	if (mode % 4 == 0)
		ctfkit_error_free(ctfkit_convert(NULL, "in", "/dev/null", CTFKIT_RAW));
	else if (mode % 4 == 1)
		ctfkit_error_free(ctfkit_merge(NULL, inputs, 1, "/dev/null", CTFKIT_RAW));
	else
		ask_all();
}
