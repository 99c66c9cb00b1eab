/* ctfcc's reading of a compiler's or a linker's command line. Nothing is run. */
#include "tests/fuzz/driver.h"
#include "tools/ctfcc/invocation.h"

/* The input is a response file, so both that syntax and the words in it are tried. */
void fuzz(struct bytes input, uint8_t mode)
{
	static char programs[][8] = {"gcc", "clang", "ld", "ccache"}, response[] = "@in";
	char *const typed[] = {programs[mode % COUNT_OF(programs)], response, NULL};
	struct invocation invocation;

	(void)input;
	invocation_read(&invocation, typed);
	invocation_free(&invocation);
}
