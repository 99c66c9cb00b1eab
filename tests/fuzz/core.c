/* A core dump's list of files. None of them exists under the root that is given. */
#include "tests/fuzz/driver.h"

void fuzz(struct bytes input, uint8_t mode)
{
	(void)input;
	(void)mode;
	run(ctf2dwarf_main, "--debug-dir=debug --sysroot=in/ in");
}
