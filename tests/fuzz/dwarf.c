/* ELF, relocations and DWARF through both readers, and the rewriting of the file. */
#include "common/base/vec.h"
#include "tests/fuzz/driver.h"

void fuzz(struct bytes input, uint8_t mode)
{
	static const char *const commands[] = {
		"-j1 -o /dev/null in",
		"-j1 -o /dev/null --dwarf-reader=libdwarf in",
		"-j1 -o /dev/null --format=freebsd -s in",
		"-j1 -o /dev/null --format=illumos -m -v in",
		"-j1 -o /dev/null --symtypetab=unindexed --external-strings in",
		"-j1 -o /dev/null --share=duplicated --reverse-dimensions in",
	};

	(void)input;
	run(ctfconvert_main, commands[mode % COUNT_OF(commands)]);
}
