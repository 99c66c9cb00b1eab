/*
 * Recognises the types that earlier units had, so that they need not be translated again. In a
 * kernel that is 99 in 100.
 *
 * An entry's form is all that it says, with each reference replaced by the form of its target. A
 * struct or union with a tag is cited by that alone, so forms have no cycles. They are interned,
 * and so compared whole. Two entries of one form translate alike, and one receipt serves both.
 * An entry is first compared with a guess, which is nearly always right: for a root, the last form
 * of its name, and for any other, what its citer's guess has in that place.
 *
 * An entry has no form if it is at all unusual, or cites one that has none.
 */
#pragma once

#include "common/model/unit.h"
#include "convert/dwarf/unit_reader.h"

typedef uint32_t form_id;

/* One worker's memory, for as long as it feeds one sink. A zeroed one is empty. */
struct repeats {
	struct intern_pool forms;
	VEC(struct known_form {
		const struct form *form;
		receipt_id receipt;
	}) known;
	VEC(form_id) guesses;  /* by a root's name: the form that it last had */
	VEC(form_id) cited_as; /* by head */
	VEC(struct part) scratch;
	VEC(struct novelty {
		head_id head;
		form_id form;
	}) novelties; /* the unit's roots that have a form, but no receipt yet */
};

struct translator;

/* Moves the repeats among the translator's roots to its unit. */
void repeats_recognise(struct translator *translator);
/* Call when the sink has taken that unit. */
void repeats_keep_receipts(struct translator *translator);
void repeats_free(struct repeats *repeats);
