/*
 * The cache of repeats. Units that include the same headers describe the same types again: in a
 * kernel, 99 in 100. Such a *repeat* is recognised from its DWARF bytes, and is then neither
 * translated nor merged. Say that a.c and b.c both include
 *
 *	struct node { struct node *next; int value; };
 *
 * 1. The worker works out a *key* for each type at file scope in a.c: all that its entries say, in
 *    a form that does not depend on where they lie (keys.h). This key is new, so `struct node` is
 *    translated as usual and sent to the merger.
 * 2. The merger reports the *shape* that it found for each type (merge/shape.h). The worker keeps
 *    that number beside the key: it is the *cached shape*.
 * 3. In b.c the entries give the same key, which has a cached shape. So the unit just lists that
 *    number in its `repeats`. A unit that has any is *abridged*.
 *
 * Each worker has its own cache, so none of this takes a lock. Keys are compared field by field,
 * never by hash.
 *
 * An abridged unit must come out as the whole one would. So no shape is cached for a type that
 * loses something in lowering, or whose translation looks at other types. And where the merger
 * finds that the unit as a whole matters, as when it defines one name twice, it refuses the
 * abridged unit and the worker sends it again whole (converter.c). That is only a cache miss, and
 * no error.
 *
 * Below, the *sink* is whatever takes units, usually the merger (model/unit.h). To *skim* a unit is
 * to note only where its entries start, as *marks* (dwarf/outline.h). A *head* is an entry that has
 * been read in full (dwarf/entry.h), and a *root* is a type at file scope.
 */
#pragma once

#include "convert/cache/keys.h"
#include "convert/dwarf/unit_reader.h"

/* One worker's memory, for as long as it feeds one sink. A zeroed one is empty. */
struct repeats {
	struct keys keys;
	enum char_sign char_sign; /* of the units so far, where that matters */
	index_list notable;	  /* the marks that may be roots */
	VEC(struct new_root {
		head_id head;
		type_id type; /* of a function, which has no head of its own */
		key_id key;
	}) new_roots; /* the unit's roots that have a key, but no cached shape yet */
};

/* Skims the open unit. Its own roots go to the translator's list, or else to its unit's repeats. */
bool repeats_recognise(struct translator *translator, const struct unit_root *root);
/* The type of a function that the unit only declares, as many others do. */
type_id translate_declared(struct translator *translator, entry_ref ref);
/* For the repeats that had to be translated all the same, since something new refers to them. */
void repeats_attach_shapes(struct translator *translator);
/* The Sun formats spell types by the sign of `char`, so a cache serves only units of one sign. */
bool repeats_fit_char_sign(struct translator *translator);
/* Call when the sink has taken that unit. */
void repeats_keep_shapes(struct translator *translator);
void repeats_free(struct repeats *repeats);
