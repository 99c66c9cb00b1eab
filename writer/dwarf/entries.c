/*
 * Types and symbols as DWARF 5. Each dictionary becomes a unit, and a child's entries refer into
 * its parent's unit, as they do after link-time optimisation:
 *
 *	unit prog	struct list { ... };  struct config { int port; };  int serve(void);
 *	unit trace.c	struct config { struct list *traced; };  static struct config snapshot;
 *
 * There are no lines and no locals, so a function is only its signature and its addresses.
 */
#include "common/base/text.h"
#include "writer/dwarf/debug_image.h"

/* An entry's attributes are written in this order. */
enum attribute {
	NAME,
	TYPE,
	BYTE_SIZE,
	BIT_SIZE,
	ENCODING,
	BYTE_OFFSET,
	BIT_OFFSET,
	COUNT,
	NUMBER,
	TEXT,
	PROTOTYPED,
	DECLARATION,
	EXTERNAL,
	VECTOR,
	LOW_PC,
	CODE_SIZE,
	LOCATION,
	LANGUAGE,
	PRODUCER,
	RANGES,
	ATTRIBUTE_COUNT
};

static const struct {
	uint16_t name, form;
} attributes[ATTRIBUTE_COUNT] = {
	[NAME] = {DW_AT_name, DW_FORM_strp},
	[TYPE] = {DW_AT_type, DW_FORM_ref_addr},
	[BYTE_SIZE] = {DW_AT_byte_size, DW_FORM_udata},
	[BIT_SIZE] = {DW_AT_bit_size, DW_FORM_udata},
	[ENCODING] = {DW_AT_encoding, DW_FORM_udata},
	[BYTE_OFFSET] = {DW_AT_data_member_location, DW_FORM_udata},
	[BIT_OFFSET] = {DW_AT_data_bit_offset, DW_FORM_udata},
	[COUNT] = {DW_AT_count, DW_FORM_udata},
	[NUMBER] = {DW_AT_const_value, DW_FORM_sdata},
	[TEXT] = {DW_AT_const_value, DW_FORM_strp},
	[PROTOTYPED] = {DW_AT_prototyped, DW_FORM_flag_present},
	[DECLARATION] = {DW_AT_declaration, DW_FORM_flag_present},
	[EXTERNAL] = {DW_AT_external, DW_FORM_flag_present},
	[VECTOR] = {DW_AT_GNU_vector, DW_FORM_flag_present},
	[LOW_PC] = {DW_AT_low_pc, DW_FORM_addr},
	[CODE_SIZE] = {DW_AT_high_pc, DW_FORM_udata},
	[LOCATION] = {DW_AT_location, DW_FORM_exprloc},
	[LANGUAGE] = {DW_AT_language, DW_FORM_udata},
	[PRODUCER] = {DW_AT_producer, DW_FORM_strp},
	[RANGES] = {DW_AT_ranges, DW_FORM_sec_offset},
};

struct entry {
	uint16_t tag;
	bool has_children;
	uint32_t present; /* a bit for each attribute */
	uint64_t *values;
	const struct debug_symbol *symbol; /* whose address it gives */
};

/* An enum's underlying integer is not stored, so these follow the graph's types: 1 to 16 bytes. */
enum { ENUM_BASE_COUNT = 2 * 5 };

struct encoder {
	const struct debug_image *image;
	const struct graph *graph;
	struct dwarf_output *parts;
	struct buffer *info;
	size_t word;
	uint64_t values[ATTRIBUTE_COUNT];
	struct map abbreviations, strings; /* to a code; to 1 + an offset */
	uint32_t *offsets;		   /* by type */
	type_id *targets;		   /* by type: the one whose entry stands for it */
	index_list references;		   /* places in .debug_info that still hold a type_id */
};

/* ---- One entry ---- */

static void put_leb128(struct buffer *out, uint64_t value, bool is_signed)
{
	const uint64_t fill = is_signed && (int64_t)value < 0 ? UINT64_MAX : 0;

	for (bool is_last = false; !is_last;) {
		const uint64_t low = value & 0x7f;

		value = value >> 7 | fill << 57;
		is_last = value == fill && (!is_signed || (low & 0x40) == (fill & 0x40));
		buffer_uint(out, low | (is_last ? 0 : 0x80), 1);
	}
}

static void put_address(struct encoder *encoder, enum dwarf_part part,
			const struct debug_symbol *symbol)
{
	struct dwarf_output *out = &encoder->parts[part];

	if (encoder->image->elf.header.e_type == ET_REL && symbol->elf.section)
		vec_push(&out->addresses, {(uint32_t)out->bytes.size, symbol->elf.section});
	buffer_uint(&out->bytes, symbol->address, encoder->word);
}

static void put_location(struct encoder *encoder, const struct debug_symbol *symbol)
{
	const bool is_thread_local = symbol->elf.type == STT_TLS;

	buffer_uint(encoder->info, 1 + encoder->word + is_thread_local, 1);
	buffer_uint(encoder->info,
		    !is_thread_local	 ? DW_OP_addr
		    : encoder->word == 8 ? DW_OP_const8u
					 : DW_OP_const4u,
		    1);
	put_address(encoder, DWARF_INFO, symbol);
	if (is_thread_local)
		buffer_uint(encoder->info, DW_OP_form_tls_address, 1);
}

static uint32_t string_offset(struct encoder *encoder, string_id name)
{
	const struct strings *strings = encoder->image->strings;
	struct buffer *table = &encoder->parts[DWARF_STR].bytes;
	uint32_t *place = map_at(&encoder->strings, name);

	if (!*place) {
		*place = (uint32_t)table->size + 1;
		buffer_append(table, string_text(strings, name), string_length(strings, name) + 1);
	}
	return *place - 1;
}

static uint32_t abbreviate(struct encoder *encoder, const struct entry *entry)
{
	struct buffer *table = &encoder->parts[DWARF_ABBREV].bytes;
	uint32_t *code = map_at(&encoder->abbreviations,
				map_pair(2U * entry->tag + entry->has_children, entry->present));

	if (*code)
		return *code;
	put_leb128(table, *code = (uint32_t)encoder->abbreviations.count, false);
	put_leb128(table, entry->tag, false);
	buffer_uint(table, entry->has_children, 1);
	for (uint32_t rest = entry->present; rest; rest &= rest - 1) {
		put_leb128(table, attributes[__builtin_ctz(rest)].name, false);
		put_leb128(table, attributes[__builtin_ctz(rest)].form, false);
	}
	buffer_uint(table, 0, 2);
	return *code;
}

static void put_entry(struct encoder *encoder, const struct entry *entry)
{
	struct buffer *info = encoder->info;

	put_leb128(info, abbreviate(encoder, entry), false);
	for (uint32_t rest = entry->present; rest; rest &= rest - 1) {
		const uint64_t value = entry->values[__builtin_ctz(rest)];
		const uint16_t form = attributes[__builtin_ctz(rest)].form;

		if (form == DW_FORM_ref_addr)
			vec_push(&encoder->references, (uint32_t)info->size);
		if (form == DW_FORM_strp)
			buffer_u32(info, string_offset(encoder, (string_id)value));
		else if (form == DW_FORM_ref_addr || form == DW_FORM_sec_offset)
			buffer_u32(info, (uint32_t)value);
		else if (entry->symbol && form == DW_FORM_addr)
			put_address(encoder, DWARF_INFO, entry->symbol);
		else if (entry->symbol && form == DW_FORM_exprloc)
			put_location(encoder, entry->symbol);
		else if (form != DW_FORM_flag_present)
			put_leb128(info, value, form == DW_FORM_sdata);
	}
}

static void set(struct entry *entry, enum attribute attribute, uint64_t value)
{
	entry->present |= 1U << attribute;
	entry->values[attribute] = value;
}

static void set_if(struct entry *entry, enum attribute attribute, uint64_t value)
{
	if (value)
		set(entry, attribute, value);
}

/* It holds until the next is begun. */
static struct entry begin(struct encoder *encoder, uint16_t tag, string_id name)
{
	struct entry entry = {.tag = tag, .values = encoder->values};

	set_if(&entry, NAME, name);
	return entry;
}

static struct entry begin_typed(struct encoder *encoder, uint16_t tag, string_id name, type_id type)
{
	struct entry entry = begin(encoder, tag, name);

	if (!type_is_void(graph_type(encoder->graph, encoder->targets[type])))
		set(&entry, TYPE, encoder->targets[type]);
	return entry;
}

static void end_children(struct encoder *encoder, bool has_children)
{
	if (has_children)
		buffer_uint(encoder->info, 0, 1);
}

/* ---- Types ---- */

static uint8_t encoding_of(const struct type *type)
{
	if (type->kind == KIND_FLOAT)
		return type_is_complex(type) ? DW_ATE_complex_float : DW_ATE_float;
	if (type->encoding & INTEGER_BOOL)
		return DW_ATE_boolean;
	if (type->encoding & INTEGER_CHAR)
		return type->encoding & INTEGER_SIGNED ? DW_ATE_signed_char : DW_ATE_unsigned_char;
	return type->encoding & INTEGER_SIGNED ? DW_ATE_signed : DW_ATE_unsigned;
}

static void put_signature(struct encoder *encoder, struct entry *entry, const struct type *type)
{
	const struct member *parameters = graph_members(encoder->graph, type);
	const bool is_variadic = type->flags & TYPE_VARIADIC;

	set_if(entry, PROTOTYPED, type->count || !is_variadic);
	entry->has_children = type->count || is_variadic;
	put_entry(encoder, entry);
	for (uint32_t i = 0; i < type->count; i++) {
		const struct entry parameter = begin_typed(encoder, DW_TAG_formal_parameter,
							   parameters[i].name, parameters[i].type);

		put_entry(encoder, &parameter);
	}
	if (is_variadic)
		put_entry(encoder, &(struct entry){.tag = DW_TAG_unspecified_parameters});
	end_children(encoder, entry->has_children);
}

static void put_part(struct encoder *encoder, const struct type *type, uint32_t index)
{
	const struct member *member = &graph_members(encoder->graph, type)[index];
	struct entry entry;

	if (type->kind == KIND_ENUM) {
		entry = begin(encoder, DW_TAG_enumerator, member->name);
		set(&entry, NUMBER, member->value);
	} else if (type->kind == KIND_ARRAY) {
		entry = begin(encoder, DW_TAG_subrange_type, NO_NAME);
		set_if(&entry, COUNT, type->size);
	} else {
		const struct field field = layout_field(encoder->image->layout, type, index);

		entry = begin_typed(encoder, DW_TAG_member, field.name, field.type);
		if (field.is_bit_field)
			set(&entry, BIT_SIZE, field.bits);
		set(&entry, field.is_bit_field ? BIT_OFFSET : BYTE_OFFSET,
		    field.is_bit_field ? field.offset : field.offset / 8);
	}
	put_entry(encoder, &entry);
}

/* Clang lists a pointer's tags from the innermost outwards. */
static void put_type_tags(struct encoder *encoder, type_id id)
{
	enum { MAX_TAGS = 16 };
	const struct graph *graph = encoder->graph;
	string_id texts[MAX_TAGS];
	uint32_t count = 0;

	for (const struct type *tag = graph_type(graph, id);
	     tag->kind == KIND_TYPE_TAG && count < MAX_TAGS; tag = graph_type(graph, tag->ref))
		texts[count++] = graph_members(graph, tag)->name;
	while (count--) {
		struct entry entry = begin(encoder, DW_TAG_LLVM_annotation,
					   string_intern(encoder->image->strings, "btf_type_tag"));

		set(&entry, TEXT, texts[count]);
		put_entry(encoder, &entry);
	}
}

static type_id enum_base(const struct encoder *encoder, const struct type *type)
{
	const uint32_t log = type->size ? MIN((uint32_t)__builtin_ctzll(type->size), 4U) : 2;

	return encoder->graph->types.count + 2 * log + (type->encoding & INTEGER_SIGNED);
}

static void put_type(struct encoder *encoder, const struct type *type)
{
	static const uint16_t tags[KIND_COUNT] = {
		[KIND_INTEGER] = DW_TAG_base_type,	  [KIND_FLOAT] = DW_TAG_base_type,
		[KIND_POINTER] = DW_TAG_pointer_type,	  [KIND_ARRAY] = DW_TAG_array_type,
		[KIND_FUNCTION] = DW_TAG_subroutine_type, [KIND_STRUCT] = DW_TAG_structure_type,
		[KIND_UNION] = DW_TAG_union_type,	  [KIND_ENUM] = DW_TAG_enumeration_type,
		[KIND_TYPEDEF] = DW_TAG_typedef,	  [KIND_VOLATILE] = DW_TAG_volatile_type,
		[KIND_CONST] = DW_TAG_const_type,	  [KIND_RESTRICT] = DW_TAG_restrict_type,
	};
	const bool is_forward = type->kind == KIND_FORWARD;
	const uint8_t kind = !is_forward		    ? type->kind
			     : kind_has_tag(type->encoding) ? type->encoding
							    : KIND_STRUCT;
	const bool has_size = kind_is_base(kind) || (kind_has_tag(kind) && !is_forward);
	const bool is_tagged = kind == KIND_POINTER &&
			       graph_type(encoder->graph, type->ref)->kind == KIND_TYPE_TAG;
	const uint32_t part_count = kind == KIND_ARRAY ? 1 : has_size ? type->count : 0;
	struct entry entry =
		!tags[kind] ? begin(encoder, DW_TAG_unspecified_type,
				    string_intern(encoder->image->strings, "unknown"))
		: has_size || is_forward
			? begin(encoder, tags[kind], type->name)
			: begin_typed(encoder, tags[kind],
				      kind == KIND_TYPEDEF ? type->name : NO_NAME, type->ref);

	if (kind == KIND_FUNCTION) {
		put_signature(encoder, &entry, type);
		return;
	}
	if (has_size || kind == KIND_POINTER)
		set(&entry, BYTE_SIZE,
		    has_size ? type->size : encoder->image->layout->pointer_size);
	if (kind_is_base(kind))
		set(&entry, ENCODING, encoding_of(type));
	if (type->kind == KIND_ENUM)
		set(&entry, TYPE, enum_base(encoder, type));
	set_if(&entry, BIT_SIZE, type->flags & TYPE_BIT_PRECISE ? type->bits : 0);
	set_if(&entry, VECTOR, type->flags & TYPE_VECTOR);
	set_if(&entry, DECLARATION, is_forward);
	entry.has_children = part_count || is_tagged;
	put_entry(encoder, &entry);
	for (uint32_t i = 0; i < part_count; i++)
		put_part(encoder, type, i);
	if (is_tagged)
		put_type_tags(encoder, type->ref);
	end_children(encoder, entry.has_children);
}

/* They are named as LLVM names the integers that it makes up. */
static void put_enum_bases(struct encoder *encoder)
{
	for (uint32_t i = 0; i < ENUM_BASE_COUNT; i++) {
		const uint32_t size = 1U << i / 2;

		encoder->offsets[encoder->graph->types.count + i] = (uint32_t)encoder->info->size;
		put_type(encoder, &(struct type){.kind = KIND_INTEGER,
						 .name = text_intern(encoder->image->strings,
								     "DW_ATE_%ssigned_%u",
								     i % 2 ? "" : "un", 8 * size),
						 .size = size,
						 .encoding = i % 2});
	}
}

/* ---- Symbols ---- */

static void put_symbol(struct encoder *encoder, const struct placed_symbol *placed)
{
	const struct debug_symbol *symbol = placed->symbol;
	const struct type *type = graph_type(encoder->graph, symbol->type);
	const bool is_code = type->kind == KIND_FUNCTION;
	struct entry entry = begin_typed(encoder, is_code ? DW_TAG_subprogram : DW_TAG_variable,
					 symbol->name, is_code ? type->ref : symbol->type);

	entry.symbol = symbol;
	set_if(&entry, EXTERNAL, symbol->elf.binding != STB_LOCAL);
	set(&entry, !is_code ? LOCATION : placed->is_alias ? DECLARATION : LOW_PC, 0);
	set_if(&entry, CODE_SIZE, is_code && !placed->is_alias ? symbol->elf.size : 0);
	if (is_code)
		put_signature(encoder, &entry, type);
	else
		put_entry(encoder, &entry);
}

/* ---- Units ---- */

/* The offset of the list, or 0 if the unit has no code. */
static uint64_t put_ranges(struct encoder *encoder, const placed_symbols *symbols)
{
	struct buffer *ranges = &encoder->parts[DWARF_RNGLISTS].bytes;
	const size_t start = ranges->size;

	EACH (placed, symbols) {
		if (!placed->run)
			continue;
		buffer_uint(ranges, DW_RLE_start_length, 1);
		put_address(encoder, DWARF_RNGLISTS, placed->symbol);
		put_leb128(ranges, placed->run, false);
	}
	if (ranges->size == start)
		return 0;
	buffer_uint(ranges, DW_RLE_end_of_list, 1);
	return start;
}

/* Both tables begin with a length, the version, two bytes, and an offset or a count of 0. */
static size_t begin_table(struct buffer *out, size_t first_byte, size_t second_byte)
{
	const size_t start = out->size;

	buffer_u32(out, 0);
	buffer_uint(out, 5, 2);
	buffer_uint(out, first_byte, 1);
	buffer_uint(out, second_byte, 1);
	buffer_u32(out, 0);
	return start;
}

static void end_table(struct buffer *out, size_t start)
{
	store_uint(out->data + start, out->size - start - 4, 4, out->big_endian);
}

static void put_unit(struct encoder *encoder, string_id name, const index_list *types,
		     const placed_symbols *symbols)
{
	const size_t start = begin_table(encoder->info, DW_UT_compile, encoder->word);
	struct entry root = begin(encoder, DW_TAG_compile_unit, name);

	root.has_children = true;
	set(&root, LANGUAGE, DW_LANG_C11);
	set(&root, PRODUCER, string_intern(encoder->image->strings, DEBUG_FILE_MARK));
	set_if(&root, RANGES, put_ranges(encoder, symbols));
	put_entry(encoder, &root);
	if (!start)
		put_enum_bases(encoder);
	EACH (id, types) {
		encoder->offsets[*id] = (uint32_t)encoder->info->size;
		put_type(encoder, graph_type(encoder->graph, *id));
	}
	EACH (placed, symbols)
		put_symbol(encoder, placed);
	end_children(encoder, true);
	end_table(encoder->info, start);
}

void dwarf_encode(const struct debug_image *image, struct dwarf_output parts[DWARF_PART_COUNT])
{
	const struct graph *graph = image->layout->graph;
	const bool big_endian = image->elf.big_endian;
	SCOPED uint32_t *offsets = NEW(uint32_t, graph->types.count + ENUM_BASE_COUNT);
	SCOPED type_id *targets = NEW(type_id, graph->types.count);
	SCOPED index_list *types = NEW(index_list, image->units.count);
	SCOPED placed_symbols *symbols = NEW(placed_symbols, image->units.count);
	struct encoder encoder = {image,
				  graph,
				  parts,
				  &parts[DWARF_INFO].bytes,
				  image->elf.is_64 ? 8 : 4,
				  .offsets = offsets,
				  .targets = targets};

	for (int part = 0; part < DWARF_PART_COUNT; part++)
		parts[part].bytes.big_endian = big_endian;
	choose_types(image, targets, types);
	choose_symbols(image, symbols);
	begin_table(&parts[DWARF_RNGLISTS].bytes, encoder.word, 0);
	for (uint32_t unit = 0; unit < image->units.count; unit++) {
		if (!unit || types[unit].count || symbols[unit].count)
			put_unit(&encoder, image->units.items[unit].name, &types[unit],
				 &symbols[unit]);
		vec_free(&types[unit]);
		vec_free(&symbols[unit]);
	}
	end_table(&parts[DWARF_RNGLISTS].bytes, 0);
	buffer_uint(&parts[DWARF_ABBREV].bytes, 0, 1);
	EACH (place, &encoder.references) {
		uint8_t *at = encoder.info->data + *place;

		store_uint(at, offsets[load_u32(at, big_endian)], 4, big_endian);
	}
	map_free(&encoder.abbreviations);
	map_free(&encoder.strings);
	vec_free(&encoder.references);
}
