/* The ABI gate's suppressions and lists of symbols, against a library that has changed. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/driver.h"

/* Version `number` of the library, as a baseline. */
static void save_library(const char *path, int number)
{
	FILE *file = fopen(path, "w");

	if (!file ||
	    fprintf(file,
		    "ctfkit-abi format 1\nmachine 62 pointer 8\nknows symbols\n"
		    "soname libx.so.%d\nvariable options size 8 = struct options\n"
		    "variable gone%d size 4 = int\nstruct options size 8\n"
		    "\tmember level offset %d = int\ninteger int size 4 signed\nend\n",
		    number, number, 4 * number) < 0 ||
	    fclose(file) != 0)
		abort();
}

void fuzz(struct bytes input, uint8_t mode)
{
	static bool is_ready;

	(void)input;
	if (!is_ready) {
		save_library("old", 0);
		save_library("new", 1);
		/* Otherwise no input would get as far as a finding. */
		if (run(ctfdiff_main, "--abi old new") != 1)
			abort();
		is_ready = true;
	}
	run(ctfdiff_main, mode % 2 ? "--abi --suppress=in old new" : "--abi --symbols=in old new");
}
