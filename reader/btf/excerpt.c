#include "reader/btf/excerpt.h"

#include <fnmatch.h>

#include "common/lower/lower.h"
#include "reader/btf/census.h"

/* Each round of the search for users follows at least one more link. */
enum { MAX_ROUNDS = 64 };

/* How much the answer may say of a type. */
enum need {
	NEED_NONE,
	NEED_NAME,   /* it is only spelled, so a struct that has a name can do without members */
	NEED_LAYOUT, /* it is held by value */
	NEED_ALL     /* it was asked about, or is what such a typedef stands for */
};

struct cutter {
	struct btf_census census;
	enum btf_topic topic;
	uint8_t *needs; /* by id */
	/* By id, whether links lead from it to a subject. NULL unless users are sought. */
	bool *leads;
	index_list pending; /* those whose need has grown */
	bool needs_whole;
};

static uint8_t kind_of(const struct btf_record *record)
{
	return btf_kinds[record->kind].in_model;
}

static const char *text_at(const struct cutter *cutter, uint32_t offset)
{
	return (const char *)cutter->census.image->sections[SECTION_STRINGS].data + offset;
}

static void need(struct cutter *cutter, btf_id id, enum need level)
{
	if (!id || cutter->needs[id] >= level)
		return;
	cutter->needs[id] = (uint8_t)level;
	vec_push(&cutter->pending, id);
}

/* ---- The subjects: the types that were asked about ---- */

static inline bool matches(const char *pattern, bool is_glob, const char *text)
{
	return (*pattern == *text && strcmp(pattern, text) == 0) ||
	       (is_glob && fnmatch(pattern, text, 0) == 0);
}

static void take_subject(struct cutter *cutter, btf_id id)
{
	need(cutter, id, NEED_ALL);
	if (cutter->leads)
		cutter->leads[id] = true;
}

static void find_enumerator(struct cutter *cutter, const char *name)
{
	EACH (id, &cutter->census.enums) {
		const struct btf_record record = btf_census_record(&cutter->census, *id);

		for (uint32_t i = 0; i < record.count; i++)
			if (matches(name, false, text_at(cutter, btf_entry(&record, i).name)))
				take_subject(cutter, *id);
	}
}

static void find_subjects(struct cutter *cutter, const char *name)
{
	const struct btf_census *census = &cutter->census;
	const bool is_glob = strpbrk(name, "*?[");
	bool is_defined = false;

	EACH (id, &census->base_types) {
		const char *text = text_at(cutter, btf_census_record(census, *id).name);

		if (matches(name, is_glob, text) || spell_one_base_type(name, text))
			take_subject(cutter, *id);
	}
	EACH (named, &census->names) {
		if (!matches(name, is_glob, text_at(cutter, named->offset)))
			continue;
		take_subject(cutter, named->id);
		is_defined |= btf_census_record(census, named->id).kind != BTF_FWD;
	}
	/* A definition goes before an enumerator, but a blank may make this match a false one. */
	if (!cutter->leads && (!is_defined || strchr(name, ' ')))
		find_enumerator(cutter, name);
}

/* ---- Who uses them ---- */

static bool spread_leads(struct cutter *cutter)
{
	const bool *leads = cutter->leads;
	bool has_spread = false;

	EACH (link, &cutter->census.links) {
		if (leads[link->to] && !leads[link->from]) {
			cutter->leads[link->from] = has_spread = true;
			need(cutter, link->from, NEED_LAYOUT);
		}
	}
	return has_spread;
}

static void find_users(struct cutter *cutter)
{
	for (uint32_t rounds = 0; !cutter->needs_whole && spread_leads(cutter); rounds++)
		cutter->needs_whole = rounds == MAX_ROUNDS;
	EACH (name, &cutter->census.names) {
		const struct btf_record record = btf_census_record(&cutter->census, name->id);
		bool is_user = false;

		for (uint32_t i = 0; kind_is_record(kind_of(&record)) && i < record.count; i++)
			is_user |= cutter->leads[btf_entry(&record, i).type];
		if (is_user)
			need(cutter, record.id, NEED_LAYOUT);
	}
}

/* ---- What those need ---- */

static uint32_t entries_needed(const struct cutter *cutter, const struct btf_record *record)
{
	const bool is_only_named = cutter->needs[record->id] == NEED_NAME &&
				   kind_is_record(kind_of(record)) && record->name;

	if (cutter->topic == TOPIC_SIZES && !kind_is_record(kind_of(record)))
		return 0;
	return is_only_named ? 0 : btf_entry_count(record);
}

/* Void, where only the record's size counts and that does not depend on its target. */
static btf_id target_needed(const struct cutter *cutter, const struct btf_record *record)
{
	return cutter->topic == TOPIC_SIZES && record->kind == BTF_PTR ? 0 : btf_target(record);
}

static bool keeps_entry(const struct cutter *cutter, const struct btf_record *record, btf_id type)
{
	return !cutter->leads || !kind_is_record(kind_of(record)) || cutter->leads[type];
}

/* Whether the record is sure to mean in an excerpt what it does in the whole. */
static bool stands_alone(const struct cutter *cutter, const struct btf_record *record)
{
	/* In the old form of a bit-field, a name says what it is part of, which may be an enum. */
	if (record->kind == BTF_INT)
		return btf_integer(record).bits >= 8 * (uint64_t)record->word;
	/* An empty enum is only a declaration unless something holds it. */
	if (kind_of(record) == KIND_ENUM)
		return record->count || cutter->needs[record->id] != NEED_ALL;
	return btf_is_type(record) && (!record->name || *text_at(cutter, record->name));
}

static void need_cited(struct cutter *cutter, const struct btf_record *record)
{
	const enum need level = cutter->needs[record->id];
	const bool holds = kind_holds_by_value(kind_of(record));
	const uint32_t count = kind_of(record) == KIND_ENUM ? 0 : entries_needed(cutter, record);

	cutter->needs_whole |= !stands_alone(cutter, record);
	need(cutter, target_needed(cutter, record), holds ? level : NEED_NAME);
	if (record->kind == BTF_ARRAY)
		need(cutter, btf_data(record, 1), NEED_NAME);
	for (uint32_t i = 0; i < count; i++) {
		const btf_id type = btf_entry(record, i).type;

		if (keeps_entry(cutter, record, type))
			need(cutter, type, holds ? NEED_LAYOUT : NEED_NAME);
	}
}

static void choose_records(struct cutter *cutter, const struct btf_question *question)
{
	/* A raw file's `long` tells the size of a pointer. */
	EACH (id, &cutter->census.base_types)
		need(cutter, *id, NEED_NAME);
	EACH (name, &question->names)
		find_subjects(cutter, *name);
	if (cutter->topic == TOPIC_USERS)
		find_users(cutter);
	for (uint32_t i = 0; cutter->topic == TOPIC_SIZES && i < cutter->census.names.count; i++)
		need(cutter, cutter->census.names.items[i].id, NEED_LAYOUT);
	while (cutter->pending.count) {
		const struct btf_record record =
			btf_census_record(&cutter->census, vec_pop(&cutter->pending));

		need_cited(cutter, &record);
	}
	/* Nothing cites a declaration's tag. */
	EACH (id, &cutter->census.decl_tags)
		if (cutter->needs[btf_census_record(&cutter->census, *id).word])
			cutter->needs[*id] = NEED_NAME;
}

/* ---- Writing them out ---- */

/* Returns how many it wrote. */
static uint32_t put_entries(const struct cutter *cutter, const struct btf_record *record,
			    const btf_id *new_ids, struct buffer *out)
{
	const uint32_t count = entries_needed(cutter, record);
	const uint32_t words = btf_kinds[record->kind].words_per_entry;
	uint32_t written = 0;
	bool follows_kept = false;

	for (uint32_t i = 0; i < count; i++) {
		const struct btf_entry entry = btf_entry(record, i);
		const bool is_kept = keeps_entry(cutter, record, entry.type);

		if (is_kept) {
			buffer_u32(out, cutter->topic == TOPIC_SIZES ? 0 : entry.name);
			buffer_u32(out, kind_of(record) == KIND_ENUM
						? btf_data(record, i * words + 1)
						: new_ids[entry.type]);
			if (words > 2)
				buffer_u32(out, btf_data(record, i * words + 2));
		} else if (follows_kept) {
			/* A blank one still shows where the room of the member before it ends. */
			buffer_u32(out, 0);
			buffer_u32(out, 0);
			buffer_u32(out, (uint32_t)entry.value);
		}
		written += is_kept || follows_kept;
		follows_kept = is_kept;
	}
	return written;
}

static void put_record(const struct cutter *cutter, const struct btf_record *record,
		       const btf_id *new_ids, struct buffer *out)
{
	const struct btf_kind_facts *facts = &btf_kinds[record->kind];

	buffer_u32(out, record->name);
	const size_t info_at = out->size;

	buffer_u32(out, record->info);
	buffer_u32(out, facts->cites ? new_ids[target_needed(cutter, record)] : record->word);
	for (uint32_t i = 0; i < facts->words; i++) {
		const uint32_t word = btf_data(record, i);

		buffer_u32(out, record->kind == BTF_ARRAY && i < 2 ? new_ids[word] : word);
	}
	const uint32_t count = put_entries(cutter, record, new_ids, out);

	store_uint(out->data + info_at, record->info - record->count + count, 4, out->big_endian);
}

static void put_records(const struct cutter *cutter, struct btf_excerpt *excerpt)
{
	const uint32_t count = cutter->census.places.count;
	SCOPED btf_id *new_ids = memory_resize(NULL, count, sizeof *new_ids);

	new_ids[0] = 0;
	vec_push(&excerpt->ids, 0);
	for (btf_id id = 1; id < count; id++) {
		if (!cutter->needs[id])
			continue;
		new_ids[id] = excerpt->ids.count;
		vec_push(&excerpt->ids, id);
	}
	for (uint32_t i = 1; i < excerpt->ids.count; i++) {
		const struct btf_record record =
			btf_census_record(&cutter->census, excerpt->ids.items[i]);

		put_record(cutter, &record, new_ids, &excerpt->types);
	}
}

bool btf_excerpt(struct btf_excerpt *excerpt, const struct dict_image *image,
		 const struct btf_question *question)
{
	struct cutter cutter = {.topic = question->topic};

	*excerpt = (struct btf_excerpt){.types.big_endian = image->big_endian};
	cutter.needs_whole = !btf_census_take(&cutter.census, image, cutter.topic == TOPIC_USERS);
	if (!cutter.needs_whole) {
		cutter.needs = NEW(uint8_t, cutter.census.places.count);
		if (cutter.topic == TOPIC_USERS)
			cutter.leads = NEW(bool, cutter.census.places.count);
		choose_records(&cutter, question);
	}
	if (!cutter.needs_whole) {
		put_records(&cutter, excerpt);
		excerpt->whole_member_count = cutter.census.member_count;
	}
	free(cutter.needs);
	free(cutter.leads);
	vec_free(&cutter.pending);
	btf_census_free(&cutter.census);
	return !cutter.needs_whole;
}

void btf_excerpt_free(struct btf_excerpt *excerpt)
{
	buffer_free(&excerpt->types);
	vec_free(&excerpt->ids);
}
