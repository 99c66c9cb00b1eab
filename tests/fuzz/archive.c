/* What lists other things: static libraries, CTF archives, joined sections, and text files. */
#include "common/base/word_file.h"
#include "common/elf/ar.h"
#include "reader/reader.h"
#include "tests/fuzz/driver.h"

void fuzz(struct bytes input, uint8_t mode)
{
	static const char *const commands[] = {
		"-j1 --raw -o /dev/null in",
		"-j1 --raw -o /dev/null -d in in",
		"-j1 --raw -o /dev/null -w in in",
		"-j1 -o in",
	};
	struct word_file words;
	struct error err;

	if (is_ar(input) || reader_knows(input) || is_elf(input)) {
		run(ctfmerge_main, commands[mode % COUNT_OF(commands)]);
	} else {
		word_file_read(&words, "in", mode % 2 ? WORDS : WORDS_OR_PATH, &err);
		word_file_free(&words);
	}
}
