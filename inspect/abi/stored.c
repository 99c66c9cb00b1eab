/* An interface's types from CTF or BTF. */
#include "inspect/abi/interface.h"
#include "reader/typing.h"

static void give_types(struct interface *interface, const struct types *types)
{
	struct typing typing;

	typing_init(&typing, types);
	EACH (symbol, &interface->exports) {
		const struct typed_symbol *found = typing_of_export(&typing, symbol);

		symbol->type = found ? found->type : NO_TYPE;
	}
	if (!(interface->knows & KNOWS_SYMBOLS)) {
		interface->pointer_size = types->pointer_size;
		EACH (claim, &typing.claims) {
			const struct typed_symbol *symbol = claim->symbol;

			if (map_get(&typing.by_name, symbol->name) ==
			    (uint32_t)(claim - typing.claims.items) + 1)
				vec_push(&interface->exports,
					 {.name = symbol->name,
					  .type = symbol->type,
					  .kind = symbol->kind == SYMBOL_DATA ? EXPORT_DATA
									      : EXPORT_FUNCTION});
		}
	}
	typing_free(&typing);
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
