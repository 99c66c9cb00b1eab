/*
 * Which types are public. Headers are installed elsewhere than they were compiled, so the file that
 * the DWARF names is matched by its base name. And a library may be built from a copy of its
 * header, as SQLite is, so the headers' text counts too:
 *
 *	struct hooks { int version; };		defines `hooks`, whatever file the DWARF names
 *	typedef struct { int n; } shown;	has no tag, so to mention `shown` is to define it
 */
#include <ctype.h>

#include "common/base/folder.h"
#include "inspect/abi/policy.h"

enum word_use { WORD_MENTIONED = 1, WORD_BEFORE_BRACE = 2 };

static const char *after(const char *at, const char *end)
{
	const char *found = strstr(at, end);

	return found ? found + strlen(end) : at + strlen(at);
}

static void note_words(struct policy *policy, const char *at)
{
	for (string_id word = NO_NAME; *at;) {
		size_t length = 0;

		while (isalnum((unsigned char)at[length]) || at[length] == '_')
			length++;
		if (length) {
			word = string_intern_sized(policy->strings, at, length);
			*map_at(&policy->header_words, word) |= WORD_MENTIONED;
			at += length;
		} else if (at[0] == '/' && (at[1] == '*' || at[1] == '/')) {
			at = after(at + 2, at[1] == '*' ? "*/" : "\n");
		} else {
			if (*at == '{' && word)
				*map_at(&policy->header_words, word) |= WORD_BEFORE_BRACE;
			word = isspace((unsigned char)*at) || *at == '\\' ? word : NO_NAME;
			at++;
		}
	}
}

static bool add_header(struct policy *policy, const char *path, struct error *err)
{
	SCOPED char *text = NULL;
	size_t size;

	*map_at(&policy->headers, string_intern(policy->strings, path_base_name(path))) = true;
	if (!text_ends_with(path, ".h") && !text_ends_with(path, ".h.in"))
		return true;
	if (!file_read_text(path, &text, &size, err))
		return false;
	note_words(policy, text);
	return true;
}

bool policy_add_headers(struct policy *policy, const char *folder, struct error *err)
{
	const unsigned reach = FOLDER_HIDDEN | FOLDER_LINKED_FILES | FOLDER_LINKED_FOLDERS;
	path_list paths = {0};
	bool ok = folder_list(&paths, folder, reach, err), has_headers = false;

	EACH (path, &paths) {
		if (text_ends_with(*path, ".c") || text_ends_with(*path, ".cc") ||
		    text_ends_with(*path, ".cpp"))
			continue;
		ok = ok && add_header(policy, *path, err);
		has_headers = true;
	}
	path_list_free(&paths);
	policy->header_folder = folder;
	return ok &&
	       (has_headers ||
		error_set(err, "%s: holds no headers, so every type would be opaque", folder));
}

bool policy_headers_define(const struct policy *policy, const struct type *tag)
{
	return map_get(&policy->header_words, tag->name) & WORD_BEFORE_BRACE;
}

/* `type` is a definition, or the typedef of one that has no tag. */
static bool is_public(const struct policy *policy, const struct interface *interface,
		      const struct type *type)
{
	const struct type_source *sources;
	const uint32_t count = interface_sources(interface, type, &sources);
	const uint32_t needs = type->kind == KIND_TYPEDEF ? WORD_MENTIONED : WORD_BEFORE_BRACE;

	for (uint32_t i = 0; i < count; i++)
		if (map_get(&policy->headers, string_intern(policy->strings, sources[i].file)))
			return true;
	if (type->kind == KIND_ENUM &&
	    !map_get(&policy->header_words, graph_members(&interface->graph, type)->name))
		return false;
	return type->name ? map_get(&policy->header_words, type->name) & needs
			  : type->kind == KIND_ENUM;
}

bool policy_is_private(const struct policy *policy, const struct interface *interface, type_id id)
{
	const struct type *bare = interface_bare(interface, id), *named = bare;
	const struct type_source *sources;

	if (!policy->headers.count || !type_is_definition(bare))
		return map_get(&interface->opaque, layout_base(&interface->layout, id));
	/* A type without a tag is defined where its typedef is. */
	for (const struct type *type = interface_type(interface, id); !bare->name && type != bare;
	     type = interface_type(interface, type->ref))
		named = type->kind == KIND_TYPEDEF ? type : named;
	return interface_sources(interface, named, &sources) &&
	       !is_public(policy, interface, named);
}

bool policy_apply_headers(const struct policy *policy, struct interface *interface)
{
	const bool is_listed = interface->public_enums.count; /* by a baseline */
	bool is_related = false;

	EACH (symbol, &interface->exports)
		is_related |= map_get(&policy->header_words, symbol->name) != 0;
	for (type_id id = 1; id < interface->graph.types.count; id++) {
		const struct type *type = interface_type(interface, id);
		const struct type *defined =
			type->kind == KIND_TYPEDEF ? interface_type(interface, type->ref) : type;

		if (!type_is_definition(defined) || (defined != type && defined->name) ||
		    !is_public(policy, interface, type))
			continue;
		is_related = true;
		if (defined->kind == KIND_ENUM && !is_listed)
			vec_push(&interface->public_enums, id);
	}
	return is_related;
}
