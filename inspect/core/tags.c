#include "inspect/core/tags.h"

#include "inspect/core/records.h"
#include "inspect/core/text.h"

static const char *name_at(const struct dictionary *dict, uint32_t offset, const char *otherwise)
{
	return offset ? btf_string(dict, offset) : otherwise;
}

/* "member x of ", or nothing for a tag on the whole. */
static char *part_text(const struct dictionary *dict, struct btf_record target, uint32_t index)
{
	const bool is_function = target.kind == BTF_FUNC;

	if (index == UINT32_MAX)
		return text_format("%s", "");
	const uint32_t name = !is_function && index < btf_entry_count(&target)
				      ? btf_entry(&target, index).name
				      : 0;

	return name ? text_format("member %s of ", name_at(dict, name, ""))
		    : text_format("%s %u of ", is_function ? "parameter" : "member", index + 1);
}

static void add_tag(tag_list *tags, const struct input *input, const struct input_dict *dict,
		    const struct btf_record *record)
{
	const struct dictionary *read = dict->read;
	const struct btf_record target = btf_record(read, record->word);
	const char *name = name_at(read, target.name, "{...}");
	SCOPED char *part = part_text(read, target, btf_data(record, 0));
	struct decl_tag tag = {.dict = (uint32_t)(dict - input->dicts.items)};
	const char *keyword = target.kind == BTF_FUNC ? "function" : "object";

	if (btf_is_type(&target)) {
		tag.type = graph_type(&input->graph, dict->base + record->id - read->id_base)->ref;
		keyword = kind_name(graph_type(&input->graph, tag.type)->kind);
	} else {
		tag.symbol = string_intern(input->strings, name);
		tag.kind = target.kind == BTF_FUNC ? SYMBOL_FUNCTION : SYMBOL_DATA;
	}
	tag.phrase = text_intern(input->strings, "'%s' on %s%s %s", name_at(read, record->name, ""),
				 part, keyword, name);
	vec_push(tags, tag);
}

tag_list tags_list(const struct input *input)
{
	tag_list tags = {0};

	EACH (dict, &input->dicts) {
		for (uint32_t i = 1; records_are_btf(dict->read) && i <= dict->read->type_count;
		     i++) {
			const struct btf_record record =
				btf_record(dict->read, dict->read->id_base + i);

			if (record.kind == BTF_DECL_TAG)
				add_tag(&tags, input, dict, &record);
		}
	}
	return tags;
}
