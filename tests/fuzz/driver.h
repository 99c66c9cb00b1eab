/* Runs the programs inside a libFuzzer process. They write to the working folder. */
#pragma once

#include <stdint.h>

#include "common/base/bytes.h"

typedef int program(int argc, char **argv);
program ctfconvert_main, ctfmerge_main, ctfdump_main, ctfdiff_main, ctf2dwarf_main;

/*
 * Each target defines this. The input is in the file `in`, but for its last byte, which is `mode`
 * and chooses among the options.
 */
void fuzz(struct bytes input, uint8_t mode);

/* `words` are separated by single spaces. Returns the exit status. */
int run(program *main_function, const char *words);
