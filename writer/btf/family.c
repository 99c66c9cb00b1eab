/*
 * A family as BTF: whole, or split against the base that is its parent.
 *
 * Split BTF fits only the very base that it was made for. A distilled base cures that: it has only
 * the names and sizes of what the module refers to, and the kernel matches those to its own when it
 * loads the module.
 */
#include "writer/btf/encoder.h"

struct numbering {
	struct btf_encoder *encoder;
	bool *is_listed;
	index_list distilled;
	struct map look_alikes; /* how many of the base's types have each name and size */
};

static bool has_distilled_kind(const struct type *type)
{
	return type->name && type->kind != KIND_TYPEDEF;
}

/* These are the rules of libbpf and the kernel, to which a forward fits any type of its name. */
enum { ANY_SIZE = UINT32_MAX, FORWARD_SIZE = UINT32_MAX - 1 };

static uint64_t likeness_of(const struct type *type)
{
	return map_pair(type->name,
			type->kind == KIND_FORWARD ? FORWARD_SIZE : (uint32_t)type->size);
}

static void count_look_alikes(struct numbering *numbering)
{
	const struct btf_encoder *encoder = numbering->encoder;

	for (type_id id = 1; id < encoder->request->base_ids.count; id++) {
		const struct type *type = graph_type(encoder->graph, id);

		if (has_distilled_kind(type)) {
			(*map_at(&numbering->look_alikes, likeness_of(type)))++;
			(*map_at(&numbering->look_alikes, map_pair(type->name, ANY_SIZE)))++;
		}
	}
}

/* Its name and size must lead to it alone. */
static bool can_be_distilled(const struct numbering *numbering, const struct type *type)
{
	const struct map *counts = &numbering->look_alikes;

	if (!has_distilled_kind(type))
		return false;
	return map_get(counts, map_pair(type->name, ANY_SIZE)) == 1 ||
	       (map_get(counts, likeness_of(type)) == 1 &&
		!map_get(counts, map_pair(type->name, FORWARD_SIZE)));
}

/* A type that the base lacks in its file, or that a distilled base may not hold, is copied. */
static void list_type(struct numbering *numbering, type_id referenced)
{
	struct btf_encoder *encoder = numbering->encoder;
	const struct write_request *request = encoder->request;
	const type_id id = btf_recorded_type(encoder->graph, referenced);
	const struct type *type = graph_type(encoder->graph, id);

	if (numbering->is_listed[id] || !btf_has_record(type))
		return;
	numbering->is_listed[id] = true;
	if (id >= request->base_ids.count ||
	    (request->settings->distills_base && !can_be_distilled(numbering, type)))
		vec_push(&encoder->order, id);
	else if (request->settings->distills_base)
		vec_push(&numbering->distilled, id);
}

static void list_types(struct numbering *numbering)
{
	const struct btf_encoder *encoder = numbering->encoder;
	const struct dict *dict = encoder->dict;
	const index_list *base_ids = &encoder->request->base_ids;

	if (encoder->request->settings->distills_base)
		count_look_alikes(numbering);
	for (type_id id = 1; id < base_ids->count; id++)
		if (btf_has_record(graph_type(encoder->graph, id)))
			encoder->ids[id] = base_ids->items[id];
	for (type_id id = dict->first; id < dict->first + dict->count; id++)
		if (btf_has_record(graph_type(encoder->graph, id)))
			list_type(numbering, id);
	EACH (symbol, &dict->symbols)
		list_type(numbering, symbol->type);
	for (uint32_t i = 0; i < encoder->order.count; i++) {
		const type_id id = encoder->order.items[i];

		for (uint32_t edge = 0; edge < type_edge_count(graph_type(encoder->graph, id));
		     edge++)
			list_type(numbering, *graph_edge(encoder->graph, id, edge));
	}
}

static bool put_distilled_base(struct numbering *numbering, struct buffer *out, struct error *err)
{
	struct btf_encoder *encoder = numbering->encoder;
	struct btf_blob base;

	blob_begin(&base, encoder->request->settings->target.big_endian);
	EACH (id, &numbering->distilled) {
		btf_put_type(encoder, &base, *id, true);
		encoder->ids[*id] = base.last_id;
	}
	const size_t text_size = base.text.size;
	const bool ok = blob_finish(&base, false, out, err);

	blob_follow(&encoder->blob, base.last_id,
		    (struct bytes){out->data + out->size - text_size, text_size});
	return ok;
}

/* The kernel refuses BTF with no records. */
static void put_placeholder(struct btf_encoder *encoder)
{
	const struct strings *strings = encoder->request->strings;

	blob_record(&encoder->blob,
		    blob_text(&encoder->blob, strings, string_intern(strings, "int")), BTF_INT,
		    false, 0, 4);
	buffer_u32(&encoder->blob.records, INTEGER_SIGNED << 24 | 32);
}

bool btf_encode(const struct write_request *request, const struct family *family,
		struct encoded *out, struct error *err)
{
	const struct settings *settings = request->settings;
	SCOPED btf_id *ids = NEW(btf_id, family->graph.types.count);
	SCOPED bool *is_listed = NEW(bool, family->graph.types.count);
	struct btf_encoder encoder = {
		.request = request,
		.graph = &family->graph,
		.dict = vec_last(&family->dicts),
		.gauge = {.graph = &family->graph, .pointer_size = settings->target.pointer_size},
		.ids = ids};
	struct numbering numbering = {&encoder, is_listed, {0}, {0}};
	bool ok = settings->base_use != BASE_EXTEND ||
		  error_set(err, "BTF can be split against a base, but not added to one");

	list_types(&numbering);
	btf_limit_depth(&encoder);
	btf_intern_symbol_words(request);
	blob_begin(&encoder.blob, settings->target.big_endian);
	if (settings->base_use == BASE_PARENT && settings->distills_base) {
		ok = put_distilled_base(&numbering, &out->distilled_base, err);
	} else if (settings->base_use == BASE_PARENT) {
		blob_follow(&encoder.blob, request->base_type_count, request->base_strings);
		blob_share(&encoder.blob, request->shared_strings, request->sought_string_count);
	}
	for (uint32_t i = 0; i < encoder.order.count; i++)
		ids[encoder.order.items[i]] = encoder.blob.last_id + 1 + i;
	EACH (id, &encoder.order)
		btf_put_type(&encoder, &encoder.blob, *id, false);
	btf_put_symbols(&encoder);
	if (settings->base_use != BASE_PARENT && !encoder.blob.last_id)
		put_placeholder(&encoder);
	if (settings->base_use == BASE_PARENT && !settings->distills_base)
		writer_put_fingerprint(&encoder.blob.text, request->base_fingerprint);
	/* Split BTF goes by its base's table. */
	ok = blob_finish(&encoder.blob,
			 settings->has_layout_table && settings->base_use != BASE_PARENT,
			 &out->bytes, err) &&
	     ok;
	map_free(&numbering.look_alikes);
	vec_free(&encoder.order);
	vec_free(&numbering.distilled);
	gauge_free(&encoder.gauge);
	return ok;
}
