#include "common/format/btf.h"

void btf_put_file(struct buffer *out, const struct btf_sections *parts, size_t count)
{
	uint32_t types = 0, layout = 0, strings = 0;

	for (size_t i = 0; i < count; i++) {
		types += (uint32_t)parts[i].types.size;
		layout += (uint32_t)parts[i].layout.size;
		strings += (uint32_t)parts[i].strings.size;
	}
	const uint32_t size = layout ? BTF_LONG_HEADER_SIZE : BTF_HEADER_SIZE;
	const uint32_t fields[] = {size, 0, types, types + layout, strings, types, layout};

	buffer_uint(out, BTF_MAGIC_NUMBER, 2);
	buffer_uint(out, BTF_VERSION_NUMBER, 1);
	buffer_uint(out, 0, 1);
	for (uint32_t i = 1; i < size / 4; i++)
		buffer_u32(out, fields[i - 1]);
	for (size_t i = 0; i < count; i++)
		buffer_append(out, parts[i].types.data, parts[i].types.size);
	for (size_t i = 0; i < count; i++)
		buffer_append(out, parts[i].layout.data, parts[i].layout.size);
	for (size_t i = 0; i < count; i++)
		buffer_append(out, parts[i].strings.data, parts[i].strings.size);
}
