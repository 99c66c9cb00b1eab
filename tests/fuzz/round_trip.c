/* Read, merge, write: whatever we wrote, we must be able to read and merge again. */
#include <stdlib.h>

#include "common/base/vec.h"
#include "tests/fuzz/driver.h"

void fuzz(struct bytes input, uint8_t mode)
{
	static const char *const commands[] = {
		"-j1 --raw -o out --format=gnu in",
		"-j1 --raw -o out --format=gnu --share=duplicated --reverse-dimensions in",
		"-j1 --raw -o out --format=freebsd in",
		"-j1 --raw -o out --format=illumos -s in",
	};

	(void)input;
	if (run(ctfmerge_main, commands[mode % COUNT_OF(commands)]) == 0 &&
	    run(ctfmerge_main, "-j1 --raw -o /dev/null --format=gnu out") != 0)
		abort();
}
