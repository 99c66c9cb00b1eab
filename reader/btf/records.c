#include "reader/btf/records.h"

struct btf_record btf_record(const struct dictionary *dict, btf_id id)
{
	if (!id)
		return (struct btf_record){0};
	if (id <= dict->id_base)
		dict = dict->split_from;
	const uint32_t place = dict->record_places.items[id - dict->id_base - 1];
	struct btf_record record = btf_read_record(
		dict->image->sections[SECTION_TYPES].data + place, dict->image->big_endian);

	record.id = id;
	return record;
}

const char *btf_string(const struct dictionary *dict, uint32_t offset)
{
	const size_t first = btf_first_string(dict);

	if (offset < first)
		return bytes_string(dict->split_from->image->sections[SECTION_STRINGS], offset);
	return bytes_string(dict->image->sections[SECTION_STRINGS], offset - first);
}
