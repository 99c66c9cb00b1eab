#include "lib/merge/loader.h"

struct load_worker {
	struct ctf_dict dict;
	struct unit unit;
	char cache_line[64];
};

struct loader {
	const struct load_request *request;
	struct load_worker *workers;
	bool shares_inputs; /* there are few, so the whole team works on each */
};

/* The work on one input. */
struct job {
	const struct loader *loader;
	struct ctf_source source;
	struct ctf_dict *parents; /* by image; decoded only for those that have children */
};

static bool name_member(const struct ctf_image *image, struct error *err)
{
	return image->member_name ? error_wrap(err, "member '%s'", image->member_name) : false;
}

static const struct ctf_dict *parent_of(const struct job *job, const struct ctf_image *image)
{
	const struct load_request *request = job->loader->request;
	const char *name = bytes_string(image->sections[SECTION_STRINGS], image->parent_name);

	if (image->parent != NO_PARENT)
		return &job->parents[image->parent];
	if (request->outside_parent && name &&
	    image->layout == request->outside_parent->image->layout &&
	    strcmp(name, string_text(job->source.strings, request->outside_parent_name)) == 0)
		return request->outside_parent;
	return NULL;
}

static bool load_image(void *context, uint32_t index, uint32_t number, struct error *err)
{
	const struct job *job = context;
	const struct load_request *request = job->loader->request;
	const struct ctf_container *container = job->source.container;
	const struct ctf_image *image = &container->images.items[index];
	struct load_worker *worker = &job->loader->workers[number - request->team.first];
	const struct ctf_dict *dict =
		job->parents[index].image ? &job->parents[index] : &worker->dict;

	if (dict == &worker->dict && !ctf_decode(&worker->dict, container, image,
						 parent_of(job, image), job->source.strings, err))
		return name_member(image, err);
	if (dict->is_child && !dict->parent) {
		error_describe(err, ERROR_NO_PARENT,
			       "is a child of '%s', without which its types cannot be read",
			       string_text(job->source.strings, dict->parent_name));
		return name_member(image, err);
	}
	ctf_import(&job->source, dict, &worker->unit);
	return request->sink.take(request->sink.context, &worker->unit, number, err);
}

static bool decode_parents(const struct job *job, struct error *err)
{
	const struct ctf_container *container = job->source.container;

	EACH (child, &container->images) {
		if (child->parent == NO_PARENT || job->parents[child->parent].image)
			continue;
		const struct ctf_image *image = &container->images.items[child->parent];
		struct ctf_dict *parent = &job->parents[child->parent];

		if (!ctf_decode(parent, container, image, NULL, job->source.strings, err))
			return name_member(image, err);
		if (parent->is_child || image->layout != child->layout)
			return error_set(err,
					 "damaged CTF archive: '%s' cannot be the parent of '%s'",
					 image->member_name, child->member_name);
	}
	return true;
}

static bool load_container(const struct loader *loader, const struct merge_input *input,
			   struct ctf_container *container, uint32_t worker, struct error *err)
{
	const struct load_request *request = loader->request;
	const struct strings *strings = request->inputs->strings;
	struct ctf_symbols symbols;

	if (!ctf_container_split(container, err))
		return false;
	container->target.pointer_size = input->target.pointer_size;
	SCOPED struct ctf_dict *parents = NEW(struct ctf_dict, container->images.count);
	struct job job = {loader,
			  {container, &symbols, strings, request->losses,
			   string_intern(strings, input->name)},
			  parents};
	const bool ok = ctf_symbols_read(&symbols, container, strings, err) &&
			decode_parents(&job, err) &&
			parallel_for(loader->shares_inputs ? request->team : team_of_one(worker),
				     container->images.count, load_image, &job, err);

	for (uint32_t i = 0; i < container->images.count; i++)
		ctf_dict_free(&parents[i]);
	ctf_symbols_free(&symbols);
	return ok;
}

static bool load_input(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	const struct loader *loader = context;
	const struct inputs *inputs = loader->request->inputs;
	const struct merge_input *input = &inputs->all.items[index];
	struct opened_input opened;

	if (!input->ctf_size)
		return true;
	const bool ok = merge_input_open(input, inputs->preferred, &opened, err) &&
			(load_container(loader, input, &opened.container, worker, err) ||
			 error_wrap(err, "%s", input->name));

	merge_input_close(input, &opened);
	progress_tell(loader->request->progress, PROGRESS_ADVANCE, input->ctf_size);
	return ok;
}

bool load_inputs(const struct load_request *request, struct error *err)
{
	const struct team team = request->team;
	const uint32_t count = request->inputs->all.count;
	SCOPED struct load_worker *workers = NEW(struct load_worker, team.size);
	struct loader loader = {request, workers, count < team.size};

	EACH (input, &request->inputs->all)
		progress_tell(request->progress, PROGRESS_EXPECT, input->ctf_size);
	const bool ok = parallel_for(loader.shares_inputs ? team_of_one(team.first) : team, count,
				     load_input, &loader, err);

	progress_tell(request->progress, PROGRESS_FINISH, 0);
	for (uint32_t i = 0; i < team.size; i++) {
		ctf_dict_free(&workers[i].dict);
		unit_free(&workers[i].unit);
	}
	return ok;
}
