#include "tools/cli/run_report.h"

#include <inttypes.h>

#include "tools/cli/messages.h"

/* A loss that a header brings to many units counts once. */
static void summarise(const struct loss *sorted, uint32_t count, struct error *summary)
{
	static const char *const phrases[LOSS_KIND_COUNT][2] = {
		[LOSS_ENUMERATOR] = {"enumerator", "left out"},
		[LOSS_TYPE] = {"type", "approximated"},
		[LOSS_SYMBOL] = {"symbol", "left untyped"},
		[LOSS_AMBIGUOUS] = {"symbol", "ambiguous"},
		[LOSS_PROTOTYPE] = {"prototype", "withheld"},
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

bool report_losses(const loss_list *losses, const char *path, const char *listing_option,
		   bool strict, struct error *err)
{
	SCOPED char *hint = listing_option ? text_format("; %s lists each loss", listing_option)
					   : text_format("%s", "");
	struct error summary;

	EACH (loss, losses)
		if (!listing_option)
			report("%s: %s", *loss->unit ? loss->unit : path, loss->detail);
	summarise(losses->items, losses->count, &summary);
	if (strict)
		return error_set(err, "%s: --strict: %s%s", path, summary.message, hint);
	report("%s: warning: %s%s", path, summary.message, hint);
	return true;
}
