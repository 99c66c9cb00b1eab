/*
 * The build id is a hash of all that the linker writes, DWARF included. So the output always comes
 * from a link that has just the DWARF that the build asked for. Where that has too little to tell
 * the types of code that no object holds, a second link is made aside: the witness.
 */
#include "tools/ctfcc/link.h"

#include "tools/ctfcc/gather.h"
#include "tools/ctfcc/namesakes.h"

/* GNU ld names members only when it is asked twice. */
#define TRACE "-Wl,--trace,--trace"

struct link {
	struct launch *launch;
	const struct invocation *invocation;
	struct taken taken;
	const char *aside; /* NULL until that link has been tried */
	bool has_aside;
	const char *aside_trace, *map;
};

/* One link aside answers every question. */
static bool link_aside(struct link *link)
{
	struct scratch *scratch = &link->launch->scratch;

	if (link->aside)
		return link->has_aside;
	const bool wants_map = link->taken.is_mold || link->invocation->names_mold;

	link->aside = scratch_path(scratch, "linked");
	link->aside_trace = scratch_path(scratch, "trace");
	if (wants_map)
		link->map = scratch_path(scratch, "map");
	link->has_aside = launch_link_aside(link->launch, link->aside,
					    ADDING(FOR_TYPES, TRACE, wants_map ? "-Xlinker" : NULL,
						   "-Map", "-Xlinker", link->map),
					    link->aside_trace) == 0;
	return link->has_aside;
}

static int link_with_trace(struct link *link)
{
	const struct invocation *invocation = link->invocation;
	struct launch *launch = link->launch;
	const char *trace = scratch_path(&launch->scratch, "trace");
	const bool wants_map = invocation->names_mold && !invocation->writes_map;

	if (wants_map)
		link->map = scratch_path(&launch->scratch, "map");
	const int status = launch_run(
		launch, ADDING(TRACE, wants_map ? "-Xlinker" : NULL, "-Map", "-Xlinker", link->map),
		trace, ALOUD);

	taken_read_trace(&link->taken, trace, stdout);
	return status;
}

static bool offers_types(const struct taken_object *object)
{
	return object->facts.has_ctf || object->facts.has_dwarf || object->facts.is_c;
}

static bool ask_linker(struct link *link)
{
	struct taken *taken = &link->taken;
	bool has_lazy = false, has_doubt = false;

	if (link->invocation->prints_inputs && link_aside(link))
		taken_read_trace(taken, link->aside_trace, NULL);
	EACH (object, &taken->objects)
		has_lazy |= object->is_lazy && offers_types(object);
	if (has_lazy && !link->map) {
		link->aside = NULL; /* it was not known to be mold */
		link_aside(link);
	}
	if (has_lazy)
		taken_read_map(taken, link->map);
	EACH (object, &taken->objects)
		has_doubt |= object->is_doubtful && offers_types(object);
	if (has_doubt)
		namesakes_resolve(taken, link->invocation->strips && link_aside(link)
						 ? link->aside
						 : link->invocation->output);
	return taken->has_answer;
}

/* What is known of the code that the link itself compiled, and of whose DWARF is in the output. */
struct survey {
	bool has_lto, has_marked, has_wanted_lto, has_wanted_dwarf, has_unconverted, has_ctf;
};

static void survey_object(struct survey *survey, struct object_facts facts)
{
	survey->has_lto |= facts.is_lto;
	survey->has_marked |= facts.is_marked;
	survey->has_wanted_lto |= facts.is_lto && !facts.is_marked;
	survey->has_wanted_dwarf |= facts.has_dwarf && !facts.is_marked;
	survey->has_unconverted |= facts.has_dwarf && facts.is_c;
	survey->has_ctf |= facts.has_ctf;
}

static void survey_operand(struct survey *survey, const char *path)
{
	struct file file;
	struct ar ar = {0};
	struct error ignored;

	if (!file_open(&file, path, &ignored))
		return;
	if (is_ar(file.bytes) && ar_read(&ar, file.bytes, &ignored))
		EACH (member, &ar.members) {
			SCOPED char *beside = path_beside(path, member->name);
			const struct object_facts facts = ar.is_thin
								  ? object_examine_path(beside)
								  : object_examine(member->bytes);

			if (facts.is_lto)
				survey_object(survey, facts);
		}
	else if (object_examine(file.bytes).is_lto)
		survey_object(survey, object_examine(file.bytes));
	ar_free(&ar);
	file_close(&file);
}

static struct survey survey_link(const struct link *link)
{
	struct survey survey = {0};

	EACH (object, &link->taken.objects)
		survey_object(&survey, object->facts);
	if (survey.has_lto || !link->taken.has_temporaries)
		return survey;
	/* gold does not trace the objects that it gives to the LTO plug-in. */
	EACH (operand, &link->invocation->operands)
		survey_operand(&survey, *operand);
	survey.has_lto |= !link->invocation->sources.count;
	return survey;
}

/* The first link has DWARF that only we asked for. It becomes the witness. */
static bool link_again(struct link *link, const struct survey *survey, struct error *err)
{
	const char *output = link->invocation->output;
	struct file file;

	if (!link->has_aside) {
		link->aside = scratch_path(&link->launch->scratch, "linked");
		if (!file_open(&file, output, err))
			return false;
		link->has_aside = writer_copy(&file, link->aside, err);
		file_close(&file);
		if (!link->has_aside)
			return false;
	}
	/* -g0 is enough for GCC, but Clang's bitcode has made up its mind. */
	if (launch_run(link->launch, ADDING("-g0", survey->has_wanted_dwarf ? NULL : "-Wl,-S"),
		       NULL, SILENTLY) == 0)
		return true;
	launch_run(link->launch, NULL, NULL, SILENTLY);
	return path_is_file(output) || error_set(err, "%s: cannot be linked again", output);
}

static bool find_witness(struct link *link, const char **witness, struct error *err)
{
	const struct invocation *invocation = link->invocation;
	const struct survey survey = survey_link(link);
	const bool has_debug = invocation->debug == REQUEST_FULL;

	*witness = NULL;
	if (survey.has_marked && !survey.has_wanted_lto && !has_debug && !invocation->strips &&
	    link->launch->options.debug != DEBUG_KEEP) {
		const bool ok = link_again(link, &survey, err);

		*witness = link->aside;
		return ok;
	}
	if (!invocation->strips && (has_debug || !invocation->c_sources)) {
		if (invocation->c_sources || survey.has_lto ||
		    (survey.has_unconverted && !survey.has_ctf))
			*witness = invocation->output;
		return true;
	}
	if (!invocation->c_sources && !survey.has_lto)
		return true;
	const bool ok = link_aside(link);

	*witness = link->aside;
	return ok || error_set(err, "%s: cannot be linked with DWARF", invocation->output);
}

/* So that -s gives what strip would leave. Where symbols have slots, they go with their table. */
static const char *find_twin(struct link *link, const char *witness)
{
	const struct format *format = link->launch->options.settings.target.format;
	bool has_types = witness;

	EACH (object, &link->taken.objects)
		has_types |= object->facts.has_ctf || object->facts.has_dwarf;
	if (!format)
		format = format_of_system(ELFOSABI_NONE);
	return has_types && format->names_symbols && link_aside(link) ? link->aside : NULL;
}

static bool add_types(struct link *link, struct error *err)
{
	const char *output = link->invocation->output, *witness;
	const struct object_facts facts = object_examine_path(output);

	/* GCC's -r makes one LTO object of several, which the last link will compile. */
	if (facts.is_lto) {
		const struct survey survey = survey_link(link);

		return !survey.has_marked || survey.has_wanted_lto || object_mark(output, err);
	}
	if (!facts.is_elf)
		return error_set(err, "%s: is not an ELF file", output);
	if (!ask_linker(link))
		return error_set(err, "%s: the linker does not tell what it took", output);
	return find_witness(link, &witness, err) &&
	       gather_types(link->launch, &link->taken, witness,
			    link->invocation->strips && !facts.has_symtab ? find_twin(link, witness)
									  : NULL,
			    err);
}

int link_program(struct launch *launch)
{
	const struct invocation *invocation = &launch->invocation;
	const struct stat stamp = file_stamp(invocation->output);
	struct link link = {.launch = launch, .invocation = invocation};
	struct error err;

	/* Compiling writes other files too, such as that of -MF, so the real run must be the last.
	 */
	if (invocation->sources.count &&
	    (invocation->prints_inputs ||
	     (invocation->c_sources && (invocation->debug != REQUEST_FULL || invocation->strips))))
		link_aside(&link);
	int status = invocation->prints_inputs ? launch_run(launch, NULL, NULL, ALOUD)
					       : link_with_trace(&link);

	if (status && !invocation->prints_inputs)
		status = launch_retry(launch, status, invocation->output);
	else if (!status && file_is_newer(invocation->output, &stamp) && !add_types(&link, &err))
		launch_complain(launch, invocation->output, &err);
	taken_free(&link.taken);
	return status;
}
