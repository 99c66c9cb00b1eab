/* System.map and kallsyms, for raw BTF that has one variable: `int level`. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/driver.h"

void fuzz(struct bytes input, uint8_t mode)
{
	static const struct {
		uint16_t magic;
		uint8_t version, flags;
		uint32_t header[5], integer[4], variable[4];
		char names[12];
	} btf = {0xeb9f,	1, 0, {24, 0, 32, 32, 12}, {1, 1 << 24, 4, 32}, {5, 14 << 24, 1, 1},
		 "\0int\0level"};
	FILE *file = fopen("types", "w");

	(void)input;
	if (!file || fwrite(&btf, sizeof btf, 1, file) != 1 || fclose(file) != 0 ||
	    run(ctfdump_main, "--symbol=level types") != 0)
		abort();
	run(ctf2dwarf_main,
	    mode % 2 ? "--symbols=in -o out types" : "--symbols=in --slide=1000 -o out types");
}
