#include "tools/cli/stats.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/process.h"

void stats_start(struct stats *stats)
{
	*stats = (struct stats){.lap_start = process_seconds()};
}

void stats_lap(struct stats *stats, enum stage stage)
{
	const double now = process_seconds();

	stats->seconds[stage] += now - stats->lap_start;
	stats->lap_start = now;
}

static int compare_conflicts(const void *left, const void *right)
{
	const struct conflict *a = left, *b = right;
	const int order = strcmp(a->name, b->name);

	return order ? order : strcmp(a->keyword, b->keyword);
}

static void print_conflict(const struct conflict *conflict)
{
	printf("    %s", conflict->keyword);
	for (const char *at = conflict->name; *at; at++)
		putchar((unsigned char)*at < ' ' || *at == 0x7f ? '?' : *at);
	printf(": %" PRIu32 " definitions\n", conflict->variants);
}

static void print_ledger(const struct ledger *ledger)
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

	printf("  ledger:       %" PRIu32 " symbols\n", ledger->symbol_total);
	for (enum symbol_class class = 0; class < SYMBOL_CLASS_COUNT; class ++)
		printf("    %10" PRIu32 "  %s\n", (uint32_t)ledger->symbols[class], symbols[class]);
	printf("                %" PRIu32 " definitions\n", ledger->definition_total);
	for (enum definition_class class = 0; class < DEFINITION_CLASS_COUNT; class ++)
		printf("    %10" PRIu32 "  %s\n", ledger->definitions[class], definitions[class]);
}

void stats_print(struct stats *stats, const char *path, const struct family *family)
{
	static const char *const stages[STAGE_COUNT] = {"open", "read", "merge", "encode", "write"};
	struct merge_summary *merged = &stats->merged;
	const uint32_t typed = merged->ledger.symbols[SYMBOL_TYPED];
	uint64_t types = 0;

	EACH (dict, &family->dicts)
		types += dict->count;
	vec_sort(&merged->conflicts, compare_conflicts);
	flockfile(stdout);
	printf("%s:\n", path);
	printf("  units:        %" PRIu32 " read, %" PRIu32 " skipped as not C\n", merged->units,
	       stats->other_units);
	printf("  types:        %" PRIu64 " in, %" PRIu64 " out, %" PRIu64 " of them in children\n",
	       merged->types_in, types, types - family->dicts.items[0].count);
	printf("  symbols:      %" PRIu32 " typed, %" PRIu32 " not described\n", typed,
	       merged->ledger.symbol_total - typed);
	print_ledger(&merged->ledger);
	printf("  dictionaries: %" PRIu32 "\n", family->dicts.count);
	printf("  bytes:        %" PRIu64 " in, %" PRIu64 " out\n", stats->bytes_in,
	       stats->bytes_out);
	printf("  seconds:     ");
	for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
		printf(" %.3f %s%s", stats->seconds[stage], stages[stage],
		       stage + 1 < STAGE_COUNT ? "," : "\n");
	printf("  conflicts:    %" PRIu32 "\n", merged->conflicts.count);
	EACH (conflict, &merged->conflicts)
		print_conflict(conflict);
	funlockfile(stdout);
}
