#include "reader/btf/records.h"

struct btf_record btf_record(const struct dictionary *dict, btf_id id)
{
	if (!id)
		return (struct btf_record){0};
	if (id <= dict->id_base)
		dict = dict->split_from;
	return btf_own_record(dict, id - dict->id_base - 1);
}

const char *btf_string(const struct dictionary *dict, uint32_t offset)
{
	const size_t first = btf_first_string(dict);

	if (offset < first)
		return bytes_string(dict->split_from->image->sections[SECTION_STRINGS], offset);
	return bytes_string(dict->image->sections[SECTION_STRINGS], offset - first);
}

void btf_join(const struct dictionary *split, struct buffer *whole)
{
	const struct dict_image *first = split->split_from->image, *second = split->image;
	const struct btf_sections sections[] = {
		{first->sections[SECTION_TYPES], first->layout_table,
		 first->sections[SECTION_STRINGS]},
		{second->sections[SECTION_TYPES], {0}, second->sections[SECTION_STRINGS]},
	};

	whole->big_endian = first->big_endian;
	btf_put_file(whole, sections, COUNT_OF(sections));
}
