#include "inspect/listing/listing.h"

#include "common/base/text.h"
#include "common/elf/elf_symbols.h"
#include "inspect/core/records.h"

const char *native_name(const struct listing *listing, string_id name)
{
	return name ? text_shown(listing->types->strings, name) : "(anon)";
}

static void print_title(const struct listing *listing, const char *title)
{
	const int width = listing->style == LISTING_FREEBSD ? 78 : 81;

	fputc('\n', listing->out);
	for (int column = fprintf(listing->out, "- %s ", title); column < width; column++)
		fputc('-', listing->out);
	fprintf(listing->out, "\n\n");
}

static void print_header(const struct listing *listing)
{
	static const char *const fields[SECTION_COUNT] = {
		"lbloff",     "objtoff", "funcoff", "objtidxoff",
		"funcidxoff", "varoff",	 "typeoff", "stroff",
	};
	const struct dictionary *dict = listing->dict->read;
	const struct dict_image *image = dict->image;
	const int width = image->ctf->has_indexes ? 10 : 8;

	print_title(listing, "CTF Header");
	fprintf(listing->out, "  cth_%-*s = 0x%04x\n", width, "magic", image->ctf->magic);
	fprintf(listing->out, "  cth_%-*s = %u\n", width, "version", image->version);
	fprintf(listing->out, "  cth_%-*s = 0x%02x\n", width, "flags", image->flags);
	fprintf(listing->out, "  cth_%-*s = %s\n", width, "parlabel",
		native_name(listing, dict->parent_label));
	fprintf(listing->out, "  cth_%-*s = %s\n", width, "parname",
		native_name(listing, dict->parent_name));
	if (image->ctf->has_indexes)
		fprintf(listing->out, "  cth_%-*s = %s\n", width, "cuname",
			native_name(listing, dict->unit_name));
	for (enum section section = 0; section < SECTION_COUNT; section++)
		if (ctf_has_section(image->ctf, section))
			fprintf(listing->out, "  cth_%-*s = %u\n", width, fields[section],
				image->offsets[section]);
	fprintf(listing->out, "  cth_%-*s = %zu\n", width, "strlen",
		image->sections[SECTION_STRINGS].size);
}

static void print_labels(const struct listing *listing)
{
	print_title(listing, "Label Table");
	EACH (label, &listing->dict->read->labels)
		fprintf(listing->out, "  %5u %s\n", label->type, native_name(listing, label->name));
}

/* The ELF table that the dictionary's slots follow. Its names still have their versions. */
static struct elf_symbols open_symtab(const struct listing *listing)
{
	const struct opened_file *container = listing->dict->read->file;
	struct elf_symbols symtab;

	elf_symbols_open(&symtab, &container->elf,
			 symbols_section(container, listing->dict->read->image));
	return symtab;
}

static const char *symbol_name(const struct listing *listing, const struct elf_symbols *symtab,
			       const struct typed_symbol *symbol)
{
	const struct strings *strings = listing->types->strings;
	const char *name = NULL;

	if (symbol->entry && symbol->entry->index < symtab->count)
		name = bytes_string(symtab->names,
				    elf_symbol_at(symtab, symbol->entry->index).name);
	return name ? text_escape(strings, name) : text_shown(strings, symbol->name);
}

static void print_objects(const struct listing *listing, enum table table, const char *title)
{
	const symbol_list *symbols = &listing->dict->tables[table];
	const struct elf_symbols symtab = open_symtab(listing);

	print_title(listing, title);
	for (uint32_t i = 0; i < symbols->count; i++) {
		const struct typed_symbol *symbol = &symbols->items[i];
		const int used = fprintf(listing->out, "  [%u] %u", i,
					 types_file_id(listing->types, symbol->type));
		const int gap = listing->style == LISTING_FREEBSD ? abs(15 - used) : 16 - used;

		if (symbol->name)
			fprintf(listing->out, "%*s%s", MAX(gap, 1), "",
				symbol_name(listing, &symtab, symbol));
		if (symbol->entry)
			fprintf(listing->out, " (%u)", symbol->entry->index);
		fputc('\n', listing->out);
	}
}

static void print_function(const struct listing *listing, const struct typed_symbol *symbol,
			   const char *name)
{
	const struct type *type = graph_type(&listing->types->graph, symbol->type);
	const uint32_t file_id = types_file_id(listing->types, symbol->type);

	if (listing->style == LISTING_FREEBSD)
		fprintf(listing->out, " FUNC");
	if (*name)
		fprintf(listing->out, listing->style == LISTING_FREEBSD ? " (%s)" : " %s", name);
	if (symbol->entry && listing->style != LISTING_FREEBSD)
		fprintf(listing->out, " (%u)", symbol->entry->index);
	if (file_id)
		fprintf(listing->out, " type: %u", file_id);
	if (type->kind == KIND_FUNCTION) {
		fputc(' ', listing->out);
		native_print_signature(listing, type);
	}
	fputc('\n', listing->out);
}

/* FreeBSD numbers functions by their slots; illumos counts those that have a type. */
static void print_functions(const struct listing *listing)
{
	const symbol_list *symbols = &listing->dict->tables[TABLE_FUNCTIONS];
	const struct elf_symbols symtab = open_symtab(listing);
	uint32_t typed = 0;

	print_title(listing, "Functions");
	for (uint32_t slot = 0; slot < symbols->count; slot++) {
		const struct typed_symbol *symbol = &symbols->items[slot];

		if (!symbol->type)
			continue;
		fprintf(listing->out, "  [%u]", listing->style == LISTING_ILLUMOS ? typed++ : slot);
		print_function(listing, symbol, symbol_name(listing, &symtab, symbol));
	}
}

static void print_strings(const struct listing *listing)
{
	const struct bytes table = listing->dict->read->image->sections[SECTION_STRINGS];
	const char *text;

	print_title(listing, "String Table");
	for (size_t at = 0; (text = bytes_string(table, at)); at += strlen(text) + 1)
		fprintf(listing->out, "  [%zu] %s\n", btf_first_string(listing->dict->read) + at,
			*text ? text_escape(listing->types->strings, text) : "\\0");
}

static void print_dict(struct listing *listing, unsigned parts)
{
	const struct dictionary *dict = listing->dict->read;
	const bool is_btf = records_are_btf(dict);

	if ((parts & PART_HEADER) && is_btf) {
		print_title(listing, "BTF Header");
		native_print_btf_header(listing);
	} else if (parts & PART_HEADER) {
		print_header(listing);
	}
	if ((parts & PART_LABELS) && records_have_section(dict, SECTION_LABELS))
		print_labels(listing);
	if (parts & PART_OBJECTS)
		print_objects(listing, TABLE_OBJECTS, "Data Objects");
	if (parts & PART_FUNCTIONS)
		print_functions(listing);
	if ((parts & PART_OBJECTS) && records_have_section(dict, SECTION_VARIABLES))
		print_objects(listing, TABLE_VARIABLES, "Variables");
	if (parts & PART_TYPES) {
		print_title(listing, "Types");
		if (is_btf)
			native_print_btf_types(listing);
		else
			native_print_types(listing);
	}
	if (parts & PART_STRINGS)
		print_strings(listing);
	if (parts & PART_STATISTICS) {
		print_title(listing, is_btf ? "BTF Statistics" : "CTF Statistics");
		native_print_statistics(listing);
	}
	if ((parts & PART_SIZES) || ((parts & PART_STATISTICS) && listing->style == LISTING_GNU)) {
		print_title(listing, "Sizes");
		native_print_sizes(listing, false);
	}
}

void native_print(FILE *out, const struct types *types, unsigned parts, const struct format *like)
{
	/* A format that borrows a layout has the tools of that layout's other writer. */
	if (like->ctf && like->ctf->format != like)
		like = like->ctf->also_written_by;
	struct listing listing = {
		.out = out,
		.types = types,
		.style = like->ctf ? like->ctf->listing : LISTING_GNU,
		.speller = {.graph = &types->graph,
			    .strings = types->strings,
			    .style = SPELL_NATIVE},
	};
	ptrdiff_t listed = 0;

	EACH (dict, &types->dicts) {
		const struct opened_file *file = dict->read->file;

		if (!dict->is_selected)
			continue;
		listing.dict = dict;
		if (types->is_library || types->has_archive || file->part_count > 1)
			fprintf(out, "\n= Dictionary %td: %s\n",
				types->is_library ? listed : dict->read->image - file->images.items,
				native_name(&listing, dict->name));
		print_dict(&listing, parts);
		listed++;
	}
	if ((parts & PART_SIZES) && listed > 1) {
		fprintf(out, "\n= Total of %td dictionaries\n\n", listed);
		native_print_sizes(&listing, true);
	}
	speller_free(&listing.speller);
}
