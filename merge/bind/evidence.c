/* Tests of whether a description can be a symbol's, which all the rules share. */
#include "common/base/bytes.h"
#include "merge/bind/binder.h"

string_id source_name(const struct binder *binder, const struct symtab_entry *entry)
{
	if (!entry->has_suffix)
		return entry->name;
	const char *name = entry_name(binder, entry);
	const size_t length = symbol_source_length(name);

	return name[length] ? string_find(binder->strings, name, length) : entry->name;
}

static bool is_spelling(uint8_t kind)
{
	return kind == KIND_TYPEDEF || kind_is_qualifier(kind);
}

shape_id shape_unspelled(const struct merger *merger, shape_id id)
{
	enum { MAX_STEPS = 256 };

	for (int steps = 0; steps < MAX_STEPS && is_spelling(merger_shape(merger, id)->type.kind);
	     steps++)
		id = merger_shape(merger, id)->type.ref;
	return id;
}

bool types_agree(const struct merger *merger, shape_id a, shape_id b)
{
	enum { MAX_STEPS = 256, MAX_PENDING = 64 };
	struct pair {
		shape_id a, b;
	} pending[MAX_PENDING] = {{a, b}};
	uint32_t count = 1;

	for (int steps = 0; count && steps < MAX_STEPS; steps++) {
		const struct pair pair = pending[--count];
		const struct shape *x = merger_shape(merger, pair.a),
				   *y = merger_shape(merger, pair.b);
		const uint8_t kind = x->type.kind;

		if (pair.a == pair.b)
			continue;
		if (is_spelling(kind) || is_spelling(y->type.kind)) {
			pending[count++] = is_spelling(kind) ? (struct pair){x->type.ref, pair.b}
							     : (struct pair){pair.a, y->type.ref};
			continue;
		}
		if (kind != y->type.kind || x->type.count != y->type.count ||
		    x->type.flags != y->type.flags || x->type.count >= MAX_PENDING - count ||
		    (kind != KIND_POINTER && kind != KIND_ARRAY && kind != KIND_FUNCTION) ||
		    (x->type.size && y->type.size && x->type.size != y->type.size))
			return false;
		for (uint32_t edge = 0; edge < type_edge_count(&x->type); edge++)
			pending[count++] = (struct pair){shape_edge(x, edge), shape_edge(y, edge)};
	}
	return !count;
}

/* Clang counts AddressSanitizer's padding in a symbol's size. */
static bool is_with_redzone(uint64_t size, uint64_t padded)
{
	enum { GRAIN = 32, MOST = 1 << 18 };
	const uint64_t redzone =
		MAX(MIN(size / GRAIN / 4 * GRAIN, (uint64_t)MOST), (uint64_t)GRAIN);

	return padded == align_up(size, GRAIN) + redzone || (size <= GRAIN / 2 && padded == GRAIN);
}

static bool defines_array(const struct binder *binder, const struct unit_symbol *symbol)
{
	return symbol_has_address(symbol) &&
	       merger_shape(binder->merger, symbol->type)->type.kind == KIND_ARRAY;
}

bool size_fits(const struct binder *binder, const struct unit_symbol *symbol,
	       const struct symtab_entry *entry)
{
	if (symbol->kind != SYMBOL_DATA || symbol->size == entry->size ||
	    (binder->symtab->has_redzones && is_with_redzone(symbol->size, entry->size)))
		return true;
	/* No initialiser fills an array of 0, but Clang may give it a byte. */
	if (!symbol->size)
		return entry->size == 1 || !defines_array(binder, symbol);
	/* Only assembler leaves a size out, so such a symbol is not that of a definition in C. */
	if (!entry->size)
		return symbol->linkage == LINKAGE_DECLARED;
	return symbol->is_open_ended && symbol->size < entry->size;
}

bool descriptions_agree(const struct merger *merger, const struct unit_symbol *a,
			const struct unit_symbol *b)
{
	return types_agree(merger, a->type, b->type) &&
	       (a->kind != SYMBOL_DATA || !a->size_is_exact || !b->size_is_exact ||
		a->origin == b->origin);
}

void consider(const struct binder *binder, struct choice *choice, candidate_id id, uint32_t score)
{
	if (score > choice->score)
		*choice = (struct choice){id, score, false};
	else if (score && score == choice->score && !choice->is_tied)
		choice->is_tied =
			!descriptions_agree(binder->merger, candidate_at(binder, id)->symbol,
					    candidate_at(binder, choice->best)->symbol);
}
