/*
 * This is the minimisation of an automaton whose states are types and whose letters are edge
 * numbers, by the method of Valmari and Lehtinen. Types start in blocks by their own fields, and
 * edges in bundles by their number. A bundle splits the blocks by who has such an edge; a block
 * splits the bundles by who leads into it. Only the smaller half of a split is visited again.
 */
#include "merge/rewrite.h"

#include "common/base/buffer.h"
#include "common/base/map.h"

/* A partition of the numbers below some count, where each set is a range of `elements`. */
struct partition {
	uint32_t *elements;
	struct element {
		uint32_t position, set;
	} * places;
	struct set {
		uint32_t first, end;
		uint32_t marked; /* these are at the front */
	} * sets;
	uint32_t set_count;
	index_list touched;
};

/* Each label below `label_count` is used at least once. */
static void partition_init(struct partition *partition, const uint32_t *labels, uint32_t count,
			   uint32_t label_count)
{
	*partition = (struct partition){.elements = NEW(uint32_t, count),
					.places = NEW(struct element, count),
					.sets = NEW(struct set, count),
					.set_count = label_count};
	struct set *sets = partition->sets;

	for (uint32_t i = 0; i < count; i++)
		sets[labels[i]].end++;
	for (uint32_t set = 0, first = 0; set < label_count; set++) {
		const uint32_t size = sets[set].end;

		sets[set].first = sets[set].end = first;
		first += size;
	}
	for (uint32_t i = 0; i < count; i++) {
		partition->places[i] = (struct element){sets[labels[i]].end, labels[i]};
		partition->elements[sets[labels[i]].end++] = i;
	}
}

static void partition_free(struct partition *partition)
{
	free(partition->elements);
	free(partition->places);
	free(partition->sets);
	vec_free(&partition->touched);
}

/* At most once for an element between splits. */
static inline void mark(struct partition *partition, uint32_t element)
{
	struct element *place = &partition->places[element];
	struct set *set = &partition->sets[place->set];

	if (set->end - set->first == 1)
		return;
	const uint32_t front = set->first + set->marked;
	const uint32_t displaced = partition->elements[front];

	partition->elements[place->position] = displaced;
	partition->places[displaced].position = place->position;
	partition->elements[front] = element;
	place->position = front;
	if (set->marked++ == 0)
		vec_push(&partition->touched, place->set);
}

/* Parts the marked from the unmarked; the smaller part becomes a new set. */
static void split(struct partition *partition)
{
	while (partition->touched.count) {
		struct set *set = &partition->sets[vec_pop(&partition->touched)];
		const uint32_t middle = set->first + set->marked;
		struct set part = {middle, set->end, 0};

		set->marked = 0;
		if (middle == set->end)
			continue;
		if (middle - set->first <= set->end - middle) {
			part = (struct set){set->first, middle, 0};
			set->first = middle;
		} else {
			set->end = middle;
		}
		for (uint32_t i = part.first; i < part.end; i++)
			partition->places[partition->elements[i]].set = partition->set_count;
		partition->sets[partition->set_count++] = part;
	}
}

static uint64_t digest_of(const struct graph *graph, const uint64_t *digests, type_id id)
{
	return digests ? digests[id] : type_name_key(graph_type(graph, id));
}

/* Numbers the types by their own fields. Returns how many labels there are. */
static uint32_t label_types(const struct graph *graph, const uint64_t *digests, uint32_t *labels)
{
	SCOPED struct map first_with = {0};
	SCOPED bool *has_equal = NEW(bool, graph->types.count);
	struct intern_pool pool;
	SCOPED struct buffer fields = {0};
	SCOPED index_list label_of = {0};
	uint32_t count = 1; /* NO_TYPE has label 0 */

	intern_init(&pool);
	vec_reserve(&label_of, 1);
	map_reserve(&first_with, graph->types.count);
	for (type_id id = 1; id < graph->types.count; id++) {
		type_id *first = map_at(&first_with, digest_of(graph, digests, id));

		if (*first)
			has_equal[id] = has_equal[*first] = true;
		*first = id;
	}
	for (type_id id = 1; id < graph->types.count; id++) {
		struct type type = *graph_type(graph, id);
		const struct member *members = graph_members(graph, &type);

		if (!has_equal[id]) {
			labels[id] = count++;
			continue;
		}
		type.ref = type.first = 0;
		fields.size = 0;
		buffer_append(&fields, &type, sizeof type);
		for (uint32_t i = 0; i < type.count; i++)
			buffer_append(&fields, &members[i], offsetof(struct member, type));
		const uint32_t distinct = intern(&pool, fields.data, fields.size);

		if (distinct == label_of.count)
			vec_push(&label_of, count++);
		labels[id] = label_of.items[distinct];
	}
	intern_free(&pool);
	return count;
}

struct edges {
	index_list sources, targets, numbers;
	uint32_t number_count;
	uint32_t *incoming_first, *incoming; /* by target */
};

/* A type that is alone in its block cannot be split, so its edges do not matter. */
static void collect_edges(struct edges *edges, const struct graph *graph,
			  const struct partition *blocks)
{
	for (type_id id = 1; id < graph->types.count; id++) {
		const struct set *block = &blocks->sets[blocks->places[id].set];
		const uint32_t count = type_edge_count(graph_type(graph, id));

		for (uint32_t edge = 0; block->end - block->first > 1 && edge < count; edge++) {
			vec_push(&edges->sources, id);
			vec_push(&edges->targets, *graph_edge(graph, id, edge));
			vec_push(&edges->numbers, edge);
			edges->number_count = MAX(edges->number_count, edge + 1);
		}
	}
	edges->incoming_first = NEW(uint32_t, (size_t)graph->types.count + 2);
	edges->incoming = NEW(uint32_t, edges->targets.count);
	EACH (target, &edges->targets)
		edges->incoming_first[*target + 2]++;
	for (type_id id = 0; id < graph->types.count; id++)
		edges->incoming_first[id + 2] += edges->incoming_first[id + 1];
	for (uint32_t edge = 0; edge < edges->targets.count; edge++)
		edges->incoming[edges->incoming_first[edges->targets.items[edge] + 1]++] = edge;
}

static void split_until_stable(struct partition *blocks, struct partition *bundles,
			       const struct edges *edges)
{
	for (uint32_t block = 1, bundle = 0; bundle < bundles->set_count; bundle++) {
		for (uint32_t i = bundles->sets[bundle].first; i < bundles->sets[bundle].end; i++)
			mark(blocks, edges->sources.items[bundles->elements[i]]);
		split(blocks);
		for (; block < blocks->set_count; block++) {
			for (uint32_t i = blocks->sets[block].first; i < blocks->sets[block].end;
			     i++) {
				const uint32_t *range = &edges->incoming_first[blocks->elements[i]];

				for (uint32_t j = range[0]; j < range[1]; j++)
					mark(bundles, edges->incoming[j]);
			}
			split(bundles);
		}
	}
}

type_id *refine(const struct graph *graph, const uint64_t *digests)
{
	const uint32_t count = graph->types.count;
	uint32_t *labels = NEW(uint32_t, count);
	struct partition blocks, bundles;
	struct edges edges = {0};

	const uint32_t label_count = label_types(graph, digests, labels);

	if (label_count == count)
		return labels; /* each type is its own label */
	partition_init(&blocks, labels, count, label_count);
	collect_edges(&edges, graph, &blocks);
	partition_init(&bundles, edges.numbers.items, edges.numbers.count, edges.number_count);
	split_until_stable(&blocks, &bundles, &edges);

	SCOPED type_id *lowest = NEW(type_id, blocks.set_count);
	type_id *first_alike = labels;

	for (type_id id = 1; id < count; id++) {
		const uint32_t block = blocks.places[id].set;

		if (!lowest[block])
			lowest[block] = id;
		first_alike[id] = lowest[block];
	}
	partition_free(&blocks);
	partition_free(&bundles);
	vec_free(&edges.sources);
	vec_free(&edges.targets);
	vec_free(&edges.numbers);
	free(edges.incoming_first);
	free(edges.incoming);
	return first_alike;
}
