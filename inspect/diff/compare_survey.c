/* Gives every type its spelling and its hash. */
#include "common/base/hash.h"
#include "inspect/diff/compare.h"

/* Each round lets the hash see through one more struct that has variants. */
enum { HASH_ROUNDS = 6 };

struct surveyor {
	const struct comparison *comparison;
	const struct types *types;
	struct side_facts *facts;
	struct intern_pool *pool;
	index_list words; /* the description that a spelling stands for */
};

/* A spelling is a description's number, above a bit for each qualifier. */
enum { QUALIFIER_BITS = 3, QUALIFIER_MASK = (1 << QUALIFIER_BITS) - 1 };

static void describe_number(struct surveyor *surveyor, uint64_t number)
{
	vec_push(&surveyor->words, (uint32_t)(number >> 32));
	vec_push(&surveyor->words, (uint32_t)number);
}

static void describe(struct surveyor *surveyor, const struct type *type)
{
	const uint32_t *spellings = surveyor->facts->spellings;
	index_list *words = &surveyor->words;
	const bool is_tag = type->name && type_name_space(type) != SPACE_ORDINARY;

	/* Tags share a name space, as in C; FreeBSD's forwards do not say which kind they are. */
	vec_push(words, is_tag ? KIND_FORWARD : type->kind);
	if (type->kind == KIND_INTEGER && surveyor->comparison->ignores_integer_names) {
		describe_number(surveyor, type->flags & TYPE_BIT_FIELD ? 0 : type->size);
		vec_push(words, type->encoding & INTEGER_SIGNED);
	} else if (type->kind == KIND_ARRAY) {
		describe_number(surveyor, type->size);
		vec_push(words, spellings[type->ref] >> QUALIFIER_BITS);
	} else if (type->kind == KIND_POINTER || type->kind == KIND_SLICE) {
		vec_push(words, spellings[type->ref]);
		vec_push(words, type->bits);
	} else if (type->kind == KIND_TYPE_TAG) {
		vec_push(words, spellings[type->ref]);
		vec_push(words, graph_members(&surveyor->types->graph, type)->name);
		vec_push(words, type->flags & TYPE_ATTRIBUTE);
	} else if (type->kind == KIND_FUNCTION) {
		vec_push(words, type->flags & TYPE_VARIADIC);
		vec_push(words, spellings[type->ref]);
		for (uint32_t i = 0; i < type->count; i++)
			vec_push(words,
				 spellings[graph_members(&surveyor->types->graph, type)[i].type]);
	} else if (type->kind != KIND_UNKNOWN) {
		vec_push(words, type->name);
	}
}

/* Producers qualify an array, its elements or both, so the spelling puts it all on the array. */
static void spell_type(struct surveyor *surveyor, type_id id)
{
	const struct type *type = types_get(surveyor->types, id);
	struct side_facts *facts = surveyor->facts;

	if (kind_is_qualifier(type->kind)) {
		facts->cores[id] = facts->cores[type->ref];
		facts->spellings[id] =
			facts->spellings[type->ref] | 1U << (type->kind - KIND_VOLATILE);
		return;
	}
	surveyor->words.count = 0;
	describe(surveyor, type);
	facts->cores[id] = id;
	facts->spellings[id] = intern(surveyor->pool, surveyor->words.items,
				      surveyor->words.count * sizeof *surveyor->words.items)
			       << QUALIFIER_BITS;
	if (type->kind == KIND_ARRAY)
		facts->spellings[id] |= facts->spellings[type->ref] & QUALIFIER_MASK;
}

static void spell_types(const struct comparison *comparison, const struct types *types,
			struct side_facts *facts, struct intern_pool *pool)
{
	struct surveyor surveyor = {comparison, types, facts, pool, {0}};

	facts->cores = NEW(type_id, types->graph.types.count);
	facts->spellings = NEW(uint32_t, types->graph.types.count);
	spell_type(&surveyor, NO_TYPE);
	EACH (id, &types->order)
		spell_type(&surveyor, *id);
	vec_free(&surveyor.words);
}

static void find_contested(const struct types *types, struct map *contested)
{
	SCOPED struct map seen = {0};

	EACH (type, &types->graph.types)
		if (kind_has_tag(type->kind) && type->name && (*map_at(&seen, type->name))++)
			*map_at(contested, type->name) = true;
}

static uint64_t hash_body(const struct types *types, const uint64_t *hashes, type_id id,
			  uint64_t hash)
{
	const struct type *type = types_get(types, id);

	hash = hash_add(hash_add(hash, type->kind), type->size);
	for (uint32_t i = 0; i < type->count; i++) {
		const struct member *member = &graph_members(&types->graph, type)[i];

		hash = hash_add(hash, string_hash(types->strings, member->name));
		hash = hash_add(hash_add(hash, member->value), hashes[member->type]);
	}
	return hash;
}

static uint64_t hash_plain(const struct types *types, const struct side_facts *facts, type_id id)
{
	const struct type *type = types_get(types, id);
	uint64_t hash = hash_add(facts->spellings[id], type->bits);

	if (kind_is_qualifier(type->kind))
		return facts->hashes[type->ref];
	if (kind_is_base(type->kind))
		return hash_add(hash, type->encoding & INTEGER_SIGNED);
	for (uint32_t i = 0; type->kind == KIND_FUNCTION && i < type->count; i++)
		hash = hash_add(hash, facts->hashes[graph_members(&types->graph, type)[i].type]);
	return hash_add(hash, facts->hashes[type->ref]);
}

/* A tag with one definition counts by its name alone, so that a forward hashes the same. */
static void hash_types(const struct types *types, struct side_facts *facts,
		       const struct map *contested)
{
	const uint32_t count = types->graph.types.count;
	SCOPED uint64_t *bodies = NEW(uint64_t, count);

	facts->hashes = NEW(uint64_t, count);
	for (int round = 0; round <= HASH_ROUNDS; round++) {
		for (type_id id = 1; round && id < count; id++) {
			const struct type *type = types_get(types, id);

			if (kind_has_tag(type->kind) &&
			    (!type->name || map_get(contested, type->name)))
				bodies[id] =
					hash_body(types, facts->hashes, id, facts->spellings[id]);
		}
		EACH (id, &types->order)
			facts->hashes[*id] =
				bodies[*id] ? bodies[*id] : hash_plain(types, facts, *id);
	}
}

void comparison_survey(struct comparison *comparison)
{
	struct intern_pool pool;
	SCOPED struct map contested = {0};

	intern_init(&pool);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		spell_types(comparison, comparison->sides[side], &comparison->facts[side], &pool);
		find_contested(comparison->sides[side], &contested);
	}
	for (enum side side = 0; side < SIDE_COUNT; side++)
		hash_types(comparison->sides[side], &comparison->facts[side], &contested);
	intern_free(&pool);
}
