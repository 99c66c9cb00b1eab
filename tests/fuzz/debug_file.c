/* Any stored types as DWARF, as a picture, and in a better order. */
#include "tests/fuzz/driver.h"

void fuzz(struct bytes input, uint8_t mode)
{
	(void)input;
	if (mode % 4 == 0)
		run(ctfdump_main, "--type=* --reorganize --svg in");
	else if (mode % 4 == 1)
		run(ctfdump_main, "--coverage in");
	else
		run(ctf2dwarf_main, "-o out in");
}
