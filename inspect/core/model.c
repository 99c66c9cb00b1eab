#include "inspect/core/model.h"

#include <fnmatch.h>

#include "common/lower/lower.h"
#include "inspect/core/records.h"
#include "inspect/core/text.h"
#include "inspect/core/walk.h"

const char *model_mention(const struct input *input, type_id id)
{
	const uint32_t file_id = input_file_id(input, id);

	if (!file_id)
		return "a function's signature";
	const struct type *type = graph_type(&input->graph, id);
	const string_id text =
		text_intern(input->strings, "type %u (%s%s%.200s)", file_id, kind_name(type->kind),
			    type->name ? " " : "", text_shown(input->strings, type->name));

	return string_text(input->strings, text);
}

static uint32_t follow_declaration(const void *context, uint32_t id, uint32_t edge)
{
	const struct graph *graph = context;
	const struct type *type = graph_type(graph, id);

	if (kind_is_record(type->kind) || edge >= type_edge_count(type))
		return WALK_END;
	return *graph_edge(graph, id, edge);
}

static bool check_cycles(struct model *model, struct error *err)
{
	const struct graph *graph = &model->graph;

	model->order.count = 0;
	type_id cycle = graph_order_by_value(graph, &model->order);

	if (cycle)
		return error_set(err, "damaged %s: %s contains itself, a cycle that C cannot have",
				 input_format_name(model->input),
				 model_mention(model->input, cycle));
	cycle = walk_order(graph->types.count, follow_declaration, graph, &model->order);
	return !cycle ||
	       error_set(err, "damaged %s: %s is part of a cycle with no struct in it",
			 input_format_name(model->input), model_mention(model->input, cycle));
}

bool model_refresh(struct model *model, struct error *err)
{
	if (!check_cycles(model, err))
		return false;
	free(model->sizes);
	free(model->resolved);
	model->sizes = graph_sizes(&model->graph, model->input->pointer_size);
	model->resolved = NEW(type_id, model->graph.types.count);
	EACH (id, &model->order) {
		const struct type *type = model_type(model, *id);
		const bool is_alias = type->kind == KIND_TYPEDEF || kind_is_qualifier(type->kind) ||
				      kind_is_annotation(type->kind);

		model->resolved[*id] = is_alias ? model->resolved[type->ref] : *id;
	}
	return true;
}

/* The lowering walks from each slice to its base, which a long chain would make quadratic. */
static void shorten_slices(const struct model *model)
{
	EACH (id, &model->order) {
		struct type *type = model_type(model, *id);

		if (type->kind != KIND_SLICE)
			continue;
		type->ref = model->resolved[type->ref];
		if (model_type(model, type->ref)->kind == KIND_SLICE)
			type->ref = model_type(model, type->ref)->ref;
	}
}

/* The ids stay, and the other fields are left for model_refresh(). */
static void copy_types(struct model *model, const struct input *input)
{
	enum { SPARE = 64 }; /* so that the few that lowering adds do not move them all */
	struct unit unit = {0};

	vec_reserve(&unit.graph.types, (size_t)input->graph.types.count + SPARE);
	vec_reserve(&unit.graph.members, (size_t)input->graph.members.count + SPARE);
	vec_assign(&unit.graph.types, &input->graph.types);
	vec_assign(&unit.graph.members, &input->graph.members);
	/* These only show which types are held by value. */
	for (uint32_t i = 0; input->format->dialect.obeys_verifier && i < input->symbols.count; i++)
		if (input->symbols.items[i].kind == SYMBOL_DATA)
			vec_push(&unit.symbols, {.type = input->symbols.items[i].type});
	import_normalise(&unit, input->format, input->strings);
	vec_free(&unit.symbols);
	*model = (struct model){.input = input, .graph = unit.graph};
}

/* With `keep_spelling`, base types are still named as the input's own format has it. */
static void lower(struct model *model, const struct format *terms, struct kept_facts keeps,
		  bool keep_spelling)
{
	const struct input *input = model->input;
	const struct target spelling = {.format = keep_spelling ? input->format : terms,
					.pointer_size = input->pointer_size,
					.char_is_unsigned =
						input->files.items->opened.target.char_is_unsigned};
	struct unit unit = {.graph = model->graph, .role = UNIT_STORED};
	struct lowering lowering;

	unit.is_from_sun = input->format->dialect.has_sun_spelling;
	if (unit.is_from_sun)
		unit.char_sign = sun_char_sign(&input->graph, input->strings);
	lowering_init(&lowering, input->strings, spelling);
	keeps.spelling = keep_spelling && input->format->dialect.obeys_verifier;
	keeps.decl_tags = false; /* see tags.h */
	lowering.target.format = terms;
	lowering.keeps = keeps;
	lower_unit(&lowering, &unit, NULL);
	model->graph = unit.graph;
	vec_free(&unit.irregular);
	lowering_free(&lowering);
}

bool model_open(struct model *model, const struct input *input, enum model_detail detail,
		struct error *err)
{
	struct kept_facts keeps = format_c.keeps;

	keeps.parameter_names = keeps.type_tags = detail == MODEL_ANNOTATED;
	if (detail == MODEL_PORTABLE)
		keeps.bit_ints = BIT_INT_AS_BYTES;
	copy_types(model, input);
	lower(model, &format_c, keeps, true);
	return model_refresh(model, err);
}

/* Of two dialects of CTF, one can say all that the other can. CTF and BTF each lack something. */
bool model_open_beside(struct model *model, const struct input *input, const struct input *other,
		       struct error *err)
{
	const bool says_less = input->format->expressiveness <= other->format->expressiveness;
	const struct format *lesser = (says_less ? input : other)->format;
	const struct format *greater = (says_less ? other : input)->format;

	copy_types(model, input);
	if (lesser->keeps.bit_fields != BIT_FIELD_SLICE) {
		if (!model_refresh(model, err))
			return false;
		shorten_slices(model);
	}
	struct kept_facts keeps = greater->keeps;

	keeps.flattens_arrays =
		graph_flattens_arrays(&input->graph, input->strings, input->format) ||
		graph_flattens_arrays(&other->graph, other->strings, other->format);
	keeps.parameter_names = false;
	keeps.type_tags = lesser->keeps.type_tags;
	if (greater->dialect.obeys_verifier)
		lower(model, greater, keeps, false);
	if (!lesser->dialect.obeys_verifier)
		lower(model, lesser, lesser->keeps, false);
	return model_refresh(model, err);
}

void model_close(struct model *model)
{
	graph_free(&model->graph);
	vec_free(&model->order);
	free(model->sizes);
	free(model->resolved);
}

bool model_is_complete(const struct model *model, type_id id)
{
	const struct type *type = model_resolve(model, id);

	if (kind_is_base(type->kind))
		return type->size;
	return type->kind == KIND_POINTER || type->kind == KIND_ARRAY || kind_has_tag(type->kind);
}

static uint64_t room_of(const struct type *record, const struct member *member, bool is_last,
			uint64_t offset)
{
	uint64_t end = bits_in(record->size);

	if (record->kind == KIND_STRUCT && !is_last && member[1].value > offset)
		end = MIN(end, member[1].value);
	return end > offset ? end - offset : 0;
}

struct field model_field(const struct model *model, const struct type *record, uint32_t index)
{
	const struct member *member = &graph_members(&model->graph, record)[index];
	const struct type *type = model_resolve(model, member->type);
	const bool is_narrow = type->kind == KIND_INTEGER && type->bits &&
			       !(type->flags & TYPE_BIT_PRECISE) &&
			       ((type->flags & TYPE_BIT_FIELD) || type->bits < bits_in(type->size));
	struct field field = {.name = member->name,
			      .type = type->kind == KIND_SLICE ? type->ref : member->type,
			      .offset = MIN(member->value, bits_in(UINT64_MAX)),
			      .bits = bits_in(model->sizes[member->type]),
			      .is_bit_field = type->kind == KIND_SLICE || is_narrow};

	if (field.is_bit_field) {
		field.offset += type->bit_offset;
		field.bits = type->bits;
	}
	field.room = room_of(record, member, index + 1 == record->count, field.offset);
	/* FreeBSD's tools lose the width of an enum bit-field, and GNU ld the size of an enum. */
	if (type->kind == KIND_ENUM && field.room &&
	    (field.offset % 8 || field.bits > field.room)) {
		field.bits = MIN(field.bits, field.room);
		field.is_bit_field = field.is_guess = true;
	}
	return field;
}

void query_add_names(struct btf_question *question, const char *query)
{
	const char *bare = query;

	for (uint8_t kind = KIND_STRUCT; kind_has_tag(kind); kind++) {
		const char *keyword = type_keyword(&(struct type){.kind = kind});

		if (strncmp(query, keyword, strlen(keyword)) == 0)
			bare += strlen(keyword);
	}
	bare += strspn(bare, " ");
	vec_push(&question->names, query);
	if (bare != query)
		vec_push(&question->names, bare);
}

bool model_type_matches(const struct model *model, type_id id, const char *query)
{
	const struct input *input = model->input;
	const struct type *type = model_type(model, id);
	const char *keyword = type_keyword(type);

	if (!type->name)
		return false;
	if (strncmp(query, keyword, strlen(keyword)) == 0)
		query += strlen(keyword);
	query += strspn(query, " ");
	if (query_is_glob(query) && fnmatch(query, string_text(input->strings, type->name), 0) == 0)
		return true;
	if (kind_is_base(type->kind) &&
	    spell_one_base_type(query, string_text(input->strings, type->name)))
		return true;
	/* The model may have respelled a base type. */
	return strcmp(query, string_text(input->strings, type->name)) == 0 ||
	       (id < input->graph.types.count &&
		strcmp(query, string_text(input->strings, graph_type(&input->graph, id)->name)) ==
			0);
}

bool *model_select(const struct model *model, const char *const *names, uint32_t count,
		   struct error *err)
{
	bool *is_selected = NEW(bool, model->graph.types.count);

	for (uint32_t i = 0; i < count; i++) {
		bool is_found = false;

		for (int forwards = 0; forwards < 2 && !is_found; forwards++)
			for (type_id id = 1; id < model->graph.types.count; id++)
				if ((model_type(model, id)->kind == KIND_FORWARD) == forwards &&
				    model_type_matches(model, id, names[i]) &&
				    input_owner(model->input, id))
					is_selected[id] = is_found = true;
		if (!is_found) {
			error_format(err, "no type is named '%s'", names[i]);
			free(is_selected);
			return NULL;
		}
	}
	return is_selected;
}
