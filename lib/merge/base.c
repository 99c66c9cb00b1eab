#include "lib/merge/base.h"

bool base_open(struct base *base, const char *path, const char *const *ancestors,
	       struct open_request request, struct strings *strings, struct error *err)
{
	*base = (struct base){0};
	request.strings = request.borrower = strings;
	request.skips_symbols = true;
	return parent_open(&base->parent, path, ancestors, request, err);
}

/* As with FreeBSD's tools, BASE stands for the first label, and so does one that is not there. */
static void choose_label(struct base *base, const char *wanted, const struct strings *strings,
			 const struct warning_sink *warnings)
{
	const ctf_entries *labels = &base->parent.dict->labels;
	const struct ctf_entry *label = labels->count ? labels->items : NULL;

	base->limit = base->parent.dict->referable_count;
	if (!wanted) {
		base->label = label ? vec_last(labels)->name : NO_NAME;
		return;
	}
	EACH (other, labels)
		if (strcmp(string_text(strings, other->name), wanted) == 0)
			label = other;
	if (label) {
		base->label = label->name;
		base->limit = MIN(base->limit, label->type);
	}
	if (strcmp(wanted, "BASE") != 0 && strcmp(wanted, string_text(strings, base->label)) != 0)
		warn_about(warnings, ERROR_NOT_FOUND, base->parent.file.file.path,
			   "it has no label '%s'; using %s", wanted,
			   label ? "its first" : "all its types");
}

bool base_settle(struct base *base, const struct run *run, const char *label, struct error *err)
{
	const struct settings *settings = &run->settings;
	const struct format *format = settings->target.format;
	const struct dict_image *image = base->parent.dict->image;
	const char *path = base->parent.file.file.path;

	if (settings->base_use == BASE_EXTEND && base->parent.file.images.count > 1)
		return error_raise(err, ERROR_BASE_HAS_CHILDREN,
				   "%s: has children, which adding to it cannot keep", path);
	if (settings->base_use == BASE_PARENT && image->ctf != format->ctf)
		return error_set(err,
				 "%s: is not in the current %s format, as the parent of such a "
				 "child must be",
				 path, format->name);
	if (settings->parent_name)
		base->parent.name = settings->parent_name;
	choose_label(base, label, &run->strings, &run->client->warnings);
	const char *found = string_text(&run->strings, base->label);

	if (settings->base_use == BASE_PARENT && format->dialect.checks_parent_label &&
	    settings->label && !label && base->label && strcmp(settings->label, found) != 0)
		return error_raise(err, ERROR_PARENT_LABEL,
				   "%s: its label '%s' is not '%s', so it is from another build",
				   path, found, settings->label);
	return true;
}

const struct graph *base_graph(const struct base *base)
{
	return base->parent.dict ? &base->parent.dict->graph : NULL;
}

/* How many of the selected types have ids up to `last`. */
static uint32_t count_selected(const struct base *base, type_id last)
{
	uint32_t count = base->selected.ids.count - 1;

	while (base->selected.ids.items[count] > last)
		count--;
	return count;
}

bool base_merge(struct base *base, const struct run *run, struct merger *merger, struct error *err)
{
	const bool takes_all = run->settings.base_use == BASE_EXTEND;
	SCOPED struct map sketches = {0};
	struct unit unit = {0};

	if (!base->parent.dict)
		return true;
	if (!takes_all)
		merger_sketch(merger, &sketches);
	if (!base_select(base->parent.dict->image->decoded, base->limit,
			 takes_all ? NULL : &sketches, &unit, &base->selected, err))
		return false;
	const bool ok = merger_add_base(merger, &unit, count_selected(base, base->limit), err);

	unit_free(&unit);
	return ok || error_wrap(err, "%s", base->parent.file.file.path);
}

void base_describe(const struct base *base, struct write_request *request)
{
	request->base_name = string_intern(request->strings, base->parent.name);
	request->base_label = base->label;
	request->base_type_count = base->parent.dict->type_count;
	request->base_ids = (index_list){base->selected.ids.items,
					 count_selected(base, request->base_type_count) + 1, 0};
	request->base_strings = base->parent.dict->image->sections[SECTION_STRINGS];
	request->shared_strings = base->selected.strings;
	request->sought_string_count = base->selected.string_count;
	if (request->settings->base_use == BASE_EXTEND)
		request->base_labels = &base->parent.dict->labels;
	else
		request->base_fingerprint = parent_fingerprint(&base->parent, base->limit);
}

void base_close(struct base *base)
{
	parent_close(&base->parent);
	vec_free(&base->selected.ids);
	vec_free(&base->selected.strings);
}
