#include "inspect/check/check.h"

#include <stdarg.h>

#include "inspect/check/btf.h"
#include "inspect/core/records.h"
#include "inspect/core/text.h"
#include "inspect/core/walk.h"

void check_report(struct checker *checker, enum severity severity, const char *rule,
		  const char *format, ...)
{
	const char *word = severity == SEVERITY_ERROR ? "error" : "warning";
	const char *member = checker->dict ? checker->dict->read->image->member_name : NULL;
	char message[sizeof(struct error)];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof message, format, args);
	va_end(args);
	checker->counts[severity]++;
	if (checker->json) {
		json_object(checker->json, NULL);
		json_text(checker->json, "severity", word);
		json_text(checker->json, "rule", rule);
		json_text(checker->json, "member", member);
		if (checker->input->is_library)
			json_text(checker->json, "file", checker->path);
		json_text(checker->json, "message", message);
		json_close(checker->json);
		return;
	}
	struct error fault;

	error_format(&fault, "%s: %s [%s]", word, message, rule);
	if (member)
		error_prepend(&fault, "member '%s'", text_escape(checker->input->strings, member));
	error_prepend(&fault, "%s", checker->path);
	checker->faults->take(checker->faults->context, &fault);
}

static uint32_t follow_untagged(const void *context, uint32_t id, uint32_t edge)
{
	const struct type *type = graph_type(context, id);

	if ((kind_is_record(type->kind) && type->name) || edge >= type_edge_count(type))
		return WALK_END;
	return *graph_edge(context, id, edge);
}

static void check_untagged_cycles(struct checker *checker)
{
	const struct graph *graph = &checker->input->graph;
	index_list order = {0};
	const type_id cycle = walk_order(graph->types.count, follow_untagged, graph, &order);

	if (cycle)
		check_error(checker, "cycle",
			    "%s is part of a cycle with no tag in it, which crashes GNU ld",
			    model_mention(checker->input, cycle));
	vec_free(&order);
}

static void check_input(struct checker *checker)
{
	const bool is_btf = records_are_btf(checker->input->dicts.items->read);
	struct model model = {0};
	struct error err;

	EACH (file, &checker->input->files) {
		checker->path = file->opened.file.path;
		check_container(checker, &file->opened);
	}
	checker->path = checker->input->path;
	if (!is_btf && model_open(&model, checker->input, MODEL_PLAIN, &err)) {
		checker->model = &model;
		check_untagged_cycles(checker);
	} else if (!is_btf) {
		check_error(checker, "cycle", "%s", err.message);
	}
	EACH (dict, &checker->input->dicts) {
		if (!dict->is_selected)
			continue;
		checker->dict = dict;
		checker->path = dict->read->file->file.path;
		(is_btf ? check_btf_records : check_sections)(checker);
		(is_btf ? check_btf_references : check_types)(checker);
	}
	checker->model = NULL;
	model_close(&model);
}

/* The rules of an archive's tables need the members that were not selected too. */
static bool unpack_all(const struct input *input, struct error *err)
{
	EACH (file, &input->files)
		for (image_id id = 0; id < file->opened.images.count; id++)
			if (!reader_unpack(&file->opened, id, err))
				return false;
	return true;
}

/* The message of a failure to open starts with the path, which a report supplies. */
static const char *without_path(const char *message, const char *path)
{
	const size_t length = strlen(path);

	return strncmp(message, path, length) == 0 && strncmp(message + length, ": ", 2) == 0
		       ? message + length + 2
		       : message;
}

bool check_file(const struct input_request *request, const struct strings *strings, bool strict,
		FILE *json_out, const struct warning_sink *faults)
{
	struct input input;
	struct checker checker = {.input = &input, .path = request->path, .faults = faults};
	struct json json;
	struct error err;

	if (json_out) {
		json = json_begin(json_out, 2);
		checker.json = &json;
		json_text(&json, "file", request->path);
		json_array(&json, "faults");
	}
	if (input_read(&input, request, strings, &err) && unpack_all(&input, &err))
		check_input(&checker);
	else
		check_error(&checker, "unreadable", "%s", without_path(err.message, request->path));
	const bool ok =
		!checker.counts[SEVERITY_ERROR] && !(strict && checker.counts[SEVERITY_WARNING]);

	if (json_out) {
		json_close(&json);
		json_bool(&json, "passed", ok);
		json_close(&json);
	}
	map_free(&checker.names);
	input_free(&input);
	return ok;
}
