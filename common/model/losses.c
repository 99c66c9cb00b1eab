#include "common/model/losses.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/base/vec.h"

struct record {
	uint32_t kind;
	string_id unit, detail;
};

struct loss {
	uint32_t kind;
	const char *unit, *detail;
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

/* A loss that a header brings to many units counts once. */
static void summarise(const struct loss *sorted, uint32_t count, struct error *summary)
{
	static const char *const phrases[LOSS_KIND_COUNT][2] = {
		[LOSS_ENUMERATOR] = {"enumerator", "left out"},
		[LOSS_TYPE] = {"type", "approximated"},
		[LOSS_SYMBOL] = {"symbol", "left untyped"},
		[LOSS_AMBIGUOUS] = {"symbol", "ambiguous"},
	};
	uint32_t totals[LOSS_KIND_COUNT] = {0};
	char list[256] = "";

	for (uint32_t i = 0; i < count; i++)
		totals[sorted[i].kind] += i == 0 || sorted[i].detail != sorted[i - 1].detail;
	for (size_t kind = 0, length = 0; kind < LOSS_KIND_COUNT; kind++)
		if (totals[kind])
			length += (size_t)snprintf(list + length, sizeof list - length,
						   "%s%" PRIu32 " %s%s %s", length ? ", " : "",
						   totals[kind], phrases[kind][0],
						   totals[kind] == 1 ? "" : "s", phrases[kind][1]);
	error_format(summary, "%s (first: %s)", list, sorted[0].detail);
}

bool losses_report(const struct losses *losses, const char *path, bool verbose, bool strict,
		   struct error *err)
{
	const uint32_t count = intern_count(&losses->records);
	struct error summary;

	if (!count)
		return true;
	SCOPED struct loss *sorted = NEW(struct loss, count);

	for (uint32_t i = 0; i < count; i++) {
		const struct record *record = (const void *)intern_get(&losses->records, i)->data;

		sorted[i] = (struct loss){record->kind, string_text(losses->strings, record->unit),
					  string_text(losses->strings, record->detail)};
	}
	sort(sorted, count, sizeof *sorted, compare_losses);
	for (uint32_t i = 0; verbose && i < count; i++)
		report("%s: %s", *sorted[i].unit ? sorted[i].unit : path, sorted[i].detail);
	summarise(sorted, count, &summary);
	const char *hint = verbose ? "" : "; -v lists each loss";

	if (strict)
		return error_set(err, "%s: --strict: %s%s", path, summary.message, hint);
	report("%s: warning: %s%s", path, summary.message, hint);
	return true;
}
