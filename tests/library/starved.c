/*
 * Reads a file again and again, with each allocation failing in turn, those of zlib and libelf too.
 * With `convert` or `merge`, then INPUT OUTPUT, it does the same to those. Prints how many errors
 * that gave.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "describe.h"

/* glibc's own. */
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *block, size_t size) __asm__("__libc_realloc");
void real_free(void *block) __asm__("__libc_free");

static atomic_long countdown, live;

static bool fails(void)
{
	if (--countdown)
		return false;
	errno = ENOMEM;
	return true;
}

static void *counted(void *block)
{
	live += block != NULL;
	return block;
}

void *malloc(size_t size)
{
	return fails() ? NULL : counted(real_malloc(size));
}

void *calloc(size_t count, size_t size)
{
	return fails() ? NULL : counted(real_calloc(count, size));
}

void *realloc(void *block, size_t size)
{
	return !block ? malloc(size) : fails() ? NULL : real_realloc(block, size);
}

void free(void *block)
{
	live -= block != NULL;
	real_free(block);
}

static void require(bool holds, const char *what, long turn)
{
	if (holds)
		return;
	fprintf(stderr, "allocation %ld: %s\n", turn, what);
	exit(1);
}

static bool is_mapped(const char *path)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[4096];
	bool found = !maps;

	while (!found && fgets(line, sizeof line, maps))
		found = path && strstr(line, path);
	if (maps)
		fclose(maps);
	return found;
}

static int next_descriptor(void)
{
	const int fd = open("/dev/null", O_RDONLY);

	close(fd);
	return fd;
}

static char expected[1 << 16], said[sizeof expected];

static ctfkit_error *describe_into(char *text, ctfkit_file *file)
{
	const long saved = atomic_exchange(&countdown, 0);
	FILE *out = fmemopen(text, sizeof said, "w");

	setvbuf(out, NULL, _IONBF, 0);
	countdown = saved;
	ctfkit_error *error = describe_file(file, out);

	fclose(out);
	return error;
}

static ctfkit_error *read_once(char **paths, long turn)
{
	char *text = turn ? said : expected;
	ctfkit_file *file;
	ctfkit_error *error = ctfkit_open(NULL, paths[0], paths[1], &file);

	if (!error && (error = describe_into(text, file)))
		require(!describe_into(text, file), "a second try fails", turn);
	require(!file || strcmp(text, expected) == 0, "the answers differ", turn);
	ctfkit_close(file);
	return error;
}

static ctfkit_error *make_call(char **words, long turn)
{
	if (strcmp(words[0], "convert") == 0)
		return ctfkit_convert(NULL, words[1], words[2], 0);
	if (strcmp(words[0], "merge") == 0)
		return ctfkit_merge(NULL, (const char *const *)words + 1, 1, words[2], 0);
	return read_once(words, turn);
}

int main(int argc, char **argv)
{
	const char *input = argv[argc > 3 ? 2 : 1];
	long errors = 0, left = 0;

	for (long turn = 0; left <= 0; turn++) {
		const long before = live;
		const int descriptor = next_descriptor();

		countdown = turn;
		ctfkit_error *error = make_call(argv + 1, turn);

		left = atomic_exchange(&countdown, 0);
		require(!error || (turn && ctfkit_error_code(error) == CTFKIT_NO_MEMORY),
			ctfkit_error_message(error), turn);
		errors += error != NULL;
		ctfkit_error_free(error);
		/* The first call has the C library set itself up for threads. */
		require(live == before || (!turn && argc > 3), "memory is lost", turn);
		require(!is_mapped(input) && !is_mapped(argv[argc - 1]), "a mapping is lost", turn);
		require(next_descriptor() == descriptor, "a descriptor is lost", turn);
	}
	printf("%ld\n", errors);
	return 0;
}
