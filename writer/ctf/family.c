/* A whole family: one bare dictionary, or an archive of several. */
#include "common/elf/elf_symbols.h"
#include "writer/ctf/encoder.h"

struct job {
	const struct encoding *encoding;
	struct scratch *scratch; /* by worker */
	struct buffer *dicts;
};

static void find_external_strings(struct encoding *encoding, const struct elf_section *dynsym)
{
	const struct write_request *request = encoding->request;
	struct elf_symbols table;

	elf_symbols_open(&table, request->elf, dynsym);
	for (uint32_t index = 1; index < table.count; index++) {
		const uint32_t offset = elf_symbol_at(&table, index).name;
		const char *text = bytes_string(table.names, offset);
		const string_id name =
			text ? string_find(request->strings, text, strlen(text)) : NO_NAME;

		if (name && offset < EXTERNAL_STRING)
			*map_at(&encoding->external_strings, name) = offset;
	}
}

static bool read_elf_tables(struct encoding *encoding, struct error *err)
{
	const struct write_request *request = encoding->request;
	const struct settings *settings = request->settings;

	if (!request->elf)
		return true;
	const struct elf_section *dynsym = elf_section_typed(request->elf, SHT_DYNSYM);
	const struct elf_section *order = sun_symbol_order(settings, request->elf);

	if (encoding->ctf->has_indexes) {
		encoding->is_dynamic = dynsym;
		if (settings->symtypetab == SYMTYPETAB_UNINDEXED)
			order = dynsym ? dynsym : elf_fullest_symtab(request->elf);
		else
			order = settings->symtypetab == SYMTYPETAB_AUTO && !settings->raw ? dynsym
											  : NULL;
		if (order && settings->symtypetab == SYMTYPETAB_AUTO)
			note_dynamic_types(encoding, dynsym);
		if (settings->external_strings)
			find_external_strings(encoding, dynsym);
	}
	return slots_read(&encoding->slots, request->elf, order, request->strings, err);
}

static bool encode_child(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	const struct job *job = context;
	const struct encoding *encoding = job->encoding;

	return encode_dict(encoding, &encoding->family->dicts.items[index + 1],
			   &job->scratch[worker - encoding->request->team.first],
			   team_of_one(worker), &job->dicts[index + 1], err);
}

struct archive_entry {
	const char *name;
	uint64_t name_offset, dict_offset;
};

static int compare_entries(const void *a, const void *b)
{
	return strcmp(((const struct archive_entry *)a)->name,
		      ((const struct archive_entry *)b)->name);
}

/*
 * This is the archive that libctf reads, which is not the one in its specification: a table sorted
 * by name, the dictionaries, each after a size that counts itself, and then the names.
 */
static void put_archive(const struct job *job, struct buffer *out)
{
	const struct write_request *request = job->encoding->request;
	const struct family *family = job->encoding->family;
	const uint32_t count = family->dicts.count;
	const uint64_t dicts_start = ARCHIVE_HEADER_SIZE + (uint64_t)count * ARCHIVE_ENTRY_SIZE;
	SCOPED struct archive_entry *entries = NEW(struct archive_entry, count);
	SCOPED struct buffer names = {0};
	uint64_t dicts_size = 0;

	for (uint32_t i = 0; i < count; i++) {
		const char *name = string_text(request->strings, family->dicts.items[i].name);

		entries[i] = (struct archive_entry){name, names.size, dicts_size};
		buffer_append(&names, name, strlen(name) + 1);
		dicts_size += 8 + align_up(job->dicts[i].size, 8);
	}
	sort(entries, count, sizeof *entries, compare_entries);
	buffer_uint(out, ARCHIVE_MAGIC, 8);
	buffer_uint(out, request->settings->target.pointer_size == 4 ? MODEL_ILP32 : MODEL_LP64, 8);
	buffer_uint(out, count, 8);
	buffer_uint(out, dicts_start + dicts_size, 8);
	buffer_uint(out, dicts_start, 8);
	for (uint32_t i = 0; i < count; i++) {
		buffer_uint(out, entries[i].name_offset, 8);
		buffer_uint(out, entries[i].dict_offset, 8);
	}
	for (uint32_t i = 0; i < count; i++) {
		buffer_uint(out, 8 + job->dicts[i].size, 8);
		buffer_append(out, job->dicts[i].data, job->dicts[i].size);
		buffer_align(out, 8);
	}
	buffer_append(out, names.data, names.size);
}

/* Without a symbol table beside it, libctf gives a bare dictionary the host's pointer size. */
static bool needs_archive(const struct settings *settings, const struct family *family)
{
	if (!settings->target.format->has_archives || settings->base_use == BASE_PARENT)
		return false;
	return family->dicts.count > 1 || (settings->raw && settings->target.pointer_size == 4);
}

static bool encode_family(struct job *job, struct buffer *out, struct error *err)
{
	const struct encoding *encoding = job->encoding;
	const struct family *family = encoding->family;
	const struct team team = encoding->request->team;

	if (!needs_archive(encoding->request->settings, family))
		return encode_dict(encoding, vec_last(&family->dicts), job->scratch, team, out,
				   err);
	if (!encode_dict(encoding, family->dicts.items, job->scratch, team, job->dicts, err) ||
	    !parallel_for(team, family->dicts.count - 1, encode_child, job, err))
		return false;
	put_archive(job, out);
	return true;
}

bool ctf_encode(const struct write_request *request, const struct family *merged,
		struct encoded *out, struct error *err)
{
	struct family family = {.graph = merged->graph};
	struct encoding encoding = {.request = request,
				    .family = &family,
				    .ctf = request->settings->target.format->ctf};
	SCOPED struct scratch *scratch = NEW(struct scratch, request->team.size);
	SCOPED struct buffer *dicts = NEW(struct buffer, merged->dicts.count + 1);
	struct job job = {&encoding, scratch, dicts};
	struct dict indexed = {0};

	vec_assign(&family.dicts, &merged->dicts);
	for (uint32_t i = 0; i < request->team.size; i++)
		scratch[i].gauge =
			(struct gauge){.graph = &family.graph,
				       .pointer_size = request->settings->target.pointer_size};
	bool ok = read_elf_tables(&encoding, err);

	if (ok && request->settings->base_use == BASE_NONE && encoding.dynamic_types.count)
		indexed = index_exports_without_slots(&encoding);
	if (indexed.symbols.count)
		vec_push(&family.dicts, indexed);
	ok = ok && encode_family(&job, &out->bytes, err);
	for (uint32_t i = 0; i < request->team.size; i++) {
		string_table_free(&scratch[i].strings);
		gauge_free(&scratch[i].gauge);
	}
	for (uint32_t i = 0; i < family.dicts.count; i++)
		buffer_free(&dicts[i]);
	vec_free(&indexed.symbols);
	vec_free(&family.dicts);
	slots_free(&encoding.slots);
	map_free(&encoding.external_strings);
	map_free(&encoding.dynamic_types);
	return ok;
}
