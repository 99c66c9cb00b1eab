#include "tools/cli/run_report.h"

#include <inttypes.h>

#include "tools/cli/messages.h"

static int compare_conflicts(const void *left, const void *right)
{
	const struct conflict *a = left, *b = right;
	const int order = strcmp(a->name, b->name);

	return order ? order : strcmp(a->keyword, b->keyword);
}

static void print_conflict(FILE *stream, const struct conflict *conflict)
{
	fprintf(stream, "    %s", conflict->keyword);
	print_escaped(stream, conflict->name);
	fprintf(stream, ": %" PRIu32 " definitions\n", conflict->variants);
}

static void print_ledger(FILE *stream, const struct ledger *ledger)
{
	static const char *const symbols[SYMBOL_CLASS_COUNT] = {
		[SYMBOL_TYPED] = "typed",
		[SYMBOL_GENERATED] = "made by the compiler, or local to a function",
		[SYMBOL_INDIRECT] = "indirect, and not declared",
		[SYMBOL_FOREIGN] = "with no C behind them in the debug data",
		[SYMBOL_SLOTLESS] = "of a sort that this format does not list",
		[SYMBOL_LOST] = "lost",
	};
	static const char *const definitions[DEFINITION_CLASS_COUNT] = {
		[DEFINITION_BOUND] = "bound",
		[DEFINITION_REMADE] = "cloned or remade by the compiler",
		[DEFINITION_DISCARDED] = "discarded by the linker",
		[DEFINITION_UNNAMED] = "overridden, or without a symbol",
		[DEFINITION_LOST] = "lost",
	};

	fprintf(stream, "  ledger:       %" PRIu32 " symbols\n", ledger->symbol_total);
	for (enum symbol_class class = 0; class < SYMBOL_CLASS_COUNT; class ++)
		fprintf(stream, "    %10" PRIu32 "  %s\n", (uint32_t)ledger->symbols[class],
			symbols[class]);
	fprintf(stream, "                %" PRIu32 " definitions\n", ledger->definition_total);
	for (enum definition_class class = 0; class < DEFINITION_CLASS_COUNT; class ++)
		fprintf(stream, "    %10" PRIu32 "  %s\n", ledger->definitions[class],
			definitions[class]);
}

void stats_print(struct run *run)
{
	FILE *stream = path_shares_stdout(run->output) ? stderr : stdout;
	static const char *const stages[STAGE_COUNT] = {"open", "read", "merge", "encode", "write"};
	const struct stats *stats = &run->stats;
	const struct family *family = &run->family;
	struct merge_summary *merged = &run->merged;
	const uint32_t typed = merged->ledger.symbols[SYMBOL_TYPED];
	uint64_t types = 0;

	EACH (dict, &family->dicts)
		types += dict->count;
	vec_sort(&merged->conflicts, compare_conflicts);
	flockfile(stream);
	print_escaped(stream, run->output);
	fprintf(stream, ":\n");
	fprintf(stream, "  units:        %" PRIu32 " read, %" PRIu32 " skipped as not C\n",
		merged->units, stats->other_units);
	fprintf(stream,
		"  types:        %" PRIu64 " in, %" PRIu64 " out, %" PRIu64
		" of them in children\n",
		merged->types_in, types, types - family->dicts.items[0].count);
	fprintf(stream, "  repeats:      %" PRIu64 " types that an earlier unit had\n",
		merged->repeats);
	fprintf(stream, "  symbols:      %" PRIu32 " typed, %" PRIu32 " not described\n", typed,
		merged->ledger.symbol_total - typed);
	print_ledger(stream, &merged->ledger);
	fprintf(stream, "  dictionaries: %" PRIu32 "\n", family->dicts.count);
	fprintf(stream, "  bytes:        %" PRIu64 " in, %" PRIu64 " out\n", stats->bytes_in,
		stats->bytes_out);
	fprintf(stream, "  seconds:     ");
	for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
		fprintf(stream, " %.3f %s%s", stats->seconds[stage], stages[stage],
			stage + 1 < STAGE_COUNT ? "," : "\n");
	fprintf(stream, "  conflicts:    %" PRIu32 "\n", merged->conflicts.count);
	EACH (conflict, &merged->conflicts)
		print_conflict(stream, conflict);
	funlockfile(stream);
}
