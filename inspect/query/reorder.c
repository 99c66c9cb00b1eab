/*
 * A better order for a struct's members, laid out as a compiler would. At each step the member that
 * leaves the smallest gap goes next:
 *
 *	char a; long b; char c;		24 bytes
 *	long b; char a; char c;		16 bytes
 *
 * Ties go to the larger alignment, which is best for plain members. Bit-fields make it a packing
 * problem, so they are tried both first and last.
 */
#include <inttypes.h>

#include "inspect/core/match.h"
#include "inspect/query/query.h"

enum { USUAL_CACHELINE_BITS = 512 };

/* All in bits. */
struct item {
	uint64_t size, alignment, offset;
	uint64_t word; /* for a bit-field, the size of its type; otherwise 0 */
	uint32_t index;
};

static uint64_t place_after(uint64_t end, const struct item *item)
{
	return item->word && end % item->alignment + item->size <= item->word
		       ? end
		       : align_up(end, item->alignment);
}

/* Members that are alike in this are placed in their old order. */
static int compare_classes(const struct item *a, const struct item *b)
{
	if (a->word != b->word)
		return ORDER(b->word, a->word);
	return a->word && a->size != b->size ? ORDER(b->size, a->size)
					     : ORDER(b->alignment, a->alignment);
}

static int compare_items(const void *first, const void *second)
{
	const struct item *a = first, *b = second;

	return compare_classes(a, b) ? compare_classes(a, b) : ORDER(a->index, b->index);
}

/* `items` are sorted. Returns where the last ends. */
static uint64_t arrange(const struct item *items, uint32_t count, bool bits_first, struct item *out)
{
	SCOPED VEC(struct range { uint32_t next, end; }) classes = {0};
	uint64_t end = 0;

	for (uint32_t i = 0; i < count; i++) {
		if (!i || compare_classes(&items[i - 1], &items[i]))
			vec_push(&classes, {i, i});
		vec_last(&classes)->end++;
	}
	for (uint32_t i = 0; i < count; i++) {
		struct range *best = NULL;
		uint64_t least = UINT64_MAX;

		EACH (class, &classes) {
			if (class->next == class->end)
				continue;
			const struct item *item = &items[class->next];
			const uint64_t cost =
				2 * (place_after(end, item) - end) + (!item->word == bits_first);

			best = cost < least ? class : best;
			least = MIN(least, cost);
		}
		if (!best)
			break;
		out[i] = items[best->next++];
		out[i].offset = place_after(end, &out[i]);
		end = out[i].offset + out[i].size;
	}
	return end;
}

/*
 * Neither CTF nor BTF has alignments. A gap that nothing else explains is taken for one, as large
 * as the offset and the struct's size allow, up to a cache line.
 */
static uint64_t alignment_behind(uint64_t usual, uint64_t end, uint64_t offset, uint64_t size)
{
	const uint64_t most = alignment_bytes(alignment_code(offset | size));

	return offset > align_up(end, usual) && most > offset - end
		       ? MAX(MIN(most, (uint64_t)USUAL_CACHELINE_BITS),
			     (uint64_t)1 << (64 - __builtin_clzll(offset - end)))
		       : usual;
}

/* Returns the struct's alignment, or 0 if it is packed or damaged, so that no order is better. */
static uint64_t list_items(const struct types *types, type_id id, struct item *items)
{
	const struct type *record = types_get(types, id);
	const uint64_t size = bits_in(record->size);
	const uint8_t own = layout_of(&types->layout, id)->alignment;
	uint64_t end = 0, alignment = 8 * alignment_bytes(own);

	for (uint32_t i = 0; i < record->count; i++) {
		const struct field field = types_field(types, record, i);
		const struct measure *measure = layout_of(&types->layout, field.type);
		struct item *item = &items[i];

		*item = (struct item){field.bits, 8 * alignment_bytes(MIN(measure->alignment, own)),
				      field.offset, field.is_bit_field ? bits_in(measure->size) : 0,
				      i};
		if (!own || own > 32 || size >> 48 || field.is_guess ||
		    !layout_is_complete(&types->layout, field.type) ||
		    field.offset < place_after(end, item) || field.offset + field.bits > size)
			return 0;
		if (!item->word)
			item->alignment =
				alignment_behind(item->alignment, end, field.offset, size);
		alignment = MAX(alignment, item->alignment);
		end = field.offset + field.bits;
	}
	return alignment_behind(alignment, end, size, size);
}

/* A flexible array, or a struct that ends in one, must stay last. */
static bool is_open_ended(const struct types *types, const struct type *type)
{
	while (type->kind == KIND_STRUCT && type->count)
		type = types_resolve(types, types_field(types, type, type->count - 1).type);
	return type->kind == KIND_ARRAY && !type->size;
}

static type_id add_reordered(struct types *types, type_id id)
{
	struct type best = *types_get(types, id);
	const struct type *record = types_get(types, id);
	const uint32_t count = best.count, movable = count - is_open_ended(types, record);
	SCOPED struct item *items = NEW(struct item, count), *order = NEW(struct item, count);
	SCOPED struct member *members = NEW(struct member, count);
	const uint64_t alignment = list_items(types, id, items);

	sort(items, movable, sizeof *items, compare_items);
	for (int bits_first = 0; alignment && bits_first < 2; bits_first++) {
		uint64_t end = arrange(items, movable, bits_first, order);

		if (movable < count) {
			order[movable] = items[movable];
			order[movable].offset = place_after(end, &items[movable]);
			end = order[movable].offset + order[movable].size;
		}
		if (align_up(end, alignment) / 8 >= best.size)
			continue;
		best.size = align_up(end, alignment) / 8;
		for (uint32_t i = 0; i < count; i++) {
			members[i] = graph_members(&types->graph, record)[order[i].index];
			members[i].value +=
				order[i].offset - types_field(types, record, order[i].index).offset;
		}
	}
	return best.size < record->size ? graph_add_copy(&types->graph, best, members) : NO_TYPE;
}

bool reorder_structs(struct map *reordered, struct types *types, const char *const *names,
		     uint32_t count, struct error *err)
{
	SCOPED bool *is_wanted = match_types(types, names, count, err);

	for (type_id id = 1, end = types->graph.types.count; is_wanted && id < end; id++) {
		const type_id bare = types_bare(types, id);

		if (is_wanted[id] && types_get(types, bare)->kind == KIND_STRUCT &&
		    !map_get(reordered, bare))
			*map_at(reordered, bare) = add_reordered(types, bare);
	}
	return is_wanted && types_measure(types, err);
}

const struct type *reorder_result(const struct types *types, const struct map *reordered,
				  const struct type *type)
{
	const type_id copy =
		reordered ? map_get(reordered, (uint64_t)(type - types->graph.types.items))
			  : NO_TYPE;

	return copy ? types_get(types, copy) : type;
}

const char *reorder_verdict(const struct types *types, const struct type *type,
			    const struct type *result)
{
	const uint64_t saved = type->size - result->size;

	return !saved ? "no order was found that saves room"
		      : string_text(types->strings,
				    text_intern(types->strings,
						"this order saves %" PRIu64 " byte%s of %" PRIu64,
						saved, text_plural(saved), type->size));
}
