#include "reader/sources.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/map.h"
#include "common/base/recovery.h"
#include "common/elf/ar.h"
#include "reader/reader.h"

/*
 * Mapping a file, faulting it in and unmapping it costs more than copying a small one, and holds up
 * the other threads.
 */
enum { MAX_COPIED_SIZE = 1 << 19 };
enum { MAGIC_SIZE = sizeof "!<arch>\n" - 1 };

enum extent { MAGIC_NUMBER, WHOLE_IF_SMALL };

/* The file gets no path. If this fails, file_open() will do the work or give the reason. */
static bool copy_file(struct file *file, const char *path, enum extent extent)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	struct hold hold;

	*file = (struct file){0};
	if (fd < 0)
		return false;
	hold_descriptor(&hold, &fd);
	bool ok = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
		  (extent == MAGIC_NUMBER || status.st_size <= MAX_COPIED_SIZE);

	if (ok) {
		const size_t size = extent == MAGIC_NUMBER ? MAGIC_SIZE : (size_t)status.st_size;
		uint8_t *data = memory_resize(NULL, size, 1);

		*file = (struct file){.status = status};
		file_replace_bytes(file, data, size);
		ok = read(fd, data, size) == (ssize_t)size;
	}
	hold_release(&hold);
	if (!ok)
		file_close(file);
	return ok;
}

static const char *keep(struct source_list *list, char *text)
{
	vec_push(&list->texts, text);
	return text;
}

/* `seen` maps an inode to its device. A library is only noted; add_members() looks inside. */
static bool add_path(struct source_list *list, struct file_source source, struct map *seen,
		     struct error *err)
{
	struct file file;

	if (!copy_file(&file, source.path, MAGIC_NUMBER) || is_ar(file.bytes)) {
		file_close(&file);
		if (!file_open(&file, source.path, err))
			return false;
	}
	uint32_t *device = map_at(seen, (uint64_t)file.status.st_ino);
	const bool is_repeat = *device == (uint32_t)file.status.st_dev + 1;

	*device = (uint32_t)file.status.st_dev + 1;
	if (!is_repeat && is_ar(file.bytes)) {
		vec_push(&list->libraries, memory_copy(&file, sizeof file));
		return true;
	}
	if (!is_repeat)
		vec_push(&list->all, source);
	file_close(&file);
	return true;
}

/* A linker passes over other members too. Bitcode is code, and must not go unnoticed. */
static bool is_worth_reading(struct bytes member)
{
	return is_elf(member) || is_llvm_bitcode(member) || reader_knows(member);
}

static bool add_members(struct source_list *list, const struct file *library, struct map *seen,
			struct error *err)
{
	struct ar ar;
	bool ok = ar_read(&ar, library->bytes, err) || error_wrap(err, "%s", library->path);

	for (uint32_t i = 0; ok && i < ar.members.count; i++) {
		const struct ar_member *member = &ar.members.items[i];
		struct file_source source = {
			.name = keep(list, text_format("%s(%s)", library->path, member->name)),
			.member_name = keep(list, text_format("%s", member->name))};

		if (ar.is_thin) {
			source.path = keep(list, path_beside(library->path, member->name));
			ok = add_path(list, source, seen, err) ||
			     error_wrap(err, "%s", source.name);
		} else if (is_worth_reading(member->bytes)) {
			source.library = library;
			source.bytes = member->bytes;
			vec_push(&list->all, source);
		}
	}
	file_release(library, library->bytes);
	ar_free(&ar);
	return ok;
}

bool sources_list(struct source_list *list, const char *const *paths, uint32_t count,
		  struct error *err)
{
	SCOPED struct map seen = {0};
	bool ok = true;

	for (uint32_t i = 0; ok && i < count; i++)
		ok = add_path(list, source_of_path(paths[i]), &seen, err);
	/* A thin library may name further libraries. */
	for (uint32_t i = 0; ok && i < list->libraries.count; i++)
		ok = add_members(list, list->libraries.items[i], &seen, err);
	return ok;
}

void sources_free(struct source_list *list)
{
	EACH (text, &list->texts)
		free(*text);
	EACH (library, &list->libraries) {
		file_close(*library);
		free(*library);
	}
	vec_free(&list->all);
	vec_free(&list->libraries);
	vec_free(&list->texts);
}

bool source_open(const struct file_source *source, struct file *file, struct error *err)
{
	if (!source->path) {
		*file = file_borrow(source->name, source->bytes);
		return true;
	}
	if (!copy_file(file, source->path, WHOLE_IF_SMALL) && !file_open(file, source->path, err))
		return false;
	free(file->path);
	file->path = text_format("%s", source->name);
	return true;
}
