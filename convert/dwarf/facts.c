#include "convert/dwarf/body.h"

#include "convert/dwarf/scanner.h"

/* A plan leaves these attributes out, so this follows the abbreviation as it is written. */
static void read_attributes(struct scanner *scanner, const struct abbrev *abbrev,
			    struct entry_facts *facts)
{
	struct cursor specs = cursor_over(scanner->unit->file->sections.bytes[DEBUG_ABBREV], false);

	cursor_skip(&specs, abbrev->place);
	for (;;) {
		const uint64_t name = cursor_uleb(&specs), form = cursor_uleb(&specs);
		struct attribute attribute = {
			.form = (uint16_t)form,
			.value = form == DW_FORM_implicit_const ? cursor_leb128(&specs, true) : 0};

		if (!form || !attribute_read(&attribute, &scanner->in, scanner->unit))
			return;
		if (name == DW_AT_alignment)
			facts->alignment = MAX(facts->alignment, attribute.value);
		else if (name == DW_AT_decl_file)
			facts->file = attribute.value;
		else if (name == DW_AT_calling_convention && attribute.value > DW_CC_nocall)
			facts->convention = (uint8_t)attribute.value;
		facts->has_file |= name == DW_AT_decl_file;
		facts->is_vector |= name == DW_AT_GNU_vector;
		facts->is_beyond_c |= abbrev->tag == DW_TAG_member &&
				      (name == DW_AT_artificial || name == DW_AT_declaration);
	}
}

struct entry_facts facts_read(const struct abbrev_cache *cache, struct unit_context *context,
			      entry_ref ref, bool is_cxx)
{
	struct scanner scanner = scanner_at(cache, context, ref);
	const struct abbrev *head = next_abbrev(&scanner), *child;
	struct entry_facts facts = {0}, members = {0};

	if (!head)
		return facts;
	read_attributes(&scanner, head, &facts);
	while (head->has_children && tag_of_parts(head->tag) == DW_TAG_member &&
	       (child = next_abbrev(&scanner))) {
		facts.is_beyond_c |= child->tag != DW_TAG_member && !child->is_type;
		if ((child->states_alignment || is_cxx) && child->tag == DW_TAG_member)
			read_attributes(&scanner, child, &members);
		else
			skip_attributes(&scanner, child);
		if (child->has_children)
			skip_children(&scanner);
	}
	facts.alignment = MAX(facts.alignment, members.alignment);
	facts.is_beyond_c |= members.is_beyond_c;
	return facts;
}

static void add_file(const struct unit_context *context, const char *path, index_list *names)
{
	vec_push(names, string_intern(context->strings, path_base_name(path)));
}

/* One of DWARF 5's tables, whose columns it first describes. With null `names`, only skips it. */
static void read_table(struct unit_context *context, struct cursor *in, index_list *names)
{
	enum { COLUMN_PATH = 1 };
	const uint8_t columns = cursor_u8(in);
	const struct cursor layout = *in;

	for (int i = 0; i < 2 * columns; i++)
		cursor_uleb(in);
	const uint64_t count = cursor_uleb(in), rows = MIN(count, cursor_left(in));

	for (uint64_t row = 0; row < rows && !in->overrun; row++) {
		struct cursor specs = layout;
		string_id path = NO_NAME;

		for (int i = 0; i < columns; i++) {
			const uint64_t column = cursor_uleb(&specs);
			struct attribute attribute = {.form = (uint16_t)cursor_uleb(&specs)};

			if (!attribute_read(&attribute, in, context->unit))
				return;
			if (names && column == COLUMN_PATH && !in->overrun)
				path = attribute_string(context, &attribute);
		}
		if (names)
			add_file(context, string_text(context->strings, path), names);
	}
}

void facts_read_files(struct unit_context *context, uint64_t offset, index_list *names)
{
	const struct dwarf_file *file = context->unit->file;
	struct cursor in = cursor_over(file->sections.bytes[DEBUG_LINE], file->big_endian);

	cursor_skip(&in, offset);
	const uint64_t offset_size = cursor_u32(&in) == UINT32_MAX ? 8 : 4;

	cursor_skip(&in, offset_size == 8 ? 8 : 0);
	const uint16_t version = cursor_u16(&in);

	cursor_skip(&in, (version >= 5 ? 2 : 0) + offset_size + (version >= 4 ? 5 : 4));
	cursor_skip(&in, cursor_u8(&in) - 1U); /* the lengths of the opcodes */
	if (version >= 5) {
		/* The assembler may have chosen another size of offsets than the compiler. */
		struct dwarf_unit unit = {.file = file,
					  .version = 5,
					  .offset_size = (uint8_t)offset_size,
					  .address_size = context->unit->address_size};
		struct unit_context own = *context;

		own.unit = &unit;
		read_table(&own, &in, NULL);
		read_table(&own, &in, names);
		return;
	}
	while (*cursor_string(&in))
		continue; /* the folders */
	vec_push(names, NO_NAME);
	for (const char *path; *(path = cursor_string(&in));) {
		add_file(context, path, names);
		for (int i = 0; i < 3; i++)
			cursor_uleb(&in);
	}
}
