/* The verifier's second pass: what each record refers to. */
#include <inttypes.h>

#include "inspect/check/check.h"

enum { MAX_BYTES = 16 << 20, MAX_STEPS = 256 };

static struct btf_record record_at(const struct checker *checker, btf_id id)
{
	return btf_record(checker->dict->read, id);
}

/* Still a modifier after a cycle or a very long chain, which have been reported. */
static struct btf_record underlying(const struct checker *checker, btf_id id)
{
	struct btf_record record = record_at(checker, id);

	for (int steps = 0; steps < MAX_STEPS && btf_is_modifier(record.kind); steps++)
		record = record_at(checker, record.word);
	return record;
}

static bool is_record(enum btf_kind kind)
{
	return kind == BTF_STRUCT || kind == BTF_UNION;
}

static bool has_size(const struct checker *checker, btf_id id)
{
	const struct btf_record type = underlying(checker, id);

	return type.id && btf_is_type(&type) && type.kind != BTF_FWD && type.kind != BTF_FUNC_PROTO;
}

/* 0 if it has none. A product that is too large stays above 32 bits. */
static uint64_t size_of(const struct checker *checker, btf_id id)
{
	uint64_t count = 1;

	for (int steps = 0; steps < MAX_STEPS; steps++) {
		const struct btf_record type = record_at(checker, id);

		if (type.kind == BTF_ARRAY)
			count = MIN(count * btf_data(&type, 2), (uint64_t)UINT32_MAX + 1);
		else if (!btf_is_modifier(type.kind))
			return !has_size(checker, id)
				       ? 0
				       : count * (type.kind == BTF_PTR
							  ? checker->types->pointer_size
							  : type.word);
		id = type.kind == BTF_ARRAY ? btf_data(&type, 0) : type.word;
	}
	return 0;
}

/* Whether it is an integer of whole bytes, as against the old form of a bit-field. */
static bool is_plain_integer(const struct btf_record *type)
{
	if (type->kind != BTF_INT)
		return false;
	const struct btf_integer integer = btf_integer(type);

	return !integer.offset && integer.bits >= 8 && !(integer.bits & (integer.bits - 1));
}

/* ---- Cycles and depth ---- */

/* As in the kernel, the first pointer or holder on a path decides which kinds the walk enters. */
enum walk_mode { ENTER_ANY, ENTER_POINTERS, ENTER_HOLDERS };
enum visit { UNSEEN, OPEN, DONE };

struct walk {
	struct checker *checker;
	uint8_t *visits; /* of the dictionary's own records */
	enum walk_mode mode;
};

static bool enters(enum walk_mode mode, enum btf_kind kind)
{
	if (kind == BTF_PTR)
		return mode != ENTER_HOLDERS;
	if (kind == BTF_ARRAY || is_record(kind))
		return mode != ENTER_POINTERS;
	return btf_is_modifier(kind) ||
	       (mode == ENTER_ANY &&
		(kind == BTF_VAR || kind == BTF_DATASEC || kind == BTF_DECL_TAG));
}

/* False once it has reported a fault. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than BTF_MAX_DEPTH
static bool visit(struct walk *walk, btf_id id, uint32_t depth)
{
	struct checker *checker = walk->checker;
	const btf_id base = checker->dict->read->id_base;

	if (id <= base || walk->visits[id - base] == DONE)
		return true;
	const struct btf_record record = record_at(checker, id);
	bool ok = true;

	if (!enters(walk->mode, record.kind))
		return true;
	if (walk->visits[id - base] == OPEN) {
		BTF_ERROR(checker, &record, "cycle",
			  "it holds itself, or points to itself with no struct between");
		return false;
	}
	if (depth == BTF_MAX_DEPTH) {
		BTF_ERROR(checker, &record, "depth",
			  "it is reached through 32 records that the kernel has yet to resolve");
		return false;
	}
	walk->visits[id - base] = OPEN;
	if (record.kind == BTF_PTR)
		walk->mode = ENTER_POINTERS;
	else if (record.kind == BTF_ARRAY || is_record(record.kind))
		walk->mode = ENTER_HOLDERS;
	if (record.kind == BTF_ARRAY)
		ok = visit(walk, btf_data(&record, 1), depth + 1) &&
		     visit(walk, btf_data(&record, 0), depth + 1);
	else if (btf_kinds[record.kind].has_target)
		ok = visit(walk, record.word, depth + 1);
	/* A typedef that a struct has resolved stopped short of the pointer under it. */
	if (ok && record.kind == BTF_PTR)
		ok = visit(walk, underlying(checker, record.word).id, depth + 1);
	for (uint32_t i = 0; ok && i < btf_entry_count(&record); i++) {
		if (record.kind == BTF_DATASEC)
			walk->mode = ENTER_ANY;
		ok = visit(walk, btf_entry(&record, i).type, depth + 1);
	}
	walk->visits[id - base] = DONE;
	return ok;
}

static void resolve(struct walk *walk, btf_id id)
{
	walk->mode = ENTER_ANY;
	visit(walk, id, 0);
}

/* ---- Single references ---- */

/* From its offset on. */
static uint64_t member_bits(const struct checker *checker, const struct btf_record *record,
			    struct btf_entry member, const struct btf_record *type)
{
	if (member.size)
		return member.size;
	/* In a struct with the flag, the kernel takes any enum for one of 32 bits. */
	if (record->flag && btf_kinds[type->kind].in_model == KIND_ENUM)
		return BTF_MAX_ENUM_BITS;
	if (type->kind == BTF_INT)
		return (uint64_t)btf_integer(type).offset + btf_integer(type).bits;
	return bits_in(size_of(checker, member.type));
}

static bool width_is_valid(struct btf_entry member, const struct btf_record *type)
{
	if (type->kind == BTF_INT)
		return is_plain_integer(type) && member.size <= btf_integer(type).bits;
	return member.size <= (btf_kinds[type->kind].in_model == KIND_ENUM ? BTF_MAX_ENUM_BITS : 0);
}

/* That of a pointer. Where nothing tells the machine, it may be one of 32 bits. */
static uint32_t widest_alignment(const struct checker *checker)
{
	const struct dictionary *dict = checker->dict->read;

	return dict->pointer_size || (dict->parent && dict->parent->pointer_size)
		       ? checker->types->pointer_size
		       : 4;
}

static void check_member(struct checker *checker, const struct btf_record *record, uint32_t index)
{
	const struct btf_entry member = btf_entry(record, index);
	const struct btf_record type = underlying(checker, member.type);
	const uint64_t end = member.value + member_bits(checker, record, member, &type);
	const uint64_t start =
		member.value + (type.kind == BTF_INT ? btf_integer(&type).offset : 0);
	const bool is_bit_field = record->flag ? member.size : type.kind == BTF_INT;
	const uint64_t alignment = type.kind == BTF_FLOAT && type.word
					   ? bits_in(MIN(type.word, widest_alignment(checker)))
					   : 8;

	if (!has_size(checker, member.type))
		BTF_ERROR(checker, record, "member-type", "member %u has no size", index + 1);
	else if (record->flag && !width_is_valid(member, &type))
		BTF_ERROR(checker, record, "bits",
			  "member %u has a width that its type cannot have", index + 1);
	else if (!is_bit_field && member.value % alignment)
		BTF_ERROR(checker, record, "member-offset",
			  "member %u is at bit %" PRIu64 ", not a multiple of %" PRIu64, index + 1,
			  member.value, alignment);
	else if (type.kind == BTF_INT && end - start / 8 * 8 > BTF_MAX_INTEGER_BITS)
		BTF_ERROR(checker, record, "bits", "member %u touches more than 16 bytes",
			  index + 1);
	else if (end > bits_in(record->word))
		BTF_ERROR(checker, record, "member-offset",
			  "member %u ends at bit %" PRIu64 ", beyond the size of %u bytes",
			  index + 1, end, record->word);
}

static void check_array(struct checker *checker, const struct btf_record *record)
{
	const struct btf_record element = underlying(checker, btf_data(record, 0));
	const struct btf_record index = underlying(checker, btf_data(record, 1));

	if (!is_plain_integer(&index))
		BTF_ERROR(checker, record, "array-index", "its index is not a plain integer");
	if (!has_size(checker, element.id) ||
	    (element.kind == BTF_INT && !is_plain_integer(&element)))
		BTF_ERROR(checker, record, "array-element",
			  "its elements have no size, or are bit-fields");
	else if (size_of(checker, record->id) > UINT32_MAX)
		BTF_ERROR(checker, record, "limit", "it takes 4 GiB or more");
}

static void check_prototype(struct walk *walk, const struct btf_record *record)
{
	struct checker *checker = walk->checker;

	resolve(walk, record->word);
	if (record->word && !has_size(checker, record->word))
		BTF_ERROR(checker, record, "function", "its result has no size");
	for (uint32_t i = 0; i < record->count; i++) {
		const struct btf_entry parameter = btf_entry(record, i);

		resolve(walk, parameter.type);
		if (!parameter.type && !parameter.name && i + 1 == record->count)
			break;
		if (!has_size(checker, parameter.type))
			BTF_ERROR(checker, record, "function", "parameter %u has no size", i + 1);
		if (parameter.name && !check_btf_name(checker, parameter.name))
			BTF_ERROR(checker, record, "name",
				  "the name of parameter %u is not an identifier", i + 1);
	}
}

/* Of a fault in a FUNC or a VAR. libbpf rewrites those that are extern. */
static enum severity severity_for(const struct checker *checker, const struct btf_record *symbol)
{
	return btf_linkage(symbol) == BTF_EXTERN ? check_btf_unlinked(checker) : SEVERITY_ERROR;
}

/* `verdicts` keeps many functions of one long prototype from taking quadratic time. */
static void check_function(struct checker *checker, const struct btf_record *record,
			   struct map *verdicts)
{
	enum { ALL_NAMED = 1, SOME_UNNAMED };
	const struct btf_record prototype = record_at(checker, record->word);
	uint32_t *verdict = map_at(verdicts, prototype.id);

	if (prototype.kind != BTF_FUNC_PROTO) {
		BTF_ERROR(checker, record, "symbol-type", "its type is not a FUNC_PROTO");
		return;
	}
	for (uint32_t i = 0; !*verdict && i < prototype.count; i++)
		if (btf_entry(&prototype, i).type && !btf_entry(&prototype, i).name)
			*verdict = SOME_UNNAMED;
	if (*verdict == SOME_UNNAMED)
		BTF_FAULT(checker, severity_for(checker, record), record, "nameless",
			  "a parameter has no name");
	else
		*verdict = ALL_NAMED;
}

static void check_section(struct checker *checker, const struct btf_record *record)
{
	for (uint32_t i = 0; i < record->count; i++) {
		const struct btf_entry entry = btf_entry(record, i);
		const struct btf_record variable = record_at(checker, entry.type);

		if (variable.kind != BTF_VAR || entry.size < size_of(checker, variable.word))
			BTF_FAULT(checker, check_btf_unlinked(checker), record, "datasec",
				  "entry %u is %s", i + 1,
				  variable.kind == BTF_VAR ? "smaller than its type" : "not a VAR");
	}
}

static void check_decl_tag(struct checker *checker, const struct btf_record *record)
{
	const struct btf_record target = record_at(checker, record->word);
	const struct btf_record parts =
		target.kind == BTF_FUNC ? record_at(checker, target.word) : target;
	const uint32_t index = btf_data(record, 0);

	if (!is_record(target.kind) && target.kind != BTF_FUNC && target.kind != BTF_VAR &&
	    target.kind != BTF_TYPEDEF)
		BTF_ERROR(checker, record, "tag",
			  "it is on none of a struct, union, FUNC, VAR or typedef");
	else if (index != UINT32_MAX && index >= btf_entry_count(&parts))
		BTF_ERROR(checker, record, "tag",
			  "its target has no member or parameter at index %d", (int32_t)index);
}

static void check_record(struct walk *walk, const struct btf_record *record)
{
	struct checker *checker = walk->checker;
	const struct btf_record target =
		record_at(checker, btf_kinds[record->kind].has_target ? record->word : 0);

	resolve(walk, record->id);
	for (uint32_t i = 0; is_record(record->kind) && i < record->count; i++)
		check_member(checker, record, i);
	if (record->kind == BTF_ARRAY)
		check_array(checker, record);
	else if (record->kind == BTF_FUNC_PROTO)
		check_prototype(walk, record);
	else if (record->kind == BTF_FUNC)
		check_function(checker, record, &checker->names);
	else if (record->kind == BTF_DATASEC)
		check_section(checker, record);
	else if (record->kind == BTF_DECL_TAG)
		check_decl_tag(checker, record);
	else if (record->kind == BTF_VAR && !has_size(checker, record->word))
		BTF_FAULT(checker, severity_for(checker, record), record, "symbol-type",
			  "its type has no size");
	else if (!btf_is_type(&target))
		BTF_ERROR(checker, record, "reference", "it refers to %s, which is no type",
			  check_btf_mention(checker, &target));
}

void check_btf_references(struct checker *checker)
{
	const struct dictionary *dict = checker->dict->read;
	SCOPED uint8_t *visits = NEW(uint8_t, (size_t)dict->type_count + 1);
	struct walk walk = {checker, visits, ENTER_ANY};

	if (dict->image->stored.size > MAX_BYTES)
		check_warning(checker, "limit", "a program cannot load more than 16 MiB");
	map_clear(&checker->names);
	for (uint32_t index = 1; index <= dict->type_count; index++) {
		const struct btf_record record = record_at(checker, dict->id_base + index);

		check_record(&walk, &record);
	}
}
