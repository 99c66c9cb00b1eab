#include "convert/dwarf/abbrev.h"

#include <inttypes.h>

/* Bounds the work that one byte of .debug_info can ask for. Real entries have up to about 20. */
enum { MAX_ATTRIBUTES = 256 };

static bool is_unit_tag(uint16_t tag)
{
	return tag == DW_TAG_compile_unit || tag == DW_TAG_partial_unit ||
	       tag == DW_TAG_type_unit || tag == DW_TAG_skeleton_unit;
}

static bool is_small_number(const struct step *step)
{
	return step->form == DW_FORM_data1 || step->form == DW_FORM_data2 ||
	       step->form == DW_FORM_data4 ||
	       (step->form == DW_FORM_implicit_const && step->constant <= UINT32_MAX);
}

static uint16_t flag_for(uint16_t name)
{
	return name == DW_AT_declaration  ? ENTRY_DECLARATION
	       : name == DW_AT_external	  ? ENTRY_EXTERNAL
	       : name == DW_AT_prototyped ? ENTRY_PROTOTYPED
					  : 0;
}

/* Returns whether the abbreviation can stay plain with this attribute at `spot`. */
static bool note_spot(struct abbrev *abbrev, const struct step *step, struct spot spot)
{
	switch (step->name) {
	case DW_AT_name:
		abbrev->name = spot;
		return step->form == DW_FORM_strp && step->size == 4;
	case DW_AT_type:
		abbrev->type = spot;
		return step->form == DW_FORM_ref4;
	case DW_AT_sibling:
		abbrev->sibling = spot;
		return step->form == DW_FORM_ref4;
	case DW_AT_data_member_location:
	case DW_AT_const_value:
		abbrev->value = spot;
		abbrev->constant_value = (uint32_t)step->constant;
		return is_small_number(step);
	case DW_AT_byte_size:
		abbrev->byte_size = spot;
		abbrev->constant_byte_size = (uint32_t)step->constant;
		return is_small_number(step);
	default:
		abbrev->flags |= flag_for(step->name);
		return flag_for(step->name) && step->form == DW_FORM_flag_present;
	}
}

static bool is_for_body(uint16_t tag, uint16_t name)
{
	return (tag == DW_TAG_formal_parameter || tag == DW_TAG_LLVM_annotation) &&
	       (name == DW_AT_location || name == DW_AT_const_value ||
		name == DW_AT_abstract_origin);
}

static void add_attribute(struct abbrev_cache *cache, struct abbrev *abbrev, struct step step)
{
	step.is_wanted = step.name == DW_AT_sibling || is_unit_tag(abbrev->tag) ||
			 entry_wants(abbrev->tag, step.name, cache->reads_bodies);
	abbrev->states_alignment |= step.name == DW_AT_alignment;
	cache->met_rare_form |=
		step.size == 3 || step.form == DW_FORM_ref_sup4 || step.form == DW_FORM_ref_sup8;
	if (step.size == VARIABLE_SIZE || abbrev->size > UINT8_MAX)
		abbrev->is_plain = false;
	if (step.is_wanted && abbrev->is_plain)
		abbrev->is_plain = note_spot(
			abbrev, &step, (struct spot){(uint8_t)abbrev->size, (uint8_t)step.size});
	if (abbrev->size != VARIABLE_SIZE)
		abbrev->size =
			step.size == VARIABLE_SIZE ? VARIABLE_SIZE : abbrev->size + step.size;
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

static bool read_abbrev(struct abbrev_cache *cache, struct cursor *in,
			const struct dwarf_unit *unit, uint64_t code, struct error *err)
{
	const uint64_t tag = cursor_uleb(in);
	struct abbrev abbrev = {.code = code,
				.first_step = cache->steps.count,
				.tag = (uint16_t)MIN(tag, (uint64_t)UINT16_MAX),
				.has_children = cursor_u8(in),
				.is_plain = true};

	abbrev.place = (uint32_t)(in->at - unit->file->sections.bytes[DEBUG_ABBREV].data);
	abbrev.is_kept = tag_is_kept(abbrev.tag);
	cache->has_annotations |= tag == DW_TAG_LLVM_annotation && cache->reads_bodies;
	/* A dimension with a bound is never plain. */
	abbrev.flags = tag == DW_TAG_subrange_type ? ENTRY_UNBOUNDED : 0;
	for (uint32_t count = 0; count <= MAX_ATTRIBUTES; count++) {
		const uint64_t name = cursor_uleb(in), form = cursor_uleb(in);
		const int size = form_size(form, unit);

		if (in->overrun)
			return error_set(err, "its abbreviations run past their section's end");
		if (!name && !form) {
			vec_push(&cache->abbrevs, abbrev);
			return true;
		}
		if (size == UNKNOWN_FORM)
			return error_set(err,
					 "abbreviation %" PRIu64 " has the unknown form 0x%" PRIx64,
					 code, form);
		add_attribute(cache, &abbrev,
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

static int compare_codes(const void *a, const void *b)
{
	return ORDER(((const struct abbrev *)a)->code, ((const struct abbrev *)b)->code);
}

static bool read_table(struct abbrev_cache *cache, const struct dwarf_unit *unit, struct error *err)
{
	struct cursor in = cursor_over(unit->file->sections.bytes[DEBUG_ABBREV], false);
	const uint32_t first = cache->abbrevs.count;
	bool is_sorted = true;

	cache->met_rare_form = false;

	vec_reserve(&cache->abbrevs, 1);
	vec_reserve(&cache->steps, 1);
	if (!cursor_skip(&in, unit->abbrev_offset))
		return error_set(err, "its abbreviations lie outside their section");
	for (uint64_t code, last = 0; (code = cursor_uleb(&in)); last = code) {
		is_sorted &= code > last;
		if (!read_abbrev(cache, &in, unit, code, err))
			return false;
	}
	if (!is_sorted)
		sort(cache->abbrevs.items + first, cache->abbrevs.count - first,
		     sizeof(struct abbrev), compare_codes);
	vec_push(&cache->tables, {unit, first, cache->abbrevs.count - first, cache->met_rare_form});
	return true;
}

static uint64_t table_address(const struct dwarf_unit *unit)
{
	return (uintptr_t)unit->file->sections.bytes[DEBUG_ABBREV].data + unit->abbrev_offset;
}

/* A plan holds the sizes of forms, which depend on the unit. */
static const struct abbrev_table *find_table(const struct abbrev_cache *cache,
					     const struct dwarf_unit *unit)
{
	const uint32_t found = map_get(&cache->by_address, table_address(unit));
	const struct dwarf_unit *user = found ? cache->tables.items[found - 1].unit : NULL;

	if (!user || user->file != unit->file || (user->version == 2) != (unit->version == 2) ||
	    user->offset_size != unit->offset_size || user->address_size != unit->address_size)
		return NULL;
	return &cache->tables.items[found - 1];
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
	context->has_rare_forms = table->has_rare_forms;
	return true;
}

const struct abbrev *abbrev_search(const struct abbrev *table, uint32_t count, uint64_t code)
{
	const struct abbrev key = {.code = code};

	return bsearch(&key, table, count, sizeof *table, compare_codes);
}

void abbrev_cache_clear(struct abbrev_cache *cache)
{
	cache->abbrevs.count = cache->steps.count = cache->tables.count = 0;
	map_clear(&cache->by_address);
}

void abbrev_cache_free(struct abbrev_cache *cache)
{
	vec_free(&cache->abbrevs);
	vec_free(&cache->steps);
	vec_free(&cache->tables);
	map_free(&cache->by_address);
}
