#include "lib/kernel/kernel.h"

#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/folder.h"
#include "common/elf/linux.h"

const char *module_suffix(const char *path)
{
	static const char *const suffixes[] = {".ko", ".ko.debug", ".ko.xz", ".ko.gz", ".ko.zst"};

	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (text_ends_with(path_base_name(path), suffixes[i]))
			return path + strlen(path) - strlen(suffixes[i]);
	return NULL;
}

char *module_name(const char *text, size_t length)
{
	char *name = text_format("%.*s", (int)length, text);

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static void add_module(module_list *modules, const char *path)
{
	const char *base = path_base_name(path), *suffix = module_suffix(path);
	char *name =
		suffix ? module_name(base, (size_t)(suffix - base)) : text_format(LINUX_IMAGE_NAME);
	struct stat status;

	vec_push(modules, {text_format("%s", path), name,
			   !suffix		      ? UINT64_MAX
			   : stat(path, &status) == 0 ? (uint64_t)status.st_size
						      : 0});
}

/* Links to folders are not followed: `build` and `source` lead to whole kernel trees. */
static bool search_folder(module_list *modules, const char *folder, struct error *err)
{
	path_list files = {0};
	const bool ok = folder_list(&files, folder, FOLDER_LINKED_FILES, err);

	EACH (path, &files)
		if (module_suffix(*path))
			add_module(modules, *path);
	path_list_free(&files);
	return ok;
}

static int compare_names(const void *left, const void *right)
{
	const struct module *a = left, *b = right;
	const int order = strcmp(a->name, b->name);

	return order ? order : strcmp(a->path, b->path);
}

static int compare_sizes(const void *left, const void *right)
{
	const struct module *a = left, *b = right;

	return a->size != b->size ? ORDER(b->size, a->size) : strcmp(a->name, b->name);
}

static bool drop_repeats(module_list *modules, struct error *err)
{
	vec_sort(modules, compare_names);
	for (uint32_t i = modules->count; i-- > 1;) {
		struct module *module = &modules->items[i];

		if (strcmp(module->name, module[-1].name) != 0)
			continue;
		if (!paths_name_one_file(module->path, module[-1].path))
			return error_set(err, "%s and %s would both be the member '%s'%s",
					 module[-1].path, module->path, module->name,
					 module_suffix(module->path)
						 ? ""
						 : "; a module's name must end in .ko");
		free(module->path);
		free(module->name);
		*module = vec_pop(modules);
	}
	return true;
}

bool modules_find(module_list *modules, const char *const *operands, uint32_t count,
		  const struct warning_sink *warnings, struct error *err)
{
	bool ok = true;

	*modules = (module_list){0};
	for (uint32_t i = 0; ok && i < count; i++) {
		const uint32_t before = modules->count;

		if (path_is_directory(operands[i]))
			ok = search_folder(modules, operands[i], err);
		else
			add_module(modules, operands[i]);
		if (ok && modules->count == before)
			warn_about(warnings, ERROR_NOT_FOUND, operands[i], "it holds no .ko files");
	}
	ok = ok && drop_repeats(modules, err);
	vec_sort(modules, compare_sizes);
	if (ok && (!modules->count || module_suffix(modules->items[0].path)))
		return error_set(err, "a kernel's archive needs the kernel itself, vmlinux, as "
				      "well as any modules");
	return ok;
}

void modules_free(module_list *modules)
{
	EACH (module, modules) {
		free(module->path);
		free(module->name);
	}
	vec_free(modules);
}
