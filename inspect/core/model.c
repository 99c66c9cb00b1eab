#include "inspect/core/model.h"

#include "common/format/lower.h"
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
		return error_set(err, "damaged CTF: %s contains itself, a cycle that C cannot have",
				 model_mention(model->input, cycle));
	cycle = walk_order(graph->types.count, follow_declaration, graph, &model->order);
	return !cycle || error_set(err, "damaged CTF: %s is part of a cycle with no struct in it",
				   model_mention(model->input, cycle));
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
		const bool is_alias = type->kind == KIND_TYPEDEF || kind_is_qualifier(type->kind);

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

bool model_open(struct model *model, const struct input *input, const struct format *format,
		bool keep_spelling, struct error *err)
{
	const struct target spelling = {.format = keep_spelling ? input->habits : format,
					.pointer_size = input->pointer_size,
					.char_is_unsigned = keep_spelling};
	struct lowering lowering;

	*model = (struct model){.input = input};
	vec_assign(&model->graph.types, &input->graph.types);
	vec_assign(&model->graph.members, &input->graph.members);
	struct unit unit = {.graph = model->graph};

	import_normalise(&unit, input->habits, input->strings);
	if (format->bit_fields != BIT_FIELD_SLICE) {
		if (!model_refresh(model, err))
			return false;
		shorten_slices(model);
	}
	lowering_init(&lowering, input->strings, spelling);
	lowering.target.format = format;
	lower_unit(&lowering, &unit, NULL);
	model->graph = unit.graph;
	lowering_free(&lowering);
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
	if (kind_is_base(type->kind) &&
	    spell_one_base_type(query, string_text(input->strings, type->name)))
		return true;
	/* The model may have respelled a base type. */
	return strcmp(query, string_text(input->strings, type->name)) == 0 ||
	       (id < input->graph.types.count &&
		strcmp(query, string_text(input->strings, graph_type(&input->graph, id)->name)) ==
			0);
}
