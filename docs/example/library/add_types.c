/* add_types PROGRAM OBJECT...: converts each object, and merges them all into the program. */
#include <ctfkit.h>
#include <stdio.h>

static void print_warning(const ctfkit_error *warning, void *stream)
{
	fprintf((FILE *)stream, "%s\n", ctfkit_error_message(warning));
}

int main(int argc, char **argv)
{
	if (argc < 3) {
		fprintf(stderr, "Usage: add_types PROGRAM OBJECT...\n");
		return 2;
	}
	ctfkit_context *context;
	ctfkit_error *error = ctfkit_context_new(&context);

	if (!error)
		ctfkit_context_set_warning_handler(context, print_warning, stderr);
	for (int i = 2; !error && i < argc; i++)
		error = ctfkit_convert(context, argv[i], argv[i], CTFKIT_EXCLUDE_FROM_LINK);
	if (!error)
		error = ctfkit_merge(context, (const char *const *)argv + 2, (size_t)argc - 2,
				     argv[1], 0);
	const int status = error ? 1 : 0;

	if (error)
		print_warning(error, stderr);
	ctfkit_error_free(error);
	ctfkit_context_free(context);
	return status;
}
