#include "lib/convert/verdict.h"

/* illumos's scripts look for these words. */
#define MISSING_DWARF "conversion failed due to missing debug data"
#define NO_C "No C source to convert from"

static bool is_excused(const struct convert_options *options, const char *source)
{
	EACH (word, &options->excused.words)
		if (strcmp(path_base_name(word->text), source) == 0)
			return true;
	return options->allow_missing_dwarf;
}

/* A C source of which the DWARF has no unit, or NULL. */
static const char *undescribed_source(const struct evidence *evidence)
{
	EACH (file, &evidence->symtab->files) {
		const char *name = string_text(evidence->strings, *file);

		if (is_own_c_source(name) && !map_get(&evidence->converted->sources, *file) &&
		    !is_excused(evidence->options, name))
			return name;
	}
	return NULL;
}

static enum verdict judge_non_c(const struct evidence *evidence, struct error *err)
{
	if (!evidence->settings->target.format->demands_debug_data ||
	    evidence->options->ignore_non_c)
		return VERDICT_LEAVE_ALONE;
	if (evidence->options->force && evidence->options->allow_missing_dwarf)
		return VERDICT_LEAVE_ALONE;
	error_format(err, "%s: %s; -i leaves such a file alone", evidence->input->file.path,
		     evidence->options->force ? MISSING_DWARF : NO_C);
	return VERDICT_FAIL;
}

static enum verdict judge_missing_dwarf(const struct evidence *evidence, struct error *err)
{
	const struct input *input = evidence->input;
	const struct settings *settings = evidence->settings;
	const bool names_sources =
		evidence->symtab->files.count && !elf_has_debug_link(&input->elf);
	/* An earlier run may have made the CTF and dropped the DWARF. */
	const bool is_done = settings->strip_debug && !settings->raw &&
			     elf_section_named(&input->elf, settings->target.format->section);

	if (is_done || evidence->options->allow_missing_dwarf ||
	    (names_sources && !undescribed_source(evidence)) ||
	    (evidence->options->ignore_non_c && !evidence->symtab->files.count))
		return VERDICT_LEAVE_ALONE;
	error_format(err, "%s: " MISSING_DWARF ": it has no DWARF; %s%s%s", input->file.path,
		     input->kind == INPUT_NOTHING_TO_TELL ? "give -m if it has nothing to describe"
							  : "compile with -g, or give --debug-file",
		     input->search_failure.message[0] ? "; " : "", input->search_failure.message);
	return VERDICT_FAIL;
}

static enum verdict judge_dwarf(const struct evidence *evidence, struct error *err)
{
	const char *path = evidence->input->file.path;
	const char *undescribed = undescribed_source(evidence);

	if (undescribed && evidence->settings->target.format->demands_debug_data) {
		error_format(err,
			     "%s: " MISSING_DWARF
			     ": file %s is missing debug info; compile it with -g, or give -m",
			     path, undescribed);
		return VERDICT_FAIL;
	}
	if (evidence->converted->c_units)
		return VERDICT_WRITE;
	if (undescribed) {
		/* Not an error, since a C++ program also has the C library's start-up files. */
		error_format(err, "%s: none of its DWARF is of C; compile %s with -g", path,
			     undescribed);
		if (evidence->options->output.strict)
			return VERDICT_FAIL;
		report("warning: %s", err->message);
	}
	EACH (file, &evidence->symtab->files)
		if (is_own_c_source(string_text(evidence->strings, *file)))
			return evidence->input->elf.header.e_type == ET_REL ? VERDICT_WRITE
									    : VERDICT_LEAVE_ALONE;
	return judge_non_c(evidence, err);
}

enum verdict judge_input(const struct evidence *evidence, struct error *err)
{
	switch (evidence->input->kind) {
	case INPUT_DWARF:
		return judge_dwarf(evidence, err);
	case INPUT_NOT_C:
		return judge_non_c(evidence, err);
	case INPUT_DWARF_MISSING:
		return judge_missing_dwarf(evidence, err);
	case INPUT_LTO:
		error_format(
			err,
			"%s: is an LTO object (%s) without code; run ctfconvert on the linked file",
			evidence->input->file.path,
			is_elf(evidence->input->file.bytes) ? "GCC" : "LLVM bitcode");
		if (evidence->settings->raw || evidence->options->output.strict)
			return VERDICT_FAIL;
		report("warning: %s", err->message);
		return VERDICT_LEAVE_ALONE;
	default:
		/* illumos excuses no source. NetBSD, which shares its format, does and gives -g. */
		if (evidence->settings->target.format->demands_debug_data &&
		    evidence->options->output.debug != DEBUG_KEEP)
			return judge_missing_dwarf(evidence, err);
		return VERDICT_WRITE;
	}
}
