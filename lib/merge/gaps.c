#include "lib/merge/steps.h"

bool gaps_check_required(const struct link_request *request, const struct inputs *inputs,
			 const struct format *format, struct error *err)
{
	if (request->allow_missing_ctf || request->is_of_this_link ||
	    !(request->require_ctf || format->dialect.demands_debug_data))
		return true;
	EACH (operand, &inputs->all)
		if (operand->is_c && !operand->ctf_size && !operand->is_lto &&
		    operand->use != USE_NOTHING)
			return error_raise(err, ERROR_INPUT_LACKS_CTF, "%s: " NO_CTF_MESSAGE,
					   operand->source->name);
	return true;
}

/* Nobody who builds a program can do anything about the system's own libraries. */
static bool is_missed(const struct link_request *request, const struct operand *operand)
{
	const char *name = operand->source->name;
	const bool is_systems = strncmp(name, "/usr/lib", 8) == 0 || strncmp(name, "/lib", 4) == 0;

	return operand->use == USE_LACKING && !(request->is_of_this_link && is_systems);
}

static bool report_lacking(struct gaps gaps, const struct run *run, const struct operand *first,
			   uint32_t count, struct error *err)
{
	const struct link_request *request = gaps.request;
	SCOPED char *others = text_format(" and %u more have", count - 1);

	if (!gaps.has_types && !request->is_of_this_link &&
	    (request->is_raw ||
	     !run->settings.target.format->dialect.forgives_missing_debug_data) &&
	    !first->is_lto)
		return error_raise(err, ERROR_INPUT_LACKS_CTF, "%s: " NO_CTF_MESSAGE,
				   first->source->name);
	error_describe(err, ERROR_INPUT_LACKS_CTF, "%s%s %s", first->source->name,
		       count > 1 ? others : " has",
		       first->is_lto ? "only LTO code, and no DWARF has come of it"
				     : "neither CTF nor DWARF");
	return run_warn(run, request->output, err);
}

static bool report_nothing_found(struct gaps gaps, const struct run *run, struct error *err)
{
	const struct link_request *request = gaps.request;

	if (request->is_raw)
		return error_raise(err, ERROR_NO_CTF, "%s: " NO_CTF_MESSAGE,
				   gaps.inputs->all.count ? gaps.inputs->all.items[0].source->name
							  : request->inputs[0]);
	if (!gaps.doubts->count && !run->settings.target.format->dialect.demands_debug_data &&
	    !request->require_ctf && !request->is_of_this_link)
		warn_about(&request->client->warnings, ERROR_NO_C, request->output,
			   "no input is C or has CTF, so it is left alone");
	return true;
}

bool gaps_report(struct gaps gaps, const struct run *run, struct error *err)
{
	const struct link_request *request = gaps.request;
	const struct operand *lacking = NULL;
	uint32_t lacking_count = 0;

	EACH (operand, &gaps.inputs->all)
		if (is_missed(request, operand) && !lacking_count++)
			lacking = operand;
	/* A compiler's own link also takes the system's libraries, which nobody names. */
	const bool excuses_sources = request->allow_missing_ctf ||
				     (request->is_of_this_link && (gaps.has_types || lacking));

	EACH (doubt, gaps.doubts) {
		*err = *doubt;
		if (!(excuses_sources && doubt->code == ERROR_UNCONVERTED_UNITS) &&
		    !run_warn(run, request->output, err))
			return false;
	}
	if (request->allow_missing_ctf)
		return true;
	return lacking ? report_lacking(gaps, run, lacking, lacking_count, err)
		       : gaps.has_types || report_nothing_found(gaps, run, err);
}
