#include "convert/dwarf/abbrev.h"

#include <inttypes.h>

#include "common/base/hash.h"

/* Bounds the work that one byte of .debug_info can ask for. Real entries have up to about 20. */
enum { MAX_ATTRIBUTES = 256 };

static bool is_unit_tag(uint16_t tag)
{
	return tag == DW_TAG_compile_unit || tag == DW_TAG_partial_unit ||
	       tag == DW_TAG_type_unit || tag == DW_TAG_skeleton_unit;
}

/* What is known of an abbreviation while its attributes are read. */
struct planner {
	struct abbrev_cache *cache;
	const struct dwarf_unit *unit;
	struct abbrev abbrev;
	uint32_t taken; /* the spots that an attribute has claimed, as bits */
	bool is_plain, is_part, has_name;
};

static bool is_small_number(const struct step *step, uint32_t most)
{
	if (step->form == DW_FORM_implicit_const)
		return step->constant <= most;
	return form_is_constant(step->form) && step->size > 0 && step->size <= 4 &&
	       UINT32_MAX >> (32 - 8 * step->size) <= most;
}

static uint16_t flag_for(uint16_t name)
{
	return name == DW_AT_declaration  ? ENTRY_DECLARATION
	       : name == DW_AT_external	  ? ENTRY_EXTERNAL
	       : name == DW_AT_prototyped ? ENTRY_PROTOTYPED
					  : 0;
}

/* False if two attributes want one spot. */
static bool take_spot(struct planner *planner, struct spot *spot, const struct step *step)
{
	const uint32_t bit =
		1U << ((char *)spot - (char *)&planner->abbrev.name) / (ptrdiff_t)sizeof *spot;
	const bool is_free = !(planner->taken & bit);
	const int32_t at = (int32_t)planner->abbrev.plain_size;

	planner->taken |= bit;
	*spot = (struct spot){.constant = (uint32_t)step->constant};
	if (step->size > 0 && step->size <= 4) {
		spot->at = planner->unit->file->big_endian ? at + step->size - 4 : at;
		spot->mask = UINT32_MAX >> (32 - 8 * step->size);
	}
	return is_free && step->size <= 4;
}

static bool is_plain_name(const struct planner *planner, const struct step *step)
{
	if (step->size == VARIABLE_SIZE)
		return (step->form == DW_FORM_string || form_is_long_index(step->form)) &&
		       planner->abbrev.plain_size == 0;
	return step->form == DW_FORM_strp ||
	       (step->form >= DW_FORM_strx1 && step->form <= DW_FORM_strx4);
}

/* Returns whether the abbreviation can stay plain with this wanted attribute. */
static bool note_spot(struct planner *planner, const struct step *step)
{
	struct abbrev *abbrev = &planner->abbrev;

	switch (step->name) {
	case DW_AT_name:
		abbrev->name_form = step->form;
		return is_plain_name(planner, step) && take_spot(planner, &abbrev->name, step);
	case DW_AT_type:
		return step->form == DW_FORM_ref4 && take_spot(planner, &abbrev->type, step);
	case DW_AT_sibling:
		return step->form == DW_FORM_ref4 && take_spot(planner, &abbrev->sibling, step);
	case DW_AT_data_member_location:
	case DW_AT_data_bit_offset:
	case DW_AT_const_value:
		abbrev->value_shift = step->name == DW_AT_data_member_location ? 3 : 0;
		return is_small_number(step, UINT32_MAX) &&
		       take_spot(planner, &abbrev->value, step);
	case DW_AT_upper_bound:
	case DW_AT_count:
		/* A larger one may be -1. */
		if (!is_small_number(step, UINT16_MAX) || !take_spot(planner, &abbrev->value, step))
			return false;
		abbrev->value.constant += step->name == DW_AT_upper_bound;
		abbrev->flags = 0;
		return true;
	case DW_AT_byte_size:
		return !planner->is_part && is_small_number(step, UINT32_MAX) &&
		       take_spot(planner, &abbrev->width, step);
	case DW_AT_bit_size:
		return is_small_number(step, UINT8_MAX) && take_spot(planner, &abbrev->width, step);
	default:
		abbrev->flags |= flag_for(step->name);
		return !planner->is_part && flag_for(step->name) &&
		       step->form == DW_FORM_flag_present;
	}
}

static bool is_for_body(uint16_t tag, uint16_t name)
{
	switch (tag) {
	case DW_TAG_formal_parameter:
	case DW_TAG_LLVM_annotation:
	case DW_TAG_GNU_annotation:
		return name == DW_AT_location || name == DW_AT_const_value ||
		       name == DW_AT_abstract_origin || name == DW_AT_GNU_annotation;
	case DW_TAG_call_site:
	case DW_TAG_GNU_call_site:
		return name == DW_AT_call_origin || name == DW_AT_abstract_origin;
	default:
		return name == DW_AT_GNU_annotation;
	}
}

static void add_attribute(struct planner *planner, struct step step)
{
	struct abbrev_cache *cache = planner->cache;
	struct abbrev *abbrev = &planner->abbrev;

	step.is_wanted = step.name == DW_AT_sibling || is_unit_tag(abbrev->tag) ||
			 entry_wants(abbrev->tag, step.name, cache->reads_bodies);
	step.is_number = step.form == DW_FORM_udata || step.form == DW_FORM_strx ||
			 step.form == DW_FORM_addrx || step.form == DW_FORM_loclistx ||
			 step.form == DW_FORM_rnglistx;
	step.constant |= step.form == DW_FORM_flag_present;
	abbrev->has_sibling |= step.name == DW_AT_sibling;
	planner->has_name |= step.name == DW_AT_name;
	abbrev->has_chain |= step.name == DW_AT_GNU_annotation && cache->reads_bodies;
	cache->has_annotations |= abbrev->has_chain;
	abbrev->states_alignment |= step.name == DW_AT_alignment;
	abbrev->has_rare_forms |=
		step.size == 3 || step.form == DW_FORM_ref_sup4 || step.form == DW_FORM_ref_sup8;
	const bool ends_in_number =
		planner->is_plain && abbrev->tag == DW_TAG_enumerator && !abbrev->has_children &&
		abbrev->size != VARIABLE_SIZE && !abbrev->value.mask && !abbrev->value.constant &&
		abbrev->plain_size < MAX_PLAIN_SIZE && step.name == DW_AT_const_value &&
		(step.form == DW_FORM_udata || step.form == DW_FORM_sdata);

	abbrev->number_limit = !ends_in_number ? 0 : step.form == DW_FORM_udata ? 0x80 : 0x40;
	if (planner->is_plain)
		planner->is_plain =
			step.is_wanted ? note_spot(planner, &step) : step.size != VARIABLE_SIZE;
	if (step.size != VARIABLE_SIZE)
		abbrev->plain_size += (uint8_t)step.size;
	abbrev->size = step.size == VARIABLE_SIZE || abbrev->size == VARIABLE_SIZE
			       ? VARIABLE_SIZE
			       : abbrev->size + step.size;
	if (!step.is_wanted && step.size != VARIABLE_SIZE &&
	    !(cache->reads_bodies && is_for_body(abbrev->tag, step.name))) {
		abbrev->tail += (uint8_t)step.size;
		return;
	}
	step.skip = abbrev->tail;
	abbrev->tail = 0;
	abbrev->step_count++;
	vec_push(&cache->steps, step);
}

static bool read_attributes(struct planner *planner, struct cursor *in, uint64_t code,
			    struct error *err)
{
	for (uint32_t count = 0; count <= MAX_ATTRIBUTES; count++) {
		const uint64_t name = cursor_uleb(in), form = cursor_uleb(in);
		const int size = form_size(form, planner->unit);

		if (in->overrun)
			return error_set(err, "its abbreviations run past their section's end");
		if (!name && !form)
			return true;
		if (size == UNKNOWN_FORM)
			return error_set(err,
					 "abbreviation %" PRIu64 " has the unknown form 0x%" PRIx64,
					 code, form);
		add_attribute(planner,
			      (struct step){.constant = form == DW_FORM_implicit_const
								? cursor_leb128(in, true)
								: 0,
					    .name = (uint16_t)MIN(name, (uint64_t)UINT16_MAX),
					    .form = (uint16_t)form,
					    .size = (int8_t)size});
	}
	return error_set(err, "abbreviation %" PRIu64 " has over %d attributes", code,
			 MAX_ATTRIBUTES);
}

static enum standing standing_of(const struct planner *planner)
{
	switch (planner->abbrev.tag) {
	case DW_TAG_base_type:
	case DW_TAG_typedef:
	case DW_TAG_enumeration_type:
		return STANDING_NAMED;
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		if (planner->is_plain && (planner->abbrev.flags & ENTRY_DECLARATION))
			return STANDING_NONE;
		return planner->has_name ? STANDING_NAMED : STANDING_NAMELESS_RECORD;
	default:
		return STANDING_NONE;
	}
}

static bool plan_abbrev(struct abbrev_cache *cache, struct cursor *in,
			const struct dwarf_unit *unit, uint64_t code, struct error *err)
{
	const uint64_t wide_tag = cursor_uleb(in);
	const uint16_t tag = (uint16_t)MIN(wide_tag, (uint64_t)UINT16_MAX);
	struct planner planner = {
		.cache = cache, .unit = unit, .is_plain = true, .is_part = tag_is_part(tag)};
	struct abbrev *abbrev = &planner.abbrev;

	*abbrev = (struct abbrev){.code = code,
				  .first_step = cache->steps.count,
				  .tag = tag,
				  .has_children = cursor_u8(in),
				  .is_kept = tag_is_kept(tag),
				  .is_type = tag_is_type(tag),
				  .flags = tag == DW_TAG_subrange_type ? ENTRY_UNBOUNDED : 0};
	cache->has_annotations |= tag == DW_TAG_LLVM_annotation && cache->reads_bodies;
	if (!read_attributes(&planner, in, code, err))
		return false;
	planner.is_plain &= abbrev->plain_size <= MAX_PLAIN_SIZE;
	abbrev->part_tag = abbrev->has_children ? tag_of_parts(tag) : 0;
	abbrev->is_plain_head = planner.is_plain && abbrev->is_kept;
	abbrev->standing = (uint8_t)standing_of(&planner);
	abbrev->is_skimmable = planner.is_plain && abbrev->is_type &&
			       abbrev->size != VARIABLE_SIZE &&
			       abbrev->has_children == (abbrev->sibling.mask != 0);
	abbrev->plain_part_tag =
		planner.is_plain && planner.is_part && !abbrev->has_children ? tag : 0;
	vec_push(&cache->abbrevs, *abbrev);
	return true;
}

/* A plan holds the sizes of forms, which depend on the unit. */
static uint32_t dialect_of(const struct dwarf_unit *unit)
{
	return (uint32_t)unit->offset_size << 16 | (uint32_t)unit->address_size << 8 |
	       (uint32_t)(unit->version == 2) << 1 | unit->file->big_endian;
}

/* Where it ends, or some place before that if it is damaged. */
static struct bytes measure_abbrev(struct cursor in)
{
	const uint8_t *start = in.at;

	cursor_uleb(&in);
	cursor_u8(&in);
	for (uint64_t name = 1, form = 0; (name || form) && !in.overrun;) {
		name = cursor_uleb(&in);
		form = cursor_uleb(&in);
		if (form == DW_FORM_implicit_const)
			cursor_leb128(&in, true);
	}
	return (struct bytes){start, in.overrun ? 0 : (size_t)(in.at - start)};
}

static bool read_abbrev(struct abbrev_cache *cache, struct cursor *in,
			const struct dwarf_unit *unit, uint64_t code, struct error *err)
{
	const struct bytes written = measure_abbrev(*in);
	uint32_t *index = map_at(&cache->by_hash, hash_bytes(written.data, written.size));
	const struct known_abbrev *known = *index ? &cache->known.items[*index - 1] : NULL;
	struct cursor attributes = *in;

	if (known && known->dialect == dialect_of(unit) && known->written.size == written.size &&
	    memcmp(known->written.data, written.data, written.size) == 0) {
		*vec_add(&cache->abbrevs) = known->plan;
		cursor_skip(in, written.size);
	} else if (plan_abbrev(cache, in, unit, code, err)) {
		vec_push(&cache->known, {written, dialect_of(unit), *vec_last(&cache->abbrevs)});
		*index = cache->known.count;
	} else {
		return false;
	}
	cursor_uleb(&attributes);
	vec_last(&cache->abbrevs)->code = code;
	vec_last(&cache->abbrevs)->place =
		(uint32_t)(attributes.at + 1 - unit->file->sections.bytes[DEBUG_ABBREV].data);
	return true;
}

static int compare_codes(const void *a, const void *b)
{
	return ORDER(((const struct abbrev *)a)->code, ((const struct abbrev *)b)->code);
}

static bool read_table(struct abbrev_cache *cache, const struct dwarf_unit *unit, struct error *err)
{
	struct cursor in = cursor_over(unit->file->sections.bytes[DEBUG_ABBREV], false);
	struct abbrev_table table = {.dialect = dialect_of(unit), .first = cache->abbrevs.count};
	bool is_sorted = true;

	vec_reserve(&cache->abbrevs, 1);
	vec_reserve(&cache->steps, 1);
	if (!cursor_skip(&in, unit->abbrev_offset))
		return error_set(err, "its abbreviations lie outside their section");
	for (uint64_t code, last = 0; (code = cursor_uleb(&in)); last = code) {
		is_sorted &= code > last;
		if (!read_abbrev(cache, &in, unit, code, err))
			return false;
		table.count++;
		table.has_rare_forms |= vec_last(&cache->abbrevs)->has_rare_forms;
	}
	struct abbrev *abbrevs = cache->abbrevs.items + table.first;

	if (!is_sorted)
		sort(abbrevs, table.count, sizeof *abbrevs, compare_codes);
	while (table.direct_count < MIN(table.count, 0x7fU) &&
	       abbrevs[table.direct_count].code == table.direct_count + 1)
		table.direct_count++;
	vec_push(&cache->tables, table);
	return true;
}

static uint64_t table_address(const struct dwarf_unit *unit)
{
	return (uintptr_t)unit->file->sections.bytes[DEBUG_ABBREV].data + unit->abbrev_offset;
}

static const struct abbrev_table *find_table(const struct abbrev_cache *cache,
					     const struct dwarf_unit *unit)
{
	const uint32_t found = map_get(&cache->by_address, table_address(unit));

	return found && cache->tables.items[found - 1].dialect == dialect_of(unit)
		       ? &cache->tables.items[found - 1]
		       : NULL;
}

bool abbrev_is_loaded(const struct abbrev_cache *cache, const struct dwarf_unit *unit)
{
	return find_table(cache, unit);
}

bool abbrev_load(struct abbrev_cache *cache, struct unit_context *context, struct error *err)
{
	const struct abbrev_table *table = find_table(cache, context->unit);

	if (!table) {
		if (!read_table(cache, context->unit, err))
			return false;
		table = vec_last(&cache->tables);
		*map_at(&cache->by_address, table_address(context->unit)) = cache->tables.count;
	}
	context->first_abbrev = table->first;
	context->abbrev_count = table->count;
	context->direct_count = table->direct_count;
	context->has_rare_forms = table->has_rare_forms;
	return true;
}

const struct abbrev *abbrev_search(const struct abbrev *table, uint32_t count, uint64_t code)
{
	const struct abbrev key = {.code = code};

	return bsearch(&key, table, count, sizeof *table, compare_codes);
}

void abbrev_drop_tables(struct abbrev_cache *cache)
{
	/* GCC writes line numbers into some, so there may be no end to new ones. */
	enum { MAX_KNOWN = 4096 };

	cache->abbrevs.count = cache->tables.count = 0;
	map_clear(&cache->by_address);
	if (cache->known.count < MAX_KNOWN)
		return;
	cache->known.count = cache->steps.count = 0;
	map_clear(&cache->by_hash);
}

void abbrev_cache_clear(struct abbrev_cache *cache)
{
	cache->known.count = UINT32_MAX;
	abbrev_drop_tables(cache);
}

void abbrev_cache_free(struct abbrev_cache *cache)
{
	vec_free(&cache->abbrevs);
	vec_free(&cache->steps);
	vec_free(&cache->tables);
	vec_free(&cache->known);
	map_free(&cache->by_address);
	map_free(&cache->by_hash);
}
