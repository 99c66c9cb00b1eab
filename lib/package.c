/* Decides what an operand of the ABI gate is, and which libraries a folder holds. */
#include "common/base/hash.h"
#include "common/base/inflate.h"
#include "common/elf/ar.h"
#include "common/elf/linux.h"
#include "inspect/abi/policy.h"
#include "lib/load.h"
#include "lib/tree.h"
#include "writer/file/output_file.h"

struct task {
	struct package *package;
	struct interface *interface; /* NULL if the package is one file, of a kind not yet known */
	VEC(struct library_file) files;
	struct load_request request;
};

typedef VEC(struct task) task_list;

static bool finish(struct interface *interface, struct error *err)
{
	return !interface_finish(interface) ||
	       error_set(err, "%s: a type contains itself", interface->path);
}

static bool load_file(struct package *package, const struct load_request *request,
		      struct error *err)
{
	struct file file = {0};

	/* A baseline may come through a pipe, as from `git show`. */
	if (path_is_file(package->path) && !file_open(&file, package->path, err))
		return false;
	const bool is_code = is_packed(file.bytes) ||
			     (is_elf(file.bytes) && content_kind_of(file.bytes) != CONTENT_TYPES);
	const bool is_text =
		!is_code && !is_elf(file.bytes) && !is_ar(file.bytes) && !reader_knows(file.bytes);

	file_close(&file);
	if (is_text)
		return baseline_read(package, err);
	struct interface *interface = package_add(package, package->path);
	const struct library_file source = {package->path, request->folders, NO_NAME};

	return (is_code ? load_library(interface, &source, 1, request, err)
			: interface_read_stored(interface, request->warnings, err)) &&
	       finish(interface, err);
}

static bool run_task(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	const struct task *task = &((const task_list *)context)->items[index];

	(void)worker;
	if (!task->interface)
		return load_file(task->package, &task->request, err);
	return load_library(task->interface, task->files.items, task->files.count, &task->request,
			    err) &&
	       finish(task->interface, err);
}

/* ---- Folders ---- */

static bool is_linux(const struct tree_file *file)
{
	return file->kind == TREE_KERNEL || file->kind == TREE_MODULE;
}

static bool is_in_debug_root(const struct tree_file *file)
{
	return strstr(file->place, &SYSTEM_DEBUG_ROOT[1]) != NULL;
}

static string_id folder_of(const struct strings *strings, const struct tree_file *file)
{
	const size_t length = (size_t)(path_base_name(file->place) - file->place);

	return length && !is_linux(file) ? string_intern_sized(strings, file->place, length - 1)
					 : string_intern(strings, ".");
}

/*
 * A debug package may have a second copy of any file. Elsewhere a library's copy in another folder
 * counts, since the next release may change just one of them.
 */
static bool is_copy(struct map *seen, const struct strings *strings, const struct tree_file *file)
{
	const uint64_t identity =
		file->kind == TREE_MODULE
			? map_pair(file->kind, file->name)
			: map_pair(file->name * (file->kind == TREE_LIBRARY), file->build_id);

	if (file->kind != TREE_MODULE && !file->build_id)
		return false;
	const bool is_known = (*map_at(seen, identity))++;

	return is_linux(file) || is_in_debug_root(file)
		       ? is_known
		       : (*map_at(seen, hash_add(identity, folder_of(strings, file))))++;
}

static int compare_worth(const void *first, const void *second)
{
	const struct tree_file *a = first, *b = second;

	if (is_linux(a) != is_linux(b) || a->kind != b->kind)
		return is_linux(a) != is_linux(b) ? ORDER(is_linux(b), is_linux(a))
						  : ORDER(a->kind, b->kind);
	if (a->kind == TREE_LIBRARY)
		return is_in_debug_root(a) != is_in_debug_root(b)
			       ? ORDER(is_in_debug_root(a), is_in_debug_root(b))
			       : strcmp(a->path, b->path);
	return a->has_dwarf != b->has_dwarf ? ORDER(b->has_dwarf, a->has_dwarf)
	       : a->size != b->size	    ? ORDER(b->size, a->size)
					    : strcmp(a->path, b->path);
}

static void add_task(task_list *tasks, struct package *package, const struct tree_file *file,
		     const struct load_request *request)
{
	const struct strings *strings = package->strings;
	struct interface *interface =
		package_add(package, string_text(strings, string_intern(strings, file->path)));

	interface->name = is_linux(file) ? string_intern(strings, "linux") : file->name;
	interface->folder = folder_of(strings, file);
	vec_push(tasks, {package, interface, {0}, *request});
}

static bool list_folder(task_list *tasks, struct package *package, struct tree *tree,
			const struct load_request *request, struct error *err)
{
	const string_id image = string_intern(package->strings, LINUX_IMAGE_NAME);
	SCOPED struct map seen = {0};
	const char *kernel = NULL;

	package->is_folder = true;
	if (!tree_read(tree, package->path, package->strings, NULL, err))
		return false;
	vec_sort(&tree->files, compare_worth);
	EACH (file, &tree->files) {
		if ((!is_linux(file) && file->kind != TREE_LIBRARY) ||
		    (is_linux(file) && *path_base_name(file->path) == '.') ||
		    is_copy(&seen, package->strings, file))
			continue;
		if (file->kind == TREE_KERNEL && kernel)
			return error_set(err, "%s: holds two kernels, %s and %s", package->path,
					 kernel, file->path);
		kernel = file->kind == TREE_KERNEL ? file->path : kernel;
		if (!is_linux(file) || !package->libraries.count || !tasks->count)
			add_task(tasks, package, file, request);
		vec_push(&vec_last(tasks)->files,
			 {file->path, tree_debug_folders(tree, file, request->folders),
			  file->kind == TREE_KERNEL   ? image
			  : file->kind == TREE_MODULE ? file->name
						      : NO_NAME});
	}
	return package->libraries.count ||
	       error_set(err, "%s: holds no shared library, kernel or module", package->path);
}

bool load_packages(struct package *packages, const struct load_request *requests, uint32_t count,
		   struct error *err)
{
	SCOPED struct tree *trees = NEW(struct tree, count);
	SCOPED task_list tasks = {0};
	bool ok = true;

	for (uint32_t side = 0; ok && side < count; side++) {
		if (path_is_directory(packages[side].path))
			ok = list_folder(&tasks, &packages[side], &trees[side], &requests[side],
					 err);
		else
			vec_push(&tasks, {&packages[side], NULL, {0}, requests[side]});
	}
	/* A kernel, or a package's one large library, must not be left to a single thread. */
	EACH (task, &tasks)
		task->request.threads = MAX(requests->threads / count, 1U);
	ok = ok && parallel_for((struct team){0, MIN(requests->threads, 2 * count)}, tasks.count,
				run_task, &tasks, err);
	EACH (task, &tasks)
		vec_free(&task->files);
	for (uint32_t side = 0; side < count; side++)
		tree_free(&trees[side]);
	return ok;
}
