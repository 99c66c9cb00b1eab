/* Opened files. All that one allocates or maps is in its heap, so no failure loses anything. */
#include "lib/api/internal.h"

ctfkit_error *file_attempt(ctfkit_file *file, api_work *work, void *context)
{
	pthread_mutex_lock(&file->lock);
	ctfkit_error *error = api_attempt(&file->heap, work, context);

	pthread_mutex_unlock(&file->lock);
	return error;
}

struct opening {
	ctfkit_file *file;
	const char *path, *parent;
};

static bool open_file(void *context, struct error *err)
{
	const struct opening *opening = context;
	ctfkit_file *file = opening->file;
	const struct file_source source = source_of_path(opening->path);
	struct open_request request = {.strings = &file->strings,
				       .parent = opening->parent ? &file->parent : NULL,
				       .defers_headers = true,
				       .borrower = &file->strings};

	strings_init(&file->strings);
	if (!reader_open(&file->opened, &source, &request, err))
		return false;
	request.preferred = file->opened.target.format;
	if (opening->parent && !parent_open(&file->parent, opening->parent, NULL, request, err))
		return false;
	if (!file->opened.images.count)
		return error_raise(err, ERROR_NO_CTF, "%s: the archive has no members",
				   opening->path);
	file->parent.doubts = &file->warnings;
	file->dicts = memory_zeroed((size_t)file->opened.images.count + 1, sizeof(void *));
	return true;
}

ctfkit_error *ctfkit_open(const ctfkit_context *context, const char *path, const char *parent,
			  ctfkit_file **file)
{
	ctfkit_file *made = calloc(1, sizeof *made);
	struct opening opening = {made, path, parent};

	*file = NULL;
	if (!made || pthread_mutex_init(&made->lock, NULL) != 0) {
		free(made);
		return api_no_memory;
	}
	made->heap = EMPTY_HEAP;
	made->context = context_value(context);
	made->warnings = context_warnings(&made->context);
	ctfkit_error *error = file_attempt(made, open_file, &opening);

	if (error)
		ctfkit_close(made);
	else
		*file = made;
	return error;
}

void ctfkit_close(ctfkit_file *file)
{
	if (!file)
		return;
	heap_free(&file->heap);
	pthread_mutex_destroy(&file->lock);
	free(file);
}

bool ctfkit_is_big_endian(const ctfkit_file *file)
{
	return file->opened.target.big_endian;
}

size_t ctfkit_dict_count(const ctfkit_file *file)
{
	return file->opened.images.count;
}

const char *ctfkit_dict_name(const ctfkit_file *file, size_t index)
{
	if (index >= ctfkit_dict_count(file))
		return NULL;
	const char *name = file->opened.images.items[index].member_name;

	return name ? name : "";
}

struct loading {
	ctfkit_file *file;
	image_id image;
	const ctfkit_dict *dict;
};

static const ctfkit_dict *load(ctfkit_file *file, const struct dictionary *read,
			       const ctfkit_dict *parent, struct error *err)
{
	const struct opened_file *opened = &file->opened;
	const ctfkit_dict **kept =
		&file->dicts[read->file == opened ? (size_t)(read->image - opened->images.items)
						  : opened->images.count];

	if (!*kept)
		*kept = dict_make(file, read, parent, err);
	return *kept;
}

static bool load_with_parent(void *context, struct error *err)
{
	struct loading *loading = context;
	struct opened_file *opened = &loading->file->opened;
	const struct dictionary *read;

	loading->dict = loading->file->dicts[loading->image];
	if (loading->dict)
		return true;
	if (!reader_unpack(opened, loading->image, err))
		return false;
	if (opened->images.items[loading->image].inflated)
		file_release_all(&opened->file);
	if (!reader_dictionary(opened, loading->image, &read, err))
		return false;
	const ctfkit_dict *parent =
		read->parent ? load(loading->file, read->parent, NULL, err) : NULL;

	if (parent || !read->parent)
		loading->dict = load(loading->file, read, parent, err);
	return loading->dict;
}

ctfkit_error *ctfkit_dict_at(ctfkit_file *file, size_t index, const ctfkit_dict **dict)
{
	struct loading loading = {file, (image_id)index, NULL};
	ctfkit_error *error = index < ctfkit_dict_count(file)
				      ? file_attempt(file, load_with_parent, &loading)
				      : api_error(CTFKIT_BAD_ARGUMENT, "%s: has no dictionary %zu",
						  file->opened.file.path, index);

	*dict = loading.dict;
	return error;
}

struct search {
	struct opened_file *opened;
	const char *name;
	image_id found;
};

static bool find_named_image(void *context, struct error *err)
{
	struct search *search = context;

	(void)err;
	search->found = reader_find_member(search->opened, search->name);
	return true;
}

/* In an archive, the first member is the parent or names it. */
static bool find_main_image(void *context, struct error *err)
{
	struct search *search = context;
	const struct dict_image *first = search->opened->images.items;

	if (!reader_unpack(search->opened, 0, err))
		return false;
	/* A distilled base only stands in for a module's kernel. */
	if (first->is_distilled)
		search->found = search->opened->images.count > 1;
	else
		search->found = first->parent == NO_IMAGE ? 0 : first->parent;
	return true;
}

ctfkit_error *ctfkit_dict_named(ctfkit_file *file, const char *name, const ctfkit_dict **dict)
{
	struct search search = {&file->opened, name, NO_IMAGE};
	ctfkit_error *error =
		file_attempt(file, name ? find_named_image : find_main_image, &search);

	*dict = NULL;
	if (!error && name && search.found == NO_IMAGE)
		return api_error(CTFKIT_NOT_FOUND, "%s: no single dictionary is named '%s'",
				 file->opened.file.path, name);
	return error ? error : ctfkit_dict_at(file, search.found, dict);
}
