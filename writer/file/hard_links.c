#include "writer/file/output_file.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/map.h"
#include "common/base/temporary.h"

linked_files hard_links_group(const char *const *paths, uint32_t count)
{
	linked_files files = {0};
	SCOPED struct map by_identity = {0};

	for (uint32_t i = 0; i < count; i++) {
		struct linked_file file = {0};
		const bool exists = count > 1 && stat(paths[i], &file.status) == 0;
		const uint64_t identity[] = {file.status.st_dev, file.status.st_ino};
		uint32_t *number = map_at(&by_identity, hash_bytes(identity, sizeof identity));
		struct linked_file *known =
			exists && *number && files.count ? &files.items[*number - 1] : NULL;

		if (known && status_is_unchanged(&known->status, &file.status)) {
			vec_push(&known->names, paths[i]);
			continue;
		}
		vec_push(&file.names, paths[i]);
		vec_push(&files, file);
		*number = files.count;
	}
	return files;
}

static bool link_over(const char *existing, const char *name, struct error *err)
{
	SCOPED char *from = path_follow_links(existing);
	SCOPED char *target = path_follow_links(name);
	SCOPED char *temporary = path_beside(target, TEMPORARY_NAME);
	const bool is_linked = temporary_link(temporary, from);
	const bool ok = (is_linked && rename(temporary, target) == 0) ||
			error_raise(err, ERROR_SYSTEM, "%s: cannot be linked to the new %s: %s",
				    name, existing, strerror(errno));

	if (is_linked && !ok)
		unlink(temporary);
	temporary_forget(temporary);
	return ok;
}

bool hard_links_restore(const struct linked_file *file, struct error *err)
{
	const char *first = file->names.items[0];

	for (uint32_t i = 1; i < file->names.count; i++) {
		const char *name = file->names.items[i];

		if (paths_name_one_file(first, name))
			continue;
		if (!path_is_unchanged(name, &file->status))
			return error_raise(err, ERROR_SYSTEM, "%s: " CHANGED_MESSAGE, name);
		if (!link_over(first, name, err))
			return false;
	}
	return true;
}

void hard_links_free(linked_files *files)
{
	EACH (file, files)
		vec_free(&file->names);
	vec_free(files);
}
