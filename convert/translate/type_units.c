/*
 * A type unit's signature covers only the name of what a pointer points to. So these get one
 * signature, the linker keeps one of them, and b.c's pointer leads to a.c's struct:
 *
 *	a.c:  struct inner { int narrow; };	struct outer { struct inner *p; };
 *	b.c:  struct inner { long wide; };	struct outer { struct inner *p; };
 *
 * Where a file has several type units for a tag, a pointer in a type unit is therefore taken to
 * give no more than the tag. The unit's own definition, if it has one, then completes it. A typedef
 * has no type unit to compare, so the unit's own of that name is always preferred.
 */
#include "convert/translate/translator.h"

/* Of KIND_UNKNOWN if the entry has no tag. */
static struct type forward_to(const struct entry *entry)
{
	const uint8_t kind = entry->tag == DW_TAG_structure_type     ? KIND_STRUCT
			     : entry->tag == DW_TAG_union_type	     ? KIND_UNION
			     : entry->tag == DW_TAG_enumeration_type ? KIND_ENUM
								     : KIND_UNKNOWN;

	return (struct type){.kind = kind && entry->name ? KIND_FORWARD : KIND_UNKNOWN,
			     .encoding = kind,
			     .name = entry->name};
}

void type_units_count_tags(struct unit_reader *reader, const struct dwarf_file *dwarf,
			   struct map *counts)
{
	struct error ignored; /* whoever needs the unit will meet it again */

	for (uint32_t i = 0; i < dwarf->units.count; i++) {
		const struct dwarf_unit *unit = &dwarf->units.items[i];
		struct unit_root root;

		if (!unit->is_type_unit || map_get(&dwarf->type_units, unit->signature) != i + 1 ||
		    !unit_reader_open(reader, unit, NULL, &root, &ignored) || !root.is_c ||
		    !unit_reader_read(reader, &root, &ignored))
			continue;
		const head_id id = unit_reader_find(
			reader, (entry_ref)unit->start + (entry_ref)unit->type_offset, &ignored);
		const struct type tag = forward_to(reader_head(reader, id));

		if (tag.kind)
			++*map_at(counts, type_name_key(&tag));
	}
}

/* 0 if the unit has none. */
static entry_ref own_typedef(struct translator *translator, string_id name)
{
	const struct unit_reader *reader = translator->reader;

	for (head_id id = 1; !translator->has_own_typedefs && id < reader->scope_end; id++)
		if (reader_head(reader, id)->tag == DW_TAG_typedef)
			*map_at(&translator->own_typedefs, reader_head(reader, id)->name) = id;
	translator->has_own_typedefs = true;
	return reader_head(reader, map_get(&translator->own_typedefs, name))->position;
}

type_id translate_type_unit_pointee(struct translator *translator, const struct entry *pointer)
{
	enum { MAX_STEPS = 64 };
	const struct dwarf_unit *holder =
		dwarf_unit_at(translator->reader->unit->file, pointer->position);
	entry_ref ref = holder && holder->is_type_unit ? pointer->type : 0;

	for (int steps = 0; ref && steps < MAX_STEPS; steps++) {
		const struct entry entry =
			*reader_head(translator->reader, translator_find(translator, ref));
		const struct type tag = forward_to(&entry);

		if (entry.tag == DW_TAG_typedef && !steps && own_typedef(translator, entry.name))
			return translate_reference(translator, own_typedef(translator, entry.name));
		if (tag.kind && map_get(translator->type_unit_tags, type_name_key(&tag)) > 1) {
			const type_id forward = graph_add(&translator->unit.graph, tag);

			vec_push(&translator->doubts, {AMBIGUOUS_TAG, 0, forward, 0});
			return forward;
		}
		ref = entry.flags & ENTRY_STUB	    ? entry.origin
		      : entry.tag == DW_TAG_typedef ? entry.type
						    : 0;
	}
	return translate_reference(translator, pointer->type);
}

void report_ambiguous_tags(const struct translator *translator)
{
	const struct graph *graph = &translator->unit.graph;
	SCOPED struct map defined = {0};

	EACH (type, &graph->types)
		if (kind_has_tag(type->kind) && type->visibility == VISIBLE)
			*map_at(&defined, type_name_key(type)) = true;
	EACH (doubt, &translator->doubts) {
		const struct type *tag = graph_type(graph, doubt->type);

		if (doubt->kind == AMBIGUOUS_TAG && !map_get(&defined, type_name_key(tag)))
			losses_add(
				translator->losses, LOSS_TYPE, translator->unit.name,
				"-fdebug-types-section does not tell which %s%s a pointer leads to",
				type_keyword(tag), translator_text(translator, tag->name));
	}
}
