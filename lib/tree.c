#include "lib/tree.h"

#include "common/base/inflate.h"
#include "common/elf/ar.h"
#include "common/elf/dynamic.h"
#include "common/elf/linux.h"
#include "lib/kernel/kernel.h"

static enum tree_kind kind_of(const struct elf *elf, const struct elf_dynamic *dynamic,
			      const char *path)
{
	const uint16_t type = elf->header.e_type;

	if (elf_is_debug_file(elf) || text_ends_with(path, ".debug"))
		return TREE_DEBUG_FILE;
	if (type == ET_REL && module_suffix(path))
		return TREE_MODULE;
	if (type != ET_EXEC && type != ET_DYN)
		return TREE_OTHER;
	if (elf_section_named(elf, LINUX_EXPORTS))
		return TREE_KERNEL;
	return dynamic->is_program ? TREE_PROGRAM : TREE_LIBRARY;
}

static bool describe_elf(struct tree_file *found, struct bytes bytes, const struct strings *strings,
			 struct error *err)
{
	struct elf elf = {0};
	struct elf_dynamic dynamic = {0};
	const bool ok =
		elf_parse(&elf, bytes, err) && elf_read_dynamic(&dynamic, &elf, strings, err);

	if (ok) {
		const struct bytes id = elf_build_id(&elf);
		const char *link = elf_debug_link(&elf);

		found->kind = kind_of(&elf, &dynamic, found->path);
		found->name = dynamic.soname && found->kind == TREE_LIBRARY ? dynamic.soname
									    : found->name;
		found->build_id = id.size ? intern(&strings->pool, id.data, id.size) : NO_NAME;
		found->debug_link = link ? string_intern(strings, link) : NO_NAME;
		found->has_dwarf = elf_has_dwarf(&elf);
	}
	elf_dynamic_free(&dynamic);
	elf_close(&elf);
	return ok || error_wrap(err, "%s", found->path);
}

static bool describe(struct tree_file *found, const struct strings *strings, struct error *err)
{
	const char *base = path_base_name(found->path), *suffix = module_suffix(base);
	struct file file;

	if (!file_open(&file, found->path, err))
		return false;
	found->name = string_intern(strings, base);
	found->size = file.bytes.size;
	found->is_packed = suffix && is_packed(file.bytes);
	found->kind = found->is_packed					? TREE_MODULE
		      : is_ar(file.bytes) && text_ends_with(base, ".a") ? TREE_STATIC_LIBRARY
									: TREE_OTHER;
	const bool ok = !is_elf(file.bytes) || is_core_dump(file.bytes) ||
			describe_elf(found, file.bytes, strings, err);

	if (found->kind == TREE_MODULE) {
		SCOPED char *name = module_name(base, (size_t)(suffix - base));

		found->name = string_intern(strings, name);
	}
	file_close(&file);
	return ok;
}

/* Whoever opens the debug file checks that it is the right one. */
static void find_debug_files(struct tree *tree, const struct strings *strings)
{
	SCOPED struct map sources = {0}; /* a build id or a base name, to 1 + an index */

	EACH (file, &tree->files) {
		const uint32_t place = (uint32_t)(file - tree->files.items) + 1;

		if (!file->has_dwarf)
			continue;
		*map_at(&sources, file->build_id) = place;
		*map_at(&sources, string_intern(strings, path_base_name(file->path))) = place;
	}
	EACH (file, &tree->files) {
		const string_id key = file->build_id ? file->build_id : file->debug_link;

		if (key && !file->has_dwarf && map_get(&sources, key))
			file->debug_file = tree->files.items[map_get(&sources, key) - 1].path;
	}
}

bool tree_read(struct tree *tree, const char *folder, const struct strings *strings,
	       const struct warning_sink *faults, struct error *err)
{
	const size_t skipped = strlen(folder) + !text_ends_with(folder, "/");
	SCOPED char *debug_root = text_format("%s" SYSTEM_DEBUG_ROOT, folder);

	*tree = (struct tree){0};
	if (path_is_directory(debug_root))
		tree->debug_root = text_format("%s", debug_root);
	if (!folder_list(&tree->paths, folder, FOLDER_HIDDEN, err))
		return false;
	EACH (path, &tree->paths) {
		struct tree_file file = {.path = *path, .place = *path + skipped};

		if (describe(&file, strings, err)) {
			if (file.kind != TREE_OTHER)
				vec_push(&tree->files, file);
			continue;
		}
		if (!faults)
			return false;
		faults->take(faults->context, err);
		tree->fault_count++;
	}
	find_debug_files(tree, strings);
	return true;
}

void tree_free(struct tree *tree)
{
	vec_free(&tree->files);
	path_list_free(&tree->paths);
	free(tree->debug_root);
}

struct debug_folders tree_debug_folders(const struct tree *tree, const struct tree_file *file,
					struct debug_folders usual)
{
	if (tree->debug_root && strcmp(usual.root, SYSTEM_DEBUG_ROOT) == 0)
		usual.root = tree->debug_root;
	usual.likely = file->debug_file;
	return usual;
}
