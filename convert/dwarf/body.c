#include "convert/dwarf/body.h"

#include "convert/dwarf/scanner.h"

static void read_parameter(struct scanner *scanner, const struct abbrev *abbrev,
			   struct parameter *parameter)
{
	*parameter = (struct parameter){0};
	for (uint32_t i = 0; i < abbrev->step_count; i++) {
		const struct attribute attribute =
			take_step(scanner, &scanner->steps[abbrev->first_step + i]);

		if (attribute.name == DW_AT_location)
			parameter->location = attribute;
		else if (attribute.name == DW_AT_abstract_origin)
			parameter->origin = attribute_reference(scanner->context, &attribute);
		parameter->is_constant |= attribute.name == DW_AT_const_value;
	}
	cursor_skip(&scanner->in, abbrev->tail);
}

static void read_annotation(struct scanner *scanner, const struct abbrev *abbrev, uint32_t part,
			    struct body *body)
{
	string_id name = NO_NAME, text = NO_NAME;

	for (uint32_t i = 0; i < abbrev->step_count; i++) {
		const struct attribute attribute =
			take_step(scanner, &scanner->steps[abbrev->first_step + i]);

		if (attribute.name == DW_AT_name)
			name = attribute_string(scanner->context, &attribute);
		else if (attribute.name == DW_AT_const_value && !form_is_constant(attribute.form))
			text = attribute_string(scanner->context, &attribute);
	}
	cursor_skip(&scanner->in, abbrev->tail);
	const char *kind = string_text(scanner->context->strings, name);
	const bool is_type_tag = strcmp(kind, "btf_type_tag") == 0;

	if (text && (is_type_tag || strcmp(kind, "btf_decl_tag") == 0))
		vec_push(&body->annotations, {text, part, is_type_tag});
}

static bool names_type(uint16_t tag)
{
	return tag == DW_TAG_typedef || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
	       tag == DW_TAG_enumeration_type;
}

/* Most of a function is inlined calls, whose types are their originals'. */
static bool may_hold_types(uint16_t tag)
{
	return tag == DW_TAG_lexical_block || tag == DW_TAG_subprogram ||
	       tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

bool body_read(struct body *body, const struct abbrev_cache *cache, struct unit_context *context,
	       entry_ref ref, struct error *err)
{
	struct scanner scanner = scanner_at(cache, context, ref);
	const struct abbrev *head = next_abbrev(&scanner);
	uint32_t parts = 0;
	bool is_in_part = false; /* the entry at depth 1 is a member or a parameter */

	body->annotations.count = body->parameters.count = body->types.count = 0;
	if (head)
		skip_attributes(&scanner, head);
	for (size_t depth = head && head->has_children; depth;) {
		const struct abbrev *abbrev = next_abbrev(&scanner);

		if (!abbrev) {
			depth--;
			continue;
		}
		if (depth == 1) {
			is_in_part = abbrev->tag == tag_of_parts(head->tag);
			parts += is_in_part;
		}
		if (names_type(abbrev->tag))
			vec_push(&body->types, scanner.position);
		if (depth == 1 && abbrev->tag == DW_TAG_formal_parameter)
			read_parameter(&scanner, abbrev, vec_add(&body->parameters));
		else if (abbrev->tag == DW_TAG_LLVM_annotation && depth == 1U + is_in_part)
			read_annotation(&scanner, abbrev, is_in_part ? parts : 0, body);
		else
			skip_attributes(&scanner, abbrev);
		if (abbrev->has_children &&
		    (may_hold_types(abbrev->tag) || (depth == 1 && is_in_part)))
			depth++;
		else if (abbrev->has_children)
			skip_children(&scanner);
	}
	return finish(&scanner, err);
}

void body_free(struct body *body)
{
	vec_free(&body->annotations);
	vec_free(&body->parameters);
	vec_free(&body->types);
}
