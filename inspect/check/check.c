#include "inspect/check/check.h"

#include <stdarg.h>

#include "common/base/text.h"
#include "common/model/walk.h"
#include "inspect/core/records.h"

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
		if (checker->types->is_library)
			json_text(checker->json, "file", checker->path);
		json_text(checker->json, "message", message);
		json_close(checker->json);
		return;
	}
	struct error fault;

	error_format(&fault, "%s: %s [%s]", word, message, rule);
	if (member)
		error_prepend(&fault, "member '%s'", text_escape(checker->types->strings, member));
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
	const struct graph *graph = &checker->types->graph;
	SCOPED index_list order = {0};
	const type_id cycle = walk_order(graph->types.count, follow_untagged, graph, &order);

	if (cycle)
		check_error(checker, "cycle",
			    "%s is part of a cycle with no tag in it, which crashes GNU ld",
			    types_mention(checker->types, cycle));
}

static void check_input(struct checker *checker)
{
	const bool is_btf = records_are_btf(checker->types->dicts.items->read);
	struct types settled = *checker->types; /* with a graph of its own */
	struct error err;

	settled.graph = (struct graph){0};
	vec_assign(&settled.graph.types, &checker->types->graph.types);
	vec_assign(&settled.graph.members, &checker->types->graph.members);
	EACH (file, &checker->types->files) {
		checker->path = file->opened.file.path;
		check_container(checker, &file->opened);
	}
	checker->path = checker->types->path;
	if (!is_btf && types_settle(&settled, DETAIL_PLAIN, &err)) {
		checker->settled = &settled;
		check_untagged_cycles(checker);
	} else if (!is_btf) {
		check_error(checker, "cycle", "%s", err.message);
	}
	EACH (dict, &checker->types->dicts) {
		if (!dict->is_selected)
			continue;
		checker->dict = dict;
		checker->path = dict->read->file->file.path;
		(is_btf ? check_btf_records : check_sections)(checker);
		(is_btf ? check_btf_references : check_types)(checker);
	}
	checker->settled = NULL;
	graph_free(&settled.graph);
	layout_free(&settled.layout);
	vec_free(&settled.order);
}

/* The rules of an archive's tables need the members that were not selected too. */
static bool unpack_all(const struct types *types, struct error *err)
{
	EACH (file, &types->files)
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

bool check_file(const struct types_request *request, const struct strings *strings, bool strict,
		FILE *json_out, const struct warning_sink *faults)
{
	struct types types;
	struct checker checker = {.types = &types, .path = request->path, .faults = faults};
	struct json json;
	struct error err;

	if (json_out) {
		json = json_begin(json_out, 2);
		checker.json = &json;
		json_text(&json, "file", request->path);
		json_array(&json, "faults");
	}
	if (types_open(&types, request, strings, &err) && unpack_all(&types, &err))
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
	types_free(&types);
	return ok;
}
