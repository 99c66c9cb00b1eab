#include "tools/ctfcc/types.h"

#include "lib/convert/job.h"
#include "lib/merge/merge.h"

static struct output_options options_for(const struct launch *launch, struct product product)
{
	struct output_options options = launch->options;
	const struct format *format = options.settings.target.format;

	if (product.purpose == FOR_MERGING) {
		options.settings = (struct settings){.target = options.settings.target,
						     .label = options.settings.label,
						     .no_compress = options.settings.no_compress};
		options.letter_s &= format && format->can_cut_enums;
	}
	/* Linkers then make the bytes that they would have made without it. */
	options.settings.exclude_from_link = true;
	if (options.debug == DEBUG_BY_FORMAT)
		options.debug = product.drops_dwarf ? DEBUG_STRIP : DEBUG_KEEP;
	return options;
}

static struct convert_request lenient_request(const struct client *client)
{
	return (struct convert_request){.client = client,
					.input.folders.root = SYSTEM_DEBUG_ROOT,
					.ignore_non_c = true,
					.allow_missing_dwarf = true,
					.allow_empty = true};
}

bool types_convert(const struct launch *launch, struct product product, struct error *err)
{
	const struct output_options options = options_for(launch, product);
	const struct client client = output_options_client(&options, NULL);
	const struct convert_request request = lenient_request(&client);
	const uint32_t threads = product.purpose == FOR_READERS ? options.threads : 1;

	return convert_path(&request, product.path, product.path, (struct team){0, threads}, err);
}

bool types_extract(const struct launch *launch, struct file *file, struct buffer *copy,
		   struct error *err)
{
	SCOPED char *name = text_format("%s", file->path);
	struct output_options options =
		options_for(launch, (struct product){name, FOR_MERGING, true});
	const struct client client = output_options_client(&options, NULL);
	const struct convert_request request = lenient_request(&client);
	const struct source source = {.path = name, .opened = file};
	const struct job_request job = {.convert = &request,
					.sources = &source,
					.source_count = 1,
					.output = name,
					.into = copy,
					.team = {0, options.threads}};

	options.debug = DEBUG_STRIP;
	options.stats = false;
	return job_run(&job, err);
}

bool types_merge(const struct launch *launch, struct product product, const char *const *inputs,
		 uint32_t count, struct error *err)
{
	const struct output_options options = options_for(launch, product);
	const struct client client = output_options_client(&options, NULL);
	const struct link_request request = {.client = &client,
					     .inputs = inputs,
					     .input_count = count,
					     .output = product.path,
					     .team = {0, options.threads},
					     .format = options.settings.target.format,
					     .allow_missing_ctf = true};

	return link_merge(&request, err);
}

bool types_copy(const struct launch *launch, const char *twin, const char *output,
		struct error *err)
{
	const struct output_options options =
		options_for(launch, (struct product){output, FOR_READERS, false});
	const struct client client = output_options_client(&options, NULL);
	const struct link_request request = {.client = &client,
					     .inputs = &twin,
					     .input_count = 1,
					     .output = output,
					     .team = team_of_one(0),
					     .format = options.settings.target.format};

	return link_copy(&request, err);
}
