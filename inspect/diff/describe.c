#include "inspect/diff/compare.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "inspect/core/records.h"
#include "inspect/core/spell.h"

#define PHRASE(strings, ...) string_text(strings, text_intern(strings, __VA_ARGS__))

enum value_form {
	VALUE_NUMBER,
	VALUE_SIGNED,
	VALUE_OFFSET,
	VALUE_WIDTH,
	VALUE_TYPE,
	VALUE_NAME,
	VALUE_KIND,
	VALUE_FLAG,
};

static const struct wording {
	const char *id;	  /* in JSON */
	const char *part; /* what a position counts */
	const char *word;
	enum value_form form;
	bool lacks[SIDE_COUNT];
} wordings[CHANGE_KIND_COUNT] = {
	[CHANGE_KIND] = {"kind", "", "kind", VALUE_KIND, {0}},
	[CHANGE_SIZE] = {"size", "", "size", VALUE_NUMBER, {0}},
	[CHANGE_ENCODING] = {"encoding", "", "encoding", VALUE_NUMBER, {0}},
	[CHANGE_TYPE] = {"type", "member", "type", VALUE_TYPE, {0}},
	[CHANGE_OFFSET] = {"offset", "member", "offset", VALUE_OFFSET, {0}},
	[CHANGE_WIDTH] = {"width", "member", "bit-field width", VALUE_WIDTH, {0}},
	[CHANGE_NAME] = {"name", "member", "renamed", VALUE_NAME, {0}},
	[CHANGE_MEMBER_ADDED] = {"member-added", "member", "added", VALUE_TYPE, {true, false}},
	[CHANGE_MEMBER_REMOVED] =
		{"member-removed", "member", "removed", VALUE_TYPE, {false, true}},
	[CHANGE_VALUE] = {"value", "enumerator", "value", VALUE_SIGNED, {0}},
	[CHANGE_ENUMERATOR_ADDED] =
		{"enumerator-added", "enumerator", "added", VALUE_SIGNED, {true, false}},
	[CHANGE_ENUMERATOR_REMOVED] =
		{"enumerator-removed", "enumerator", "removed", VALUE_SIGNED, {false, true}},
	[CHANGE_RESULT] = {"result", "", "return type", VALUE_TYPE, {0}},
	[CHANGE_PARAMETER] = {"parameter", "parameter", "type", VALUE_TYPE, {0}},
	[CHANGE_PARAMETER_ADDED] =
		{"parameter-added", "parameter", "added", VALUE_TYPE, {true, false}},
	[CHANGE_PARAMETER_REMOVED] =
		{"parameter-removed", "parameter", "removed", VALUE_TYPE, {false, true}},
	[CHANGE_VARIADIC] = {"variadic", "", "variadic", VALUE_FLAG, {0}},
};

static const char *spelling(const struct types *types, type_id id)
{
	const struct strings *strings = types->strings;
	struct speller speller = {.graph = &types->graph, .strings = strings};
	const string_id text = string_intern(strings, spell(&speller, id, ""));

	speller_free(&speller);
	return string_text(strings, text);
}

const char *describe_type(const struct types *types, type_id id)
{
	const struct strings *strings = types->strings;
	const struct type *type = types_get(types, id);

	if (type->kind == KIND_ENUM && !type->name && type->count)
		return PHRASE(strings, "enum { %s%s }",
			      text_shown(strings, graph_members(&types->graph, type)->name),
			      type->count > 1 ? ", ..." : "");
	return PHRASE(strings, "%s%s", type->kind == KIND_TYPEDEF ? "typedef " : "",
		      spelling(types, id));
}

static const char *value_text(const struct types *types, enum value_form form, uint64_t value)
{
	const struct strings *strings = types->strings;

	if (form == VALUE_TYPE)
		return spelling(types, (type_id)value);
	if (form == VALUE_NAME)
		return text_shown(strings, (string_id)value);
	if (form == VALUE_KIND)
		return kind_name((uint8_t)value);
	if (form == VALUE_FLAG)
		return value ? "yes" : "no";
	if (form == VALUE_WIDTH && !value)
		return "none";
	if (form == VALUE_SIGNED)
		return PHRASE(strings, "%" PRId64, (int64_t)value);
	if (form == VALUE_OFFSET && value % 8)
		return PHRASE(strings, "%" PRIu64 ":%" PRIu64, value / 8, value % 8);
	return PHRASE(strings, "%" PRIu64, form == VALUE_OFFSET ? value / 8 : value);
}

static const char *part_text(const struct strings *strings, const char *part, string_id name,
			     uint32_t position)
{
	if (name)
		return PHRASE(strings, "%s '%s'", part, text_shown(strings, name));
	return PHRASE(strings, "%s %u", part, position);
}

const char *describe_member(const struct comparison *comparison, const struct pair *pair,
			    uint32_t position)
{
	const struct types *types = comparison->sides[SIDE_OLD];
	const struct type *record = types_get(types, pair->types[SIDE_OLD]);

	return part_text(types->strings, "member",
			 graph_members(&types->graph, record)[position - 1].name, position);
}

static enum value_form form_of(const struct change *change, enum side side)
{
	const enum value_form form = wordings[change->kind].form;

	return form == VALUE_SIGNED && change->is_unsigned[side] ? VALUE_NUMBER : form;
}

static bool is_lone_member(const struct change *change)
{
	return change->kind == CHANGE_MEMBER_ADDED || change->kind == CHANGE_MEMBER_REMOVED;
}

/* Tells apart two types that are spelled alike, if their kinds do. */
static void add_kinds(const char **values, const struct comparison *comparison,
		      const struct change *change)
{
	uint8_t kinds[SIDE_COUNT];

	for (enum side side = 0; side < SIDE_COUNT; side++)
		kinds[side] =
			types_resolve(comparison->sides[side], (type_id)change->values[side])->kind;
	for (enum side side = 0; kinds[SIDE_OLD] != kinds[SIDE_NEW] && side < SIDE_COUNT; side++)
		values[side] = PHRASE(comparison->sides[side]->strings, "%s (%s)", values[side],
				      kind_name(kinds[side]));
}

const char *describe_change(const struct comparison *comparison, const struct change *change)
{
	const struct strings *strings = comparison->sides[SIDE_OLD]->strings;
	const struct wording *wording = &wordings[change->kind];
	const char *part =
		change->position ? part_text(strings, wording->part, change->name, change->position)
				 : "";
	const char *values[SIDE_COUNT] = {"", ""};

	for (enum side side = 0; side < SIDE_COUNT; side++)
		if (!wording->lacks[side])
			values[side] = value_text(comparison->sides[side], form_of(change, side),
						  change->values[side]);
	/* As where BTF has a float written as an integer. */
	if (form_of(change, SIDE_OLD) == VALUE_TYPE &&
	    strcmp(values[SIDE_OLD], values[SIDE_NEW]) == 0)
		add_kinds(values, comparison, change);
	if (is_lone_member(change))
		return PHRASE(
			strings, "%s %s: %s%s at offset %s", part, wording->word, values[SIDE_OLD],
			values[SIDE_NEW],
			value_text(comparison->sides[SIDE_OLD], VALUE_OFFSET, change->offset));
	if (wording->lacks[SIDE_OLD] || wording->lacks[SIDE_NEW])
		return PHRASE(strings, "%s %s: %s%s", part, wording->word, values[SIDE_OLD],
			      values[SIDE_NEW]);
	return PHRASE(strings, "%s%s%s %s -> %s", part, *part ? ": " : "", wording->word,
		      values[SIDE_OLD], values[SIDE_NEW]);
}

static void put_value(struct json *json, const char *key, const struct types *types,
		      enum value_form form, uint64_t value)
{
	if (form == VALUE_SIGNED)
		json_signed(json, key, (int64_t)value);
	else if (form <= VALUE_WIDTH)
		json_unsigned(json, key, value);
	else if (form == VALUE_FLAG)
		json_bool(json, key, value);
	else
		json_text(json, key, value_text(types, form, value));
}

static void put_change(struct json *json, const struct comparison *comparison,
		       const struct change *change)
{
	const struct wording *wording = &wordings[change->kind];

	json_object(json, NULL);
	json_text(json, "what", wording->id);
	json_name(json, "name", string_text(comparison->sides[SIDE_OLD]->strings, change->name));
	json_unsigned(json, "position", change->position);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const char *key = side == SIDE_OLD ? "old" : "new";

		if (wording->lacks[side])
			json_text(json, key, NULL);
		else
			put_value(json, key, comparison->sides[side], form_of(change, side),
				  change->values[side]);
	}
	if (is_lone_member(change))
		json_unsigned(json, "bit_offset", change->offset);
	json_text(json, "text", describe_change(comparison, change));
	json_close(json);
}

void describe_in_json(struct json *json, const struct comparison *comparison,
		      const struct pair *pair)
{
	json_array(json, "changes");
	for (uint32_t i = 0; i < pair->change_count; i++)
		put_change(json, comparison, &comparison->changes.items[pair->first_change + i]);
	json_close(json);
}
