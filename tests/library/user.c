/* Uses the library as its first argument says. The exit status is the error's code. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "describe.h"

enum { THREADS = 4 };

static int finish(ctfkit_error *error)
{
	const enum ctfkit_code code = ctfkit_error_code(error);

	if (error)
		printf("error: %s\n", ctfkit_error_message(error));
	ctfkit_error_free(error);
	return (int)code;
}

struct reader {
	pthread_t thread;
	ctfkit_file *file;
	ctfkit_error *error;
	char *text;
	size_t size;
};

static void *read_all(void *argument)
{
	struct reader *reader = argument;
	FILE *out = open_memstream(&reader->text, &reader->size);

	reader->error = describe_file(reader->file, out);
	fclose(out);
	return NULL;
}

/* Several threads read the file from its first use on, and must agree. */
static ctfkit_error *describe(const char *path, const char *parent)
{
	struct reader readers[THREADS] = {0};
	ctfkit_file *file;
	ctfkit_error *error = ctfkit_open(NULL, path, parent, &file);

	if (error)
		return error;
	for (int i = 0; i < THREADS; i++) {
		readers[i].file = file;
		if (pthread_create(&readers[i].thread, NULL, read_all, &readers[i]) != 0)
			abort();
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(readers[i].thread, NULL);
	for (int i = 1; i < THREADS; i++) {
		if (strcmp(readers[i].text, readers[0].text) != 0)
			abort();
		free(readers[i].text);
		ctfkit_error_free(readers[i].error);
	}
	fputs(readers[0].text, stdout);
	free(readers[0].text);
	ctfkit_close(file);
	return readers[0].error;
}

static ctfkit_error *find(const char *path, const char *member, char **names)
{
	const ctfkit_dict *dict;
	ctfkit_file *file;
	ctfkit_error *error = ctfkit_open(NULL, path, NULL, &file);

	/* "?" stands for whichever has the first name. */
	if (!error)
		error = *member == '?' ? ctfkit_locate_symbol(file, *names, &dict)
				       : ctfkit_dict_named(file, *member ? member : NULL, &dict);
	for (; !error && *names; names++) {
		const ctfkit_type type = ctfkit_find_type(dict, *names);

		printf("%d\n",
		       (int)ctfkit_type_size(dict, type ? type : ctfkit_find_symbol(dict, *names)));
	}
	/* No such type exists. */
	if (!error && (ctfkit_type_kind(dict, INT32_MAX) || ctfkit_member_count(dict, UINT32_MAX)))
		abort();
	ctfkit_close(file);
	return error;
}

/* Prints the code that each file gives. */
static void try_each(char **paths)
{
	FILE *nowhere = fopen("/dev/null", "w");

	for (; nowhere && *paths; paths++) {
		ctfkit_file *file;
		ctfkit_error *error = ctfkit_open(NULL, *paths, NULL, &file);

		if (!error)
			error = describe_file(file, nowhere);
		printf("%d\n", ctfkit_error_code(error));
		ctfkit_error_free(error);
		ctfkit_close(file);
	}
	if (nowhere)
		fclose(nowhere);
}

static void print_warning(const ctfkit_error *warning, void *label)
{
	printf("%s %d: %s\n", (const char *)label, ctfkit_error_code(warning),
	       ctfkit_error_message(warning));
}

/* The words are FORMAT FLAGS OUTPUT INPUT... */
static ctfkit_error *build(bool merges, int count, char **words)
{
	const unsigned flags = (unsigned)strtoul(words[1], NULL, 0);
	ctfkit_context *context;
	ctfkit_error *error = ctfkit_context_new(&context);

	if (error)
		return error;
	ctfkit_context_set_threads(context, 2);
	ctfkit_context_set_warning_handler(context, print_warning, "warning");
	error = ctfkit_context_set_format(context, *words[0] ? words[0] : NULL);
	if (!error)
		error = merges ? ctfkit_merge(context, (const char *const *)words + 3,
					      (size_t)count - 3, words[2], flags)
			       : ctfkit_convert(context, words[3], words[2], flags);
	ctfkit_context_free(context);
	return error;
}

int main(int argc, char **argv)
{
	if (argc > 2 && strcmp(argv[1], "describe") == 0)
		return finish(describe(argv[2], argv[3]));
	if (argc > 3 && strcmp(argv[1], "find") == 0)
		return finish(find(argv[2], argv[3], argv + 4));
	if (argc > 5 && strcmp(argv[1], "try") != 0)
		return finish(build(strcmp(argv[1], "merge") == 0, argc - 2, argv + 2));
	try_each(argv + 2);
	return 0;
}
