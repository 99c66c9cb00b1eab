/*
 * Recognises the types that earlier units had, so that they need not be read or translated again.
 * In a kernel that is 99 in 100. A root is a repeat if its form has a receipt from the sink.
 */
#pragma once

#include "convert/translate/forms.h"

/* One worker's memory, for as long as it feeds one sink. A zeroed one is empty. */
struct repeats {
	struct forms forms;
	index_list notable; /* the marks that may be roots */
	VEC(struct novelty {
		head_id head;
		type_id type; /* of a function, which has no head of its own */
		form_id form;
	}) novelties; /* the unit's roots that have a form, but no receipt yet */
};

/* Skims the open unit. Its own roots go to the translator's list, or else to its unit's repeats. */
bool repeats_recognise(struct translator *translator, const struct unit_root *root);
/* The type of a function that the unit only declares, as many others do. */
type_id translate_declared(struct translator *translator, entry_ref ref);
/* For the repeats that had to be translated all the same, since something new cites them. */
void repeats_attach_receipts(struct translator *translator);
/* Call when the sink has taken that unit. */
void repeats_keep_receipts(struct translator *translator);
void repeats_free(struct repeats *repeats);
