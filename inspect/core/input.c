#include "inspect/core/input.h"

#include "common/format/lower.h"
#include "inspect/core/records.h"
#include "inspect/core/text.h"

/* ---- Files ---- */

static void list_slots(index_list slots[SYMBOL_KIND_COUNT], const struct symtab *symtab)
{
	for (uint32_t i = 0; i < symtab->entries.count; i++)
		if (symtab->entries.items[i].has_slot)
			vec_push(&slots[symtab->entries.items[i].kind], i);
}

static bool split_file(struct input_file *file, const struct format *preferred,
		       const struct strings *strings, struct error *err)
{
	if (!ctf_container_open(&file->container, file->file.bytes, preferred, err))
		return false;
	if (!file->container.bytes.size)
		return error_set(err, "File does not contain CTF data; ctfconvert can add it");
	if (!ctf_container_split(&file->container, err) ||
	    !ctf_symbols_read(&file->symbols, &file->container, strings, err))
		return false;
	if (!file->container.images.count)
		return error_set(err, "the CTF archive has no members");
	list_slots(file->slots[0], &file->symbols.fullest);
	list_slots(file->slots[1], &file->symbols.dynamic);
	return true;
}

static bool open_file(struct input_file *file, const char *path, const struct format *preferred,
		      const struct strings *strings, struct error *err)
{
	if (!file_open(&file->file, path, err))
		return false;
	return split_file(file, preferred, strings, err) || error_wrap(err, "%s", path);
}

static void close_file(struct input_file *file)
{
	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++) {
		vec_free(&file->slots[0][kind]);
		vec_free(&file->slots[1][kind]);
	}
	ctf_symbols_free(&file->symbols);
	ctf_container_close(&file->container);
	file_close(&file->file);
}

/* Children are named by long paths, so a base name will do if only one member has it. */
static const struct ctf_image *find_member(const struct input_file *file, const char *name)
{
	const struct ctf_image *found = NULL;
	uint32_t count = 0;

	EACH (image, &file->container.images) {
		if (!image->member_name)
			continue;
		if (strcmp(image->member_name, name) == 0)
			return image;
		if (strcmp(path_base_name(image->member_name), name) == 0) {
			found = image;
			count++;
		}
	}
	return count == 1 ? found : NULL;
}

static bool open_files(struct input *input, const struct input_request *request,
		       const struct strings *strings, struct error *err)
{
	*input = (struct input){.strings = strings, .path = request->path};
	if (!open_file(&input->file, request->path, LATEST_DIALECT, strings, err))
		return false;
	if (request->member && !find_member(&input->file, request->member))
		return error_set(
			err, "%s: no single archive member is named '%s'; ctfdump -h lists them",
			request->path, request->member);
	return !request->parent || open_file(&input->parent_file, request->parent,
					     input->file.container.target.format, strings, err);
}

/* ---- Joining the dictionaries ---- */

struct joiner {
	struct input *input;
	const struct input_dict *given_parent;
	struct map absent; /* ids in a missing parent to their stand-ins */
	struct map listed; /* the current dictionary's symbols */
};

static type_id joined_id(struct joiner *joiner, const struct input_dict *dict, type_id id)
{
	if (!id)
		return NO_TYPE;
	if (ctf_owner(&dict->ctf, id) == &dict->ctf)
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

static void join_types(struct joiner *joiner, struct input_dict *dict)
{
	struct input *input = joiner->input;
	const struct ctf_dict *ctf = &dict->ctf;

	dict->base = input->graph.types.count - 1;
	for (uint32_t i = 1; i < ctf->graph.types.count; i++) {
		const struct type *type = graph_type(&ctf->graph, i);

		graph_add_copy(&input->graph, *type, graph_members(&ctf->graph, type));
		vec_push(&input->origins,
			 {(uint32_t)(dict - input->dicts.items),
			  i <= ctf->type_count ? ctf_file_id(ctf, ctf_own_id(ctf, i)) : 0});
	}
	for (uint32_t i = 1; i < ctf->graph.types.count; i++) {
		for (uint32_t edge = 0; edge < type_edge_count(graph_type(&ctf->graph, i));
		     edge++) {
			const type_id to =
				joined_id(joiner, dict, *graph_edge(&ctf->graph, i, edge));

			*graph_edge(&input->graph, dict->base + i, edge) = to;
		}
	}
}

bool input_slots_fit(const struct input_dict *dict, enum symbol_kind kind)
{
	const ctf_entries *written = &dict->ctf.symbols[kind];
	const uint32_t wanted = dict->slots[kind]->count;

	/* A GNU table may stop at its last typed symbol. A Sun one may end in padding. */
	if (written->count <= wanted)
		return written->count == wanted || dict->ctf.image->layout->format == &format_gnu;
	return written->count - 1 == wanted && !vec_last(written)->type;
}

static void name_slots(struct input_dict *dict, enum symbol_kind kind)
{
	const struct input_file *file = dict->file;
	const struct symtab *order =
		ctf_slot_order(&file->symbols, &file->container, dict->ctf.image);
	symbol_list *table = &dict->tables[kind];

	if (!order || dict->ctf.is_indexed[kind])
		return;
	dict->slots[kind] = &file->slots[order == &file->symbols.dynamic][kind];
	if (!input_slots_fit(dict, kind))
		return;
	table->count = MIN(table->count, dict->slots[kind]->count);
	for (uint32_t i = 0; i < table->count; i++) {
		table->items[i].entry = &order->entries.items[dict->slots[kind]->items[i]];
		table->items[i].name = table->items[i].entry->name;
	}
}

static void list_symbols(struct joiner *joiner, const symbol_list *table)
{
	for (uint32_t slot = 0; slot < table->count; slot++) {
		struct input_symbol symbol = table->items[slot];

		if (!symbol.type)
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

static void join_symbols(struct joiner *joiner, struct input_dict *dict)
{
	const struct input *input = joiner->input;

	map_clear(&joiner->listed);
	for (enum table table = 0; table < TABLE_COUNT; table++) {
		const bool is_variables = table == TABLE_VARIABLES;

		EACH (entry, is_variables ? &dict->ctf.variables : &dict->ctf.symbols[table]) {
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
			name_slots(dict, (enum symbol_kind)table);
		list_symbols(joiner, &dict->tables[table]);
	}
}

static bool check_parent(const struct input *input, const struct input_dict *dict,
			 struct error *err)
{
	const struct ctf_dict *parent = &dict->parent->ctf;
	bool has_label = !dict->ctf.parent_label;

	if (parent->is_child)
		return error_set(err, "its parent is itself a child");
	if (parent->image->layout->magic != dict->ctf.image->layout->magic)
		return error_set(err, "its parent is of another dialect");
	EACH (label, &parent->labels)
		has_label |= label->name == dict->ctf.parent_label;
	return has_label || dict->parent->file == dict->file ||
	       error_set(err, "it was made for a parent with the label '%s', which %s lacks",
			 string_text(input->strings, dict->ctf.parent_label),
			 dict->parent->file->file.path);
}

static bool add_dict(struct joiner *joiner, const struct input_file *file,
		     const struct ctf_image *image, const struct input_dict *parent,
		     struct error *err)
{
	struct input *input = joiner->input;
	struct input_dict *dict = vec_add(&input->dicts);

	*dict = (struct input_dict){.file = file};
	bool ok = ctf_decode(&dict->ctf, &file->container, image, parent ? &parent->ctf : NULL,
			     input->strings, err);

	dict->parent = dict->ctf.is_child ? parent : NULL;
	/* A wrong parent explains a missing type better than the decoder can. */
	if (dict->parent && !check_parent(input, dict, err))
		ok = false;
	if (!ok)
		return image->member_name ? error_wrap(err, "member '%s'", image->member_name)
					  : false;
	dict->name = image->member_name ? string_intern(input->strings, image->member_name)
					: dict->ctf.unit_name;
	join_types(joiner, dict);
	join_symbols(joiner, dict);
	return true;
}

static bool add_given_parent(struct joiner *joiner, struct error *err)
{
	const struct input_file *file = &joiner->input->parent_file;

	EACH (image, &file->container.images) {
		if (image->parent_name)
			continue;
		if (!add_dict(joiner, file, image, NULL, err))
			return error_wrap(err, "parent %s", file->file.path);
		joiner->given_parent = vec_last(&joiner->input->dicts);
		return true;
	}
	return error_set(err, "parent %s: it is itself a child", file->file.path);
}

/* Parents go first, since decoding a child needs its parent. */
static bool add_own_dicts(struct joiner *joiner, const struct ctf_image *only, struct error *err)
{
	struct input *input = joiner->input;
	const struct ctf_container *container = &input->file.container;
	SCOPED uint32_t *places = NEW(uint32_t, container->images.count); /* 1 + index in `dicts` */

	for (int children = 0; children < 2; children++) {
		for (uint32_t i = 0; i < container->images.count; i++) {
			const struct ctf_image *image = &container->images.items[i];
			const struct input_dict *parent = joiner->given_parent;

			if ((image->parent != NO_PARENT) != children ||
			    (only && only != image && only->parent != (int32_t)i))
				continue;
			if (children && !places[image->parent])
				return error_set(err, "member '%s': its parent is itself a child",
						 image->member_name);
			if (children)
				parent = &input->dicts.items[places[image->parent] - 1];
			if (!add_dict(joiner, &input->file, image, parent, err))
				return false;
			vec_last(&input->dicts)->is_selected = !only || only == image;
			places[i] = input->dicts.count;
		}
	}
	return true;
}

static void describe_target(struct input *input)
{
	const struct ctf_container *container = &input->file.container;

	input->habits = container->target.format;
	EACH (dict, &input->dicts)
		if (input->habits == &format_illumos && dict->is_selected &&
		    records_survey(&dict->ctf).has_freebsd_marks)
			input->habits = &format_freebsd;
	/* GNU ld marks every archive as LP64, so `long` is the better witness in a raw file. */
	if (!container->is_elf)
		input->pointer_size = graph_implied_pointer_size(&input->graph, input->strings);
	if (!input->pointer_size)
		input->pointer_size = container->target.pointer_size == 4 ? 4 : 8;
}

static bool load_dicts(struct input *input, const struct input_request *request, struct error *err)
{
	struct joiner joiner = {.input = input};

	graph_reset(&input->graph);
	vec_push(&input->origins, {NO_DICT, 0});
	/* Children point at their parents, so the array must never move. */
	vec_reserve(&input->dicts, (size_t)input->file.container.images.count + 1);
	const bool ok =
		(!request->parent || add_given_parent(&joiner, err)) &&
		add_own_dicts(&joiner,
			      request->member ? find_member(&input->file, request->member) : NULL,
			      err);

	map_free(&joiner.absent);
	map_free(&joiner.listed);
	if (ok)
		describe_target(input);
	return ok;
}

bool input_read(struct input *input, const struct input_request *request,
		const struct strings *strings, struct error *err)
{
	return open_files(input, request, strings, err) &&
	       (load_dicts(input, request, err) || error_wrap(err, "%s", request->path));
}

void input_free(struct input *input)
{
	EACH (dict, &input->dicts) {
		ctf_dict_free(&dict->ctf);
		for (enum table table = 0; table < TABLE_COUNT; table++)
			vec_free(&dict->tables[table]);
	}
	vec_free(&input->dicts);
	vec_free(&input->origins);
	vec_free(&input->symbols);
	graph_free(&input->graph);
	close_file(&input->file);
	close_file(&input->parent_file);
}

bool input_require_parents(const struct input *input, const char *option, struct error *err)
{
	bool cites_absent = false;

	EACH (origin, &input->origins)
		cites_absent |= origin->dict == NO_DICT && origin->file_id;
	EACH (dict, &input->dicts)
		if (cites_absent && dict->ctf.is_child && !dict->parent)
			return error_set(err, "%s: it is a child of '%s'; name that file with %s",
					 input->path,
					 string_text(input->strings, dict->ctf.parent_name),
					 option);
	return true;
}

const struct input_dict *input_owner(const struct input *input, type_id id)
{
	if (!input_file_id(input, id) || input->origins.items[id].dict == NO_DICT)
		return NULL;
	return &input->dicts.items[input->origins.items[id].dict];
}
