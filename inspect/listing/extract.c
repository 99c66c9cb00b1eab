#include "inspect/listing/extract.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/buffer.h"
#include "common/base/temporary.h"

static void append_image(struct buffer *out, const struct ctf_image *image)
{
	enum { FLAGS_AT = 3 };
	const size_t start = out->size;

	buffer_append(out, image->stored.data, layout_header_size(image->layout));
	out->data[start + FLAGS_AT] &= (uint8_t)~FLAG_COMPRESSED;
	buffer_append(out, image->body.data, image->body.size);
}

/* Dictionaries are stored in the input's order, parents first; the table keeps the file's. */
static void append_archive(struct buffer *out, const struct input *input)
{
	const struct ctf_container *container = &input->file.container;
	const size_t dicts_at =
		ARCHIVE_HEADER_SIZE + (size_t)container->images.count * ARCHIVE_ENTRY_SIZE;
	SCOPED uint64_t *places = NEW(uint64_t, container->images.count);
	struct buffer dicts = {0}, names = {0};

	EACH (dict, &input->dicts) {
		const struct ctf_image *image = dict->ctf.image;

		if (!dict->is_selected)
			continue;
		places[image - container->images.items] = dicts.size;
		buffer_uint(&dicts, 8 + layout_header_size(image->layout) + image->body.size, 8);
		append_image(&dicts, image);
		buffer_align(&dicts, 8);
	}
	buffer_uint(out, ARCHIVE_MAGIC, 8);
	buffer_uint(out, input->pointer_size == 4 ? MODEL_ILP32 : MODEL_LP64, 8);
	buffer_uint(out, container->images.count, 8);
	buffer_uint(out, dicts_at + dicts.size, 8);
	buffer_uint(out, dicts_at, 8);
	EACH (image, &container->images) {
		buffer_uint(out, names.size, 8);
		buffer_uint(out, places[image - container->images.items], 8);
		buffer_append(&names, image->member_name, strlen(image->member_name) + 1);
	}
	buffer_append(out, dicts.data, dicts.size);
	buffer_append(out, names.data, names.size);
	buffer_free(&dicts);
	buffer_free(&names);
}

/* Closes `fd`. After a failure, errno tells the cause. */
static bool write_and_close(int fd, struct bytes bytes)
{
	for (size_t done = 0; done < bytes.size;) {
		const ssize_t written = write(fd, bytes.data + done, bytes.size - done);

		if (written < 0 && errno != EINTR) {
			const int cause = errno;

			close(fd);
			errno = cause;
			return false;
		}
		done += written > 0 ? (size_t)written : 0;
	}
	return close(fd) == 0;
}

static bool replace_file(const char *path, mode_t mode, struct bytes bytes, struct error *err)
{
	SCOPED char *real = realpath(path, NULL);
	const char *target = real ? real : path;
	SCOPED char *temporary = path_beside(target, ".ctfdump-XXXXXX");
	const int fd = temporary_create(temporary);

	if (fd < 0)
		return error_set(err, "%s: %s", path, strerror(errno));
	const bool ok = write_and_close(fd, bytes) && chmod(temporary, mode) == 0 &&
			rename(temporary, target) == 0;

	if (!ok) {
		error_format(err, "%s: %s", path, strerror(errno));
		unlink(temporary);
	}
	temporary_forget(temporary);
	return ok;
}

static bool save(const struct input *input, const char *path, struct bytes bytes, struct error *err)
{
	struct stat status;

	if (stat(path, &status) != 0) {
		const mode_t mask = umask(0);

		umask(mask);
		return replace_file(path, 0666 & ~mask, bytes, err);
	}
	if (file_has_path(&input->file.file, path) || file_has_path(&input->parent_file.file, path))
		return error_set(err, "%s: is an input, which -u would destroy", path);
	if (S_ISREG(status.st_mode) && !path_is_stdout(path))
		return replace_file(path, status.st_mode & 07777, bytes, err);
	/* A pipe or a device is written in place. */
	const int fd = stream_open(path);

	return (fd >= 0 && write_and_close(fd, bytes)) ||
	       error_set(err, "%s: %s", path,
			 errno == ENXIO ? "nothing is reading from it" : strerror(errno));
}

bool extract_save(const struct input *input, bool as_member, const char *path, struct error *err)
{
	const struct ctf_container *container = &input->file.container;
	struct buffer out = {0};

	if (!container->has_archive || as_member) {
		EACH (dict, &input->dicts)
			if (dict->is_selected)
				append_image(&out, dict->ctf.image);
	} else if (container->part_count == 1) {
		append_archive(&out, input);
	} else {
		return error_set(err, "%s: the linker joined several archives; run ctfmerge on it",
				 input->path);
	}
	const bool ok = save(input, path, buffer_bytes(&out), err);

	buffer_free(&out);
	return ok;
}
