/* The verifier's first pass: the header, and each record alone. */
#include <inttypes.h>

#include "common/base/text.h"
#include "inspect/check/check.h"

enum { MAX_MODIFIERS = 32 };

#define INTEGER_BITS 0x0fffffffU

enum naming { NAME_NONE, NAME_ANY, NAME_OPTIONAL, NAME_REQUIRED, NAME_TEXT, NAME_PRINTABLE };

static const struct {
	enum naming naming;
	bool has_flag;
} kinds[BTF_NEWER + 1] = {
	[BTF_INT] = {NAME_ANY, false},		 [BTF_STRUCT] = {NAME_OPTIONAL, true},
	[BTF_UNION] = {NAME_OPTIONAL, true},	 [BTF_ENUM] = {NAME_OPTIONAL, true},
	[BTF_FWD] = {NAME_REQUIRED, true},	 [BTF_TYPEDEF] = {NAME_REQUIRED, false},
	[BTF_FUNC] = {NAME_REQUIRED, false},	 [BTF_VAR] = {NAME_REQUIRED, false},
	[BTF_DATASEC] = {NAME_PRINTABLE, false}, [BTF_FLOAT] = {NAME_ANY, false},
	[BTF_DECL_TAG] = {NAME_TEXT, true},	 [BTF_TYPE_TAG] = {NAME_TEXT, true},
	[BTF_ENUM64] = {NAME_OPTIONAL, true},
};

static const char *text_at(const struct checker *checker, uint32_t offset)
{
	const char *text = btf_string(checker->dict->read, offset);

	return text ? text : "";
}

const char *check_btf_mention(const struct checker *checker, const struct btf_record *record)
{
	const struct strings *strings = checker->types->strings;
	const char *name = text_escape(strings, text_at(checker, record->name));

	return string_text(strings,
			   text_intern(strings, "type %u (%s%s%.200s)", record->id,
				       btf_kinds[record->kind].name, *name ? " " : "", name));
}

/* The kernel classes bytes as Latin-1 does. */
static bool is_latin_letter(char byte)
{
	return (uint8_t)byte >= 0xc0 && (uint8_t)byte != 0xd7 && (uint8_t)byte != 0xf7;
}

bool check_btf_name(const struct checker *checker, uint32_t offset)
{
	const char *name = text_at(checker, offset);
	size_t length = 0;

	while (length < BTF_MAX_NAME_LENGTH &&
	       (btf_allows_in_name(name[length], !length) || is_latin_letter(name[length])))
		length++;
	return length && !name[length];
}

enum severity check_btf_unlinked(const struct checker *checker)
{
	const GElf_Ehdr *header = &checker->dict->read->file->elf.header;

	return header->e_type == ET_REL && header->e_machine == MACHINE_BPF ? SEVERITY_WARNING
									    : SEVERITY_ERROR;
}

/* The kernel wants the sections end to end, in any order. */
static bool sections_adjoin(const struct dict_image *image)
{
	const struct {
		uint64_t offset, size;
	} sections[] = {{image->offsets[SECTION_TYPES], image->sections[SECTION_TYPES].size},
			{image->offsets[SECTION_STRINGS], image->sections[SECTION_STRINGS].size},
			{image->layout_offset, image->layout_table.size}};
	uint64_t end = 0, total = 0;

	for (size_t round = 0; round < COUNT_OF(sections); round++) {
		total += sections[round].size;
		for (size_t i = 0; i < COUNT_OF(sections); i++)
			end += sections[i].offset == end ? sections[i].size : 0;
	}
	return end == total && end == image->body.size && sections[0].offset % 4 == 0 &&
	       (image->header_size >= BTF_LONG_HEADER_SIZE ||
		sections[1].offset + sections[1].size == end);
}

static void check_header(struct checker *checker, const struct dictionary *dict)
{
	const struct dict_image *image = dict->image;
	const struct bytes strings = image->sections[SECTION_STRINGS];
	bool has_extras = false;

	for (size_t at = BTF_LONG_HEADER_SIZE; at < image->header_size; at++)
		has_extras |= image->stored.data[at];
	if (image->flags || has_extras)
		check_error(checker, "flags", "the header has flags or further fields");
	if (!sections_adjoin(image))
		check_error(checker, "sections",
			    "the types and the strings do not follow the header without a gap");
	if (image->layout_offset % 4 || image->layout_table.size % BTF_LAYOUT_ROW_SIZE)
		check_error(checker, "sections", "the layout table is not in whole, aligned rows");
	if (!image->is_distilled && dict->file->part_count == 1 &&
	    dict->file->bytes.size > image->stored.size)
		check_error(checker, "sections", "%zu bytes follow the strings",
			    dict->file->bytes.size - image->stored.size);
	if (strings.size && strings.data[strings.size - 1])
		check_error(checker, "string-table", "the string table does not end with a NUL");
	if (!dict->type_count && !dict->is_child)
		check_error(checker, "limit", "it has no types");
	if (dict->id_base + dict->type_count > BTF_MAX_ID ||
	    btf_first_string(dict) + strings.size > BTF_MAX_NAME_AT + 1)
		check_error(checker, "limit", "it has more than %u types or 16 MiB of strings",
			    BTF_MAX_ID);
}

static bool is_printable(const char *name)
{
	size_t length = 0;

	while (length < BTF_MAX_NAME_LENGTH && (name[length] & 0x7f) >= ' ' && name[length] != 0x7f)
		length++;
	return length && !name[length];
}

static bool name_is_valid(const struct checker *checker, enum naming naming, uint32_t offset)
{
	switch (naming) {
	case NAME_NONE:
		return !offset;
	case NAME_ANY:
		return true;
	case NAME_TEXT:
		return *text_at(checker, offset);
	case NAME_PRINTABLE:
		return is_printable(text_at(checker, offset));
	default:
		return check_btf_name(checker, offset) || (naming == NAME_OPTIONAL && !offset);
	}
}

static void check_integer(struct checker *checker, const struct btf_record *record)
{
	const struct btf_integer integer = btf_integer(record);
	const uint32_t end = (uint32_t)integer.offset + integer.bits;

	if (end > BTF_MAX_INTEGER_BITS || end > bits_in(record->word))
		BTF_ERROR(checker, record, "bits",
			  "its bits end at %u, beyond its %u bytes or 128 bits", end, record->word);
	if ((btf_data(record, 0) & ~INTEGER_BITS) || integer.encoding > INTEGER_BOOL ||
	    (integer.encoding & (integer.encoding - 1)))
		BTF_ERROR(checker, record, "encoding",
			  "its encoding is not just one of signed, char and bool");
}

static void check_members(struct checker *checker, const struct btf_record *record)
{
	uint64_t last = 0;

	for (uint32_t i = 0; i < record->count; i++) {
		const struct btf_entry member = btf_entry(record, i);

		if (!name_is_valid(checker, NAME_OPTIONAL, member.name))
			BTF_ERROR(checker, record, "name",
				  "the name of member %u is not an identifier", i + 1);
		if (member.value < last || member.value > bits_in(record->word) ||
		    (record->kind == BTF_UNION && member.value))
			BTF_ERROR(checker, record, "member-offset",
				  "member %u is at bit %" PRIu64 ", %s", i + 1, member.value,
				  record->kind == BTF_UNION ? "not 0"
							    : "out of order or beyond the size");
		last = member.value;
	}
}

static void check_enum(struct checker *checker, const struct btf_record *record)
{
	if (!record->word || record->word > 8 || (record->word & (record->word - 1)))
		BTF_ERROR(checker, record, "enum-size", "no enum has %u bytes", record->word);
	for (uint32_t i = 0; i < record->count; i++)
		if (!check_btf_name(checker, btf_entry(record, i).name))
			BTF_ERROR(checker, record, "name",
				  "the name of enumerator %u is not an identifier", i + 1);
}

static void check_section(struct checker *checker, const struct btf_record *record)
{
	const enum severity severity = check_btf_unlinked(checker);
	uint64_t end = 0;

	if (!record->word)
		BTF_FAULT(checker, severity, record, "datasec", "its size is 0");
	for (uint32_t i = 0; record->word && i < record->count; i++) {
		const struct btf_entry entry = btf_entry(record, i);

		if (entry.value < end || !entry.size || entry.value + entry.size > record->word)
			BTF_FAULT(checker, severity, record, "datasec", "entry %u %s", i + 1,
				  entry.value < end ? "overlaps or precedes the one before"
				  : entry.size	    ? "ends beyond the size"
						    : "is empty");
		end = entry.value + entry.size;
	}
}

/* The kernel stops at a record that it has passed, so only a chain that leads forward is long. */
static void check_modifiers(struct checker *checker, const struct btf_record *record)
{
	struct btf_record link = *record;
	bool is_among_tags = true;

	for (uint32_t length = 1; btf_is_modifier(link.kind); length++) {
		if (length > MAX_MODIFIERS) {
			BTF_ERROR(checker, record, "depth",
				  "it starts a chain of over 32 typedefs, qualifiers and tags");
			return;
		}
		if (link.kind == BTF_TYPE_TAG && !is_among_tags) {
			BTF_ERROR(checker, record, "tag",
				  "a type tag follows a qualifier or a typedef");
			return;
		}
		if (link.id < record->id)
			return;
		is_among_tags = link.kind == BTF_TYPE_TAG;
		link = btf_record(checker->dict->read, link.word);
	}
}

static void check_record(struct checker *checker, const struct btf_record *record)
{
	const enum btf_kind kind = record->kind;
	const bool has_count = btf_kinds[kind].words_per_entry || kind == BTF_FUNC;

	if (kind == BTF_NEWER) {
		BTF_ERROR(checker, record, "kind", "Linux 7.2 does not know the kind %u",
			  btf_kind_number(record->info));
		return;
	}
	if (record->count > BTF_MAX_COUNT && btf_entry_count(record))
		BTF_FAULT(checker, SEVERITY_WARNING, record, "limit",
			  "kernels before Linux 7.2 take only %u entries", BTF_MAX_COUNT);
	if ((record->count && !has_count) || (record->flag && !kinds[kind].has_flag) ||
	    (record->word && (kind == BTF_ARRAY || kind == BTF_FWD)))
		BTF_ERROR(checker, record, "unused-field",
			  "a field that its kind does not use is set");
	if (!name_is_valid(checker, kinds[kind].naming, record->name))
		BTF_ERROR(checker, record, "name", "%s",
			  kinds[kind].naming == NAME_NONE ? "its kind has no name"
							  : "its name is missing or not valid");
	if (kind == BTF_INT)
		check_integer(checker, record);
	else if (kind == BTF_STRUCT || kind == BTF_UNION)
		check_members(checker, record);
	else if (kind == BTF_ENUM || kind == BTF_ENUM64)
		check_enum(checker, record);
	else if (kind == BTF_DATASEC)
		check_section(checker, record);
	else if (btf_is_modifier(kind))
		check_modifiers(checker, record);
	else if (kind == BTF_FLOAT && record->word != 2 &&
		 (!record->word || record->word > 16 || record->word % 4))
		BTF_ERROR(checker, record, "bits", "no float has %u bytes", record->word);
	else if ((kind == BTF_FUNC || kind == BTF_VAR) && btf_linkage(record) > BTF_GLOBAL)
		BTF_FAULT(checker, check_btf_unlinked(checker), record, "linkage",
			  "it is neither static nor global");
}

void check_btf_records(struct checker *checker)
{
	const struct dictionary *dict = checker->dict->read;

	check_header(checker, dict);
	for (uint32_t index = 1; index <= dict->type_count; index++) {
		const struct btf_record record = btf_record(dict, dict->id_base + index);

		check_record(checker, &record);
	}
}
