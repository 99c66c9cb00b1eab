#include "common/base/folder.h"

#include <dirent.h>
#include <errno.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/map.h"

static bool take_entry(path_list *files, path_list *folders, const char *path, unsigned reach)
{
	struct stat status;

	if (lstat(path, &status) != 0)
		return errno == ENOENT;
	const bool is_link = S_ISLNK(status.st_mode);
	const bool is_broken = is_link && stat(path, &status) != 0;

	if (S_ISDIR(status.st_mode) && (!is_link || (reach & FOLDER_LINKED_FOLDERS)))
		vec_push(folders, text_format("%s", path));
	if ((is_broken || S_ISREG(status.st_mode)) && (!is_link || (reach & FOLDER_LINKED_FILES)))
		vec_push(files, text_format("%s", path));
	return true;
}

static bool read_folder(path_list *files, path_list *folders, const char *folder, unsigned reach,
			struct error *err)
{
	DIR *stream = opendir(folder);

	if (!stream)
		return error_set(err, "%s: %s", folder, strerror(errno));
	for (const struct dirent *entry; (errno = 0, entry = readdir(stream));) {
		const char *name = entry->d_name;
		SCOPED char *path =
			text_format("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);

		if (*name == '.' &&
		    (!(reach & FOLDER_HIDDEN) || !name[1] || strcmp(name, "..") == 0))
			continue;
		if (!take_entry(files, folders, path, reach))
			break;
	}
	const int cause = errno;

	closedir(stream);
	return !cause || error_set(err, "%s: %s", folder, strerror(cause));
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

bool folder_list(path_list *files, const char *folder, unsigned reach, struct error *err)
{
	const uint32_t first = files->count;
	SCOPED struct map seen = {0};
	path_list folders = {0};
	bool ok = true;

	vec_reserve(files, 1);
	vec_push(&folders, text_format("%s", folder));
	for (uint32_t i = 0; ok && i < folders.count; i++) {
		struct stat status;

		if (!(reach & FOLDER_LINKED_FOLDERS) || stat(folders.items[i], &status) != 0 ||
		    !(*map_at(&seen, hash_add(hash_add(0, status.st_dev), status.st_ino)))++)
			ok = read_folder(files, &folders, folders.items[i], reach, err);
	}
	sort(files->items + first, files->count - first, sizeof(char *), compare_paths);
	path_list_free(&folders);
	return ok;
}

void path_list_free(path_list *paths)
{
	EACH (path, paths)
		free(*path);
	vec_free(paths);
}
