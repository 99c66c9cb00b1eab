#include "convert/dwarf/body.h"

#include "convert/dwarf/scanner.h"

/* What we want of any entry here. */
struct details {
	struct parameter as_parameter; /* its origin may also be a call's */
	struct attribute name, value;
	entry_ref chain;
};

static struct details read_details(struct scanner *scanner, const struct abbrev *abbrev)
{
	struct details details = {0};

	for (uint32_t i = 0; i < abbrev->step_count; i++) {
		const struct attribute attribute =
			take_step(scanner, &scanner->steps[abbrev->first_step + i]);

		if (attribute.name == DW_AT_location)
			details.as_parameter.location = attribute;
		else if (attribute.name == DW_AT_abstract_origin ||
			 attribute.name == DW_AT_call_origin)
			details.as_parameter.origin =
				attribute_reference(scanner->context, &attribute);
		else if (attribute.name == DW_AT_GNU_annotation)
			details.chain = attribute_reference(scanner->context, &attribute);
		else if (attribute.name == DW_AT_sibling)
			note_sibling(scanner, &attribute);
		else if (attribute.name == DW_AT_name)
			details.name = attribute;
		else if (attribute.name == DW_AT_const_value)
			details.value = attribute;
	}
	details.as_parameter.is_constant = details.value.form;
	cursor_skip(&scanner->in, abbrev->tail);
	return details;
}

static void add_annotation(struct body *body, struct unit_context *context,
			   const struct details *details, uint32_t part)
{
	if (!details->name.form || !details->value.form || form_is_constant(details->value.form))
		return;
	const char *kind = string_text(context->strings, attribute_string(context, &details->name));
	const string_id text = attribute_string(context, &details->value);
	const bool is_type_tag = strcmp(kind, "btf_type_tag") == 0;

	if (text && (is_type_tag || strcmp(kind, "btf_decl_tag") == 0))
		vec_push(&body->annotations, {text, part, is_type_tag});
}

/* For the entry itself, with `part` 0, or for one of its parts. */
static void read_owner(struct body *body, struct scanner *scanner, const struct abbrev *abbrev,
		       uint32_t part)
{
	const bool is_parameter = part && abbrev->tag == DW_TAG_formal_parameter;

	if (!is_parameter && !abbrev->has_chain) {
		skip_attributes(scanner, abbrev);
		return;
	}
	const struct details details = read_details(scanner, abbrev);

	if (is_parameter)
		vec_push(&body->parameters, details.as_parameter);
	if (details.chain)
		vec_push(&body->chains, {details.chain, part});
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

static void find_callees(struct scanner *scanner, struct entries *entries,
			 const struct abbrev *abbrev)
{
	for (size_t depth = 0;; abbrev = next_abbrev(scanner)) {
		if (abbrev &&
		    (abbrev->tag == DW_TAG_call_site || abbrev->tag == DW_TAG_GNU_call_site))
			vec_push(&entries->callees,
				 read_details(scanner, abbrev).as_parameter.origin);
		else if (abbrev)
			skip_attributes(scanner, abbrev);
		if (!(depth = abbrev ? depth + abbrev->has_children : depth - 1))
			return;
	}
}

void body_survey(struct scanner *scanner, struct entry *function, struct entries *entries)
{
	const uint64_t sibling = scanner->sibling;
	const uint8_t *parts_end = scanner->in.at;

	for (size_t depth = 1; depth;) {
		const struct abbrev *abbrev = next_abbrev(scanner);

		if (!abbrev) {
			depth--;
			continue;
		}
		if (names_type(abbrev->tag))
			vec_push(&entries->local_types, scanner->position);
		if (abbrev->has_children && may_hold_types(abbrev->tag)) {
			skip_attributes(scanner, abbrev);
			depth++;
		} else if (scanner->context->lists_callees) {
			find_callees(scanner, entries, abbrev);
		} else {
			skip_attributes(scanner, abbrev);
			if (abbrev->has_children)
				skip_children(scanner);
		}
		if (depth == 1 && (abbrev->tag == DW_TAG_formal_parameter ||
				   abbrev->tag == DW_TAG_unspecified_parameters ||
				   abbrev->tag == DW_TAG_LLVM_annotation))
			parts_end = scanner->in.at;
	}
	check_sibling(scanner, sibling, scanner->in.at);
	function->parts_size = (uint32_t)MIN((entry_ref)parts_end - function->position, UINT32_MAX);
}

bool body_read(struct body *body, const struct abbrev_cache *cache, struct unit_context *context,
	       entry_ref ref, uint32_t parts_size, struct error *err)
{
	struct scanner scanner = scanner_at(cache, context, ref);
	const uint8_t *end = parts_size ? scanner.in.at + parts_size : NULL;
	const struct abbrev *head = next_abbrev(&scanner);
	uint32_t parts = 0;

	body->annotations.count = body->chains.count = body->parameters.count = 0;
	if (head)
		read_owner(body, &scanner, head, 0);
	/* At depth 2 it is among the children of a member or a parameter. */
	for (uint32_t depth = head && head->has_children; depth && scanner.in.at != end;) {
		const struct abbrev *abbrev = next_abbrev(&scanner);

		if (!abbrev) {
			depth--;
			continue;
		}
		const bool is_part = depth == 1 && abbrev->tag == tag_of_parts(head->tag);

		if (is_part) {
			read_owner(body, &scanner, abbrev, ++parts);
		} else if (abbrev->tag == DW_TAG_LLVM_annotation) {
			const struct details details = read_details(&scanner, abbrev);

			if (is_sound(&scanner))
				add_annotation(body, context, &details, depth == 2 ? parts : 0);
		} else {
			skip_attributes(&scanner, abbrev);
		}
		if (abbrev->has_children && is_part)
			depth++;
		else if (abbrev->has_children)
			skip_children(&scanner);
	}
	return finish(&scanner, err);
}

bool body_read_link(struct body *body, const struct abbrev_cache *cache,
		    struct unit_context *context, entry_ref *link, uint32_t part, struct error *err)
{
	struct scanner scanner = scanner_at(cache, context, *link);
	const struct abbrev *abbrev = next_abbrev(&scanner);
	const struct details details = abbrev && abbrev->tag == DW_TAG_GNU_annotation
					       ? read_details(&scanner, abbrev)
					       : (struct details){0};

	if (is_sound(&scanner))
		add_annotation(body, context, &details, part);
	*link = details.chain;
	return finish(&scanner, err);
}

void body_free(struct body *body)
{
	vec_free(&body->chains);
	vec_free(&body->annotations);
	vec_free(&body->parameters);
}
