#include "common/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"
#include "common/base/recovery.h"

enum { MAX_READ_SIZE = 1 << 28 };

/* Each release interrupts the other threads' processors, so pages go back in large steps. */
enum { RELEASE_STEP = 2 << 20 };

/* To its end, with a NUL after it. Errors do not name the file. */
static bool read_all(int fd, struct buffer *content, struct error *err)
{
	ssize_t got;

	do {
		buffer_reserve(content, 1 << 16);
		got = read(fd, content->data + content->size, 1 << 16);
		content->size += got > 0 ? (size_t)got : 0;
	} while ((got > 0 && content->size <= MAX_READ_SIZE) || (got < 0 && errno == EINTR));
	if (got == 0) {
		content->data[content->size] = 0;
		return true;
	}
	error_describe(err, ERROR_SYSTEM, "%s", got < 0 ? strerror(errno) : "is over 256 MiB");
	buffer_free(content);
	return false;
}

/* The kernel's BTF in /sys cannot be mapped. */
static bool read_descriptor(struct file *file, int fd, struct error *err)
{
	struct buffer content = {0};

	if (!read_all(fd, &content, err))
		return false;
	file_replace_bytes(file, content.data, content.size);
	return true;
}

static bool map_descriptor(struct file *file, int fd, struct error *err)
{
	struct stat status;

	if (fstat(fd, &status) != 0)
		return error_raise(err, ERROR_SYSTEM, "%s", strerror(errno));
	if (S_ISDIR(status.st_mode))
		return error_set(err, "is a directory");
	if (!S_ISREG(status.st_mode))
		return error_set(err, "is %s, not a regular file",
				 S_ISFIFO(status.st_mode) ? "a FIFO" : "a device or socket");
	if ((uintmax_t)status.st_size > SIZE_MAX / 2)
		return error_set(err, "is too large to map");
	*file = (struct file){.status = status};
	if (status.st_size == 0)
		return true;
	void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED && errno == ENODEV)
		return read_descriptor(file, fd, err);
	if (data == MAP_FAILED)
		return error_raise(err, ERROR_SYSTEM, "cannot be mapped: %s", strerror(errno));
	attempt_adopt(data, (size_t)status.st_size);
	file->bytes = (struct bytes){data, (size_t)status.st_size};
	return true;
}

bool file_open(struct file *file, const char *path, struct error *err)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct hold hold;

	*file = (struct file){0};
	if (fd < 0)
		return error_raise(err, ERROR_SYSTEM, "%s: %s", path, strerror(errno));
	hold_descriptor(&hold, &fd);
	const bool mapped = map_descriptor(file, fd, err);

	hold_release(&hold);
	if (!mapped)
		return error_wrap(err, "%s", path);
	file->path = text_format("%s", path);
	return true;
}

struct file file_borrow(const char *name, struct bytes bytes)
{
	return (struct file){
		.path = text_format("%s", name), .bytes = bytes, .storage = FILE_BORROWED};
}

void file_replace_bytes(struct file *file, const uint8_t *data, size_t size)
{
	if (file->storage == FILE_MAPPED)
		attempt_forget(file->bytes.data);
	if (file->storage == FILE_ON_HEAP)
		free((void *)file->bytes.data);
	else if (file->storage == FILE_MAPPED && file->bytes.size)
		munmap((void *)file->bytes.data, file->bytes.size);
	file->bytes = (struct bytes){data, size};
	file->storage = FILE_ON_HEAP;
}

void file_close(struct file *file)
{
	file_replace_bytes(file, NULL, 0);
	free(file->path);
	*file = (struct file){0};
}

void file_release(const struct file *file, struct bytes part)
{
	const uintptr_t offset = (uintptr_t)part.data - (uintptr_t)file->bytes.data;

	if (file->storage != FILE_MAPPED || offset >= file->bytes.size ||
	    part.size > file->bytes.size - offset)
		return;
	const size_t start = offset / RELEASE_STEP * RELEASE_STEP;
	const size_t end = (offset + part.size) / RELEASE_STEP * RELEASE_STEP;

	if (start < end)
		madvise((void *)(file->bytes.data + start), end - start, MADV_DONTNEED);
}

void file_release_all(const struct file *file)
{
	if (file->storage == FILE_MAPPED && file->bytes.size)
		madvise((void *)file->bytes.data, file->bytes.size, MADV_DONTNEED);
}

bool file_read_text(const char *path, char **text, size_t *size, struct error *err)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct buffer content = {0};

	if (fd < 0)
		return error_raise(err, ERROR_SYSTEM, "%s: %s", path, strerror(errno));
	const bool ok = read_all(fd, &content, err);

	close(fd);
	*text = (char *)content.data;
	*size = content.size;
	return ok || error_wrap(err, "%s", path);
}

int stream_open(const char *path)
{
	if (path_is_stdout(path))
		return dup(STDOUT_FILENO);
	const int fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0)
		fcntl(fd, F_SETFL, 0);
	return fd;
}

bool path_is_stdout(const char *path)
{
	return strcmp(path, "/dev/stdout") == 0 || strcmp(path, "/dev/fd/1") == 0;
}

static bool is_one_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool path_leads_to(const char *path, const struct stat *file)
{
	struct stat status;

	return stat(path, &status) == 0 && is_one_file(&status, file);
}

bool file_has_path(const struct file *file, const char *path)
{
	return path_leads_to(path, &file->status);
}

bool path_shares_stdout(const char *path)
{
	struct stat status;

	return fstat(STDOUT_FILENO, &status) == 0 && path_leads_to(path, &status);
}

bool status_is_unchanged(const struct stat *before, const struct stat *after)
{
	return is_one_file(before, after) && before->st_size == after->st_size &&
	       before->st_mtim.tv_sec == after->st_mtim.tv_sec &&
	       before->st_mtim.tv_nsec == after->st_mtim.tv_nsec;
}

bool path_is_unchanged(const char *path, const struct stat *before)
{
	struct stat status;

	return stat(path, &status) == 0 && status_is_unchanged(before, &status);
}

bool paths_name_one_file(const char *a, const char *b)
{
	struct stat status;

	return stat(a, &status) == 0 && path_leads_to(b, &status);
}

bool path_is_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_directory(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *path_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *path_beside(const char *neighbour, const char *name)
{
	const int folder_length = name[0] == '/' ? 0 : (int)(path_base_name(neighbour) - neighbour);

	return text_format("%.*s%s", folder_length, neighbour, name);
}

char *path_normalise(const char *path)
{
	char *normal = memory_zeroed(strlen(path) + 1, 1);
	size_t length = path[0] == '/';
	size_t fixed = length; /* the root and leading `..` parts cannot be undone */

	normal[0] = '/';
	for (size_t size; *(path += strspn(path, "/")); path += size) {
		size = strcspn(path, "/");
		const bool is_up = size == 2 && memcmp(path, "..", 2) == 0;

		if (is_up && length > fixed) {
			while (length > fixed && normal[--length] != '/')
				;
		} else if (size > 1 || path[0] != '.') {
			if (length && normal[length - 1] != '/')
				normal[length++] = '/';
			memcpy(normal + length, path, size);
			length += size;
			fixed = is_up ? length : fixed;
		}
	}
	normal[length] = 0;
	return normal;
}

bool path_ends_with(const char *path, const char *tail)
{
	const size_t start = strlen(path) - strlen(tail);

	return text_ends_with(path, tail) && (!start || path[start - 1] == '/');
}

char *path_follow_links(const char *path)
{
	enum { MAX_LINKS = 40 };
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

char *path_real(const char *path)
{
	char real[PATH_MAX];

	return realpath(path, real) ? text_format("%s", real) : NULL;
}

bool text_ends_with(const char *text, const char *suffix)
{
	const size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && strcmp(text + length - tail, suffix) == 0;
}
