#include "reader/sources.h"

#include "common/base/map.h"
#include "common/elf/ar.h"
#include "reader/reader.h"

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

	if (!file_open(&file, source.path, err))
		return false;
	uint32_t *device = map_at(seen, (uint64_t)file.inode);
	const bool is_repeat = *device == (uint32_t)file.device + 1;

	*device = (uint32_t)file.device + 1;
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
	struct map seen = {0};
	bool ok = true;

	for (uint32_t i = 0; ok && i < count; i++)
		ok = add_path(list, source_of_path(paths[i]), &seen, err);
	/* A thin library may name further libraries. */
	for (uint32_t i = 0; ok && i < list->libraries.count; i++)
		ok = add_members(list, list->libraries.items[i], &seen, err);
	map_free(&seen);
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
	if (!file_open(file, source->path, err))
		return false;
	free(file->path);
	file->path = text_format("%s", source->name);
	return true;
}
