/* The speller takes one graph, and a child has two. So it gets a copy of what it will look at. */
#include "lib/api/file.h"

struct spelling {
	const ctfkit_dict *dict;
	type_id type;
	const char *name;
	char *text;
	struct map copies;
};

/* A copy's edges are those of the original, until its turn comes. */
static type_id copy_of(struct spelling *spelling, type_id id)
{
	const ctfkit_dict *dict = spelling->dict;
	struct graph *graph = &dict->file->spelled;

	id = dict_unwrap(dict, id);
	struct type type = *dict_type(dict, id);
	uint32_t *copy = map_at(&spelling->copies, id);

	if (!id || *copy)
		return *copy;
	type.name = string_intern(dict_strings(dict), dict_text(dict, id, type.name));
	type.first = graph->members.count;
	if (type.kind != KIND_FUNCTION)
		type.count = 0;
	if (type.kind == KIND_TYPEDEF)
		type.ref = NO_TYPE;
	for (uint32_t i = 0; i < type.count; i++)
		vec_push(&graph->members, {.type = dict_member(dict, id, i).type});
	*copy = graph_add(graph, type);
	return *copy;
}

static bool spell_type(void *context, struct error *err)
{
	struct spelling *spelling = context;
	ctfkit_file *file = spelling->dict->file;
	struct graph *graph = &file->spelled;

	(void)err;
	graph_reset(graph);
	const type_id root = copy_of(spelling, spelling->type);

	for (type_id id = 1; id < graph->types.count; id++)
		for (uint32_t edge = 0; edge < type_edge_count(graph_type(graph, id)); edge++) {
			const type_id copy = copy_of(spelling, *graph_edge(graph, id, edge));

			*graph_edge(graph, id, edge) = copy;
		}
	map_free(&spelling->copies);
	file->speller.graph = graph;
	file->speller.strings = &file->strings;
	/* It is the caller's, so not from the file's heap. */
	spelling->text = strdup(spell(&file->speller, root, spelling->name));
	if (!spelling->text)
		memory_exhausted();
	return true;
}

ctfkit_error *ctfkit_spell(const ctfkit_dict *dict, ctfkit_type type, const char *name, char **text)
{
	struct spelling spelling = {.dict = dict, .type = type, .name = name};
	ctfkit_error *error = file_attempt(dict->file, spell_type, &spelling);

	*text = spelling.text;
	return error;
}
