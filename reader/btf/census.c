#include "reader/btf/census.h"

/* With a kind and a byte order that are constants, little is left of these functions. */
#define INLINED static inline __attribute__((always_inline))

/* What the records add up to. */
struct tally {
	uint32_t last_name;
	btf_id last_cited;
	uint32_t members;
};

INLINED void tally_entries(struct tally *tally, const struct btf_record *record)
{
	for (uint32_t i = 0; i < btf_entry_count(record); i++) {
		const struct btf_entry entry = btf_entry(record, i);

		tally->last_name = MAX(tally->last_name, entry.name);
		tally->last_cited = MAX(tally->last_cited, entry.type);
	}
}

/* As the decoder makes them: `...` is none, and an array's index and a tag's text are one. */
INLINED uint32_t count_members(const struct btf_record *record)
{
	const uint8_t kind = btf_kinds[record->kind].in_model;

	if (kind == KIND_FUNCTION && record->count)
		return record->count - !btf_entry(record, record->count - 1).type;
	return kind_has_tag(kind) ? record->count : kind == KIND_ARRAY || kind_is_annotation(kind);
}

INLINED void list_record(struct btf_census *census, const struct btf_record *record)
{
	const uint8_t kind = btf_kinds[record->kind].in_model;

	if (kind >= KIND_STRUCT && kind <= KIND_TYPEDEF && record->name)
		vec_push(&census->names, {record->id, record->name});
	if (kind == KIND_INTEGER || kind == KIND_FLOAT)
		vec_push(&census->base_types, record->id);
	else if (kind == KIND_ENUM)
		vec_push(&census->enums, record->id);
	else if (kind == KIND_DECL_TAG)
		vec_push(&census->decl_tags, record->id);
}

INLINED void list_links(struct btf_census *census, const struct btf_record *record)
{
	const uint8_t kind = btf_kinds[record->kind].in_model;

	if (kind_is_record(kind))
		for (uint32_t i = 0; !record->name && i < record->count; i++)
			vec_push(&census->links, {record->id, btf_entry(record, i).type});
	else if (btf_is_type(record) && kind != KIND_FUNCTION)
		vec_push(&census->links, {record->id, btf_target(record)});
}

/* Returns its size, or 0 if it is of no kind or larger than what is `left`. */
INLINED size_t take_record(struct btf_census *census, struct tally *tally, struct btf_record record,
			   enum btf_kind kind, size_t left)
{
	record.kind = kind;
	if (!kind || kind >= BTF_KIND_COUNT || btf_record_size(&record) > left)
		return 0;
	tally->last_name = MAX(tally->last_name, record.name);
	tally->last_cited = MAX(tally->last_cited, btf_target(&record));
	if (kind == BTF_ARRAY)
		tally->last_cited = MAX(tally->last_cited, btf_data(&record, 1));
	tally_entries(tally, &record);
	tally->members += count_members(&record);
	list_record(census, &record);
	if (census->has_links)
		list_links(census, &record);
	return btf_record_size(&record);
}

INLINED bool take_records(struct btf_census *census, struct tally *tally, bool big_endian)
{
	const struct bytes types = census->image->sections[SECTION_TYPES];
	uint32_t *const places = census->places.items;
	btf_id id = 1;

	for (size_t at = 0, size; at < types.size; at += size, id++) {
		const size_t left = types.size - at;

		if (left < BTF_RECORD_SIZE)
			return false;
		struct btf_record record = btf_read_record(types.data + at, big_endian);

		record.id = id;
		places[id] = (uint32_t)at;
		/* Nine in ten of a kernel's records are of the first four. */
		if (record.kind == BTF_FUNC)
			size = take_record(census, tally, record, BTF_FUNC, left);
		else if (record.kind == BTF_FUNC_PROTO)
			size = take_record(census, tally, record, BTF_FUNC_PROTO, left);
		else if (record.kind == BTF_PTR)
			size = take_record(census, tally, record, BTF_PTR, left);
		else if (record.kind == BTF_STRUCT)
			size = take_record(census, tally, record, BTF_STRUCT, left);
		else
			size = take_record(census, tally, record, record.kind, left);
		if (!size)
			return false;
	}
	census->places.count = id;
	return true;
}

bool btf_census_take(struct btf_census *census, const struct dict_image *image, bool with_links)
{
	const struct bytes strings = image->sections[SECTION_STRINGS];
	struct tally tally = {0};

	*census = (struct btf_census){.image = image, .has_links = with_links};
	vec_reserve(&census->places, image->sections[SECTION_TYPES].size / BTF_RECORD_SIZE + 1);
	const bool ok = image->big_endian ? take_records(census, &tally, true)
					  : take_records(census, &tally, false);

	census->member_count = tally.members;
	return ok && tally.last_cited < census->places.count && tally.last_name < strings.size &&
	       !strings.data[strings.size - 1];
}

void btf_census_free(struct btf_census *census)
{
	vec_free(&census->places);
	vec_free(&census->names);
	vec_free(&census->links);
	vec_free(&census->base_types);
	vec_free(&census->enums);
	vec_free(&census->decl_tags);
}
