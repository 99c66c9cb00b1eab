#include <inttypes.h>

#include "inspect/core/records.h"
#include "inspect/listing/listing.h"

struct tally {
	uint64_t count, total, largest;
};

static void tally_add(struct tally *tally, uint64_t value)
{
	tally->count++;
	tally->total += value;
	tally->largest = MAX(tally->largest, value);
}

/* `label` and `subject` are joined, so that a label can serve several kinds. */
static void print_label(const struct listing *listing, const char *label, const char *subject,
			const char *ending)
{
	const int used = fprintf(listing->out, "  %s%s%s", label, subject, ending);

	fprintf(listing->out, "%*s= ", 38 - used, "");
}

static void print_count(const struct listing *listing, const char *label, const char *subject,
			const char *ending, uint64_t count)
{
	print_label(listing, label, subject, ending);
	fprintf(listing->out, "%" PRIu64 "\n", count);
}

static void print_total(const struct listing *listing, const char *subject, uint64_t count)
{
	print_count(listing, "total number of ", subject, "", count);
}

/* The native tools divide in single precision, which can show in the last digit. */
static void print_average(const struct listing *listing, const char *label, const char *subject,
			  const char *ending, struct tally tally)
{
	if (!tally.count)
		return;
	print_label(listing, label, subject, ending);
	fprintf(listing->out, "%.2f\n", (double)((float)tally.total / (float)tally.count));
}

static void print_symbols(const struct listing *listing)
{
	const struct types_dict *dict = listing->dict;
	struct tally arguments = {0};

	EACH (symbol, &dict->tables[TABLE_FUNCTIONS]) {
		const struct type *type = graph_type(&listing->types->graph, symbol->type);
		const bool counts_dots =
			listing->style == LISTING_FREEBSD && (type->flags & TYPE_VARIADIC);

		if (symbol->type)
			tally_add(&arguments, type->count + counts_dots);
	}
	print_total(listing, "data objects", dict->tables[TABLE_OBJECTS].count);
	if (records_have_section(dict->read, SECTION_VARIABLES))
		print_total(listing, "variables", dict->tables[TABLE_VARIABLES].count);
	fputc('\n', listing->out);
	print_total(listing, "functions", arguments.count);
	print_total(listing, "function arguments", arguments.total);
	print_count(listing, "maximum argument list length", "", "", arguments.largest);
	print_average(listing, "average argument list length", "", "", arguments);
	fputc('\n', listing->out);
}

static const char *kind_plural(record_kind kind)
{
	static const char *const plurals[RECORD_KIND_COUNT] = {
		"unknowns (holes)",
		"integers",
		"floats",
		"pointers",
		"arrays",
		"func types",
		"structs",
		"unions",
		"enums",
		"forward tags",
		"typedefs",
		"volatile types",
		"const types",
		"restrict types",
		"slices",
		"",
		"type tags",
		"decl tags",
		"funcs",
		"vars",
		"data sections",
	};

	return plurals[kind];
}

static void print_tagged(const struct listing *listing, record_kind kind, struct tally members,
			 struct tally sizes)
{
	const char *name = record_kind_name(kind);
	/* illumos prints the most members here, and scripts are promised its text. */
	const bool has_slip = kind == KIND_UNION && listing->style == LISTING_ILLUMOS;

	print_count(listing, "total number of ", name, " members", members.total);
	print_count(listing, "maximum number of ", name, " members", members.largest);
	if (kind != KIND_ENUM) {
		print_count(listing, "total size of all ", name, "s", sizes.total);
		print_count(listing, "maximum size of a ", name, "",
			    has_slip ? members.largest : sizes.largest);
	}
	print_average(listing, "average number of ", name, " members", members);
	if (kind != KIND_ENUM)
		print_average(listing, "average size of a ", name, "", sizes);
	fputc('\n', listing->out);
}

static void print_types(const struct listing *listing)
{
	const struct dictionary *dict = listing->dict->read;
	struct tally members[RECORD_KIND_COUNT] = {{0}}, sizes[RECORD_KIND_COUNT] = {{0}};

	for (type_id id = 1; id <= dict->type_count; id++) {
		const struct type *type = graph_type(&dict->graph, id);

		tally_add(&members[records_kind(dict, id)], type->count);
		tally_add(&sizes[records_kind(dict, id)], type->size);
	}
	print_total(listing, "types", dict->type_count);
	for (record_kind kind = KIND_INTEGER; kind < RECORD_KIND_COUNT; kind++)
		if (kind == KIND_SLICE ? records_have_section(dict, SECTION_OBJECT_INDEX)
				       : records_count_kind(dict, kind))
			print_total(listing, kind_plural(kind), sizes[kind].count);
	print_total(listing, kind_plural(KIND_UNKNOWN), sizes[KIND_UNKNOWN].count);
	fputc('\n', listing->out);
	for (record_kind kind = KIND_STRUCT; kind <= KIND_ENUM; kind++)
		print_tagged(listing, kind, members[kind], sizes[kind]);
}

static void print_strings(const struct listing *listing)
{
	const struct bytes table = listing->dict->read->image->sections[SECTION_STRINGS];
	struct tally lengths = {0};
	const char *text;

	while ((text = bytes_string(table, lengths.total)))
		tally_add(&lengths, strlen(text) + 1);
	print_total(listing, listing->style == LISTING_FREEBSD ? "unique strings" : "strings",
		    lengths.count);
	print_count(listing, "bytes of string data", "", "", lengths.total);
	print_count(listing, "maximum string length", "", "", lengths.largest);
	print_average(listing, "average string length", "", "", lengths);
	fputc('\n', listing->out);
}

void native_print_statistics(const struct listing *listing)
{
	print_symbols(listing);
	print_types(listing);
	print_strings(listing);
}

static void print_share(const struct listing *listing, const char *label, const char *subject,
			uint64_t bytes, uint64_t whole)
{
	print_label(listing, label, subject, "");
	fprintf(listing->out, "%-10" PRIu64 " %5.1f%%\n", bytes,
		100.0 * (double)bytes / (double)whole);
}

void native_print_sizes(const struct listing *listing, bool is_total)
{
	const struct types *types = listing->types;
	const struct types_dict *first = is_total ? types->dicts.items : listing->dict;
	uint64_t header = 0, whole = 0, stored = 0;
	uint64_t sections[SECTION_COUNT] = {0}, kinds[RECORD_KIND_COUNT] = {0};

	for (const struct types_dict *dict = first; dict <= listing->dict; dict++) {
		const struct dict_image *image = dict->read->image;

		if (!dict->is_selected)
			continue;
		const struct record_bytes bytes = records_measure(dict->read);

		header += image->header_size;
		whole += image->header_size + image->body.size;
		stored += image->stored.size;
		for (enum section section = 0; section < SECTION_COUNT; section++)
			sections[section] += image->sections[section].size;
		for (record_kind kind = 0; kind < RECORD_KIND_COUNT; kind++)
			kinds[kind] += bytes.by_kind[kind];
	}
	print_share(listing, "bytes of ", "header", header, whole);
	for (enum section section = 0; section < SECTION_COUNT; section++) {
		if (records_have_section(listing->dict->read, section))
			print_share(listing, "bytes of ", section_name(section), sections[section],
				    whole);
		for (record_kind kind = 0; section == SECTION_TYPES && kind < RECORD_KIND_COUNT;
		     kind++)
			if (kinds[kind])
				print_share(listing, "  ", kind_plural(kind), kinds[kind], whole);
	}
	print_share(listing, "bytes in all", "", whole, whole);
	print_share(listing, "bytes as stored", "", stored, whole);
}
