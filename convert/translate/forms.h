/*
 * An entry's form is all that it says, with each reference replaced by the form of its target. A
 * struct or union with a tag is cited by that alone, so forms have no cycles. Two entries of one
 * form translate alike. An entry has no form if it is at all unusual, or cites one that has none.
 * What lies behind a tag is no part of a form, so nothing that looks there may get a receipt.
 *
 * Forms are found straight from the bytes, before any head or part is built. An entry is compared
 * whole with a guess, which is nearly always right: for a root, what followed the previous root
 * last time, and for any other, what its citer's guess has in that place.
 */
#pragma once

#include "common/model/unit.h"
#include "convert/dwarf/outline.h"
#include "convert/translate/readings.h"

/* An index into the items. */
typedef uint32_t form_id;

enum { NO_FORM = 1 };

/* A form is a memo, an item for the entry, one for each part, and an end. */
union item {
	struct {
		uint64_t facts;
		name_token name;
		form_id type;
	};
	struct memo {
		uint64_t facts; /* of the placeholders before the first form, which double as memos
				 */
		receipt_id receipt;
		form_id next_root;
	} memo;
};

/* One worker's, for as long as it feeds one sink. A zeroed one is empty. */
struct forms {
	VEC(union item) items, scratch;
	struct map by_hash;
	struct map by_name; /* the latest root of each */

	struct translator *translator;
	const struct outline *outline;
	struct readings readings;
	/* What each entry is cited as, by offset / 4: that form times 4, plus its offset % 4. */
	index_list cells;
	struct map others; /* the same by offset, for one that the outline has no bucket for */
	form_id last_root;
};

/* For the unit that the translator's reader has skimmed. */
void forms_begin(struct forms *forms, struct translator *translator);
/* For a type or a function at file scope. */
form_id forms_take_root(struct forms *forms, entry_ref ref);
void forms_free(struct forms *forms);

static inline struct memo *forms_memo(const struct forms *forms, form_id form)
{
	return &forms->items.items[form - 1].memo;
}
