#include "tools/ctfcc/launch.h"

#include "lib/convert/job.h"

/* Most options shape the finished file, and would harm CTF that is yet to be merged. */
static struct output_options options_for(const struct launch *launch, bool is_object,
					 bool drops_dwarf)
{
	struct output_options options = launch->options;
	const struct settings *given = &launch->options.settings;

	if (is_object) {
		options.letter_s &=
			given->target.format && given->target.format->dialect.can_cut_enums;
		options.settings = (struct settings){.target = given->target,
						     .label = given->label,
						     .no_compress = given->no_compress,
						     .compresses_objects = !given->no_compress,
						     .full_unit_names = given->full_unit_names};
	}
	/* Linkers then make the bytes that they would have made without it. */
	options.settings.exclude_from_link = true;
	if (options.debug == DEBUG_BY_FORMAT)
		options.debug = drops_dwarf ? DEBUG_STRIP : DEBUG_KEEP;
	return options;
}

bool types_convert(const struct launch *launch, const char *path, bool drops_dwarf,
		   struct error *err)
{
	const struct output_options options = options_for(launch, true, drops_dwarf);
	const struct client client = output_options_client(&options, NULL);
	const struct convert_request request = {.client = &client,
						.ignore_non_c = true,
						.allow_empty = true,
						.input.folders.root = SYSTEM_DEBUG_ROOT};

	return convert_path(&request, path, path, team_of_one(0), err);
}

bool types_extract(const struct launch *launch, const char *path, struct buffer *copy,
		   struct error *err)
{
	const struct output_options options = options_for(launch, true, true);
	const struct client client = output_options_client(&options, NULL);
	struct file file;

	return file_open(&file, path, err) &&
	       convert_for_merging(&client, &options.settings, &file, 1, copy, err);
}

bool types_merge(const struct launch *launch, struct link_request request, bool is_object,
		 struct error *err)
{
	const struct output_options options = options_for(launch, is_object, false);
	const struct client client = output_options_client(&options, NULL);

	request.client = &client;
	request.team = (struct team){0, options.threads};
	request.format = options.settings.target.format;
	request.allow_missing_ctf = launch->allow_missing;
	request.is_of_this_link = true;
	return link_merge(&request, err);
}
