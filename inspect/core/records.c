#include "inspect/core/records.h"

record_kind records_kind(const struct dictionary *dict, uint32_t index)
{
	if (!records_are_btf(dict))
		return graph_type(&dict->graph, index)->kind;
	const enum btf_kind kind = btf_record(dict, dict->id_base + index).kind;

	return kind == BTF_FUNC	     ? RECORD_FUNC
	       : kind == BTF_VAR     ? RECORD_VAR
	       : kind == BTF_DATASEC ? RECORD_DATASEC
				     : btf_kinds[kind].in_model;
}

struct record_bytes records_measure(const struct dictionary *dict)
{
	struct record_bytes bytes = {0};

	for (record_kind kind = 0; kind < CTF_KIND_COUNT; kind++)
		bytes.by_kind[kind] = dict->type_bytes[kind];
	for (uint32_t index = 1; index <= dict->record_places.count; index++)
		bytes.by_kind[records_kind(dict, index)] +=
			(index < dict->type_count ? dict->record_places.items[index]
						  : dict->image->sections[SECTION_TYPES].size) -
			dict->record_places.items[index - 1];
	return bytes;
}

const char *linkage_name(const struct btf_record *record)
{
	static const char *const names[] = {"static", "global", "extern"};

	return btf_linkage(record) < COUNT_OF(names) ? names[btf_linkage(record)] : "(unknown)";
}

const char *record_kind_name(record_kind kind)
{
	static const char *const names[] = {"func", "var", "datasec"};

	return kind < KIND_COUNT ? kind_name((uint8_t)kind) : names[kind - KIND_COUNT];
}

const char *section_name(enum section section)
{
	static const char *const names[SECTION_COUNT] = {
		"labels",	  "objects",   "functions", "object index",
		"function index", "variables", "types",	    "strings",
	};

	return names[section];
}
