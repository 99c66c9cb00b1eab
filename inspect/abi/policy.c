#include "inspect/abi/policy.h"

#include <fnmatch.h>

#include "common/base/text.h"

/* ---- Opaque types ---- */

static bool glob_names(const struct policy *policy, const char *glob, const struct type *type)
{
	const char *keyword = type_keyword(type);
	const size_t skipped = strncmp(glob, keyword, strlen(keyword)) == 0 ? strlen(keyword) : 0;

	return type->name && (*keyword || type->kind == KIND_TYPEDEF) &&
	       fnmatch(glob + skipped, string_text(policy->strings, type->name), 0) == 0;
}

bool policy_names_opaque(const struct policy *policy, const struct type *type)
{
	EACH (glob, &policy->opaque)
		if (glob_names(policy, *glob, type))
			return true;
	return false;
}

static bool has_type(const struct policy *policy, const struct package *package, const char *glob)
{
	EACH (library, &package->libraries)
		EACH (type, &(*library)->graph.types)
			if (glob_names(policy, glob, type))
				return true;
	return false;
}

/* ---- The symbols that count ---- */

static void want(struct policy *policy, struct import import, const char *path, bool is_listed)
{
	vec_push(&policy->wanted, {import, path, map_get(&policy->first_wanted, import.name),
				   .is_listed = is_listed});
	*map_at(&policy->first_wanted, import.name) = policy->wanted.count;
}

bool policy_add_symbols(struct policy *policy, const char *path, struct error *err)
{
	struct word_file file;
	bool ok = word_file_read(&file, path, WORDS, err);

	for (uint32_t at = 0, count; ok && (count = word_file_line_length(&file, at));
	     at += count) {
		const struct word *words = &file.words.items[at];
		const bool has_crc = strncmp(words->text, "0x", 2) == 0; /* as in Module.symvers */
		const char *name = words[has_crc && count > 1].text,
			   *end = name + strcspn(name, "@");

		if (has_crc ? count < 2 : count > 1)
			ok = error_set(err, "%s:%u: expected a name, or a checksum and then a name",
				       path, words->line);
		want(policy,
		     (struct import){
			     string_intern_sized(policy->strings, name, (size_t)(end - name)),
			     string_intern(policy->strings, end + strspn(end, "@"))},
		     path, true);
	}
	ok = ok && (file.words.count || error_set(err, "%s: names no symbols", path));
	word_file_free(&file);
	return ok;
}

bool policy_add_importer(struct policy *policy, const char *path, struct error *err)
{
	struct linked_elf importer;
	SCOPED import_list imports = {0};
	const bool ok = linked_elf_open(&importer, path, policy->strings, err);

	if (ok)
		elf_list_imports(&imports, &importer.elf, &importer.dynamic, policy->strings);
	EACH (import, &imports)
		want(policy, *import, path, false);
	EACH (name, &importer.dynamic.needed)
		*map_at(&policy->needed, *name) = true;
	linked_elf_close(&importer);
	return ok && (imports.count || error_set(err, "%s: imports no symbols", path));
}

static void select_exports(struct policy *policy, struct interface *interface, bool is_old)
{
	uint32_t kept = 0;

	EACH (symbol, &interface->exports) {
		bool counts = !policy->wanted.count;

		for (uint32_t place = map_get(&policy->first_wanted, symbol->name); place;) {
			struct wanted *wanted = &policy->wanted.items[place - 1];

			if (!wanted->import.version || !symbol->version ||
			    wanted->import.version == symbol->version)
				counts = *(is_old ? &wanted->is_in_old : &wanted->is_in_new) = true;
			place = wanted->next;
		}
		if (counts)
			interface->exports.items[kept++] = *symbol;
		else
			vec_push(&interface->unselected, symbol->type);
	}
	interface->exports.count = kept;
}

/* Each file's entries lie together. */
static bool check_wanted(const struct policy *policy, const char *old,
			 const struct warning_sink *warnings, struct error *err)
{
	const struct wanted *missed = NULL;
	uint32_t misses = 0, matches = 0;

	EACH (wanted, &policy->wanted) {
		matches += wanted->is_in_old;
		if (wanted->is_listed && !wanted->is_in_old && !wanted->is_in_new && !misses++)
			missed = wanted;
		if (wanted != vec_last(&policy->wanted) && wanted[1].path == wanted->path)
			continue;
		if (!matches)
			return error_set(err, "%s: %s nothing that %s exports", wanted->path,
					 wanted->is_listed ? "names" : "imports", old);
		if (misses)
			warn_about(warnings, ERROR_INPUT, wanted->path,
				   "%u of its names match%s no export, starting with '%s'", misses,
				   misses == 1 ? "es" : "",
				   string_text(policy->strings, missed->import.name));
		misses = matches = 0;
	}
	return true;
}

/* ---- All of it ---- */

bool policy_apply(struct policy *policy, struct package *sides, uint32_t count,
		  const struct warning_sink *warnings, struct error *err)
{
	bool fits_headers = false;
	unsigned knows = 0; /* of some library in OLD */
	uint32_t idle_globs = 0;

	for (uint32_t side = 0; side < count; side++) {
		EACH (each, &sides[side].libraries) {
			fits_headers |=
				policy->headers.count && policy_apply_headers(policy, *each);
			knows |= side ? 0U : (*each)->knows;
			select_exports(policy, *each, !side);
		}
	}
	EACH (glob, &policy->opaque) {
		if (has_type(policy, sides, *glob) || has_type(policy, &sides[count - 1], *glob))
			continue;
		policy->has_only_idle_globs = ++idle_globs == policy->opaque.count;
		warn_about(warnings, ERROR_INPUT, sides->path, "it has no type like '%s' to hide",
			   *glob);
	}
	if (policy->headers.count && !fits_headers)
		return error_set(
			err,
			"%s: its headers define no type of %s, and declare none of its symbols",
			policy->header_folder, sides->path);
	if (policy->headers.count && !(knows & KNOWS_SOURCES))
		warn_about(warnings, ERROR_INPUT, sides->path,
			   "no DWARF tells where its types are defined, so the headers hide none");
	if (policy->headers.count && !(knows & KNOWS_PUBLIC_ENUMS))
		warn_about(warnings, ERROR_INPUT, sides->path,
			   "it lacks the enums that no symbol reaches; write it again with the "
			   "headers");
	return check_wanted(policy, sides->path, warnings, err);
}

void policy_free(struct policy *policy)
{
	vec_free(&policy->opaque);
	map_free(&policy->headers);
	map_free(&policy->header_words);
	vec_free(&policy->wanted);
	map_free(&policy->first_wanted);
	map_free(&policy->needed);
	vec_free(&policy->suppressions);
	map_free(&policy->first_suppression);
}
