#pragma once

#include <ctfkit.h>
#include <stdio.h>

/* Prints all that the library says of each dictionary, as JSON, a line for each type or symbol. */
ctfkit_error *describe_file(ctfkit_file *file, FILE *out);
