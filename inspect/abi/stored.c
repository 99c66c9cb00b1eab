/* An interface's types from CTF or BTF, which know most symbols only by name. */
#include "common/elf/linux.h"
#include "inspect/abi/interface.h"
#include "reader/types.h"

#define AMBIGUOUS UINT32_MAX

struct typing {
	struct symbol_index by_slot;
	struct map by_name;
	struct map by_address; /* to a type, or AMBIGUOUS */
	symbol_list named;     /* the first of each name */
};

static void claim(struct typing *typing, const symbol_list *table)
{
	EACH (symbol, table) {
		if (!symbol->name || !symbol->type)
			continue;
		if (symbol->entry)
			*symbol_index_at(&typing->by_slot, symbol->name, symbol->entry->address) =
				symbol->type;
		if (symbol->entry || map_get(&typing->by_name, symbol->name))
			continue;
		*map_at(&typing->by_name, symbol->name) = symbol->type;
		vec_push(&typing->named, *symbol);
	}
}

/* The first claim holds: a kernel outranks its modules, and only statics are left to variables. */
static void claim_names(struct typing *typing, const struct types *types)
{
	const string_id kernel = string_intern(types->strings, LINUX_IMAGE_NAME);

	EACH (dict, &types->dicts)
		for (enum table table = 0; dict->name == kernel && table < TABLE_COUNT; table++)
			claim(typing, &dict->tables[table]);
	for (enum table table = 0; table < TABLE_COUNT; table++)
		EACH (dict, &types->dicts)
			claim(typing, &dict->tables[table]);
}

/* A name stands for its default version, so an old one is known by the code that it aliases. */
static void note_aliases(struct typing *typing, const struct file_symbols *symbols)
{
	EACH (entry, &symbols->fullest.entries) {
		const type_id type = map_get(&typing->by_name, entry->name);

		if (!type || entry->is_thread_local || map_get(&symbols->shared_names, entry->name))
			continue;
		uint32_t *known = map_at(&typing->by_address, entry->address);

		*known = *known && *known != type ? AMBIGUOUS : type;
	}
}

static type_id type_of(const struct typing *typing, const struct exported *symbol)
{
	const type_id slot = symbol_index_get(&typing->by_slot, symbol->name, symbol->address);

	if (slot || !(symbol->flags & EXPORT_OLD_VERSION))
		return slot ? slot : map_get(&typing->by_name, symbol->name);
	const type_id alias = map_get(&typing->by_address, symbol->address);

	return alias == AMBIGUOUS || symbol->kind == EXPORT_THREAD ? NO_TYPE : alias;
}

static void give_types(struct interface *interface, const struct types *types)
{
	struct typing typing = {0};

	claim_names(&typing, types);
	if (interface->knows & KNOWS_SYMBOLS) {
		note_aliases(&typing, types->files.items->symbols);
		EACH (symbol, &interface->exports)
			symbol->type = type_of(&typing, symbol);
	} else {
		interface->pointer_size = types->pointer_size;
		EACH (symbol, &typing.named)
			vec_push(&interface->exports,
				 {.name = symbol->name,
				  .type = symbol->type,
				  .kind = symbol->kind == SYMBOL_DATA ? EXPORT_DATA
								      : EXPORT_FUNCTION});
	}
	symbol_index_free(&typing.by_slot);
	map_free(&typing.by_name);
	map_free(&typing.by_address);
	vec_free(&typing.named);
}

bool interface_read_stored(struct interface *interface, const struct warning_sink *warnings,
			   struct error *err)
{
	const struct types_request request = {.path = interface->path, .warnings = warnings};
	struct types types;
	bool ok =
		types_open(&types, &request, interface->strings, err) &&
		types_require_parents(&types, err) &&
		(types_settle(&types, DETAIL_PLAIN, err) || error_wrap(err, "%s", interface->path));

	if (ok) {
		graph_free(&interface->graph);
		interface->graph = types.graph;
		types.graph = (struct graph){0};
		interface->knows |=
			KNOWS_PUBLIC_ENUMS |
			(types.format->keeps.wide_enumerators ? KNOWS_WIDE_ENUMERATORS : 0);
		give_types(interface, &types);
		ok = (interface->knows & KNOWS_SYMBOLS) || interface->exports.count ||
		     error_set(err, "%s: names no symbols to compare", interface->path);
	}
	types_free(&types);
	return ok;
}
