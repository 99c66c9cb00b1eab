/* The file ends in the object, zeroes up to a multiple of 4, the object's size, and the mark. */
#include "common/elf/elf_file.h"

static const char mark[8] = {'c', 't', 'f', 'k', 'i', 't', '.', 'o'};

enum { FOOTER_SIZE = 8 + sizeof mark };

struct bytes embedded_object(struct bytes file)
{
	struct bytes object = {0};

	if (file.size < FOOTER_SIZE ||
	    memcmp(file.data + file.size - sizeof mark, mark, sizeof mark) != 0)
		return object;
	const uint64_t size = load_uint(file.data + file.size - FOOTER_SIZE, 8, false);

	if (size < file.size)
		bytes_slice(file, file.size - FOOTER_SIZE - align_up(size, 4), size, &object);
	return object;
}

void embed_object(struct buffer *file, struct bytes object)
{
	/*
	 * In bitcode it must be a block, of a number that LLVM does not know, which states its
	 * length.
	 */
	enum { ENTER_BLOCK = 1, BLOCK_NUMBER = 100, ABBREVIATION_WIDTH = 2 };

	if (is_llvm_bitcode(buffer_bytes(file))) {
		buffer_u32(file, ENTER_BLOCK | BLOCK_NUMBER << 2 | ABBREVIATION_WIDTH << 10);
		buffer_uint(file, (align_up(object.size, 4) + FOOTER_SIZE) / 4, 4);
	}
	buffer_align(file, 4);
	buffer_append(file, object.data, object.size);
	buffer_align(file, 4);
	buffer_uint(file, object.size, 8);
	buffer_append(file, mark, sizeof mark);
}
