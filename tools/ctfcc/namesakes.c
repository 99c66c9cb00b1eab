/*
 * Which of a library's members of one name were linked. A member is taken for a global symbol, so
 * one of those is in the output, at the same size, and no other object is its source.
 */
#include "tools/ctfcc/namesakes.h"

#include "common/base/hash.h"
#include "common/elf/elf_symbols.h"

struct definition {
	uint64_t name, sized_name; /* hashes */
	bool is_local, is_weak;
};

typedef VEC(struct definition) definition_list;

static void list_definitions(struct bytes bytes, definition_list *list)
{
	struct elf_symbols table = {0};
	struct elf elf = {0};
	struct error ignored;

	if (elf_parse(&elf, bytes, &ignored))
		elf_symbols_open(&table, &elf, elf_fullest_symtab(&elf));
	for (uint32_t i = 1; i < table.count; i++) {
		const struct elf_symbol symbol = elf_symbol_at(&table, i);
		const char *name = bytes_string(table.names, symbol.name);

		if (!name || symbol.raw_section == SHN_UNDEF)
			continue;
		const uint64_t hash = hash_bytes(name, strcspn(name, "@"));

		vec_push(list, {hash, hash + symbol.size, symbol.binding == STB_LOCAL,
				symbol.binding == STB_WEAK || symbol.raw_section == SHN_COMMON});
	}
	elf_close(&elf);
}

static definition_list definitions_of(const char *path, struct bytes member)
{
	definition_list list = {0};
	struct file file = {0};
	struct error ignored;

	if (member.size || file_open(&file, path, &ignored))
		list_definitions(member.size ? member : file.bytes, &list);
	file_close(&file);
	return list;
}

enum claim { UNCLAIMED, CLAIMED_WEAKLY, CLAIMED };

static enum claim claim_of(const struct definition *definition)
{
	return definition->is_weak ? CLAIMED_WEAKLY : CLAIMED;
}

static bool was_linked(const definition_list *list, const struct map *linked,
		       const struct map *claims)
{
	bool has_evidence = false;

	EACH (definition, list) {
		const enum claim rival = map_get(claims, definition->name);

		if (definition->is_local)
			continue;
		if (rival == CLAIMED && !definition->is_weak)
			return false;
		has_evidence |=
			rival < claim_of(definition) && map_get(linked, definition->sized_name);
	}
	return has_evidence;
}

static void weigh(struct taken_object *object, const struct map *linked, struct map *claims)
{
	definition_list list = definitions_of(object->name, object->bytes);

	object->is_doubtful = object->is_doubtful && !was_linked(&list, linked, claims);
	EACH (definition, &list) {
		if (object->is_doubtful || definition->is_local)
			continue;
		uint32_t *claim = map_at(claims, definition->name);

		*claim = MAX(*claim, (uint32_t)claim_of(definition));
	}
	vec_free(&list);
}

void namesakes_resolve(struct taken *taken, const char *linked)
{
	definition_list list = definitions_of(linked, (struct bytes){0});
	struct map present = {0}, claims = {0};

	/* Linking makes hidden symbols local. */
	EACH (definition, &list)
		*map_at(&present, definition->sized_name) = true;
	EACH (object, &taken->objects)
		if (!object->is_doubtful)
			weigh(object, &present, &claims);
	EACH (object, &taken->objects)
		if (object->is_doubtful)
			weigh(object, &present, &claims);
	vec_free(&list);
	map_free(&present);
	map_free(&claims);
}
