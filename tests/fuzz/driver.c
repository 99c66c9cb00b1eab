#include "tests/fuzz/driver.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/base/vec.h"

int run(program *main_function, const char *words)
{
	SCOPED char *line = text_format("program %s", words);
	VEC(char *) arguments = {0};
	char *rest;

	for (char *word = strtok_r(line, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
		vec_push(&arguments, word);

	const int status = main_function((int)arguments.count, arguments.items);

	vec_free(&arguments);
	return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *file = fopen("in", "wb");

	if (!file || (size && fwrite(data, 1, size - 1, file) != size - 1) || fclose(file) != 0)
		abort();
	if (size)
		fuzz((struct bytes){data, size - 1}, data[size - 1]);
	return 0;
}
