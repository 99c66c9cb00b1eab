/* Input files, mapped read-only. */
#pragma once

#include <sys/stat.h>

#include "common/base/bytes.h"
#include "common/base/error.h"

struct file {
	char *path;
	struct bytes bytes;
	struct stat status; /* when it was opened */
	enum { FILE_MAPPED, FILE_ON_HEAP, FILE_BORROWED } storage;
};

/* Only regular files open: a FIFO or a device could block for ever. Errors name the path. */
bool file_open(struct file *file, const char *path, struct error *err);
/* A part of another file, such as a library's member. `name` stands for its path. */
struct file file_borrow(const char *name, struct bytes bytes);
/* Safe on a zeroed file. */
void file_close(struct file *file);

/* Takes `data`, from malloc(), as the file's content from now on. */
void file_replace_bytes(struct file *file, const uint8_t *data, size_t size);

/* Gives back pages up to the end of `part`, if it lies in the file. They can still be read. */
void file_release(const struct file *file, struct bytes part);
/* The same for every page. */
void file_release_all(const struct file *file);

/* Reads all of a file that may also be a pipe. The caller frees `*text`, which ends in a NUL. */
bool file_read_text(const char *path, char **text, size_t *size, struct error *err);

/* Opens a pipe, a device or standard output for writing. A FIFO with no reader gives ENXIO. */
int stream_open(const char *path);
/* It may lead to a regular file, which must not be replaced under the shell. */
bool path_is_stdout(const char *path);

/* Whether what is written there would mix with standard output, by whatever name. */
bool path_shares_stdout(const char *path);

/* Whether `path` leads to this very file. */
bool file_has_path(const struct file *file, const char *path);

/* Whether the two are of one file, which was not written to between them. */
bool status_is_unchanged(const struct stat *before, const struct stat *after);
bool path_is_unchanged(const char *path, const struct stat *before);
#define CHANGED_MESSAGE "another program has changed it since it was read, so it is left as it is"

bool paths_name_one_file(const char *a, const char *b);
bool path_is_file(const char *path);
bool path_is_directory(const char *path);
const char *path_base_name(const char *path);
/* `name` as seen from the folder that holds `neighbour`. The caller frees it. */
char *path_beside(const char *neighbour, const char *name);
/* By its text alone: "a//./b/../c" is "a/c". The caller frees it. */
char *path_normalise(const char *path);
/* Whether `tail` is all of `path`, or what follows one of its slashes. */
bool path_ends_with(const char *path, const char *tail);
/* Where the last part of `path` leads, which need not exist. The caller frees it. */
char *path_follow_links(const char *path);
/* As realpath(). The caller frees it. NULL if there is no such file. */
char *path_real(const char *path);

bool text_ends_with(const char *text, const char *suffix);
