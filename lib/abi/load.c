#include "lib/abi/load.h"

#include "common/elf/ar.h"
#include "inspect/abi/baseline.h"
#include "lib/abi/dwarf_types.h"
#include "writer/file/content_kind.h"

static void take_types(struct interface *interface, struct dwarf_types *types)
{
	struct symbol_index bound = {0};

	EACH (dict, &types->family.dicts)
		EACH (symbol, &dict->symbols)
			*symbol_index_at(&bound, symbol->name, symbol->address) = symbol->type;
	EACH (symbol, &interface->exports)
		symbol->type = symbol_index_get(&bound, symbol->name, symbol->address);
	EACH (source, &types->sources)
		vec_push(&interface->sources, {type_name_key(&source->type),
					       string_text(interface->strings, source->file)});
	graph_free(&interface->graph);
	interface->graph = types->family.graph;
	types->family.graph = (struct graph){0};
	interface->knows |= KNOWS_WIDE_ENUMERATORS | KNOWS_CALL_FACTS |
			    (types->sources.count ? KNOWS_SOURCES : 0);
	symbol_index_free(&bound);
}

static bool load_elf(struct interface *interface, const struct file *file,
		     const struct load_request *request, struct error *err)
{
	struct kept_facts keeps = format_c.keeps;
	struct losses losses;
	const struct dwarf_request reading = {interface->strings,
					      request->debug_root,
					      request->debug_cache,
					      request->threads,
					      &format_c,
					      &keeps,
					      &losses};

	keeps.type_tags = false;
	keeps.sources = request->needs_sources;
	losses_init(&losses, interface->strings);
	struct dwarf_types types = {0};
	struct elf elf = {0};
	bool ok = ((elf_parse(&elf, file->bytes, err) && exports_read(interface, &elf, err)) ||
		   error_wrap(err, "%s", file->path)) &&
		  dwarf_types_read(&types, file->path, &reading, err);

	if (ok && types.has_c) {
		take_types(interface, &types);
	} else if (ok && !interface_read_stored(interface, request->warnings, err)) {
		/* To pass a stripped library on its symbols alone would be a false comfort. */
		ok = err->code == ERROR_NO_CTF &&
		     (!types.is_missing ||
		      error_raise(err, ERROR_NO_DWARF, "%s: has no DWARF, CTF or BTF", file->path));
	}
	dwarf_types_free(&types);
	losses_free(&losses);
	elf_close(&elf);
	return ok;
}

bool abi_load(struct interface *interface, const struct load_request *request, struct error *err)
{
	struct file file = {0};

	/* A baseline may come through a pipe, as from `git show`. */
	if (path_is_file(interface->path) && !file_open(&file, interface->path, err))
		return false;
	const bool is_text = !is_elf(file.bytes) && !is_ar(file.bytes) && !reader_knows(file.bytes);
	const bool ok = is_text ? baseline_read(interface, err)
			: is_elf(file.bytes) && content_kind_of(file.bytes) != CONTENT_TYPES
				? load_elf(interface, &file, request, err)
				: interface_read_stored(interface, request->warnings, err);

	file_close(&file);
	return ok && (is_text || !interface_finish(interface) ||
		      error_set(err, "%s: a type contains itself", interface->path));
}
