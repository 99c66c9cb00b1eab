#include "inspect/core/match.h"

#include <fnmatch.h>

#include "common/lower/lower.h"

/* Most names differ from the query in their first letter, which spares the calls. */
bool match_name(const char *name, const char *query)
{
	if (*query != *name && !strchr("*?[\\", *query))
		return false;
	return strcmp(query, name) == 0 || (query_is_glob(query) && fnmatch(query, name, 0) == 0);
}

bool match_type(const struct types *types, type_id id, const char *query)
{
	const struct type *type = types_get(types, id);

	if (!type->name)
		return false;
	const char *keyword = type_keyword(type);

	if (*query == *keyword && strncmp(query, keyword, strlen(keyword)) == 0)
		query += strlen(keyword);
	while (*query == ' ')
		query++;
	const char *name = string_text(types->strings, type->name);

	return (kind_is_base(type->kind) && spell_one_base_type(query, name)) ||
	       match_name(name, query);
}

bool match_enumerator(const struct types *types, type_id id, const char *name)
{
	const struct type *type = types_get(types, id);

	for (uint32_t i = 0; *name && type->kind == KIND_ENUM && i < type->count; i++)
		if (strcmp(string_text(types->strings, graph_members(&types->graph, type)[i].name),
			   name) == 0)
			return true;
	return false;
}

/* What a name may mean. Only the first that has a match counts. */
enum sense { AS_DEFINITION, AS_FORWARD, AS_ENUMERATOR, SENSE_COUNT };

static bool matches_as(const struct types *types, type_id id, const char *name, enum sense sense)
{
	const struct type *type = types_get(types, id);

	if (sense == AS_ENUMERATOR)
		return match_enumerator(types, id, name);
	return type->name && (type->kind == KIND_FORWARD) == (sense == AS_FORWARD) &&
	       match_type(types, id, name);
}

bool *match_types(const struct types *types, const char *const *names, uint32_t count,
		  struct error *err)
{
	bool *is_selected = NEW(bool, types->graph.types.count);

	for (uint32_t i = 0; i < count; i++) {
		bool is_found = false;

		for (enum sense sense = 0; sense < SENSE_COUNT && !is_found; sense++)
			for (type_id id = 1; id < types->graph.types.count; id++)
				if (matches_as(types, id, names[i], sense) &&
				    types_owner(types, id))
					is_selected[id] = is_found = true;
		if (!is_found) {
			error_format(err, "no type is named '%s'", names[i]);
			free(is_selected);
			return NULL;
		}
	}
	return is_selected;
}
