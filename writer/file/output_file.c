#include "writer/file/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/temporary.h"
#include "common/base/vec.h"

enum { SMALL_WRITE = 1 << 16, CHUNK = 1 << 23 };

/* There is nothing to replace in a device or a pipe. */
static bool open_stream(struct output_file *output, const struct stat *status, struct error *err)
{
	if (S_ISDIR(status->st_mode))
		return error_set(err, "%s: is a directory", output->request.path);
	if (!S_ISCHR(status->st_mode) && !S_ISFIFO(status->st_mode) &&
	    !path_is_stdout(output->request.path))
		return error_set(err, "%s: is not a regular file", output->request.path);
	output->fd = stream_open(output->request.path);
	if (output->fd < 0)
		return error_set(err, "%s: %s", output->request.path,
				 errno == ENXIO && S_ISFIFO(status->st_mode)
					 ? "is a FIFO that nothing reads"
					 : strerror(errno));
	return true;
}

/* The path may have been given to another file since it was mapped. */
static int reopen(const struct file *file)
{
	const int fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || (fstat(fd, &status) == 0 && status_is_unchanged(&file->status, &status)))
		return fd;
	close(fd);
	return -1;
}

bool output_is_in_place(const char *path, const struct file *source)
{
	return source && (strcmp(path, source->path) == 0 || file_has_path(source, path) ||
			  paths_name_one_file(path, source->path));
}

static bool may_replace(const struct output_file *output, struct error *err)
{
	const struct output_request *request = &output->request;

	/* The program that it belongs to knows it by a checksum. */
	if (output->is_in_place && request->kind == CONTENT_DEBUG_DATA)
		return error_set(err, "%s: is a separate debug file, which must not change",
				 request->path);
	if (output->is_in_place && request->kind == CONTENT_CODE)
		return true;
	return !output->replaces || content_may_replace(request->kind, request->path, err);
}

/* All that must be undone even if memory runs out meanwhile. */
static void release(void *context)
{
	const struct output_file *output = context;

	if (output->fd >= 0)
		close(output->fd);
	if (output->source_fd >= 0)
		close(output->source_fd);
	if (!output->temporary)
		return;
	if (!output->is_renamed)
		unlink(output->temporary);
	temporary_forget(output->temporary);
}

bool output_open(struct output_file *output, struct output_request request, struct error *err)
{
	const char *path = request.path;
	struct stat status;
	const bool exists = stat(path, &status) == 0;

	*output = (struct output_file){.request = request, .source_fd = -1, .replaces = exists};
	if (!exists && errno != ENOENT)
		return error_set(err, "%s: %s", path, strerror(errno));
	if (exists && (!S_ISREG(status.st_mode) || path_is_stdout(path))) {
		if (!open_stream(output, &status, err))
			return false;
		hold_take(&output->hold, release, output);
		return true;
	}
	output->is_in_place = output_is_in_place(path, request.source);
	if (!may_replace(output, err))
		return false;
	output->target = path_follow_links(path);
	output->temporary = path_beside(output->target, TEMPORARY_NAME);
	output->fd =
		temporary_create(output->temporary,
				 exists ? S_IRUSR | S_IWUSR : access_for_new_file(request.source));
	if (output->fd < 0) {
		error_describe(err, ERROR_SYSTEM, "%s: cannot create a file in its folder: %s",
			       path, strerror(errno));
		free(output->target);
		free(output->temporary);
		return false;
	}
	hold_take(&output->hold, release, output);
	if (!exists)
		access_limit_to_source(output->fd, request.source);
	if (request.source)
		output->source_fd = reopen(request.source);
	return true;
}

/* Returns how much was copied; on 0, write() will either do it or tell what is wrong. */
static size_t copy_in_kernel(const struct output_file *output, struct bytes bytes)
{
#if HAVE_COPY_FILE_RANGE
	if (output->source_fd < 0)
		return 0;
	const uintptr_t start =
		(uintptr_t)bytes.data - (uintptr_t)output->request.source->bytes.data;
	off_t offset = (off_t)start;

	if (start >= output->request.source->bytes.size)
		return 0;
	const ssize_t copied =
		copy_file_range(output->source_fd, &offset, output->fd, NULL, bytes.size, 0);

	return copied > 0 ? (size_t)copied : 0;
#else
	(void)output;
	(void)bytes;
	return 0;
#endif
}

static void write_through(struct output_file *output, struct bytes bytes)
{
	while (bytes.size && !output->cause) {
		const struct bytes chunk = {bytes.data, MIN(bytes.size, (size_t)CHUNK)};
		size_t done = copy_in_kernel(output, chunk);

		if (!done) {
			const ssize_t written = write(output->fd, chunk.data, chunk.size);

			if (written == 0 || (written < 0 && errno != EINTR))
				output->cause = written ? errno : ENOSPC;
			done = written > 0 ? (size_t)written : 0;
			if (output->request.source)
				file_release(output->request.source, chunk);
		}
		bytes_slice(bytes, done, bytes.size - done, &bytes);
	}
}

static void flush(struct output_file *output)
{
	write_through(output, buffer_bytes(&output->pending));
	output->pending.size = 0;
}

void output_write(struct output_file *output, struct bytes bytes)
{
	output->size += bytes.size;
	if (bytes.size < SMALL_WRITE || output->is_in_memory)
		buffer_append(&output->pending, bytes.data, bytes.size);
	if (output->is_in_memory)
		return;
	if (bytes.size >= SMALL_WRITE || output->pending.size >= SMALL_WRITE)
		flush(output);
	if (bytes.size >= SMALL_WRITE)
		write_through(output, bytes);
}

void output_pad_to(struct output_file *output, uint64_t offset)
{
	for (; output->size < offset; output->size++)
		buffer_uint(&output->pending, 0, 1);
}

static bool cannot_write(const struct output_file *output, int cause, struct error *err)
{
	return error_raise(err, ERROR_SYSTEM, "%s: cannot be written: %s", output->request.path,
			   strerror(cause));
}

/* Two runs may convert one file at once, and then the slower has nothing left to do. */
static bool settle_for_newer(const struct output_file *output, struct error *err)
{
	struct file ours = {0}, theirs = {0};
	const bool is_same = file_open(&ours, output->temporary, err) &&
			     file_open(&theirs, output->target, err) &&
			     bytes_equal(ours.bytes, theirs.bytes);

	file_close(&ours);
	file_close(&theirs);
	return is_same ||
	       error_raise(err, ERROR_SYSTEM, "%s: " CHANGED_MESSAGE, output->request.path);
}

static bool exchange(const struct output_file *output)
{
#if HAVE_RENAMEAT2 && defined(RENAME_EXCHANGE)
	return renameat2(AT_FDCWD, output->temporary, AT_FDCWD, output->target, RENAME_EXCHANGE) ==
	       0;
#else
	(void)output;
	return false;
#endif
}

/*
 * Another program may replace the target between our look at it and our rename. Exchanging the two
 * names shows afterwards what was replaced, so that it can be put back.
 *
 * An exchange is also quicker: against power cuts, ext4 starts writing a file out when it is
 * renamed over another. That is a twelfth of the time of converting an object, which the compiler
 * did not flush either. So a build product goes without, and start_write_back() serves the rest.
 */
static bool replace_target(struct output_file *output, struct error *err)
{
	const struct stat *read = output->is_in_place ? &output->request.source->status : NULL;

	if (read && !path_is_unchanged(output->target, read))
		return settle_for_newer(output, err);
	if (output->replaces && exchange(output))
		return !read || path_is_unchanged(output->temporary, read) || !exchange(output) ||
		       settle_for_newer(output, err);
	output->is_renamed = rename(output->temporary, output->target) == 0;
	return output->is_renamed || cannot_write(output, errno, err);
}

static void start_write_back(int fd)
{
#ifdef SYNC_FILE_RANGE_WRITE
	sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
#else
	(void)fd;
#endif
}

static bool prepare_to_replace(const struct output_file *output, struct error *err)
{
	struct stat old;

	if (!output->temporary || !output->replaces || stat(output->target, &old) != 0)
		return true;
	if (!output->request.is_build_product)
		start_write_back(output->fd);
	return access_inherit(output->fd, output->target, &old, err) ||
	       error_wrap(err, "%s", output->request.path);
}

bool output_finish(struct output_file *output, struct error *err)
{
	flush(output);
	bool ok = output->cause ? cannot_write(output, output->cause, err)
				: prepare_to_replace(output, err);

	if (close(output->fd) != 0 && ok)
		ok = cannot_write(output, errno, err);
	output->fd = -1;
	ok = ok && (!output->temporary || replace_target(output, err));
	hold_release(&output->hold);
	free(output->target);
	free(output->temporary);
	buffer_free(&output->pending);
	return ok;
}

bool output_save(const char *path, struct bytes bytes, const struct file *source, struct error *err)
{
	const struct output_request request = {path, content_kind_of(bytes), source, false};
	struct output_file output;

	if (!output_open(&output, request, err))
		return false;
	output_write(&output, bytes);
	return output_finish(&output, err);
}
