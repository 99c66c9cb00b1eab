#include "lib/abi/dwarf_types.h"

#include "convert/converter.h"
#include "merge/merger.h"

struct collector {
	struct merger *merger;
	struct intern_pool sources; /* of struct defined_type */
};

/* The tags that name files are taken out, or one type in two files would not merge. */
static bool take_unit(void *context, struct unit *unit, uint32_t worker, struct error *err)
{
	struct collector *collector = context;

	EACH (tag, &unit->graph.types) {
		if (tag->kind != KIND_DECL_TAG)
			continue;
		struct defined_type source;

		memset(&source, 0, sizeof source);
		source.type.kind = graph_type(&unit->graph, tag->ref)->kind;
		source.type.name = graph_type(&unit->graph, tag->ref)->name;
		source.file = graph_members(&unit->graph, tag)->name;
		intern(&collector->sources, &source, sizeof source);
		*tag = (struct type){0};
	}
	return merger_add(collector->merger, 0, unit, worker, err);
}

static bool convert(struct dwarf_types *types, struct conversion conversion, struct image *image,
		    const struct dwarf_request *request, struct error *err)
{
	const struct strings *strings = request->strings;
	struct settings settings = {.target = input_target(conversion.input, true)};
	struct conversion_summary converted = {0};
	struct merge_summary merged = {0};

	settings.target.format = conversion.format;
	types->target = settings.target;
	const struct merge_request merging = {.settings = &settings,
					      .strings = strings,
					      .losses = request->losses,
					      .images = image,
					      .image_count = 1,
					      .team = conversion.team};
	struct collector collector = {.merger = merger_new(&merging)};
	struct converter *converter =
		converter_new(strings, request->losses, conversion.team, false);

	intern_init(&collector.sources);
	conversion.pointer_size = settings.target.pointer_size;
	conversion.sink = (struct unit_sink){take_unit, &collector, false};
	const bool ok = convert_file(converter, &conversion, &converted, err) &&
			(!converted.c_units ||
			 merger_finish(collector.merger, &types->family, &merged, err) ||
			 error_wrap(err, "%s", conversion.input->file.path));

	types->has_c = converted.c_units;
	for (uint32_t i = 0; i < intern_count(&collector.sources); i++)
		memcpy(vec_add(&types->sources), intern_get(&collector.sources, i)->data,
		       sizeof(struct defined_type));
	intern_free(&collector.sources);
	converter_free(converter);
	merger_free(collector.merger);
	merge_summary_free(&merged);
	map_free(&converted.sources);
	return ok;
}

bool dwarf_types_read(struct dwarf_types *types, const char *path,
		      const struct dwarf_request *request, struct error *err)
{
	const struct input_options options = {
		.folders = {request->debug_root ? request->debug_root : SYSTEM_DEBUG_ROOT,
			    request->debug_cache}};
	struct input input = {0};
	struct image image = {0};
	bool ok = file_open(&input.file, path, err) &&
		  input_read_headers(&input, &options, request->strings, &image.symtab, err);

	types->is_missing = input.kind == INPUT_DWARF_MISSING || input.kind == INPUT_LTO;
	if (ok && input.kind == INPUT_DWARF)
		ok = convert(types,
			     (struct conversion){.input = &input,
						 .symtab = &image.symtab,
						 .folders = &options.folders,
						 .format = request->format,
						 .keeps = request->keeps,
						 .team = {0, request->threads}},
			     &image, request, err);
	symtab_free(&image.symtab);
	input_close(&input);
	return ok;
}

void dwarf_types_free(struct dwarf_types *types)
{
	family_free(&types->family);
	vec_free(&types->sources);
}
