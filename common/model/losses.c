#include "common/model/losses.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/base/vec.h"

struct record {
	uint32_t kind;
	string_id unit, detail;
};

void losses_init(struct losses *losses, const struct strings *strings)
{
	losses->strings = strings;
	intern_init(&losses->records);
}

void losses_free(struct losses *losses)
{
	intern_free(&losses->records);
}

void losses_add(const struct losses *losses, enum loss_kind kind, string_id unit,
		const char *format, ...)
{
	char detail[512];
	va_list args;

	va_start(args, format);
	vsnprintf(detail, sizeof detail, format, args);
	va_end(args);
	const struct record record = {kind, unit, string_intern(losses->strings, detail)};

	intern(&losses->records, &record, sizeof record);
}

static int compare_losses(const void *left, const void *right)
{
	const struct loss *a = left, *b = right;

	if (a->kind != b->kind)
		return ORDER(a->kind, b->kind);
	return a->detail != b->detail ? strcmp(a->detail, b->detail) : strcmp(a->unit, b->unit);
}

loss_list losses_list(const struct losses *losses)
{
	loss_list list = {0};

	for (uint32_t i = 0; i < intern_count(&losses->records); i++) {
		const struct record *record = (const void *)intern_get(&losses->records, i)->data;

		vec_push(&list,
			 {(enum loss_kind)record->kind, string_text(losses->strings, record->unit),
			  string_text(losses->strings, record->detail)});
	}
	vec_sort(&list, compare_losses);
	return list;
}
