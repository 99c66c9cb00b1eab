/* The CTF reader in every format, and all that ctfdump and ctfdiff make of its result. */
#include "common/base/vec.h"
#include "tests/fuzz/driver.h"

void fuzz(struct bytes input, uint8_t mode)
{
	static const char *const commands[] = {
		"in",	      "--json in",	"-c in",
		"--check in", "--conflicts in", "--type=s --symbol=v in",
	};

	(void)input;
	run(ctfdump_main, commands[mode % COUNT_OF(commands)]);
	if (mode % 8 == 7) {
		run(ctfmerge_main, "-j1 --raw --format=illumos -o out in");
		run(ctfdiff_main, mode & 8 ? "in out" : "--json out in");
	}
}
