/*
 * Clang pads an _Atomic struct or union to a power of two, and its DWARF does not say so:
 *
 *	struct rgb { char r, g, b; };
 *	_Atomic struct rgb row[4];	16 bytes from Clang, and 12 from GCC
 *
 * Such a type becomes `struct { struct rgb value; }`, of the padded size.
 */
#include <inttypes.h>

#include "convert/translate/translator.h"

head_id atomic_record(struct translator *translator, const struct entry *atomic)
{
	enum { MAX_STEPS = 64 };
	entry_ref ref = atomic->type;

	for (int steps = 0; ref && steps < MAX_STEPS; steps++) {
		const head_id id = translator_find(translator, ref);
		const struct entry *entry = reader_head(translator->reader, id);

		if (entry->tag == DW_TAG_structure_type || entry->tag == DW_TAG_union_type)
			return id;
		if (entry->tag != DW_TAG_typedef && entry->tag != DW_TAG_const_type &&
		    entry->tag != DW_TAG_volatile_type)
			break;
		ref = entry->type;
	}
	return NO_HEAD;
}

/* In bytes. Clang calls it MaxAtomicPromoteWidth. */
static uint64_t largest_padded(const struct translator *translator)
{
	const uint16_t machine = translator->machine;

	if (machine == EM_X86_64 || machine == EM_AARCH64 || machine == EM_RISCV ||
	    machine == EM_PPC64 || machine == EM_S390)
		return 16;
	return machine == EM_386 || machine == EM_ARM ? 8 : translator->pointer_size;
}

uint64_t atomic_padded_size(struct translator *translator, const struct entry *atomic)
{
	if (!translator->is_from_clang)
		return 0;
	const head_id record = atomic_record(translator, atomic);
	const uint64_t size = reader_head(translator->reader, record)->size;

	if (!record || size > largest_padded(translator))
		return 0;
	const uint64_t padded = slice_size(8 * (uint32_t)size);

	return padded == size ? 0 : padded;
}

struct type translate_padded_atomic(struct translator *translator, const struct entry *atomic)
{
	struct graph *graph = &translator->unit.graph;
	const uint64_t size = atomic_padded_size(translator, atomic);
	const type_id held = translate_reference(translator, atomic->type);

	losses_add(translator->losses, LOSS_TYPE, translator->unit.name,
		   "an _Atomic that Clang pads to %" PRIu64
		   " bytes is written as a struct of that size around its value",
		   size);
	vec_push(&graph->members, {0, string_intern(translator->strings, "value"), held});
	return (struct type){
		.kind = KIND_STRUCT, .size = size, .first = graph->members.count - 1, .count = 1};
}
