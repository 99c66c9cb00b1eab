#include "writer/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/temporary.h"
#include "common/base/vec.h"

enum { MAX_LINKS = 40, SMALL_WRITE = 1 << 16, CHUNK = 1 << 23 };

static char *follow_links(const char *path)
{
	char *target = text_format("%s", path);
	char link[PATH_MAX];

	for (int depth = 0; depth < MAX_LINKS; depth++) {
		const ssize_t length = readlink(target, link, sizeof link - 1);

		if (length < 0)
			break;
		link[length] = 0;
		char *next = path_beside(target, link);

		free(target);
		target = next;
	}
	return target;
}

/* There is nothing to replace in a device or a pipe. */
static bool open_stream(struct output_file *output, const struct stat *status, struct error *err)
{
	if (S_ISDIR(status->st_mode))
		return error_set(err, "%s: is a directory", output->path);
	if (!S_ISCHR(status->st_mode) && !S_ISFIFO(status->st_mode) &&
	    !path_is_stdout(output->path))
		return error_set(err, "%s: is not a regular file", output->path);
	output->fd = stream_open(output->path);
	if (output->fd < 0)
		return error_set(err, "%s: %s", output->path,
				 errno == ENXIO && S_ISFIFO(status->st_mode)
					 ? "is a FIFO that nothing reads"
					 : strerror(errno));

	return true;
}

static mode_t choose_mode(const struct output_file *output, const struct stat *existing)
{
	if (!existing) {
		const mode_t mask = umask(0);

		umask(mask);
		return (output->source ? output->source->mode & 0777 : 0666) & ~mask;
	}
	/* A set-id bit goes with the id that could not be kept. */
	if (fchown(output->fd, existing->st_uid, existing->st_gid) == 0)
		return existing->st_mode & 07777;
	return existing->st_mode &
	       (fchown(output->fd, (uid_t)-1, existing->st_gid) == 0 ? 03777 : 01777);
}

/* The path may have been given to another file since it was mapped. */
static int reopen(const struct file *file)
{
	const int fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || (fstat(fd, &status) == 0 && status.st_dev == file->device &&
		       status.st_ino == file->inode))
		return fd;
	close(fd);
	return -1;
}

bool output_open(struct output_file *output, const char *path, const struct file *source,
		 struct error *err)
{
	struct stat status;
	const bool exists = stat(path, &status) == 0;

	*output = (struct output_file){.path = path, .source = source, .source_fd = -1};
	if (!exists && errno != ENOENT)
		return error_set(err, "%s: %s", path, strerror(errno));
	if (exists && (!S_ISREG(status.st_mode) || path_is_stdout(path)))
		return open_stream(output, &status, err);
	output->target = follow_links(path);
	output->temporary = path_beside(output->target, ".ctfkit-XXXXXX");
	output->fd = temporary_create(output->temporary);
	if (output->fd < 0) {
		error_describe(err, ERROR_SYSTEM, "%s: cannot create a file in its folder: %s",
			       path, strerror(errno));
		free(output->target);
		free(output->temporary);
		return false;
	}
	output->mode = choose_mode(output, exists ? &status : NULL);
	if (source)
		output->source_fd = reopen(source);
	return true;
}

/* Returns how much was copied; on 0, write() will either do it or tell what is wrong. */
static size_t copy_in_kernel(const struct output_file *output, struct bytes bytes)
{
#if HAVE_COPY_FILE_RANGE
	if (output->source_fd < 0)
		return 0;
	const uintptr_t start = (uintptr_t)bytes.data - (uintptr_t)output->source->bytes.data;
	off_t offset = (off_t)start;

	if (start >= output->source->bytes.size)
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
			if (output->source)
				file_release(output->source, chunk);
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

/*
 * Against power cuts, ext4 starts writing a file out when it is renamed over another. That is a
 * twelfth of the time of converting an object, which the compiler did not flush either, so what a
 * build can make again is swapped into place instead.
 */
static bool replace_target(const struct output_file *output)
{
#if HAVE_RENAMEAT2
	if (output->is_build_product && renameat2(AT_FDCWD, output->temporary, AT_FDCWD,
						  output->target, RENAME_EXCHANGE) == 0) {
		unlink(output->temporary);
		return true;
	}
#endif
	return rename(output->temporary, output->target) == 0;
}

bool output_finish(struct output_file *output, struct error *err)
{
	flush(output);
	/* Last, as a write clears the set-id bits. Some file systems have no modes. */
	if (output->temporary && !output->cause && fchmod(output->fd, output->mode) != 0 &&
	    errno != EPERM && errno != ENOTSUP)
		output->cause = errno;
	if (close(output->fd) != 0 && !output->cause)
		output->cause = errno;
	if (output->source_fd >= 0)
		close(output->source_fd);
	if (output->temporary) {
		if (!output->cause && !replace_target(output))
			output->cause = errno;
		if (output->cause)
			unlink(output->temporary);
		temporary_forget(output->temporary);
	}
	free(output->target);
	free(output->temporary);
	buffer_free(&output->pending);
	if (output->cause)
		return error_raise(err, ERROR_SYSTEM, "%s: cannot be written: %s", output->path,
				   strerror(output->cause));
	return true;
}

bool output_save(const char *path, struct bytes bytes, const struct file *source, struct error *err)
{
	struct output_file output;

	if (!output_open(&output, path, source, err))
		return false;
	output_write(&output, bytes);
	return output_finish(&output, err);
}
