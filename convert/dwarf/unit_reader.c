#include "convert/dwarf/unit_reader.h"

#include "convert/dwarf/scanner.h"

static enum language language_of(const struct attribute *attribute)
{
	if (attribute->name == DW_AT_language_name)
		return attribute->value == DW_LNAME_C		  ? LANGUAGE_C
		       : attribute->value == DW_LNAME_C_plus_plus ? LANGUAGE_CXX
		       : attribute->value == DW_LNAME_Assembly	  ? LANGUAGE_ASSEMBLER
								  : LANGUAGE_OTHER;
	switch (attribute->value) {
	case DW_LANG_C89:
	case DW_LANG_C:
	case DW_LANG_C99:
	case DW_LANG_C11:
	case DW_LANG_C17:
	case DW_LANG_C23:
		return LANGUAGE_C;
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
	case DW_LANG_C_plus_plus_17:
	case DW_LANG_C_plus_plus_20:
	case DW_LANG_C_plus_plus_23:
		return LANGUAGE_CXX;
	case DW_LANG_Assembly:
	case DW_LANG_Mips_Assembler:
		return LANGUAGE_ASSEMBLER;
	default:
		return LANGUAGE_OTHER;
	}
}

/* These compilers of other languages call their units C, for the sake of debuggers. */
static bool only_claims_c(const char *producer)
{
	static const char *const names[] = {"zig", "odin", "c3c", "TinyGo"};
	const size_t length = strcspn(producer, " ");

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strlen(names[i]) == length && memcmp(producer, names[i], length) == 0)
			return true;
	return false;
}

/* A split unit states no bases: its tables start after their headers, or are its skeleton's. */
static void inherit_bases(struct unit_context *context, const struct unit_root *skeleton)
{
	const struct dwarf_unit *unit = context->unit;
	const uint64_t length_size = unit->offset_size == 8 ? 12 : 4;

	context->str_offsets_base =
		unit->str_offsets_start + (unit->version < 5 ? 0 : length_size + 4);
	context->ranges_base = unit->rnglists_start + length_size + 8;
	context->loclists_base = unit->loclists_start + length_size + 8;
	if (!skeleton)
		return;
	context->address_file = skeleton->context.unit->file;
	context->addr_base = skeleton->context.addr_base;
	context->base_address = skeleton->context.base_address;
	if (unit->version < 5)
		context->ranges_base = skeleton->context.ranges_base;
}

static void take_base(struct unit_context *context, const struct attribute *attribute)
{
	if (attribute->name == DW_AT_str_offsets_base)
		context->str_offsets_base = attribute->value;
	else if (attribute->name == DW_AT_addr_base || attribute->name == DW_AT_GNU_addr_base)
		context->addr_base = attribute->value;
	else if (attribute->name == DW_AT_loclists_base)
		context->loclists_base = attribute->value;
	else if (attribute->name == DW_AT_rnglists_base || attribute->name == DW_AT_GNU_ranges_base)
		context->ranges_base = attribute->value;
}

static void take_fact(struct unit_root *root, const struct attribute *attribute)
{
	struct unit_context *context = &root->context;

	switch (attribute->name) {
	case DW_AT_name:
		root->name = attribute_string(context, attribute);
		break;
	case DW_AT_comp_dir:
		root->folder = attribute_string(context, attribute);
		break;
	case DW_AT_producer:
		root->producer = attribute_string(context, attribute);
		break;
	case DW_AT_dwo_name:
	case DW_AT_GNU_dwo_name:
		root->split_name = attribute_string(context, attribute);
		break;
	case DW_AT_stmt_list:
		root->line_unit = context->unit;
		root->line_offset = attribute->value;
		break;
	case DW_AT_GNU_dwo_id:
		root->split_id = attribute->value;
		break;
	case DW_AT_low_pc:
		if (!context->unit->file->is_split)
			attribute_address(context, attribute, &context->base_address);
		break;
	case DW_AT_high_pc:
	case DW_AT_ranges:
		root->has_code = true;
		break;
	default:
		break;
	}
}

static bool read_root(struct unit_reader *reader, const struct dwarf_unit *unit,
		      const struct unit_root *skeleton, struct unit_root *root, struct error *err)
{
	bool names_language = false;

	*root = (struct unit_root){.context = {.unit = unit,
					       .strings = reader->strings,
					       .names = reader->uses_tape || unit->file->is_split
								? &reader->tape
								: NULL,
					       .range_starts = &reader->range_starts,
					       .reads_bodies = reader->abbrevs.reads_bodies,
					       .address_file = unit->file},
				   .split_id = unit->signature};
	if (!abbrev_load(&reader->abbrevs, &root->context, err) ||
	    !direct_read_root(&reader->abbrevs, &root->context, &reader->root_entry, err))
		return false;
	root->tag = reader->root_entry.tag;
	if (unit->file->is_split)
		inherit_bases(&root->context, skeleton);
	EACH (attribute, &reader->root_entry.attributes)
		take_base(&root->context, attribute);
	EACH (attribute, &reader->root_entry.attributes) {
		take_fact(root, attribute);
		if (attribute->name == DW_AT_language || attribute->name == DW_AT_language_name) {
			names_language = true;
			root->language = MAX(root->language, language_of(attribute));
		}
	}
	if (skeleton) {
		root->line_unit = skeleton->line_unit;
		root->line_offset = skeleton->line_offset;
	}
	const char *producer = string_text(reader->strings, root->producer);

	if (!names_language && text_ends_with(string_text(reader->strings, root->name), ".c"))
		root->language = LANGUAGE_C;
	if (only_claims_c(producer))
		root->language = LANGUAGE_OTHER;
	root->is_c = root->language == LANGUAGE_C ||
		     (root->language == LANGUAGE_CXX && reader->takes_other_languages);
	root->context.enters_namespaces = reader->takes_other_languages;
	root->context.lists_callees = strstr(producer, "clang");
	root->is_link_time =
		root->tag == DW_TAG_compile_unit && strncmp(producer, "GNU GIMPLE", 10) == 0;
	return !root->context.damage || error_set(err, "damaged DWARF: %s", root->context.damage);
}

string_id unit_root_path(const struct unit_root *root)
{
	const struct strings *strings = root->context.strings;
	const char *name = string_text(strings, root->name);

	if (!root->name || !root->folder || name[0] == '/')
		return root->name;
	SCOPED char *path = text_format("%s/%s", string_text(strings, root->folder), name);

	return string_intern(strings, path);
}

/* The pointer holds until the next call. NULL on failure. */
static struct unit_root *root_of(struct unit_reader *reader, const struct dwarf_unit *unit,
				 struct error *err)
{
	if (unit == reader->unit)
		return reader->roots.items;
	uint32_t *index = map_at(&reader->root_index, (uintptr_t)unit);
	struct unit_root root;

	if (!*index) {
		if (!read_root(reader, unit, NULL, &root, err))
			return NULL;
		*index = reader->roots.count;
		vec_push(&reader->roots, root);
	}
	return &reader->roots.items[*index];
}

bool unit_reader_open(struct unit_reader *reader, const struct dwarf_unit *unit,
		      const struct unit_root *skeleton, struct unit_root *root, struct error *err)
{
	/* Units mostly have a table each, but after dwz they all share one. */
	if (!abbrev_is_loaded(&reader->abbrevs, unit))
		abbrev_drop_tables(&reader->abbrevs);
	reader->unit = unit;
	return read_root(reader, unit, skeleton, root, err);
}

bool unit_reader_check(struct unit_reader *reader, const struct dwarf_unit *unit, struct error *err)
{
	struct unit_root root;

	return unit_reader_open(reader, unit, NULL, &root, err) &&
	       direct_check_unit(&reader->abbrevs, &root.context, err);
}

static uint32_t parts_size_at(const struct unit_reader *reader, entry_ref ref)
{
	return reader_head(reader,
			   reader->outline.marks.items[outline_peek(&reader->outline, ref)].head)
		->parts_size;
}

#if HAVE_LIBDWARF
/* The direct reader surveys each function as it passes. */
static bool survey_functions(struct unit_reader *reader, struct unit_context *context,
			     head_id first, struct error *err)
{
	for (head_id id = first; context->reads_bodies && id < reader->entries.heads.count; id++) {
		struct entry function = *reader_head(reader, id);
		struct scanner scanner = scanner_at(&reader->abbrevs, context, function.position);
		const struct abbrev *abbrev = next_abbrev(&scanner);

		if (function.tag != DW_TAG_subprogram || (function.flags & ENTRY_DECLARATION) ||
		    !abbrev || !abbrev->has_children)
			continue;
		skip_attributes(&scanner, abbrev);
		body_survey(&scanner, &function, &reader->entries);
		if (!finish(&scanner, err))
			return false;
	}
	return true;
}
#endif

/* The unit's root stands for its whole file scope. */
static bool read_at(struct unit_reader *reader, struct unit_context *context, entry_ref ref,
		    struct error *err)
{
#if HAVE_LIBDWARF
	const head_id first = reader->entries.heads.count;

	if (reader->use_libdwarf && libdwarf_can_read(context))
		return libdwarf_read_entry(&reader->libdwarf, context, ref, &reader->entries,
					   err) &&
		       (ref != (entry_ref)context->unit->root ||
			survey_functions(reader, context, first, err));
#endif
	if (ref == (entry_ref)context->unit->root)
		return direct_read_unit(&reader->abbrevs, context, &reader->entries, err);
	return direct_read_entry(&reader->abbrevs, context, ref, parts_size_at(reader, ref),
				 &reader->entries, err);
}

static bool read_file_scope(struct unit_reader *reader, struct unit_context *context,
			    struct error *err)
{
	return read_at(reader, context, (entry_ref)context->unit->root, err);
}

static struct dwarf_unit *unit_holding(const struct unit_reader *reader, entry_ref ref,
				       struct error *err)
{
	const struct dwarf_file *file = reader->unit->file;
	struct dwarf_unit *unit = dwarf_unit_at(file, ref);

	if (!unit && file->supplement)
		unit = dwarf_unit_at(file->supplement, ref);
	if (unit && ref >= (entry_ref)unit->root)
		return unit;
	error_format(err, "damaged DWARF: a reference leads to no entry");
	return NULL;
}

/* Each unit is imported once. A compilation unit is not, since it is converted on its own. */
static bool import_unit(struct unit_reader *reader, struct dwarf_unit *unit, struct error *err)
{
	if (unit == reader->unit || map_get(&reader->root_index, (uintptr_t)unit))
		return true;
	struct unit_root *root = root_of(reader, unit, err);
	const uint32_t first = reader->entries.heads.count;

	if (!root || (root->tag != DW_TAG_partial_unit && !(unit->is_type_unit && root->is_c)))
		return root;
	unit->is_reached = true;
	if (!read_file_scope(reader, &root->context, err))
		return false;
	for (head_id id = first; id < reader->entries.heads.count; id++)
		*map_at(&reader->others, reader_head(reader, id)->position) = id;
	return true;
}

static bool import_units(struct unit_reader *reader, struct error *err)
{
	const struct dwarf_file *file = reader->unit->file;

	/* Where there is one compilation unit, all type units are its own. */
	if (!reader->unit->is_type_unit && file->units.count == file->type_unit_count + 1) {
		EACH (unit, &file->units)
			if (!import_unit(reader, unit, err))
				return false;
	}
	for (head_id id = 1; id < reader->entries.heads.count; id++) {
		if (reader_head(reader, id)->tag != DW_TAG_imported_unit)
			continue;
		struct dwarf_unit *unit = unit_holding(reader, reader_head(reader, id)->type, err);

		if (!unit || !import_unit(reader, unit, err))
			return false;
	}
	return true;
}

static struct unit_context *begin_reading(struct unit_reader *reader, const struct unit_root *root)
{
	reader->roots.count = reader->files.count = reader->range_starts.count = 0;
	vec_push(&reader->roots, *root);
	map_clear(&reader->root_index);
	map_clear(&reader->others);
	map_clear(&reader->callees);
	reader->entries.local_types.count = reader->entries.callees.count = 0;
	vec_reset(&reader->entries.heads, 1);
	vec_reset(&reader->entries.parts, 0);
	vec_reset(&reader->outline.marks, 1);
	return &reader->roots.items[0].context;
}

static bool end_reading(struct unit_reader *reader, struct error *err)
{
	outline_index(&reader->outline, reader->unit);
	reader->type_count = reader->outline.marks.count - reader->entries.heads.count;
	if (!import_units(reader, err))
		return false;
	reader->scope_end = reader->entries.heads.count;
	EACH (head, &reader->entries.heads)
		reader->type_count += tag_is_type(head->tag);
	return true;
}

bool unit_reader_read(struct unit_reader *reader, const struct unit_root *root, struct error *err)
{
	if (!read_file_scope(reader, begin_reading(reader, root), err))
		return false;
	vec_reserve(&reader->outline.marks, reader->entries.heads.count);
	for (head_id id = 1; id < reader->entries.heads.count; id++)
		reader->outline.marks.items[id] =
			(struct mark){reader_head(reader, id)->position, id, NOT_CACHED};
	reader->outline.marks.count = reader->entries.heads.count;
	return end_reading(reader, err);
}

bool unit_reader_skim(struct unit_reader *reader, const struct unit_root *root, enum standing least,
		      index_list *notable, struct error *err)
{
	const struct skim skim = {&reader->entries, &reader->outline, least, notable};

	notable->count = 0;
	return direct_skim_unit(&reader->abbrevs, begin_reading(reader, root), &skim, err) &&
	       end_reading(reader, err);
}

static bool is_in_open_unit(const struct unit_reader *reader, entry_ref ref)
{
	return ref > (entry_ref)reader->unit->root && ref < (entry_ref)reader->unit->end;
}

/* As root_of(), for the unit that holds `ref`. */
static struct unit_root *root_holding(struct unit_reader *reader, entry_ref ref, struct error *err)
{
	if (is_in_open_unit(reader, ref))
		return reader->roots.items;
	struct dwarf_unit *other = unit_holding(reader, ref, err);

	if (other && other->is_type_unit)
		other->is_reached = true;
	return other ? root_of(reader, other, err) : NULL;
}

static bool follow_chain(struct unit_reader *reader, struct annotation_chain chain, bool stays,
			 struct error *err)
{
	enum { MAX_LINKS = 1024 };
	struct body *body = &reader->body;
	uint32_t first = body->annotations.count;

	for (int links = 0; chain.first; links++) {
		if (stays && !is_in_open_unit(reader, chain.first))
			return error_set(err, "a tag lies in another unit");
		struct unit_root *root = root_holding(reader, chain.first, err);

		if (links == MAX_LINKS)
			return error_set(err, "an entry has over %d tags, or they form a cycle",
					 MAX_LINKS);
		if (!root || !body_read_link(body, &reader->abbrevs, &root->context, &chain.first,
					     chain.part, err))
			return false;
	}
	for (uint32_t end = body->annotations.count; first + 1 < end; first++, end--) {
		const struct annotation swapped = body->annotations.items[first];

		body->annotations.items[first] = body->annotations.items[end - 1];
		body->annotations.items[end - 1] = swapped;
	}
	return true;
}

struct unit_context *unit_reader_body(struct unit_reader *reader, entry_ref ref, bool stays,
				      struct error *err)
{
	struct unit_root *root = root_holding(reader, ref, err);

	if (!root || !body_read(&reader->body, &reader->abbrevs, &root->context, ref,
				parts_size_at(reader, ref), err))
		return NULL;
	EACH (chain, &reader->body.chains)
		if (!follow_chain(reader, *chain, stays, err))
			return NULL;
	/* A chain in another unit may have moved the roots. */
	return &root_holding(reader, ref, err)->context;
}

bool unit_reader_calls(struct unit_reader *reader, const struct entry *function)
{
	while (reader->entries.callees.count)
		*map_at(&reader->callees, vec_pop(&reader->entries.callees)) = true;
	return map_get(&reader->callees, function->position) ||
	       (function->origin && map_get(&reader->callees, function->origin));
}

struct entry_facts unit_reader_facts(struct unit_reader *reader, entry_ref ref, string_id *file)
{
	struct error ignored; /* the entry has been read before */
	struct unit_root *root = root_holding(reader, ref, &ignored);

	if (!root)
		return (struct entry_facts){0};
	const struct entry_facts facts =
		facts_read(&reader->abbrevs, &root->context, ref,
			   reader->roots.items[0].language == LANGUAGE_CXX);

	if (!file || !facts.has_file || !root->line_unit)
		return facts;
	if (!root->has_read_files) {
		struct unit_context context = root->context;

		context.unit = root->line_unit;
		root->first_file = reader->files.count;
		facts_read_files(&context, root->line_offset, &reader->files);
		root->file_count = reader->files.count - root->first_file;
		root->has_read_files = true;
	}
	if (facts.file < root->file_count)
		*file = reader->files.items[root->first_file + facts.file];
	return facts;
}

head_id unit_reader_load(struct unit_reader *reader, entry_ref ref, struct error *err)
{
	struct unit_root *root = root_holding(reader, ref, err);
	const head_id id = reader->entries.heads.count;

	if (!root)
		return NO_HEAD;
	if (ref == (entry_ref)root->context.unit->root)
		return error_set(err, "damaged DWARF: a unit is referenced as a type or a symbol");
	return read_at(reader, &root->context, ref, err) ? id : NO_HEAD;
}

static head_id head_of_mark(struct unit_reader *reader, mark_id id, struct error *err)
{
	struct mark *mark = &reader->outline.marks.items[id];

	if (id && !mark->head &&
	    direct_read_marked(&reader->abbrevs, &reader->roots.items[0].context, mark,
			       &reader->entries, err))
		mark->head = reader->entries.heads.count - 1;
	return mark->head;
}

head_id unit_reader_fetch(struct unit_reader *reader, entry_ref ref, struct error *err)
{
	head_id id = outline_peek(&reader->outline, ref) ? NO_HEAD : map_get(&reader->others, ref);

	if (id)
		return id;
	const mark_id mark = outline_search(&reader->outline, ref);
	const head_id outer = head_of_mark(reader, mark, err);

	if (mark && (!outer || reader_head(reader, outer)->position == ref))
		return outer;
	id = unit_reader_load(reader, ref, err);
	if (id && tag_of_parts(reader_head(reader, outer)->tag) == DW_TAG_formal_parameter)
		reader_head(reader, id)->flags |= ENTRY_LOCAL;
	*map_at(&reader->others, ref) = id;
	return id;
}

const struct unit_root *unit_reader_foreign_root(struct unit_reader *reader, entry_ref ref)
{
	struct error ignored; /* whoever follows the reference will meet it again */

	if (ref >= (entry_ref)reader->unit->start && ref < (entry_ref)reader->unit->end)
		return NULL;
	const struct dwarf_unit *unit = unit_holding(reader, ref, &ignored);
	const struct unit_root *root = unit ? root_of(reader, unit, &ignored) : NULL;
	/* A unit that GCC made at link time has no types, and knows no language to read them in. */
	const bool is_anothers = reader->roots.items[0].is_link_time;

	return root && (root->tag == DW_TAG_compile_unit ||
			(root->tag == DW_TAG_partial_unit && is_anothers))
		       ? root
		       : NULL;
}

void unit_reader_forget(struct unit_reader *reader, const struct dwarf_file *file)
{
	abbrev_cache_clear(&reader->abbrevs);
#if HAVE_LIBDWARF
	libdwarf_forget(&reader->libdwarf, file);
#else
	(void)file;
#endif
}

void unit_reader_free(struct unit_reader *reader)
{
	unit_reader_forget(reader, NULL);
	abbrev_cache_free(&reader->abbrevs);
	vec_free(&reader->entries.heads);
	vec_free(&reader->entries.parts);
	vec_free(&reader->entries.local_types);
	vec_free(&reader->entries.callees);
	outline_free(&reader->outline);
	vec_free(&reader->roots);
	vec_free(&reader->files);
	body_free(&reader->body);
	vec_free(&reader->range_starts);
	vec_free(&reader->root_entry.attributes);
	map_free(&reader->others);
	map_free(&reader->callees);
	name_tape_free(&reader->tape);
	map_free(&reader->root_index);
}
