/* What one of a merge's inputs has to offer, and what shows whether it was linked. */
#pragma once

#include "reader/reader.h"

/* In the order of their claims to a name. */
enum global_kind { GLOBAL_UNDEFINED, GLOBAL_WEAK, GLOBAL_STRONG };

struct global {
	uint64_t size;
	string_id name;
	uint8_t kind;
	bool is_function;
};

enum operand_use {
	USE_NOTHING, /* it was not linked, or the linked file's DWARF stands for it */
	USE_CTF,
	USE_DWARF,   /* its own, since the linked file lacks that */
	USE_LACKING, /* it is C that was linked, and nothing describes it */
};

struct operand {
	const struct file_source *source;
	struct target target;
	size_t ctf_size;
	enum operand_use use;
	bool is_object, is_shared_library;
	bool is_c;	     /* and it defines something */
	bool is_lto;	     /* so its code may not be that which was linked */
	bool has_dwarf;	     /* or, for LTO, what becomes that */
	bool is_collectable; /* it has a section for each function, for the linker to drop */
	/* Only for a merge into a linked file. */
	VEC(struct global) globals;
	VEC(string_id) files; /* the base names of its sources */
	uint64_t unit_size;   /* of its DWARF, if that is one unit; else 0 */
};

/* `operand` is zeroed but for its source. Errors name the file. */
bool operand_survey(struct operand *operand, const struct open_request *opening, bool is_for_link,
		    struct error *err);
void operand_free(struct operand *operand);

static inline bool operand_is_member(const struct operand *operand)
{
	return operand->source->member_name;
}
