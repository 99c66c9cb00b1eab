/* A log of what the output cannot represent, so that nothing is lost in silence. */
#pragma once

#include "common/base/error.h"
#include "common/base/string_pool.h"

enum loss_kind {
	LOSS_ENUMERATOR, /* left out */
	LOSS_TYPE,	 /* replaced by a stand-in, or altered */
	LOSS_SYMBOL,	 /* left without a type */
	LOSS_AMBIGUOUS,	 /* a symbol that may have either of two types */
	LOSS_PROTOTYPE,	 /* a function that a tracer could not rely on */
	LOSS_KIND_COUNT
};

/* Any thread may add to it. */
struct losses {
	const struct strings *strings;
	struct intern_pool records;
};

void losses_init(struct losses *losses, const struct strings *strings);
void losses_free(struct losses *losses);

void losses_add(const struct losses *losses, enum loss_kind kind, string_id unit,
		const char *format, ...) PRINTF_LIKE(4, 5);

struct loss {
	enum loss_kind kind;
	const char *unit; /* empty if it is of none */
	const char *detail;
};

typedef VEC(struct loss) loss_list;

/* By kind, detail and unit. The texts last as long as the strings. The caller frees the list. */
loss_list losses_list(const struct losses *losses);
