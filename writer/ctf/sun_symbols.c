/* The Sun dialects' object and function sections, which have a slot for every symbol. */
#include "writer/ctf/encoder.h"

/* NULL unless `id` is a function type. */
static const struct type *signature(const struct encoder *encoder, type_id id)
{
	const struct graph *graph = &encoder->encoding->family->graph;
	const struct type *type = graph_type(graph, gauge_resolve(encoder->gauge, id));

	return type->kind == KIND_FUNCTION ? type : NULL;
}

bool prepare_sun_symbols(struct encoder *encoder, struct error *err)
{
	const struct encoding *encoding = encoder->encoding;

	EACH (symbol, &encoder->dict->symbols) {
		const char *name = string_text(encoding->request->strings, symbol->name);
		const struct type *function = signature(encoder, symbol->type);
		const bool is_lost = !encoding->slots.is_present || symbol->is_unlisted;

		if (!slots_end_of(&encoding->slots, symbol))
			ledger_withdraw(encoding->request->ledger,
					is_lost ? SYMBOL_LOST : SYMBOL_SLOTLESS);
		if (is_lost)
			losses_add(encoding->request->losses, LOSS_SYMBOL, encoder->dict->unit_name,
				   "'%s' has no place in this format without a symbol table", name);
		else if (function && parameter_count(function) > encoding->ctf->max_members)
			return error_raise(err,
					   encoding->ctf->word_size == 2 ? ERROR_TOO_MANY_MEMBERS
									 : ERROR_INPUT,
					   "%s() has %u parameters, and the %s format holds %u",
					   name, parameter_count(function),
					   encoding->request->settings->target.format->name,
					   encoding->ctf->max_members);
	}
	return true;
}

void put_sun_symbols(struct encoder *encoder)
{
	const struct slots *slots = &encoder->encoding->slots;
	const uint32_t *counts = slots->counts;
	SCOPED type_id *objects =
		slots_fill(slots, encoder->dict, SYMBOL_DATA, counts[SYMBOL_DATA]);
	SCOPED type_id *functions =
		slots_fill(slots, encoder->dict, SYMBOL_FUNCTION, counts[SYMBOL_FUNCTION]);

	begin_section(encoder, SECTION_OBJECTS);
	for (uint32_t slot = 0; slot < counts[SYMBOL_DATA]; slot++)
		put_id(encoder, objects[slot]);
	begin_section(encoder, SECTION_FUNCTIONS);
	for (uint32_t slot = 0; slot < counts[SYMBOL_FUNCTION]; slot++) {
		const struct type *function = signature(encoder, functions[slot]);

		if (!function) {
			put_word(encoder, 0);
			continue;
		}
		put_info(encoder, KIND_FUNCTION,
			 encoder->encoding->request->settings->target.format->dialect
				 .roots_signatures,
			 parameter_count(function));
		put_id(encoder, function->ref);
		put_parameters(encoder, function); /* unlike a type's, not padded */
	}
}
