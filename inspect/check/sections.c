/* Rules for all that surrounds the types: ELF section, archive, header, labels and symbols. */
#include <inttypes.h>

#include "common/base/text.h"
#include "common/elf/linux.h"
#include "inspect/check/check.h"
#include "inspect/core/records.h"

/* ---- The container ---- */

static void check_elf_section(struct checker *checker, const struct opened_file *container)
{
	const struct elf_section *section = container->section;
	const struct ctf_version *ctf = container->target.format->ctf;
	const bool is_gnu = ctf && ctf->is_for_libctf;

	if (strcmp(section->name, container->target.format->section) != 0)
		check_error(checker, "section-name",
			    "%s CTF is in %s, where its readers do not look",
			    is_gnu ? "GNU" : "Sun", section->name);
	if (section->header.sh_type != SHT_PROGBITS)
		check_error(checker, "section-type", "the section's type is %u, not SHT_PROGBITS",
			    (unsigned)section->header.sh_type);
	if (is_gnu && (section->header.sh_flags & SHF_ALLOC))
		check_warning(checker, "section-flags",
			      "the section has SHF_ALLOC, so GNU ld would leave it empty");
	if (container->images.items[0].big_endian != container->elf.big_endian)
		check_warning(checker, "byte-order", "the %s's byte order is not the ELF file's",
			      checker->types->format->display_name);
}

static void check_members(struct checker *checker, const struct opened_file *container)
{
	const struct strings *strings = checker->types->strings;
	const struct dict_image *images = container->images.items;

	EACH (image, &container->images) {
		const char *name = text_escape(strings, image->member_name);
		const int order =
			image > images ? strcmp(image[-1].member_name, image->member_name) : -1;
		const uint64_t stated = load_uint(image->stored.data - 8, 8, false);
		const size_t left = container->bytes.size -
				    (size_t)(image->stored.data - container->bytes.data);

		if (order >= 0)
			check_error(checker, "archive-order",
				    "member '%s' is %s, so a search by name can miss members", name,
				    order ? "not sorted by name" : "repeated");
		if (stated < image->stored.size || stated > (uint64_t)left + 8)
			check_error(checker, "archive-size",
				    "member '%s' states a size of %" PRIu64 " bytes, and takes %zu",
				    name, stated, image->stored.size);
		if ((image->flags ^ images->flags) & FLAG_DYNAMIC)
			check_error(checker, "archive-flags",
				    "member '%s' disagrees with the first about .dynsym; libctf "
				    "heeds one",
				    name);
	}
}

static void check_archive(struct checker *checker, const struct opened_file *container)
{
	const uint64_t types = load_uint(container->bytes.data + 8, 8, false);
	bool has_known_parent = false;

	if (types != MODEL_ILP32 && types != MODEL_LP64)
		check_error(checker, "archive-model",
			    "the archive's data model is %" PRIu64 ", not 1 or 2", types);
	else if ((types == MODEL_LP64 ? 8 : 4) != checker->types->pointer_size)
		check_warning(checker, "archive-model",
			      "the archive's data model does not give pointers their %u bytes",
			      checker->types->pointer_size);
	check_members(checker, container);
	EACH (image, &container->images)
		has_known_parent |= strcmp(image->member_name, DEFAULT_PARENT_NAME) == 0 ||
				    strcmp(image->member_name, LINUX_PARENT_NAME) == 0;
	if (!has_known_parent && container->is_elf)
		check_warning(
			checker, "archive-parent",
			"no member is named '.ctf', so gdb and GNU ld give up on the archive");
}

void check_container(struct checker *checker, const struct opened_file *container)
{
	if (container->section)
		check_elf_section(checker, container);
	if (container->part_count > 1)
		check_warning(
			checker, "concatenated",
			"%u dictionaries are concatenated, and other readers see only the first; "
			"ctfmerge merges them",
			container->part_count);
	else if (container->has_archive)
		check_archive(checker, container);
}

/* ---- One dictionary ---- */

static const char *shown(const struct checker *checker, string_id name)
{
	return text_shown(checker->types->strings, name);
}

static void check_header(struct checker *checker, const struct dict_image *image)
{
	const struct bytes strings = image->sections[SECTION_STRINGS];

	for (enum section section = 0; section < SECTION_STRINGS; section++) {
		const bool holds_words = section == SECTION_OBJECTS || section == SECTION_FUNCTIONS;
		const uint32_t alignment = holds_words ? image->ctf->word_size : 4;

		if (ctf_has_section(image->ctf, section) && image->offsets[section] % alignment)
			check_error(checker, "alignment",
				    "the %s start at %u, not a multiple of %u",
				    section_name(section), image->offsets[section], alignment);
	}
	if (strings.size && strings.data[0])
		check_error(checker, "string-table", "the string table does not start with a NUL");
	if (strings.size && strings.data[strings.size - 1])
		check_error(checker, "string-table", "the string table does not end with a NUL");
	if (image->flags & FLAG_ARRAYS_IN_ORDER)
		check_error(checker, "flags",
			    "flag 0x10 is set, which gdb and libctf before 2.46 refuse");
	if (check_is_for_libctf(checker) && image->sections[SECTION_FUNCTIONS].size &&
	    !(image->flags & FLAG_FUNCTION_IDS))
		check_error(checker, "flags",
			    "flag 0x2 is clear, so libctf skips the function section");
}

static void check_parent(struct checker *checker, const struct types_dict *dict)
{
	const struct dict_image *image = dict->read->image;

	if (dict->read->is_child && !dict->read->parent_name)
		check_error(checker, "parent", "it uses a child's type ids, and names no parent");
	else if (dict->read->parent_label && !dict->read->parent_name)
		check_error(checker, "parent", "it has a parent label, and names no parent");
	else if (dict->read->is_child && !dict->parent && dict->read->file->images.count > 1 &&
		 image->member_name)
		check_error(checker, "parent", "its parent '%s' is not in the archive",
			    shown(checker, dict->read->parent_name));
	else if (image->parent != NO_IMAGE && dict->parent &&
		 dict->parent->name != dict->read->parent_name)
		check_warning(checker, "parent", "it names the parent '%s', but the member is '%s'",
			      shown(checker, dict->read->parent_name),
			      shown(checker, dict->parent->name));
}

static void check_labels(struct checker *checker, const struct dictionary *dict)
{
	const uint32_t last_type = dict->type_count ? dict->id_base + dict->type_count : 0;
	uint32_t covered = 0;

	EACH (label, &dict->labels) {
		if (label->type > last_type && (dict->type_count || !dict->is_child))
			check_error(checker, "label",
				    "label '%s' ends at type %u, past the last type",
				    shown(checker, label->name), label->type);
		else if (label->type < covered)
			check_error(checker, "label", "label '%s' ends before the label above it",
				    shown(checker, label->name));
		covered = MAX(covered, label->type);
	}
	if (dict->image->format->dialect.default_label && covered < last_type)
		check_error(
			checker, "label",
			"no label covers the last type, so FreeBSD's ctfmerge would drop types");
}

static const char *table_name(enum table table)
{
	static const char *const names[TABLE_COUNT] = {"object index", "function index",
						       "variable section"};

	return names[table];
}

/* Returns whether the table is sorted. */
static bool check_names(struct checker *checker, enum table table, bool must_be_sorted)
{
	const struct strings *strings = checker->types->strings;
	const symbol_list *symbols = &checker->dict->tables[table];
	bool is_sorted = true;

	map_clear(&checker->names);
	EACH (symbol, symbols) {
		if (!symbol->name)
			check_error(checker, "symbol-name", "an entry of the %s has no name",
				    table_name(table));
		else if ((*map_at(&checker->names, symbol->name))++ == 1)
			check_warning(checker, "symbol-name",
				      "'%s' is repeated in the %s, and a lookup finds only one",
				      shown(checker, symbol->name), table_name(table));
		if (!is_sorted || symbol == symbols->items ||
		    strcmp(string_text(strings, symbol[-1].name),
			   string_text(strings, symbol->name)) <= 0)
			continue;
		is_sorted = false;
		if (must_be_sorted)
			check_error(checker, "unsorted",
				    "the %s is not sorted at '%s', so lookups by name fail",
				    table_name(table), shown(checker, symbol->name));
	}
	return is_sorted;
}

static void check_slots(struct checker *checker, enum symbol_kind kind)
{
	const struct types_dict *dict = checker->dict;
	const struct opened_file *container = dict->read->file;
	const struct elf_section *symtab = symbols_section(container, dict->read->image);
	const char *name = kind == SYMBOL_DATA ? "object" : "function";
	const uint32_t count = dict->read->symbols[kind].count;

	if (dict->slots[kind].symtab && !dict->slots[kind].fits)
		check_report(checker, count ? SEVERITY_ERROR : SEVERITY_WARNING, "slots",
			     "the %s section has %u slots, and %s has %u such symbols", name, count,
			     text_escape(checker->types->strings, symtab->name),
			     dict->slots[kind].entries->count);
	else if (dict->slots[kind].is_disputed)
		check_warning(checker, "slots",
			      "libctf reads the %s section differently before and after 2.45, "
			      "since %s has a symbol such as _end",
			      name, text_escape(checker->types->strings, symtab->name));
	else if (count && container->is_elf && !symtab)
		check_warning(checker, "slots",
			      "the %s section follows a symbol table that the file lacks", name);
}

/* GNU ld refuses even a typedef of a function. */
static void check_symbol_types(struct checker *checker, enum table table)
{
	const struct types *types = checker->types;
	const symbol_list *symbols = &checker->dict->tables[table];

	EACH (symbol, symbols) {
		const bool is_function =
			graph_type(&types->graph, symbol->type)->kind == KIND_FUNCTION;

		if (types_owner(types, symbol->type) && is_function != (table == TABLE_FUNCTIONS))
			check_error(checker, "symbol-type",
				    "%s %td '%s' has %s, which is %sa function",
				    is_function ? "object" : "function", symbol - symbols->items,
				    shown(checker, symbol->name),
				    types_mention(types, symbol->type), is_function ? "" : "not ");
	}
}

void check_sections(struct checker *checker)
{
	const struct dictionary *dict = checker->dict->read;
	uint32_t unsorted = 0;

	check_header(checker, dict->image);
	check_parent(checker, checker->dict);
	check_labels(checker, dict);
	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++) {
		if (dict->is_indexed[kind])
			unsorted += !check_names(checker, (enum table)kind,
						 dict->image->flags & FLAG_SORTED_INDEX);
		else
			check_slots(checker, kind);
		check_symbol_types(checker, (enum table)kind);
	}
	if (unsorted == SYMBOL_KIND_COUNT && !(dict->image->flags & FLAG_SORTED_INDEX))
		check_warning(
			checker, "unsorted",
			"neither index is sorted, and libctf sorts only the first that it uses");
	check_names(checker, TABLE_VARIABLES, true);
}
