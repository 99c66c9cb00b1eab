#include "merge/rewrite.h"
#include "merge/state.h"

struct merger *merger_new(const struct merge_request *request)
{
	struct merger *merger = NEW(struct merger, 1);

	merger->request = *request;
	lowering_init(&merger->lowering, request->strings, request->settings->target);
	merger->lowering.keeps = *settings_keeps(request->settings);
	if (request->base && request->settings->target.format->dialect.obeys_verifier)
		lowering_follow_base(&merger->lowering, request->base);
	merger->lowering.extends_cpu = settings_extend_cpu(request->settings);
	shapes_init(&merger->shapes);
	intern_init(&merger->known);
	graph_reset(&merger->base);
	merger->workers = NEW(struct merge_worker, request->team.size);
	for (uint32_t i = 0; i < request->team.size; i++) {
		struct shaper *shaper = &merger->workers[i].shaper;

		shaper->shapes = shaper->list.shapes = &merger->shapes;
		shaper->strings = request->strings;
		shaper->list.keeps_all_types = request->settings->target.format->keeps.all_types;
		shaper->list.lists_all_unnamed = request->settings->share_duplicated;
	}
	return merger;
}

static void free_record(struct unit_record *record)
{
	vec_free(&record->held);
	vec_free(&record->roots);
	vec_free(&record->symbols);
}

void merger_free(struct merger *merger)
{
	for (uint32_t i = 0; i < merger->request.team.size; i++) {
		struct merge_worker *worker = &merger->workers[i];

		shaper_free(&worker->shaper);
		vec_free(&worker->scope.slots);
		EACH (record, &worker->units)
			free_record(record);
		vec_free(&worker->units);
	}
	EACH (record, &merger->units)
		free_record(record);
	EACH (symbol, &merger->derived_symbols)
		free(*symbol);
	vec_free(&merger->derived_symbols);
	lowering_free(&merger->lowering);
	intern_free(&merger->shapes);
	intern_free(&merger->known);
	graph_free(&merger->base);
	graph_free(&merger->graph);
	vec_free(&merger->units);
	vec_free(&merger->groups);
	map_free(&merger->named_groups);
	vec_free(&merger->bindings);
	vec_free(&merger->nodes);
	vec_free(&merger->roots);
	free(merger->workers);
	free(merger->facts);
	free(merger);
}

/* What a variable is made of, under its typedefs and array bounds. */
static type_id element_of(struct gauge *gauge, type_id id)
{
	enum { MAX_RANK = 64 };

	id = gauge_resolve(gauge, id);
	for (int rank = 0; rank < MAX_RANK && graph_type(gauge->graph, id)->kind == KIND_ARRAY;
	     rank++)
		id = gauge_resolve(gauge, graph_type(gauge->graph, id)->ref);
	return kind_is_record(graph_type(gauge->graph, id)->kind) ? id : NO_TYPE;
}

static void record_unit(const struct merger *merger, struct shaper *shaper, const struct unit *unit,
			struct unit_record *record)
{
	struct gauge gauge = {.graph = &unit->graph,
			      .pointer_size = merger->request.settings->target.pointer_size};

	vec_assign(&record->held, &shaper->list.held);
	if (!unit->symbols.count || unit->role == UNIT_BASE)
		return;
	vec_assign(&record->symbols, &unit->symbols);
	EACH (symbol, &record->symbols) {
		const shape_id referenced = shaper->types.items[symbol->type].referenced_as;

		/*
		 * An initialiser may fill a flexible array, which the type's size does not count.
		 */
		if (symbol->kind == SYMBOL_DATA && !symbol->size_is_exact) {
			symbol->size = gauge_size(&gauge, symbol->type);
			symbol->is_open_ended = shape_list_is_open_ended(&shaper->list, referenced);
		}
		if (symbol->kind == SYMBOL_DATA && unit->role != UNIT_COMPILED)
			symbol->origin =
				shaper->types.items[element_of(&gauge, symbol->type)].shape;
		symbol->type = referenced;
	}
	gauge_free(&gauge);
}

bool merger_add(struct merger *merger, uint32_t image, struct unit *unit, uint32_t worker_number,
		struct error *err)
{
	struct merge_worker *worker = merger_worker(merger, worker_number);
	struct unit_record record = {.name = unit->name,
				     .folder = unit->folder,
				     .is_nameless = unit->is_nameless,
				     .repeat_count = unit->repeats.count,
				     .type_count = unit->role == UNIT_COMPILED
							   ? unit->described_types
							   : unit->graph.types.count - 1,
				     .role = unit->role,
				     .image = image};

	lower_unit(&merger->lowering, unit,
		   unit->role == UNIT_BASE ? NULL : merger->request.losses);
	record.char_sign = unit->char_sign;
	if (unit->role == UNIT_BASE)
		base_take(merger, &unit->graph);
	else if (merger->request.settings->reverse_dimensions)
		reverse_dimensions(unit);
	if (!shape_unit(&worker->shaper, unit, err))
		return unit->is_nameless
			       ? false
			       : error_wrap(err, "unit %s",
					    string_text(merger->request.strings, unit->name));
	if (unit->role == UNIT_BASE)
		base_list_types(&worker->shaper);
	if (unit->role == UNIT_COMPILED && !merger->request.settings->reverse_dimensions)
		shaper_report_shapes(&worker->shaper, unit);
	record_unit(merger, &worker->shaper, unit, &record);
	vec_push(&worker->units, record);
	return true;
}

bool merger_add_base(struct merger *merger, struct unit *unit, type_id limit, struct error *err)
{
	merger->base_limit = limit;
	return merger_add(merger, 0, unit, merger->request.team.first, err);
}

/* Tags hide these cycles from the shaper. */
static bool reject_value_cycles(const struct merger *merger, struct error *err)
{
	const struct strings *strings = merger->request.strings;
	SCOPED index_list order = {0};
	const node_id node = graph_order(&merger->graph, EDGES_BY_VALUE, &order);

	if (!node)
		return true;
	const struct type *type = graph_type(&merger->graph, node);

	return error_set(
		err, "unit %s: '%s%s' contains itself, a reference cycle that C cannot have",
		string_text(strings, merger->units.items[merger->nodes.items[node].unit].name),
		type_keyword(type), string_text(strings, type->name));
}

static void report_mixed_chars(const struct merger *merger)
{
	bool is_present[CHAR_UNSIGNED + 1] = {0};

	EACH (unit, &merger->units)
		is_present[unit->char_sign] = true;
	if (is_present[CHAR_SIGNED] && is_present[CHAR_UNSIGNED])
		losses_add(merger->request.losses, LOSS_TYPE, NO_NAME,
			   "`char` is signed in some units and unsigned in others, and the format "
			   "has one");
}

struct decisions {
	struct merger *merger;
	struct merge_summary *summary;
	struct team type_team;
};

static void decide(void *context, uint32_t task, uint32_t worker)
{
	const struct decisions *decisions = context;

	(void)worker;
	if (task == 0) {
		bind_symbols(decisions->merger, &decisions->summary->ledger);
		if (decisions->merger->request.settings->target.format->is_for_tracers)
			select_bindings(decisions->merger, &decisions->summary->ledger);
	} else {
		choose_definitions(decisions->merger, decisions->type_team, decisions->summary);
		mark_private_shapes(decisions->merger, decisions->type_team);
		pick_roots(decisions->merger);
	}
}

/* Neither needs the other, so one thread binds symbols while the rest work on types. */
static void decide_types_and_symbols(struct merger *merger, struct merge_summary *summary)
{
	const struct team team = merger->request.team;
	struct decisions decisions = {merger, summary, {team.first, MAX(team.size - 1, 1U)}};

	parallel_each(merger->units.count > 1 ? team : team_of_one(team.first), 2, decide,
		      &decisions);
}

/* Whole lists are a good part of the peak, and this thread cannot reuse what others allocated. */
static void drop_lists(struct merger *merger, const struct merge_summary *summary)
{
	EACH (unit, &merger->units) {
		vec_free(&unit->held);
		vec_free(&unit->roots);
	}
	if (merger->request.team.size > 1 && merger->units.count > 1 && !summary->repeats)
		memory_trim();
}

bool merger_finish(struct merger *merger, struct family *family, struct merge_summary *summary,
		   struct error *err)
{
	*summary = (struct merge_summary){0};
	gather_units(merger, summary);
	report_mixed_chars(merger);
	decide_types_and_symbols(merger, summary);
	expand_graph(merger);
	drop_lists(merger, summary);
	if (!reject_value_cycles(merger, err))
		return false;
	fold_graph(merger);
	group_symbols(merger);
	assemble_family(merger, family);
	if (merger->request.settings->target.format->dialect.obeys_verifier)
		lower_merged_btf(&merger->lowering, &family->graph, merger->base.types.count,
				 merger->request.losses);
	return true;
}
