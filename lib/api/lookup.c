/* Finding and listing a dictionary's types and symbols. */
#include "common/elf/linux.h"
#include "common/lower/lower.h"
#include "lib/api/internal.h"

static enum name_space take_keyword(const char **name)
{
	for (enum type_kind kind = KIND_STRUCT; kind <= KIND_ENUM; kind++) {
		const struct type type = {.kind = (uint8_t)kind};
		const char *keyword = type_keyword(&type);

		if (strncmp(*name, keyword, strlen(keyword)) == 0) {
			*name += strlen(keyword);
			return type_name_space(&type);
		}
	}
	return SPACE_ORDINARY;
}

/* Each compiler and each dialect has its own name for `unsigned long`. */
static type_id find_respelled(const ctfkit_dict *dict, const char *name)
{
	const struct graph *graph = &dict->read->graph;

	EACH (type, &graph->types)
		if (type->kind <= KIND_FLOAT && type->visibility != HIDDEN &&
		    spell_one_base_type(name, string_text(dict_strings(dict), type->name)))
			return dictionary_own_id(dict->read, (uint32_t)(type - graph->types.items));
	return NO_TYPE;
}

ctfkit_type ctfkit_find_type(const ctfkit_dict *dict, const char *name)
{
	const enum name_space space = take_keyword(&name);
	type_id declared = NO_TYPE;

	for (const ctfkit_dict *each = dict; each; each = each->parent) {
		type_id found = dict_type_named(each, space, name);

		if (!found && space == SPACE_ORDINARY && spell_one_base_type(name, name))
			found = find_respelled(each, name);
		if (found && ctfkit_type_kind(dict, found) != CTFKIT_FORWARD)
			return found;
		declared = declared ? declared : found;
	}
	return declared;
}

ctfkit_type ctfkit_next_type(const ctfkit_dict *dict, ctfkit_type previous)
{
	const struct graph *graph = &dict->read->graph;

	for (uint32_t index = (previous & ~CHILD_TYPE) + 1; index < graph->types.count; index++) {
		const struct type *type = graph_type(graph, index);

		/* BTF's records for symbols leave blanks. */
		if (!kind_is_wrapper(type->kind) && (type->kind != KIND_UNKNOWN || type->name))
			return dictionary_own_id(dict->read, index);
	}
	return NO_TYPE;
}

ctfkit_type ctfkit_find_symbol(const ctfkit_dict *dict, const char *name)
{
	const uint32_t index = dict_symbol_named(dict, name);
	const ctfkit_dict *owner = index || !dict->parent ? dict : dict->parent;

	return dict_unwrap(
		dict,
		owner->symbols.items[owner == dict ? index : dict_symbol_named(owner, name)].type);
}

/* Only a static is left to the list of variables, so any other symbol of the name beats it. */
static bool holds_better(const ctfkit_dict *dict, const char *name, const ctfkit_dict **best)
{
	const uint32_t index = dict_symbol_named(dict, name);
	const bool is_listed = index && index < dict->first_variable;

	if (is_listed || (index && !*best))
		*best = dict;
	return is_listed;
}

ctfkit_error *ctfkit_locate_symbol(ctfkit_file *file, const char *name, const ctfkit_dict **dict)
{
	const ctfkit_dict *each;
	ctfkit_error *error = ctfkit_dict_named(file, NULL, &each);

	*dict = NULL;
	bool is_found = !error && (holds_better(each, name, dict) ||
				   (each->parent && holds_better(each->parent, name, dict)));

	/* A kernel's own symbols come before those of its modules. */
	for (int others = 0; others < 2; others++) {
		for (size_t i = 0; !error && !is_found && i < ctfkit_dict_count(file); i++) {
			if ((strcmp(ctfkit_dict_name(file, i), LINUX_IMAGE_NAME) != 0) != others)
				continue;
			error = ctfkit_dict_at(file, i, &each);
			is_found = !error && holds_better(each, name, dict);
		}
	}
	if (error)
		*dict = NULL;
	return error || *dict
		       ? error
		       : api_error(CTFKIT_NOT_FOUND, "%s: no symbol with a type is named '%s'",
				   file->opened.file.path, name);
}

size_t ctfkit_symbol_count(const ctfkit_dict *dict)
{
	return dict->symbols.count - 1;
}

const char *ctfkit_symbol_name(const ctfkit_dict *dict, size_t index)
{
	return index < ctfkit_symbol_count(dict)
		       ? string_text(dict_strings(dict), dict->symbols.items[index + 1].name)
		       : "";
}
