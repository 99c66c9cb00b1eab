#include "lib/convert/job.h"

#include <fnmatch.h>

/* illumos's scripts look for these words. */
#define MISSING_DWARF "conversion failed due to missing debug data"
#define NO_C "No C source to convert from"

static bool is_excused(const struct evidence *evidence, const char *source)
{
	const struct convert_request *request = evidence->request;
	const char *const *pattern = evidence->run->settings.target.format->dialect.start_files;

	for (; pattern && *pattern; pattern++)
		if (fnmatch(*pattern, source, 0) == 0)
			return true;
	EACH (word, &request->excused.words)
		if (strcmp(path_base_name(word->text), source) == 0)
			return true;
	return request->allow_missing_dwarf;
}

/* A C source of which the DWARF has no unit, or NULL. */
static const char *undescribed_source(const struct evidence *evidence)
{
	EACH (file, &evidence->symtab->files) {
		const char *name = string_text(&evidence->run->strings, *file);

		if (is_own_c_source(name) && !map_get(&evidence->converted->sources, *file) &&
		    !is_excused(evidence, name))
			return name;
	}
	return NULL;
}

static enum verdict judge_non_c(const struct evidence *evidence, struct error *err)
{
	if (!evidence->run->settings.target.format->dialect.demands_debug_data ||
	    evidence->request->ignore_non_c)
		return VERDICT_LEAVE_ALONE;
	if (evidence->request->force && evidence->request->allow_missing_dwarf)
		return VERDICT_LEAVE_ALONE;
	error_describe(err, ERROR_NO_C, "%s: %s", evidence->input->file.path,
		       evidence->request->force ? MISSING_DWARF : NO_C);
	return VERDICT_FAIL;
}

static enum verdict judge_missing_dwarf(const struct evidence *evidence, struct error *err)
{
	const struct input *input = evidence->input;
	const struct settings *settings = &evidence->run->settings;
	const bool names_sources = evidence->symtab->files.count && !elf_debug_link(&input->elf);
	const char *search = input->search_failure.message, *separator = *search ? "; " : "";
	const struct format *format = settings->target.format;
	const bool has_types = elf_section_named(&input->elf, format->section);
	/* An earlier run may have made the CTF and dropped the DWARF. */
	const bool is_done = settings->strip_debug && !settings->raw && has_types;

	if (is_done || evidence->request->allow_missing_dwarf ||
	    (names_sources && !undescribed_source(evidence)) ||
	    (evidence->request->ignore_non_c && !evidence->symtab->files.count))
		return VERDICT_LEAVE_ALONE;
	if (format->dialect.forgives_missing_debug_data && !settings->raw) {
		const bool marks = format->dialect.marks_every_object &&
				   input->elf.header.e_type == ET_REL && !has_types;
		/* There, compiling without -g is the rule. */
		const bool is_expected =
			marks && settings->is_in_system_build && !evidence->run->client->is_strict;

		error_describe(err, ERROR_NO_DWARF, "it has no DWARF%s%s", separator, search);
		if (!is_expected && !run_warn(evidence->run, input->file.path, err))
			return VERDICT_FAIL;
		return marks ? VERDICT_WRITE : VERDICT_LEAVE_ALONE;
	}
	error_describe(
		err,
		input->kind == INPUT_NOTHING_TO_TELL ? ERROR_NOTHING_DESCRIBED : ERROR_NO_DWARF,
		"%s: " MISSING_DWARF ": it has no DWARF%s%s", input->file.path, separator, search);
	return VERDICT_FAIL;
}

static enum verdict judge_dwarf(const struct evidence *evidence, struct error *err)
{
	const char *path = evidence->input->file.path;
	const char *undescribed = undescribed_source(evidence);

	if (undescribed && evidence->run->settings.target.format->dialect.demands_debug_data) {
		error_describe(err, ERROR_SOURCE_LACKS_DWARF,
			       "%s: " MISSING_DWARF ": file %s is missing debug info", path,
			       undescribed);
		return VERDICT_FAIL;
	}
	if (evidence->converted->c_units)
		return VERDICT_WRITE;
	if (undescribed) {
		/* Not an error, since a C++ program also has the C library's start-up files. */
		error_format(err, "none of its DWARF is of C; compile %s with -g", undescribed);
		if (!run_warn(evidence->run, path, err))
			return VERDICT_FAIL;
	}
	EACH (file, &evidence->symtab->files)
		if (is_own_c_source(string_text(&evidence->run->strings, *file)))
			return evidence->input->elf.header.e_type == ET_REL ? VERDICT_WRITE
									    : VERDICT_LEAVE_ALONE;
	return judge_non_c(evidence, err);
}

static enum verdict judge_lto(const struct evidence *evidence, struct error *err)
{
	const struct file *file = &evidence->input->file;

	error_describe(err, ERROR_NEEDS_LINKING, "is an LTO object (%s) without code",
		       is_elf(file->bytes) ? "GCC" : "LLVM bitcode");
	if (!evidence->run->settings.raw)
		return run_warn(evidence->run, file->path, err) ? VERDICT_LEAVE_ALONE
								: VERDICT_FAIL;
	error_prepend(err, "%s", file->path);
	return VERDICT_FAIL;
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
		return judge_lto(evidence, err);
	default:
		/* illumos excuses no source. */
		if (evidence->run->settings.target.format->dialect.demands_debug_data &&
		    !evidence->request->allow_empty)
			return judge_missing_dwarf(evidence, err);
		return VERDICT_WRITE;
	}
}
