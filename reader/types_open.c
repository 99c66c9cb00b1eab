/* Opens the files, and joins their dictionaries into one graph. */
#include "common/lower/lower.h"
#include "reader/btf/records.h"
#include "reader/types.h"

/* ---- Files ---- */

static bool files_agree(const struct types *types, const struct opened_file *file,
			struct error *err)
{
	const struct opened_file *first = &types->files.items->opened;
	const uint8_t size = file->target.pointer_size, first_size = first->target.pointer_size;

	if (file->target.format == first->target.format &&
	    (size == first_size || !size || !first_size))
		return true;
	return error_raise(err, ERROR_NO_MEMBER, "%s and %s differ in format or data model",
			   first->file.path, file->file.path);
}

static bool open_file(struct types *types, const struct file_source *source,
		      const struct open_request *opening, struct error *err)
{
	struct types_file *file = vec_add(&types->files);

	*file = (struct types_file){.member_name = source->member_name};
	if (!reader_identify(&file->opened, source, opening, err))
		return false;
	const struct format *wanted = opening->preferred;
	const bool is_other =
		wanted && (!file->opened.bytes.size ||
			   strcmp(file->opened.target.format->section, wanted->section) != 0);

	if (types->is_library && (is_other || !file->opened.bytes.size)) {
		reader_close(&vec_pop(&types->files).opened);
		return true;
	}
	if (is_other)
		return error_raise(err, ERROR_NO_CTF, "%s: has nothing in the %s format",
				   source->name, wanted->name);
	if (!reader_index(&file->opened, err) ||
	    (!opening->skips_symbols && !symbols_of(&file->opened, &file->symbols, err)))
		return false;
	if (!file->opened.images.count)
		return error_set(err, "%s: the CTF archive has no members", source->name);
	types->has_archive |= file->opened.has_archive;
	return files_agree(types, &file->opened, err);
}

static bool no_such_member(const struct types_request *request, struct error *err)
{
	return error_raise(err, ERROR_NO_MEMBER, "%s: no single archive member is named '%s'",
			   request->path, request->member);
}

static bool open_files(struct types *types, const struct types_request *request, struct error *err)
{
	struct open_request opening = {.strings = types->strings,
				       .preferred = request->format,
				       .as_written = request->as_written,
				       .unpacks = true,
				       .skips_symbols = request->skips_symbols,
				       .may_renumber = request->skips_symbols && !request->parent,
				       .borrower = request->borrower,
				       .parent = request->parent ? &types->parent : NULL};
	uint32_t chosen = 0;

	if (!sources_list(&types->sources, &request->path, 1, err))
		return false;
	types->is_library = types->sources.libraries.count;
	vec_reserve(&types->files, types->sources.all.count); /* they must not move */
	EACH (source, &types->sources.all) {
		if (types->is_library && request->member &&
		    strcmp(source->member_name, request->member) != 0 &&
		    strcmp(path_base_name(source->member_name), request->member) != 0)
			continue;
		chosen++;
		if (!open_file(types, source, &opening, err))
			return false;
	}
	if (request->member && !chosen)
		return no_such_member(request, err);
	if (!types->files.count)
		return error_raise(err, ERROR_NO_CTF, "%s: " NO_CTF_MESSAGE, request->path);
	opening.preferred = types->files.items->opened.target.format;
	if (request->parent &&
	    !parent_open(&types->parent, request->parent, request->ancestors, opening, err))
		return false;
	types->parent.doubts = request->warnings;
	return true;
}

/* ---- Joining the dictionaries ---- */

struct joiner {
	const struct types_request *request;
	struct types *types;
	size_t image_count; /* with the outside parent */
	struct map places;  /* the address of a dictionary that was read to 1 + its index */
	struct map absent;  /* ids in a missing parent to their stand-ins */
	struct map listed;  /* the current dictionary's symbols */
};

static type_id joined_id(struct joiner *joiner, const struct types_dict *dict, type_id id)
{
	if (!id)
		return NO_TYPE;
	if (dictionary_owner(dict->read, id) == dict->read)
		return dict->base + (id & ~CHILD_TYPE);
	if (dict->parent)
		return dict->parent->base + id;
	uint32_t *stand_in = map_at(&joiner->absent, id);

	if (!*stand_in) {
		*stand_in = graph_add(&joiner->types->graph, (struct type){0});
		vec_push(&joiner->types->origins, {NO_DICT, id});
	}
	return *stand_in;
}

static void join_types(struct joiner *joiner, struct types_dict *dict)
{
	struct types *types = joiner->types;
	const struct dictionary *read = dict->read;
	const uint32_t count = read->graph.types.count,
		       index = (uint32_t)(dict - types->dicts.items);

	dict->base = types->graph.types.count - 1;
	vec_reserve(&types->origins, (size_t)dict->base + count);
	for (uint32_t i = 1; i < count; i++)
		types->origins.items[types->origins.count++] = (struct origin){
			index, i > read->type_count || read->is_compact ? 0 : read->id_base + i};
	for (uint32_t i = 0; read->is_compact && i < read->type_count; i++)
		if (read->record_types.items[i])
			types->origins.items[dict->base + read->record_types.items[i]].file_id =
				i + 1;
	/* Copying a kernel's types would double the time of a query. */
	if (joiner->request->skips_symbols && joiner->image_count == 1 && !read->is_child) {
		graph_free(&types->graph);
		types->graph = read->graph;
		read->image->decoded->graph = (struct graph){0};
		return;
	}
	for (uint32_t i = 1; i < count; i++) {
		const struct type *type = graph_type(&read->graph, i);

		graph_add_copy(&types->graph, *type, graph_members(&read->graph, type));
	}
	for (uint32_t i = 1; (dict->base || read->is_child) && i < count; i++) {
		for (uint32_t edge = 0; edge < type_edge_count(graph_type(&read->graph, i));
		     edge++) {
			const type_id to =
				joined_id(joiner, dict, *graph_edge(&read->graph, i, edge));

			*graph_edge(&types->graph, dict->base + i, edge) = to;
		}
	}
}

static const char *name_at(const struct dictionary *dict, uint32_t offset, const char *otherwise)
{
	return offset ? btf_string(dict, offset) : otherwise;
}

/* "member x of ", or nothing for a tag on the whole. */
static char *part_text(const struct dictionary *dict, struct btf_record target, uint32_t index)
{
	const bool is_function = target.kind == BTF_FUNC;

	if (index == UINT32_MAX)
		return text_format("%s", "");
	const uint32_t name = !is_function && index < btf_entry_count(&target)
				      ? btf_entry(&target, index).name
				      : 0;

	return name ? text_format("member %s of ", name_at(dict, name, ""))
		    : text_format("%s %u of ", is_function ? "parameter" : "member", index + 1);
}

static void join_tag(struct types *types, const struct types_dict *dict, btf_id id)
{
	const struct dictionary *read = dict->read;
	const struct btf_record record = btf_record(read, id),
				target = btf_record(read, record.word);
	const char *name = name_at(read, target.name, "{...}");
	SCOPED char *part = part_text(read, target, btf_data(&record, 0));
	struct decl_tag tag = {.dict = (uint32_t)(dict - types->dicts.items)};
	const char *keyword = target.kind == BTF_FUNC ? "function" : "object";

	if (btf_is_type(&target)) {
		tag.type = read->is_compact && target.id
				   ? dict->base + read->record_types.items[target.id - 1]
			   : read->is_compact
				   ? NO_TYPE
				   : types_get(types, dict->base + id - read->id_base)->ref;
		keyword = kind_name(types_get(types, tag.type)->kind);
	} else {
		tag.symbol = string_intern(types->strings, name);
		tag.kind = target.kind == BTF_FUNC ? SYMBOL_FUNCTION : SYMBOL_DATA;
	}
	tag.phrase =
		text_intern(types->strings, "%s'%s' on %s%s %s", record.flag ? "attribute " : "",
			    name_at(read, record.name, ""), part, keyword, name);
	vec_push(&types->tags, tag);
}

static void name_slots(struct types_dict *dict, const struct file_symbols *symbols,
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
		if (strcmp(*sought, string_text(joiner->types->strings, name)) == 0)
			return true;
	return !name || !joiner->request->sought.count;
}

static void list_symbols(struct joiner *joiner, const symbol_list *table)
{
	for (uint32_t slot = 0; slot < table->count; slot++) {
		struct typed_symbol symbol = table->items[slot];

		if (!symbol.type || !is_sought_symbol(joiner, symbol.name))
			continue;
		symbol.name = string_own(joiner->types->strings, symbol.name);
		uint32_t *seen = map_at(&joiner->listed, map_pair(symbol.name, symbol.type));

		if (!symbol.name)
			symbol.name = text_intern(joiner->types->strings, "#%u", slot);
		else if (*seen && !symbol.entry)
			continue;
		*seen = true;
		vec_push(&joiner->types->symbols, symbol);
	}
}

static void join_symbols(struct joiner *joiner, struct types_dict *dict,
			 const struct file_symbols *symbols)
{
	const struct types *types = joiner->types;

	map_clear(&joiner->listed);
	for (enum table table = 0; table < TABLE_COUNT; table++) {
		const bool is_variables = table == TABLE_VARIABLES;

		EACH (entry, is_variables ? &dict->read->variables : &dict->read->symbols[table]) {
			const type_id type = joined_id(joiner, dict, entry->type);
			const bool is_function =
				is_variables
					? graph_type(&types->graph, type)->kind == KIND_FUNCTION
					: table == TABLE_FUNCTIONS;

			vec_push(&dict->tables[table],
				 {.name = entry->name,
				  .type = type,
				  .dict = (uint32_t)(dict - types->dicts.items),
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
static struct types_dict *join(struct joiner *joiner, const struct dictionary *read,
			       struct error *err)
{
	struct types *types = joiner->types;
	const uint32_t place = map_get(&joiner->places, (uintptr_t)read);
	const struct file_symbols *symbols = NULL;

	if (place)
		return &types->dicts.items[place - 1];
	const struct types_dict *parent = read->parent ? join(joiner, read->parent, err) : NULL;

	if ((read->parent && !parent) ||
	    (!joiner->request->skips_symbols && !symbols_of(read->file, &symbols, err)))
		return NULL;
	const char *member = read->image->member_name;
	struct types_dict *dict = vec_add(&types->dicts);

	*dict = (struct types_dict){.read = read,
				    .parent = parent,
				    .name = member ? string_intern(types->strings, member)
						   : read->unit_name};
	*map_at(&joiner->places, (uintptr_t)read) = types->dicts.count;
	join_types(joiner, dict);
	EACH (id, &read->decl_tags)
		join_tag(types, dict, *id);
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

static bool is_sought(const struct types_request *request, const struct opened_file *file,
		      const struct dict_image *image)
{
	EACH (name, &request->sought)
		if (may_have(file, image, *name))
			return true;
	return !request->sought.count || image->parent == NO_IMAGE || request->member;
}

/* With `only`, just that image. Those whose parents are in the file come last. */
static bool join_file(struct joiner *joiner, struct types_file *file, image_id only,
		      struct error *err)
{
	for (int children = 0; children < 2; children++) {
		for (image_id id = 0; id < file->opened.images.count; id++) {
			const struct dict_image *image = &file->opened.images.items[id];
			const struct dictionary *read;

			if (only != NO_IMAGE ? id != only : image->is_distilled)
				continue;
			if (!reader_unpack(&file->opened, id, err))
				return false;
			if ((image->parent != NO_IMAGE) != children ||
			    !is_sought(joiner->request, &file->opened, image))
				continue;
			struct types_dict *dict = reader_dictionary(&file->opened, id, &read, err)
							  ? join(joiner, read, err)
							  : NULL;

			if (!dict)
				return false;
			dict->is_selected = true;
			if (file->member_name && !image->member_name)
				dict->name =
					string_intern(joiner->types->strings, file->member_name);
		}
	}
	return true;
}

static bool join_files(struct joiner *joiner, struct error *err)
{
	const struct types_request *request = joiner->request;
	struct types *types = joiner->types;
	image_id only = NO_IMAGE;

	if (request->member && !types->is_library) {
		only = reader_find_member(&types->files.items->opened, request->member);
		if (only == NO_IMAGE)
			return no_such_member(request, err);
	}
	/* Children point at their parents, so the array must never move. */
	joiner->image_count = request->parent != NULL;
	EACH (file, &types->files)
		joiner->image_count += file->opened.images.count;
	vec_reserve(&types->dicts, joiner->image_count);
	graph_reset(&types->graph);
	vec_push(&types->origins, {NO_DICT, 0});
	if (request->parent && !join(joiner, types->parent.dict, err))
		return false;
	EACH (file, &types->files)
		if (!join_file(joiner, file, only, err))
			return false;
	return true;
}

static void describe_target(struct types *types)
{
	const struct target *stated = &types->files.items->opened.target;

	types->format = stated->format;
	EACH (dict, &types->dicts) {
		if (dict->is_selected && dict->read->has_freebsd_marks &&
		    dict->read->image->ctf->also_written_by)
			types->format = dict->read->image->ctf->also_written_by;
		if (!types->pointer_size)
			types->pointer_size = dict->read->pointer_size;
	}
	if (!types->pointer_size)
		types->pointer_size = stated->pointer_size == 4 ? 4 : 8;
}

bool types_open(struct types *types, const struct types_request *request,
		const struct strings *strings, struct error *err)
{
	struct joiner joiner = {.request = request, .types = types};

	*types = (struct types){.strings = strings, .path = request->path};
	if (!open_files(types, request, err))
		return false;
	const bool ok = join_files(&joiner, err);

	map_free(&joiner.places);
	map_free(&joiner.absent);
	map_free(&joiner.listed);
	if (!ok)
		return false;
	describe_target(types);
	EACH (dict, &types->dicts) {
		if (request->as_written || !request->warnings ||
		    !dictionary_has_doubtful_arrays(dict->read))
			continue;
		warn_about(request->warnings, ERROR_INPUT, dict->read->file->file.path,
			   SUSPECT_ARRAYS_MESSAGE);
		break;
	}
	return true;
}

static void adopt_dict(struct joiner *joiner, const struct dict *merged, bool is_selected)
{
	static const struct dictionary none;
	struct types *types = joiner->types;
	const uint32_t index = types->dicts.count;
	SCOPED symbol_list symbols = {0};

	vec_push(&types->dicts, {.read = &none,
				 .parent = index ? types->dicts.items : NULL,
				 .name = types->has_archive ? merged->name : merged->unit_name,
				 .base = merged->first - 1,
				 .is_selected = is_selected});
	for (type_id id = merged->first; id < merged->first + merged->count; id++)
		types->origins.items[id] = (struct origin){index, id};
	EACH (symbol, &merged->symbols)
		if (!joiner->request->skips_symbols)
			vec_push(&symbols, {NULL, symbol->name, symbol->type, index, symbol->kind});
	map_clear(&joiner->listed);
	list_symbols(joiner, &symbols);
}

static size_t fit_of(const struct joiner *joiner, const struct dict *dict)
{
	const char *wanted = joiner->request->member;

	return wanted ? member_name_fit(string_text(joiner->types->strings, dict->name), wanted)
		      : 0;
}

bool types_adopt(struct types *types, const struct types_request *request, struct family *family,
		 struct error *err)
{
	struct joiner joiner = {.request = request, .types = types};
	struct types_file *file = types->files.items;
	uint32_t matches = 0;
	size_t best = 1;

	types->format = &format_c;
	types->pointer_size = file->opened.target.pointer_size;
	types->has_archive = family->dicts.count > 1;
	types->graph = family->graph;
	family->graph = (struct graph){0};
	vec_reset(&types->origins, types->graph.types.count);
	vec_reserve(&types->dicts, family->dicts.count);
	EACH (dict, &family->dicts)
		best = MAX(best, fit_of(&joiner, dict));
	EACH (dict, &family->dicts) {
		const bool is_member = fit_of(&joiner, dict) == best;

		matches += is_member;
		if (is_member || !request->member || dict == family->dicts.items)
			adopt_dict(&joiner, dict, is_member || !request->member);
		else
			memset(types_get(types, dict->first), 0, dict->count * sizeof(struct type));
	}
	map_free(&joiner.listed);
	if (request->member && matches != 1)
		return no_such_member(request, err);
	return request->skips_symbols || symbols_of(&file->opened, &file->symbols, err);
}

void types_free(struct types *types)
{
	EACH (dict, &types->dicts)
		for (enum table table = 0; table < TABLE_COUNT; table++)
			vec_free(&dict->tables[table]);
	vec_free(&types->dicts);
	vec_free(&types->origins);
	vec_free(&types->symbols);
	graph_free(&types->graph);
	EACH (file, &types->files)
		reader_close(&file->opened);
	vec_free(&types->files);
	vec_free(&types->tags);
	vec_free(&types->order);
	layout_free(&types->layout);
	parent_close(&types->parent);
	sources_free(&types->sources);
}

bool types_require_parents(const struct types *types, struct error *err)
{
	bool refers_to_absent = false;

	EACH (origin, &types->origins)
		refers_to_absent |= origin->dict == NO_DICT && origin->file_id;
	EACH (dict, &types->dicts)
		if (refers_to_absent && !reader_require_parent(dict->read, err))
			return false;
	return true;
}
