#include "lib/merge/base.h"

static bool decode_parent(struct base *base, const struct settings *settings,
			  const struct strings *strings, struct error *err)
{
	struct ctf_container *container = &base->opened.container;
	const struct ctf_image *parent = NULL;
	uint32_t parents = 0;

	if (!container->bytes.size)
		return error_set(err, NO_CTF_MESSAGE);
	if (!ctf_container_split(container, err))
		return false;
	EACH (image, &container->images) {
		if (!image->parent_name) {
			parent = image;
			parents++;
		}
	}
	if (parents > 1)
		return error_set(err, "holds several dictionaries that were never merged; run "
				      "ctfmerge on it first");
	if (!parent)
		return error_set(err, "is itself a child, and a child cannot be built on");
	if (settings->base_use == BASE_EXTEND && container->images.count > 1)
		return error_raise(err, ERROR_BASE_HAS_CHILDREN,
				   "has children, which adding to it cannot keep");
	if (settings->base_use == BASE_PARENT && parent->layout != settings->target.format->layout)
		return error_set(
			err,
			"is not in the current %s format, as the parent of such a child must be",
			settings->target.format->name);
	if (!ctf_decode(&base->dict, container, parent, NULL, strings, err))
		return false;
	return !base->dict.is_child ||
	       error_set(err, "is itself a child, and a child cannot be built on");
}

/* As with FreeBSD's tools, BASE stands for the first label, and so does one that is not there. */
static void choose_label(struct base *base, const char *wanted, const struct strings *strings,
			 const struct warning_sink *warnings)
{
	const ctf_entries *labels = &base->dict.labels;
	const struct ctf_entry *label = labels->count ? labels->items : NULL;

	base->limit = base->dict.type_count;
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
		warn_about(warnings, ERROR_NOT_FOUND, base->input->name,
			   "it has no label '%s'; using %s", wanted,
			   label ? "its first" : "all its types");
}

bool base_open(struct base *base, const struct merge_input *input, const struct settings *settings,
	       const char *label, const struct strings *strings,
	       const struct warning_sink *warnings, struct error *err)
{
	*base = (struct base){.input = input};
	if (!merge_input_open(input, settings->target.format, &base->opened, err))
		return false;
	if (!decode_parent(base, settings, strings, err))
		return error_wrap(err, "%s", input->name);
	const char *member = base->dict.image->member_name;

	base->name = string_intern(strings, settings->parent_name ? settings->parent_name
					    : member		  ? member
								  : path_base_name(input->name));
	choose_label(base, label, strings, warnings);
	if (settings->base_use == BASE_PARENT && settings->target.format->checks_parent_label &&
	    settings->label && !label && base->label &&
	    strcmp(settings->label, string_text(strings, base->label)) != 0)
		return error_raise(err, ERROR_PARENT_LABEL,
				   "%s: its label '%s' is not '%s', so it is from another build",
				   input->name, string_text(strings, base->label), settings->label);
	return true;
}

void base_close(struct base *base)
{
	ctf_dict_free(&base->dict);
	if (base->input)
		merge_input_close(base->input, &base->opened);
}

void base_as_unit(const struct base *base, const struct strings *strings, struct unit *unit)
{
	const struct ctf_symbols no_symbols = {0};
	const struct ctf_source source = {.container = &base->opened.container,
					  .symbols = &no_symbols,
					  .strings = strings,
					  .name = string_intern(strings, base->input->name)};
	struct ctf_dict types = {.image = base->dict.image, .graph = base->dict.graph};

	types.graph.types.count = base->dict.type_count + 1; /* without the symbols' signatures */
	ctf_import(&source, &types, unit);
	unit->role = UNIT_BASE;
}
