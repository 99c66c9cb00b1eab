#include "merge/bind/binder.h"

static void append(struct buckets *buckets, bucket_id *id, candidate_id candidate)
{
	vec_extend(&buckets->all, 1);
	vec_extend(&buckets->links, 1);
	const uint32_t link = buckets->links.count;

	vec_push(&buckets->links, {candidate, 0});
	if (!*id) {
		*id = buckets->all.count;
		vec_push(&buckets->all, {.first = link, .last = link});
		return;
	}
	struct bucket *bucket = &buckets->all.items[*id];

	buckets->links.items[bucket->last].next = link;
	bucket->last = link;
}

void buckets_put(struct buckets *buckets, uint64_t key, candidate_id candidate)
{
	append(buckets, map_at(&buckets->by_key, key), candidate);
}

static uint64_t value_of(const struct buckets *buckets, uint32_t link, enum bucket_split split)
{
	const struct candidate *candidate =
		candidate_at(buckets->binder, buckets->links.items[link].candidate);

	return split == SPLIT_BY_SIZE ? candidate->symbol->size : candidate->unit;
}

bucket_id buckets_part(struct buckets *buckets, bucket_id id, enum bucket_split split,
		       uint64_t value)
{
	if (!id)
		return NO_BUCKET;
	const struct bucket bucket = buckets->all.items[id];
	const uint32_t key = 2 * id + split;

	if (bucket.first == bucket.last)
		return value_of(buckets, bucket.first, split) == value ? id : NO_BUCKET;
	buckets->all.items[id].is_split[split] = true;
	for (uint32_t link = bucket.first; link && !bucket.is_split[split];
	     link = buckets->links.items[link].next)
		append(buckets,
		       symbol_index_at(&buckets->parts, key, value_of(buckets, link, split)),
		       buckets->links.items[link].candidate);
	return symbol_index_get(&buckets->parts, key, value);
}

void buckets_free(struct buckets *buckets)
{
	map_free(&buckets->by_key);
	symbol_index_free(&buckets->parts);
	vec_free(&buckets->all);
	vec_free(&buckets->links);
}
