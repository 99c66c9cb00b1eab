#include "reader/reader.h"

#include "common/base/inflate.h"
#include "common/base/recovery.h"
#include "common/elf/ar.h"
#include "common/elf/elf_file.h"
#include "common/lower/lower.h"
#include "reader/decoder.h"
#include "reader/normalise.h"
#include "reader/parent.h"
#include "reader/symbols.h"

static const struct decoder *const decoders[] = {
	[CODEC_CTF] = &ctf_decoder, [CODEC_BTF] = &btf_decoder};

static const struct decoder *decoder_for(struct bytes bytes)
{
	for (size_t i = 0; i < COUNT_OF(decoders); i++)
		if (decoders[i]->knows(bytes))
			return decoders[i];
	return NULL;
}

static const struct decoder *decoder_of(const struct opened_file *file)
{
	// NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): each codec has a row
	return decoders[file->target.format->codec];
}

bool reader_knows(struct bytes bytes)
{
	return decoder_for(bytes);
}

/* ---- Opening ---- */

static const struct format *format_of_section(const struct elf_section *section)
{
	/* One for each section's name. Its header then tells the exact format. */
	static const struct format *const rows[] = {&format_gnu, &format_illumos, &format_btf};

	/* GNU ld leaves empty sections beside the one that it merged. */
	for (size_t i = 0; i < COUNT_OF(rows) && section->bytes.size; i++)
		if (strcmp(section->name, rows[i]->section) == 0)
			return rows[i];
	return NULL;
}

static uint32_t rank_format(const struct format *format, const struct format *preferred)
{
	return preferred && strcmp(format->section, preferred->section) == 0 ? 0
									     : 1 + format->codec;
}

/* A section that is added or replaced goes after the others. */
static bool choose_section(struct opened_file *file, struct error *err)
{
	uint32_t best = 0;

	EACH (section, &file->elf.sections) {
		const struct format *format = format_of_section(section);

		if (!format)
			continue;
		const uint32_t rank = rank_format(format, file->request.preferred);

		if (!file->section || rank < best ||
		    (rank == best && section->header.sh_offset > file->section->header.sh_offset)) {
			best = rank;
			file->section = section;
			file->bytes = section->bytes;
			file->target.format = format;
		}
	}
	EACH (other, &file->elf.sections)
		if (file->section && other != file->section && other->bytes.size &&
		    strcmp(other->name, file->section->name) == 0)
			return error_set(err,
					 "has several %s sections; merge the objects that it was "
					 "linked from",
					 other->name);
	return true;
}

static bool identify(struct opened_file *file, struct error *err)
{
	const struct bytes embedded = embedded_object(file->file.bytes);
	const struct bytes content = embedded.size ? embedded : file->file.bytes;

	file->is_embedded = embedded.size;
	if (reader_knows(content)) {
		file->bytes = content;
		return decoder_for(content)->identify(file, err);
	}
	if (is_ar(content))
		return error_set(err, "is a static library, not one file with CTF");
	if (!is_elf(content))
		return error_set(err, "%s (nor is it CTF or BTF)", describe_foreign_file(content));
	if (!elf_parse(&file->elf, content, err))
		return false;
	file->is_elf = true;
	file->target = elf_target(&file->elf);
	return choose_section(file, err) &&
	       (!file->section || decoder_of(file)->identify(file, err));
}

bool reader_identify(struct opened_file *file, const struct file_source *source,
		     const struct open_request *request, struct error *err)
{
	*file = (struct opened_file){.request = *request, .library = source->library};
	return source_open(source, &file->file, err) &&
	       (!request->unpacks || !is_packed(file->file.bytes) ||
		file_unpack(&file->file, err)) &&
	       (identify(file, err) || error_wrap(err, "%s", source->name));
}

bool reader_index(struct opened_file *file, struct error *err)
{
	if (!file->bytes.size)
		return error_raise(err, ERROR_NO_CTF, "%s: " NO_CTF_MESSAGE, file->file.path);
	if (!decoder_of(file)->index(file, err))
		return error_wrap(err, "%s", file->file.path);
	pthread_mutex_init(&file->lock, NULL);
	EACH (image, &file->images)
		pthread_mutex_init(&image->lock, NULL);
	file->is_indexed = true;
	return true;
}

bool reader_open(struct opened_file *file, const struct file_source *source,
		 const struct open_request *request, struct error *err)
{
	return reader_identify(file, source, request, err) && reader_index(file, err);
}

void reader_close(struct opened_file *file)
{
	EACH (image, &file->images) {
		if (file->is_indexed)
			pthread_mutex_destroy(&image->lock);
		if (image->decoded)
			dictionary_free(image->decoded);
		free(image->decoded);
		free(image->inflated);
	}
	if (file->is_indexed)
		pthread_mutex_destroy(&file->lock);
	symbols_free(file->symbols);
	vec_free(&file->images);
	vec_free(&file->member_names);
	elf_close(&file->elf);
	if (file->library)
		file_release(file->library, file->file.bytes);
	file_close(&file->file);
}

size_t member_name_fit(const char *member, const char *name)
{
	SCOPED char *path = path_normalise(name);
	const char *hash = strrchr(member, '#');
	const bool is_repeat =
		hash && hash[1] && !hash[1 + strspn(hash + 1, "0123456789")] && !strchr(path, '#');
	SCOPED char *unit = text_format(
		"%.*s", (int)(is_repeat ? (size_t)(hash - member) : strlen(member)), member);

	if (strcmp(member, name) == 0)
		return SIZE_MAX;
	// NOLINTNEXTLINE(readability-suspicious-call-argument): either may be the end of the other
	return path_ends_with(unit, path)   ? strlen(path)
	       : path_ends_with(path, unit) ? strlen(unit)
					    : 0;
}

image_id reader_find_member(const struct opened_file *file, const char *name)
{
	image_id found = NO_IMAGE;
	size_t best = 0;

	for (image_id id = 0; id < file->images.count && best != SIZE_MAX; id++) {
		const char *member = file->images.items[id].member_name;
		const size_t fit = member ? member_name_fit(member, name) : 0;

		if (fit && fit >= best)
			found = fit > best ? id : NO_IMAGE;
		best = MAX(best, fit);
	}
	return found;
}

/* ---- Dictionaries ---- */

static bool name_image(const struct opened_file *file, const struct dict_image *image,
		       struct error *err)
{
	if (image->member_name)
		error_prepend(err, "member '%s'", image->member_name);
	return error_wrap(err, "%s", file->file.path);
}

bool reader_unpack(struct opened_file *file, image_id id, struct error *err)
{
	struct dict_image *image = &file->images.items[id];
	struct hold hold;

	hold_lock(&hold, &image->lock);
	const bool ok = image->is_unpacked || decoder_of(file)->unpack(file, image, err);

	hold_release(&hold);
	return ok || name_image(file, image, err);
}

/* The dictionary that an image would be the child of, or NULL. */
// NOLINTNEXTLINE(misc-no-recursion): a parent has none
static bool find_parent(struct opened_file *file, image_id id, const struct dictionary **parent,
			struct error *err)
{
	const struct dict_image *image = &file->images.items[id];

	*parent = file->request.parent ? file->request.parent->dict : NULL;
	if (!reader_unpack(file, id, err))
		return false;
	if (image->parent == NO_IMAGE)
		return true;
	if (!reader_unpack(file, image->parent, err))
		return false;
	if (!file->images.items[image->parent].needs_parent) {
		if (!reader_dictionary(file, image->parent, parent, err))
			return false;
		if (!(*parent)->is_child)
			return true;
	}
	error_describe(err, ERROR_WRONG_PARENT, "its parent is itself a child");
	return name_image(file, image, err);
}

static void empty(struct dictionary *dict)
{
	graph_reset(&dict->graph);
	dict->labels.count = dict->variables.count = 0;
	dict->described.count = dict->record_places.count = 0;
	dict->record_types.count = dict->decl_tags.count = 0;
	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++)
		dict->symbols[kind].count = 0;
	*dict = (struct dictionary){.graph = dict->graph,
				    .labels = dict->labels,
				    .variables = dict->variables,
				    .described = dict->described,
				    .record_places = dict->record_places,
				    .record_types = dict->record_types,
				    .decl_tags = dict->decl_tags,
				    .symbols = {dict->symbols[0], dict->symbols[1]}};
}

/* Whether some pointer has only four bytes of room. BTF that was cut down may have no `long`. */
static bool graph_needs_short_pointers(const struct graph *graph)
{
	struct layout layout = {.graph = graph, .pointer_size = 8};
	bool is_cramped = false;

	layout_measure(&layout);
	EACH (type, &graph->types) {
		for (uint32_t i = 0; kind_is_record(type->kind) && i < type->count; i++) {
			const struct field field = layout_field(&layout, type, i);
			const struct type *bare =
				graph_type(graph, layout_base(&layout, field.type));

			if (bare->kind == KIND_ARRAY)
				bare = graph_type(graph, layout_base(&layout, bare->ref));
			is_cramped |= bare->kind == KIND_POINTER && field.bits > field.room &&
				      field.bits / 2 <= field.room;
		}
	}
	layout_free(&layout);
	return is_cramped;
}

bool dictionary_lend_names(const struct dictionary *dict)
{
	struct strings *borrower = dict->file->request.borrower;
	const struct bytes table = dict->image->sections[SECTION_STRINGS];

	/*
	 * The Sun dialects are normalised by comparing names. A child is small beside its parent.
	 */
	if (!borrower || dict->image->format->dialect.has_sun_spelling || dict->parent ||
	    dict->image->is_distilled || !table.size || table.size > INT32_MAX ||
	    table.data[table.size - 1])
		return false;
	if (!borrower->borrowed) {
		borrower->borrowed = (const char *)table.data;
		memory_expect((dict->file->request.is_for_selection ? 4 : 6) *
			      dict->image->sections[SECTION_TYPES].size);
	}
	return borrower->borrowed == (const char *)table.data;
}

/* `dict` is zeroed, or lends its memory. */
static bool decode(struct opened_file *file, image_id id, const struct dictionary *parent,
		   struct dictionary *dict, struct name_tape *names, struct error *err)
{
	empty(dict);
	dict->file = file;
	dict->image = &file->images.items[id];
	dict->parent = parent;
	bool ok = decoder_of(file)->decode(dict, names, err);

	if (!dict->is_child)
		dict->parent = NULL;
	dict->graph.parent = dict->parent ? &dict->parent->graph : NULL;
	if (ok && dict->has_unordered_members && !file->request.as_written)
		graph_sort_members(&dict->graph, dictionary_own_id(dict, 0));
	dict->pointer_size =
		file->is_elf ? file->target.pointer_size
			     : graph_implied_pointer_size(&dict->graph, file->request.strings);
	if (ok && !dict->pointer_size && !dict->is_child && !dict->is_partial &&
	    graph_needs_short_pointers(&dict->graph))
		dict->pointer_size = 4;
	/* A wrong parent explains a missing type better than the decoder can. */
	if (dict->parent && !parent_fits(dict, err))
		ok = false;
	return ok || name_image(file, dict->image, err);
}

// NOLINTNEXTLINE(misc-no-recursion): a parent has none
bool reader_dictionary(struct opened_file *file, image_id id, const struct dictionary **dict,
		       struct error *err)
{
	struct dict_image *image = &file->images.items[id];
	const struct dictionary *parent;
	struct hold hold;

	if (!find_parent(file, id, &parent, err))
		return false;
	hold_lock(&hold, &image->lock);
	if (!image->decoded) {
		struct dictionary fresh = {0};

		if (decode(file, id, parent, &fresh, NULL, err))
			image->decoded = memory_copy(&fresh, sizeof fresh);
		else
			dictionary_free(&fresh);
	}
	*dict = image->decoded;
	hold_release(&hold);
	return *dict;
}

bool reader_borrow(struct opened_file *file, image_id id, struct reader_scratch *scratch,
		   const struct dictionary **dict, struct error *err)
{
	struct dict_image *image = &file->images.items[id];
	const struct dictionary *parent;
	struct hold hold;

	hold_lock(&hold, &image->lock);
	const bool is_kept = image->decoded;

	hold_release(&hold);
	/* The children of the usual parent will ask for it again. */
	if (is_kept || (image->member_name && strcmp(image->member_name, DEFAULT_PARENT_NAME) == 0))
		return reader_dictionary(file, id, dict, err);
	/* Often the first is the only one, and nothing would repeat its names. */
	struct name_tape *names = scratch->dict.image ? &scratch->names : NULL;

	*dict = &scratch->dict;
	return find_parent(file, id, &parent, err) &&
	       decode(file, id, parent, &scratch->dict, names, err);
}

void reader_scratch_free(struct reader_scratch *scratch)
{
	dictionary_free(&scratch->dict);
	name_tape_free(&scratch->names);
}

bool dictionary_has_typed_slots(const struct dictionary *dict)
{
	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++)
		EACH (entry, &dict->symbols[kind])
			if (entry->type && !dict->is_indexed[kind])
				return true;
	return false;
}

void dictionary_free(struct dictionary *dict)
{
	graph_free(&dict->graph);
	vec_free(&dict->labels);
	vec_free(&dict->variables);
	vec_free(&dict->described);
	vec_free(&dict->record_places);
	vec_free(&dict->record_types);
	vec_free(&dict->decl_tags);
	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++)
		vec_free(&dict->symbols[kind]);
}

bool reader_require_parent(const struct dictionary *dict, struct error *err)
{
	if (!dict->is_child || dict->parent)
		return true;
	error_describe(err, ERROR_NO_PARENT, "is a child of '%s'",
		       string_text(dict->file->request.strings, dict->parent_name));
	return name_image(dict->file, dict->image, err);
}

uint8_t reader_pointer_size(struct opened_file *file)
{
	/* Whoever reads a damaged dictionary in earnest is told what is wrong with it. */
	struct error ignored;
	struct reader_scratch scratch = {0};
	const struct dictionary *dict;
	uint8_t size = 0;

	for (image_id id = 0; !size && !file->is_elf && id < file->images.count; id++)
		if (file->images.count == 1 ? reader_dictionary(file, id, &dict, &ignored)
					    : reader_borrow(file, id, &scratch, &dict, &ignored))
			size = dict->pointer_size;
	reader_scratch_free(&scratch);
	return size ? size : file->target.pointer_size;
}
