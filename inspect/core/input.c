#include "inspect/core/input.h"

#include "common/lower/lower.h"
#include "inspect/core/records.h"
#include "inspect/core/text.h"

/* ---- Files ---- */

static bool files_agree(const struct input *input, const struct opened_file *file,
			struct error *err)
{
	const struct opened_file *first = &input->files.items->opened;
	const uint8_t size = file->target.pointer_size, first_size = first->target.pointer_size;

	if (file->target.format == first->target.format &&
	    (size == first_size || !size || !first_size))
		return true;
	return error_raise(err, ERROR_NO_MEMBER, "%s and %s differ in format or data model",
			   first->file.path, file->file.path);
}

static bool open_file(struct input *input, const struct file_source *source,
		      const struct open_request *opening, struct error *err)
{
	struct input_file *file = vec_add(&input->files);

	*file = (struct input_file){.member_name = source->member_name};
	if (!reader_identify(&file->opened, source, opening, err))
		return false;
	const struct format *wanted = opening->preferred;
	const bool is_other =
		wanted && (!file->opened.bytes.size ||
			   strcmp(file->opened.target.format->section, wanted->section) != 0);

	if (input->is_library && (is_other || !file->opened.bytes.size)) {
		reader_close(&vec_pop(&input->files).opened);
		return true;
	}
	if (is_other)
		return error_raise(err, ERROR_NO_CTF, "%s: has nothing in the %s format",
				   source->name, wanted->name);
	if (!reader_index(&file->opened, err) ||
	    (!input->skips_symbols && !symbols_of(&file->opened, &file->symbols, err)))
		return false;
	if (!file->opened.images.count)
		return error_set(err, "%s: the CTF archive has no members", source->name);
	input->has_archive |= file->opened.has_archive;
	return files_agree(input, &file->opened, err);
}

static bool no_such_member(const struct input_request *request, struct error *err)
{
	return error_raise(err, ERROR_NO_MEMBER, "%s: no single archive member is named '%s'",
			   request->path, request->member);
}

static bool open_files(struct input *input, const struct input_request *request, struct error *err)
{
	const struct open_request opening = {.strings = input->strings,
					     .preferred = request->format,
					     .as_written = request->as_written,
					     .parent = request->parent ? &input->parent : NULL};
	uint32_t chosen = 0;

	if (!sources_list(&input->sources, &request->path, 1, err))
		return false;
	if (request->converted.size)
		*input->sources.all.items =
			(struct file_source){.name = request->path, .bytes = request->converted};
	input->is_library = input->sources.libraries.count;
	vec_reserve(&input->files, input->sources.all.count); /* they must not move */
	EACH (source, &input->sources.all) {
		if (input->is_library && request->member &&
		    strcmp(source->member_name, request->member) != 0 &&
		    strcmp(path_base_name(source->member_name), request->member) != 0)
			continue;
		chosen++;
		if (!open_file(input, source, &opening, err))
			return false;
	}
	if (request->member && !chosen)
		return no_such_member(request, err);
	if (!input->files.count)
		return error_raise(err, ERROR_NO_CTF, "%s: " NO_CTF_MESSAGE, request->path);
	if (request->parent && !parent_open(&input->parent, request->parent, input->strings,
					    input->files.items->opened.target.format, err))
		return false;
	input->parent.doubts = request->warnings;
	return true;
}

/* With several dictionaries, what one of them says can depend on another. */
static void take_excerpt(struct input *input, const struct input_request *request)
{
	struct opened_file *file = &input->files.items->opened;
	struct dict_image *image = file->images.items;

	if (request->question.topic && !request->parent && input->files.count == 1 &&
	    file->images.count == 1 && !image->ctf && !image->needs_parent &&
	    btf_excerpt(&input->excerpt, image, &request->question))
		image->sections[SECTION_TYPES] = buffer_bytes(&input->excerpt.types);
}

/* ---- Joining the dictionaries ---- */

struct joiner {
	const struct input_request *request;
	struct input *input;
	struct map places; /* the address of a dictionary that was read to 1 + its index */
	struct map absent; /* ids in a missing parent to their stand-ins */
	struct map listed; /* the current dictionary's symbols */
};

static type_id joined_id(struct joiner *joiner, const struct input_dict *dict, type_id id)
{
	if (!id)
		return NO_TYPE;
	if (dictionary_owner(dict->read, id) == dict->read)
		return dict->base + (id & ~CHILD_TYPE);
	if (dict->parent)
		return dict->parent->base + id;
	uint32_t *stand_in = map_at(&joiner->absent, id);

	if (!*stand_in) {
		*stand_in = graph_add(&joiner->input->graph, (struct type){0});
		vec_push(&joiner->input->origins, {NO_DICT, id});
	}
	return *stand_in;
}

static uint32_t file_id(const struct input *input, const struct dictionary *read, uint32_t index)
{
	if (index > read->type_count)
		return 0;
	return input->excerpt.ids.count ? input->excerpt.ids.items[index] : read->id_base + index;
}

static void join_types(struct joiner *joiner, struct input_dict *dict)
{
	struct input *input = joiner->input;
	const struct dictionary *read = dict->read;

	dict->base = input->graph.types.count - 1;
	for (uint32_t i = 1; i < read->graph.types.count; i++) {
		const struct type *type = graph_type(&read->graph, i);

		graph_add_copy(&input->graph, *type, graph_members(&read->graph, type));
		vec_push(&input->origins,
			 {(uint32_t)(dict - input->dicts.items), file_id(input, read, i)});
	}
	for (uint32_t i = 1; i < read->graph.types.count; i++) {
		for (uint32_t edge = 0; edge < type_edge_count(graph_type(&read->graph, i));
		     edge++) {
			const type_id to =
				joined_id(joiner, dict, *graph_edge(&read->graph, i, edge));

			*graph_edge(&input->graph, dict->base + i, edge) = to;
		}
	}
}

static void name_slots(struct input_dict *dict, const struct file_symbols *symbols,
		       enum symbol_kind kind)
{
	const struct slot_order order = symbols_slot_order(symbols, dict->read, kind);
	symbol_list *table = &dict->tables[kind];

	dict->slots[kind] = order;
	if (!order.fits)
		return;
	table->count = MIN(table->count, order.entries->count);
	for (uint32_t slot = 0; slot < table->count; slot++) {
		const struct symtab_entry *entry = slot_entry(order, slot);

		table->items[slot].entry = entry;
		table->items[slot].name = entry ? entry->name : NO_NAME;
	}
}

static bool is_sought_symbol(const struct joiner *joiner, string_id name)
{
	EACH (sought, &joiner->request->sought)
		if (strcmp(*sought, string_text(joiner->input->strings, name)) == 0)
			return true;
	return !name || !joiner->request->sought.count;
}

static void list_symbols(struct joiner *joiner, const symbol_list *table)
{
	for (uint32_t slot = 0; slot < table->count; slot++) {
		struct input_symbol symbol = table->items[slot];

		if (!symbol.type || !is_sought_symbol(joiner, symbol.name))
			continue;
		uint32_t *seen = map_at(&joiner->listed, map_pair(symbol.name, symbol.type));

		if (!symbol.name)
			symbol.name = text_intern(joiner->input->strings, "#%u", slot);
		else if (*seen && !symbol.entry)
			continue;
		*seen = true;
		vec_push(&joiner->input->symbols, symbol);
	}
}

static void join_symbols(struct joiner *joiner, struct input_dict *dict,
			 const struct file_symbols *symbols)
{
	const struct input *input = joiner->input;

	map_clear(&joiner->listed);
	for (enum table table = 0; table < TABLE_COUNT; table++) {
		const bool is_variables = table == TABLE_VARIABLES;

		EACH (entry, is_variables ? &dict->read->variables : &dict->read->symbols[table]) {
			const type_id type = joined_id(joiner, dict, entry->type);
			const bool is_function =
				is_variables
					? graph_type(&input->graph, type)->kind == KIND_FUNCTION
					: table == TABLE_FUNCTIONS;

			vec_push(&dict->tables[table],
				 {.name = entry->name,
				  .type = type,
				  .dict = (uint32_t)(dict - input->dicts.items),
				  .kind = is_function ? SYMBOL_FUNCTION : SYMBOL_DATA});
		}
		if (!is_variables)
			name_slots(dict, symbols, (enum symbol_kind)table);
		list_symbols(joiner, &dict->tables[table]);
		if (joiner->request->sought.count)
			vec_free(&dict->tables[table]);
	}
}

/* Adds a dictionary unless it is there already, and its parent before it. */
// NOLINTNEXTLINE(misc-no-recursion): a parent has none
static struct input_dict *join(struct joiner *joiner, const struct dictionary *read,
			       struct error *err)
{
	struct input *input = joiner->input;
	const uint32_t place = map_get(&joiner->places, (uintptr_t)read);
	const struct file_symbols *symbols = NULL;

	if (place)
		return &input->dicts.items[place - 1];
	const struct input_dict *parent = read->parent ? join(joiner, read->parent, err) : NULL;

	if ((read->parent && !parent) ||
	    (!input->skips_symbols && !symbols_of(read->file, &symbols, err)))
		return NULL;
	const char *member = read->image->member_name;
	struct input_dict *dict = vec_add(&input->dicts);

	*dict = (struct input_dict){.read = read,
				    .parent = parent,
				    .name = member ? string_intern(input->strings, member)
						   : read->unit_name};
	*map_at(&joiner->places, (uintptr_t)read) = input->dicts.count;
	join_types(joiner, dict);
	if (symbols)
		join_symbols(joiner, dict, symbols);
	return dict;
}

/* An ELF file may hold a name outside the dictionary, and a base type has several spellings. */
static bool may_have(const struct opened_file *file, const struct dict_image *image,
		     const char *name)
{
	const struct bytes table = image->sections[SECTION_STRINGS];
	const char *word = strrchr(name, ' ') ? strrchr(name, ' ') + 1 : name;

	return file->is_elf || *name == '#' || spell_one_base_type(name, name) ||
	       memmem(table.data, table.size, word, strlen(word));
}

static bool is_sought(const struct input_request *request, const struct opened_file *file,
		      const struct dict_image *image)
{
	EACH (name, &request->sought)
		if (may_have(file, image, *name))
			return true;
	return !request->sought.count || image->parent == NO_IMAGE || request->member;
}

/* With `only`, just that image. Those whose parents are in the file come last. */
static bool join_file(struct joiner *joiner, struct input_file *file, image_id only,
		      struct error *err)
{
	for (int children = 0; children < 2; children++) {
		for (image_id id = 0; id < file->opened.images.count; id++) {
			const struct dict_image *image = &file->opened.images.items[id];
			const struct dictionary *read;

			if (only != NO_IMAGE ? id != only : image->is_outline)
				continue;
			if (!reader_unpack(&file->opened, id, err))
				return false;
			if ((image->parent != NO_IMAGE) != children ||
			    !is_sought(joiner->request, &file->opened, image))
				continue;
			struct input_dict *dict = reader_dictionary(&file->opened, id, &read, err)
							  ? join(joiner, read, err)
							  : NULL;

			if (!dict)
				return false;
			dict->is_selected = true;
			if (file->member_name && !image->member_name)
				dict->name =
					string_intern(joiner->input->strings, file->member_name);
		}
	}
	return true;
}

static bool join_files(struct joiner *joiner, struct error *err)
{
	const struct input_request *request = joiner->request;
	struct input *input = joiner->input;
	size_t count = 1;
	image_id only = NO_IMAGE;

	if (request->member && !input->is_library) {
		only = reader_find_member(&input->files.items->opened, request->member);
		if (only == NO_IMAGE)
			return no_such_member(request, err);
	}
	/* Children point at their parents, so the array must never move. */
	EACH (file, &input->files)
		count += file->opened.images.count;
	vec_reserve(&input->dicts, count);
	graph_reset(&input->graph);
	vec_push(&input->origins, {NO_DICT, 0});
	if (request->parent && !join(joiner, input->parent.dict, err))
		return false;
	EACH (file, &input->files)
		if (!join_file(joiner, file, only, err))
			return false;
	return true;
}

static void describe_target(struct input *input)
{
	const struct target *stated = &input->files.items->opened.target;

	input->format = stated->format;
	EACH (dict, &input->dicts) {
		const struct ctf_version *ctf = dict->read->image->ctf;

		if (dict->is_selected && ctf && ctf->also_written_by &&
		    records_survey(dict->read).has_freebsd_marks)
			input->format = ctf->also_written_by;
		if (!input->pointer_size)
			input->pointer_size = dict->read->pointer_size;
	}
	if (!input->pointer_size)
		input->pointer_size = stated->pointer_size == 4 ? 4 : 8;
}

bool input_read(struct input *input, const struct input_request *request,
		const struct strings *strings, struct error *err)
{
	struct joiner joiner = {.request = request, .input = input};

	*input = (struct input){.strings = strings,
				.path = request->path,
				.pointer_size = request->pointer_size,
				.skips_symbols = request->skips_symbols};
	if (!open_files(input, request, err))
		return false;
	take_excerpt(input, request);
	const bool ok = join_files(&joiner, err);

	map_free(&joiner.places);
	map_free(&joiner.absent);
	map_free(&joiner.listed);
	if (!ok)
		return false;
	describe_target(input);
	EACH (dict, &input->dicts) {
		if (request->as_written || !request->warnings ||
		    !dictionary_has_doubtful_arrays(dict->read))
			continue;
		warn_about(request->warnings, ERROR_INPUT, dict->read->file->file.path,
			   SUSPECT_ARRAYS_MESSAGE);
		break;
	}
	return true;
}

void input_free(struct input *input)
{
	EACH (dict, &input->dicts)
		for (enum table table = 0; table < TABLE_COUNT; table++)
			vec_free(&dict->tables[table]);
	vec_free(&input->dicts);
	vec_free(&input->origins);
	vec_free(&input->symbols);
	graph_free(&input->graph);
	EACH (file, &input->files)
		reader_close(&file->opened);
	vec_free(&input->files);
	btf_excerpt_free(&input->excerpt);
	parent_close(&input->parent);
	sources_free(&input->sources);
}

bool input_require_parents(const struct input *input, struct error *err)
{
	bool cites_absent = false;

	EACH (origin, &input->origins)
		cites_absent |= origin->dict == NO_DICT && origin->file_id;
	EACH (dict, &input->dicts)
		if (cites_absent && !reader_require_parent(dict->read, err))
			return false;
	return true;
}

const struct input_dict *input_owner(const struct input *input, type_id id)
{
	if (!input_file_id(input, id) || input->origins.items[id].dict == NO_DICT)
		return NULL;
	return &input->dicts.items[input->origins.items[id].dict];
}
