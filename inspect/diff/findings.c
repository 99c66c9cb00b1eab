#include "inspect/diff/diff.h"

#include "common/base/text.h"
#include "inspect/diff/compare.h"

/* Each change may reach every symbol. Once the steps run out, a search only looks nearby. */
enum { SEARCH_STEPS = 1 << 26, NEARBY_STEPS = 256, MAX_TITLE = 240 };

/* What the report calls a pair: its own name, or the way to it from a named thing. */
struct label {
	string_id title;
	enum subject subject;
};

struct tracer {
	const struct diff *diff;
	const struct comparison *comparison;
	const struct strings *strings;
	finding_list *findings;
	struct map by_text;   /* to 1 + a finding */
	struct label *labels; /* by pair; set once it has been traced */
	index_list queue;
	/* The symbols of each pair, as chains of 1 + a mismatch. */
	uint32_t *first_symbol, *next_symbol;
	uint32_t *visits; /* by pair: 1 + the last finding that it was searched for */
	uint64_t steps_left;
};

static bool is_symbol(const struct item *item)
{
	return item->category == CATEGORY_FUNCTION || item->category == CATEGORY_OBJECT;
}

static struct label label_item(const struct tracer *tracer, const struct item *item)
{
	const enum subject subject = subject_of(item->category);

	if (subject == SUBJECT_TYPES)
		return (struct label){
			string_intern(tracer->strings,
				      describe_type(tracer->diff->sides[item->side], item->type)),
			subject};
	return (struct label){text_intern(tracer->strings, "%s %s", subject_name(subject),
					  text_shown(tracer->strings, item->name)),
			      subject};
}

static struct label label_link(const struct tracer *tracer, struct label from,
			       const struct link *link)
{
	const struct types *types = tracer->diff->sides[SIDE_OLD];
	const type_id id = comparison_pair(tracer->comparison, link->to)->types[SIDE_OLD];

	if (types_get(types, id)->name)
		return (struct label){string_intern(tracer->strings, describe_type(types, id)),
				      SUBJECT_TYPES};
	if (link->member && string_length(tracer->strings, from.title) < MAX_TITLE)
		from.title = text_intern(tracer->strings, "%s.%s",
					 string_text(tracer->strings, from.title),
					 text_shown(tracer->strings, link->member));
	return from;
}

/* Copies of a type in several dictionaries, changed in the same way, are one finding. */
static void add_changes(struct tracer *tracer, uint32_t index, struct label label,
			const struct mismatch *mismatch)
{
	const struct pair *pair = comparison_pair(tracer->comparison, index);
	SCOPED struct buffer text = {0};

	text_append(&text, string_text(tracer->strings, label.title));
	for (uint32_t i = 0; i < pair->change_count; i++)
		text_append(&text,
			    describe_change(
				    tracer->comparison,
				    &tracer->comparison->changes.items[pair->first_change + i]));
	uint32_t *known = map_at(&tracer->by_text, string_intern(tracer->strings, text_of(&text)));

	if (!*known) {
		vec_push(tracer->findings,
			 {.subject = label.subject, .title = label.title, .mismatch = mismatch});
		*known = tracer->findings->count;
	}
	vec_push(&tracer->findings->items[*known - 1].pairs, index);
}

/* Whether the changes are in how a symbol is declared, and not inside a type that it has. */
static bool is_declaration_change(const struct tracer *tracer, const struct mismatch *mismatch)
{
	const struct pair *pair = comparison_pair(tracer->comparison, mismatch->item.pair);
	const struct side_facts *facts = tracer->comparison->facts;

	return is_symbol(&mismatch->item) &&
	       facts[SIDE_OLD].spellings[pair->types[SIDE_OLD]] !=
		       facts[SIDE_NEW].spellings[pair->types[SIDE_NEW]];
}

static void enqueue(struct tracer *tracer, uint32_t index, struct label label)
{
	tracer->labels[index] = label;
	vec_push(&tracer->queue, index);
}

static void trace_mismatch(struct tracer *tracer, const struct mismatch *mismatch)
{
	const struct comparison *comparison = tracer->comparison;
	const struct label label = label_item(tracer, &mismatch->item);
	const uint32_t root = mismatch->item.pair;
	const bool is_own = is_declaration_change(tracer, mismatch);

	if (is_own)
		add_changes(tracer, root, label, mismatch);
	if (tracer->labels[root].title)
		return;
	tracer->queue.count = 0;
	enqueue(tracer, root,
		is_own ? label : label_link(tracer, label, &(struct link){.to = root}));
	for (uint32_t next = 0; next < tracer->queue.count; next++) {
		const uint32_t index = tracer->queue.items[next];
		const struct pair *pair = comparison_pair(comparison, index);

		if (pair->change_count && (next || !is_own))
			add_changes(tracer, index, tracer->labels[index], NULL);
		for (uint32_t i = 0; i < pair->link_count; i++) {
			const struct link *link = &comparison->links.items[pair->first_link + i];

			if (comparison_pair(comparison, link->to)->differs &&
			    !tracer->labels[link->to].title)
				enqueue(tracer, link->to,
					label_link(tracer, tracer->labels[index], link));
		}
	}
}

/* The variants of a name that came or went together are one finding. */
static void add_lone(struct tracer *tracer, const struct mismatch *mismatch)
{
	const struct label label = label_item(tracer, &mismatch->item);

	if (!(*map_at(&tracer->by_text, map_pair(mismatch->fate, label.title)))++)
		vec_push(tracer->findings, {.subject = label.subject,
					    .fate = mismatch->fate,
					    .title = label.title,
					    .mismatch = mismatch});
}

static void visit(struct tracer *tracer, uint32_t pair, uint32_t search)
{
	if (tracer->visits[pair] != search)
		vec_push(&tracer->queue, pair);
	tracer->visits[pair] = search;
}

static void find_symbols(struct tracer *tracer, uint32_t index, uint32_t max_symbols)
{
	const struct comparison *comparison = tracer->comparison;
	struct finding *finding = &tracer->findings->items[index];
	const uint64_t limit = tracer->steps_left + NEARBY_STEPS;
	uint64_t steps = 0;

	tracer->queue.count = 0;
	EACH (pair, &finding->pairs)
		visit(tracer, *pair, index + 1);
	for (uint32_t next = 0; next < tracer->queue.count && steps < limit; next++) {
		const uint32_t pair = tracer->queue.items[next];

		for (uint32_t at = tracer->first_symbol[pair]; at && ++steps < limit;
		     at = tracer->next_symbol[at - 1])
			if (finding->symbol_count++ < max_symbols)
				vec_push(&finding->symbols, at - 1);
		for (uint32_t at = comparison_pair(comparison, pair)->first_referrer;
		     at && ++steps < limit; at = comparison->links.items[at].next_referrer)
			visit(tracer, comparison->links.items[at].from, index + 1);
	}
	finding->is_count_exact = steps < limit;
	tracer->steps_left -= MIN(steps, tracer->steps_left);
}

static void find_all_symbols(struct tracer *tracer, uint32_t max_symbols)
{
	const struct diff *diff = tracer->diff;
	SCOPED uint32_t *first_symbol = NEW(uint32_t, tracer->comparison->pairs.count);
	SCOPED uint32_t *next_symbol = NEW(uint32_t, diff->mismatches.count);
	SCOPED uint32_t *visits = NEW(uint32_t, tracer->comparison->pairs.count);

	tracer->first_symbol = first_symbol;
	tracer->next_symbol = next_symbol;
	tracer->visits = visits;
	for (uint32_t i = diff->mismatches.count; i-- > 0;) {
		const struct item *item = &diff->mismatches.items[i].item;

		if (item->pair && is_symbol(item)) {
			next_symbol[i] = first_symbol[item->pair];
			first_symbol[item->pair] = i + 1;
		}
	}
	for (uint32_t i = 0; i < tracer->findings->count; i++) {
		tracer->findings->items[i].is_count_exact = true;
		if (!tracer->findings->items[i].mismatch)
			find_symbols(tracer, i, max_symbols);
	}
}

void findings_trace(finding_list *findings, const struct diff *diff, uint32_t max_symbols)
{
	SCOPED struct label *labels = NEW(struct label, diff->comparison.pairs.count);
	struct tracer tracer = {.diff = diff,
				.comparison = &diff->comparison,
				.strings = diff->sides[SIDE_OLD]->strings,
				.findings = findings,
				.labels = labels,
				.steps_left = SEARCH_STEPS};

	EACH (mismatch, &diff->mismatches) {
		if (mismatch->fate == FATE_CHANGED)
			trace_mismatch(&tracer, mismatch);
		else
			add_lone(&tracer, mismatch);
	}
	find_all_symbols(&tracer, max_symbols);
	map_free(&tracer.by_text);
	vec_free(&tracer.queue);
}

void findings_free(finding_list *findings)
{
	EACH (finding, findings) {
		vec_free(&finding->pairs);
		vec_free(&finding->symbols);
	}
	vec_free(findings);
}
