/*
 * A family as BTF: whole, or split against the base that is its parent.
 *
 * Nothing in split BTF says which base it is for. A distilled base cures that: it has only the
 * names and sizes of what the module refers to, and the kernel matches those to its own when it
 * loads the module.
 */
#include "writer/btf/encoder.h"

struct numbering {
	struct btf_encoder *encoder;
	bool *is_listed;
	index_list distilled;
};

static bool can_be_distilled(const struct type *type)
{
	return type->name && type->kind != KIND_TYPEDEF;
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
	    (request->settings->distills_base && !can_be_distilled(type)))
		vec_push(&encoder->order, id);
	else if (request->settings->distills_base)
		vec_push(&numbering->distilled, id);
	else
		encoder->ids[id] = request->base_ids.items[id];
}

static void list_types(struct numbering *numbering)
{
	const struct btf_encoder *encoder = numbering->encoder;
	const struct dict *dict = encoder->dict;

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
	bool ok = true;

	blob_begin(&base, encoder->request->settings->target.big_endian);
	EACH (id, &numbering->distilled) {
		ok = ok && btf_put_type(encoder, &base, *id, true, err);
		encoder->ids[*id] = base.last_id;
	}
	blob_follow(&encoder->blob, base.last_id, buffer_bytes(&base.text),
		    encoder->request->strings);
	return blob_finish(&base, out, err) && ok;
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
	struct numbering numbering = {&encoder, is_listed, {0}};
	bool ok = settings->base_use != BASE_EXTEND ||
		  error_set(err, "BTF can be split against a base, but not added to one");

	list_types(&numbering);
	btf_intern_symbol_words(request);
	blob_begin(&encoder.blob, settings->target.big_endian);
	if (settings->base_use == BASE_PARENT && settings->distills_base)
		ok = put_distilled_base(&numbering, &out->distilled_base, err);
	else if (settings->base_use == BASE_PARENT)
		blob_follow(&encoder.blob, request->base_type_count, request->base_strings,
			    request->strings);
	for (uint32_t i = 0; i < encoder.order.count; i++)
		ids[encoder.order.items[i]] = encoder.blob.last_id + 1 + i;
	EACH (id, &encoder.order)
		ok = ok && btf_put_type(&encoder, &encoder.blob, *id, false, err);
	btf_put_symbols(&encoder);
	ok = blob_finish(&encoder.blob, &out->bytes, err) && ok;
	vec_free(&encoder.order);
	vec_free(&numbering.distilled);
	gauge_free(&encoder.gauge);
	return ok;
}
