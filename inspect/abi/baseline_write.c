#include <ctype.h>
#include <inttypes.h>

#include "common/base/text.h"
#include "inspect/abi/policy.h"
#include "reader/types.h"

const char *const baseline_flags[] = {"weak", "protected", "read-only", "gpl-only", "described"};
const char *const baseline_knowledge[] = {"symbols", "wide-enumerators",  "calls",
					  "sources", "aligned-variables", "public-enums"};
const char *const baseline_encodings[] = {"signed", "char", "bool"};

enum { MAX_LABEL = 200, MAX_LINE = 1 << 20 };

struct writer {
	const struct interface *interface;
	const struct policy *policy;
	const struct strings *strings;
	struct buffer *out;
	string_id *labels; /* by type */
	uint8_t *sights;   /* by type: a set of `enum sight` */
	struct map taken, scalars;
	VEC(struct definition {
		const char *keyword, *label;
		type_id id;
	}) definitions;
	VEC(struct visit {
		type_id id;
		string_id owner; /* names an anonymous type */
		uint8_t sight;
	}) visits;
	size_t line_start;
	bool is_too_deep;
};

enum sight { SEEN_HELD = 1, SEEN_POINTED_TO = 2, SEEN_OPAQUE = 4, SEEN_IN_HEADER = 8 };

#define PUT(writer, ...)                                                                           \
	do {                                                                                       \
		SCOPED char *text_ = text_format(__VA_ARGS__);                                     \
		text_append((writer)->out, text_);                                                 \
	} while (0)

/* Any byte that the syntax might claim becomes %XX. */
static const char *word_of(const struct writer *writer, string_id name)
{
	const char *text = string_text(writer->strings, name);
	const char *quote = strchr(text, ' ') ? "\"" : "";
	SCOPED struct buffer word = {0};

	text_append(&word, quote);
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		char piece[sizeof "%XX"] = {(char)*at};

		if (*at > 127 || (!isalnum(*at) && !strchr("_.$-+ ", *at)))
			snprintf(piece, sizeof piece, "%%%02X", *at);
		text_append(&word, piece);
	}
	text_append(&word, quote);
	const string_id id = string_intern(writer->strings, text_of(&word));

	return string_text(writer->strings, id);
}

static const char *keyword_of(const struct type *type)
{
	return type->kind == KIND_TYPEDEF   ? "typedef "
	       : type->kind == KIND_INTEGER ? "integer "
	       : type->kind == KIND_FLOAT   ? "float "
					    : type_keyword(type);
}

/* What follows a `~` only tells types apart. */
static void give_label(struct writer *writer, const struct visit *visit)
{
	const struct type *type = interface_type(writer->interface, visit->id);
	const string_id stem =
		type->name ? string_intern(writer->strings, word_of(writer, type->name))
			   : text_intern(writer->strings, "~%s",
					 string_length(writer->strings, visit->owner) > MAX_LABEL
						 ? ""
						 : string_text(writer->strings, visit->owner));
	string_id *same =
		map_at(&writer->scalars,
		       map_pair(stem, (uint32_t)type->size << 16 | (uint32_t)type->encoding << 8 |
					      type->kind));

	if (*same && (kind_is_base(type->kind) || type->kind == KIND_FORWARD)) {
		writer->labels[visit->id] = *same;
		return;
	}
	const enum name_space space = type_name_space(type);
	string_id label = stem;

	/* A stem may itself end in a number, that of its owner. */
	while (map_get(&writer->taken, name_key(space, label)))
		label = text_intern(writer->strings, "%s~%u", string_text(writer->strings, stem),
				    ++*map_at(&writer->taken, name_key(space, stem)));
	*map_at(&writer->taken, name_key(space, label)) = 1;
	*same = writer->labels[visit->id] = label;
	vec_push(&writer->definitions,
		 {keyword_of(type), string_text(writer->strings, *same), visit->id});
}

static void take_visit(struct writer *writer, struct visit visit)
{
	const struct interface *interface = writer->interface;
	const struct type *type = interface_type(interface, visit.id);

	if (visit.sight == SEEN_POINTED_TO &&
	    (policy_names_opaque(writer->policy, type) ||
	     policy_is_private(writer->policy, interface, visit.id)))
		visit.sight = SEEN_OPAQUE;
	if (!visit.id || (writer->sights[visit.id] & visit.sight))
		return;
	if (!writer->sights[visit.id] && *keyword_of(type))
		give_label(writer, &visit);
	writer->sights[visit.id] |= visit.sight;
	if (*type_keyword(type) && visit.sight == SEEN_OPAQUE)
		return;
	for (type_id each = type_is_declaration(type)
				    ? map_get(&interface->definitions, type_name_key(type))
				    : NO_TYPE;
	     each; each = interface->next_definition[each])
		vec_push(&writer->visits, {each, NO_NAME, SEEN_POINTED_TO});
	const char *label = string_text(writer->strings, writer->labels[visit.id]);
	const char *owner =
		*label ? label + (*label == '~') : string_text(writer->strings, visit.owner);

	if (type->kind == KIND_POINTER)
		visit.sight = SEEN_POINTED_TO;
	else if (kind_is_record(type->kind) || type->kind == KIND_FUNCTION ||
		 type->kind == KIND_ARRAY)
		visit.sight = SEEN_HELD;
	for (uint32_t edge = 0; edge < (type->kind == KIND_ARRAY ? 1 : type_edge_count(type));
	     edge++) {
		const string_id part =
			edge && kind_is_record(type->kind)
				? graph_members(&interface->graph, type)[edge - 1].name
				: NO_NAME;

		vec_push(&writer->visits, {*graph_edge(&interface->graph, visit.id, edge),
					   text_intern(writer->strings, "%s%s%s", owner,
						       part ? "." : "", word_of(writer, part)),
					   visit.sight});
	}
}

static void put_bits(struct writer *writer, const char *const *words, size_t count, unsigned bits)
{
	for (size_t i = 0; i < count; i++)
		if (bits >> i & 1)
			PUT(writer, " %s", words[i]);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than BASELINE_MAX_DEPTH
static void put_type(struct writer *writer, type_id id, uint32_t depth)
{
	const struct type *type = interface_type(writer->interface, id);
	const struct member *members = graph_members(&writer->interface->graph, type);

	writer->is_too_deep |=
		depth >= BASELINE_MAX_DEPTH || writer->out->size - writer->line_start > MAX_LINE;
	if (writer->is_too_deep)
		return;
	if (writer->labels[id] || type->kind == KIND_UNKNOWN) {
		PUT(writer, " %s%s", type_keyword(type),
		    writer->labels[id] ? string_text(writer->strings, writer->labels[id]) : "?");
		return;
	}
	if (type->kind == KIND_FUNCTION) {
		if (type->encoding)
			PUT(writer, " !%u", type->encoding);
		PUT(writer, " (");
		for (uint32_t i = 0; i < type->count; i++) {
			PUT(writer, " %s:", word_of(writer, members[i].name));
			put_type(writer, members[i].type, depth + 1);
		}
		PUT(writer, type->flags & TYPE_VARIADIC ? " ... )" : " )");
	} else if (type->kind == KIND_ARRAY) {
		PUT(writer, (type->flags & TYPE_VECTOR) ? " <%" PRIu64 ">" : " [%" PRIu64 "]",
		    type->size);
	} else if (type->kind != KIND_SLICE) {
		PUT(writer, " %s",
		    type->kind == KIND_POINTER	  ? "*"
		    : type->kind == KIND_CONST	  ? "const"
		    : type->kind == KIND_VOLATILE ? "volatile"
						  : "restrict");
	}
	put_type(writer, type->ref, depth + 1);
}

static void end_with_type(struct writer *writer, type_id id)
{
	writer->line_start = writer->out->size;
	if (id) {
		PUT(writer, " =");
		put_type(writer, id, 0);
	}
	PUT(writer, "\n");
}

static void put_export(struct writer *writer, const struct exported *symbol)
{
	PUT(writer, "%s %s%s%s", export_kind_name(symbol->kind), word_of(writer, symbol->name),
	    !symbol->version			 ? ""
	    : symbol->flags & EXPORT_OLD_VERSION ? "@"
						 : "@@",
	    word_of(writer, symbol->version));
	if (symbol->size)
		PUT(writer, " size %" PRIu64, symbol->size);
	put_bits(writer, baseline_flags, COUNT_OF(baseline_flags), symbol->flags);
	if (symbol->flags & EXPORT_HAS_CRC)
		PUT(writer, " crc %" PRIu32, symbol->crc);
	if (symbol->space)
		PUT(writer, " namespace %s", word_of(writer, symbol->space));
	if (symbol->alignment)
		PUT(writer, " align %" PRIu64, alignment_bytes(symbol->alignment));
	if (symbol->module)
		PUT(writer, " module %s", word_of(writer, symbol->module));
	end_with_type(writer, symbol->type);
}

static void put_member(struct writer *writer, const struct type *owner, uint32_t index)
{
	const struct member *member = &graph_members(&writer->interface->graph, owner)[index];
	const char *name = member->name ? word_of(writer, member->name) : "~";

	if (owner->kind == KIND_ENUM) {
		const bool is_negative = owner->encoding && (int64_t)member->value < 0;

		PUT(writer, "\tenumerator %s value %s%" PRIu64 "\n", name, is_negative ? "-" : "",
		    is_negative ? -member->value : member->value);
		return;
	}
	const struct field field = layout_field(&writer->interface->layout, owner, index);

	PUT(writer, "\tmember %s offset %" PRIu64, name, field.offset / 8);
	if (field.offset % 8)
		PUT(writer, " bit %" PRIu64, field.offset % 8);
	if (field.is_bit_field)
		PUT(writer, " width %" PRIu64, field.bits);
	end_with_type(writer, member->type);
}

static void put_definition(struct writer *writer, const struct definition *definition)
{
	const struct interface *interface = writer->interface;
	const struct type *type = interface_type(interface, definition->id);
	const bool is_opaque = *type_keyword(type) && writer->sights[definition->id] == SEEN_OPAQUE;
	const struct type_source *sources;
	const uint32_t source_count = interface_sources(interface, type, &sources);

	PUT(writer, "%s%s", definition->keyword, definition->label);
	if (type->kind == KIND_FORWARD || is_opaque) {
		PUT(writer, is_opaque ? " opaque\n" : " declared\n");
		return;
	}
	if (type->kind != KIND_TYPEDEF)
		PUT(writer, " size %" PRIu64, type->size);
	if (type->kind == KIND_INTEGER || type->kind == KIND_ENUM)
		put_bits(writer, baseline_encodings, COUNT_OF(baseline_encodings), type->encoding);
	if (type_is_complex(type))
		PUT(writer, " complex");
	if (writer->sights[definition->id] & SEEN_IN_HEADER)
		PUT(writer, " public");
	if (type->alignment)
		PUT(writer, " align %" PRIu64, alignment_bytes(type->alignment));
	for (uint32_t i = 0; i < source_count; i++)
		PUT(writer, " in %s",
		    word_of(writer, string_intern(writer->strings, sources[i].file)));
	end_with_type(writer, type->ref);
	for (uint32_t i = 0; kind_has_tag(type->kind) && i < type->count; i++)
		put_member(writer, type, i);
}

static int compare_definitions(const void *first, const void *second)
{
	const struct definition *a = first, *b = second;
	const int order = strcmp(a->keyword, b->keyword);

	return order ? order : strcmp(a->label, b->label);
}

static void put_head(struct writer *writer)
{
	const struct interface *interface = writer->interface;
	const uint8_t *facts = interface->calling_facts;
	const bool has_enums = writer->policy->headers.count || interface->public_enums.count;

	if (interface->folder)
		PUT(writer, "library %s in %s\n", word_of(writer, interface->name),
		    word_of(writer, interface->folder));
	PUT(writer, "machine %u pointer %u%s", interface->machine, interface->pointer_size,
	    interface->big_endian ? " big-endian" : "");
	if (facts[CALLING_FLOATS] || facts[CALLING_WIDE_VALUES] || facts[CALLING_VARIANT])
		PUT(writer, " floats %u wide %u variant %u", facts[CALLING_FLOATS],
		    facts[CALLING_WIDE_VALUES], facts[CALLING_VARIANT]);
	PUT(writer, "\nknows");
	put_bits(writer, baseline_knowledge, COUNT_OF(baseline_knowledge),
		 interface->knows & ~(has_enums ? 0U : KNOWS_PUBLIC_ENUMS));
	PUT(writer, "\n");
	if (interface->soname)
		PUT(writer, "soname %s\n", word_of(writer, interface->soname));
	EACH (name, &interface->needed)
		PUT(writer, "needs %s\n", word_of(writer, *name));
	EACH (version, &interface->versions)
		PUT(writer, "version %s\n", word_of(writer, *version));
}

static bool put_library(struct buffer *out, const struct interface *interface,
			const struct policy *policy, struct error *err)
{
	SCOPED string_id *labels = NEW(string_id, interface->graph.types.count);
	SCOPED uint8_t *sights = NEW(uint8_t, interface->graph.types.count);
	struct writer writer = {.interface = interface,
				.policy = policy,
				.strings = interface->strings,
				.out = out,
				.labels = labels,
				.sights = sights};

	EACH (symbol, &interface->exports)
		vec_push(&writer.visits,
			 {symbol->type,
			  string_intern(writer.strings, word_of(&writer, symbol->name)),
			  SEEN_HELD});
	for (uint32_t i = 0; i < writer.visits.count; i++)
		take_visit(&writer, writer.visits.items[i]);
	EACH (id, &interface->public_enums) {
		const struct type *bare = interface_bare(interface, *id);
		const string_id first = string_intern(
			writer.strings,
			word_of(&writer, bare->count ? graph_members(&interface->graph, bare)->name
						     : NO_NAME));

		take_visit(&writer, (struct visit){*id, first, SEEN_IN_HEADER});
		take_visit(&writer, (struct visit){layout_base(&interface->layout, *id), first,
						   SEEN_IN_HEADER});
	}
	vec_sort(&writer.definitions, compare_definitions);
	put_head(&writer);
	EACH (symbol, &interface->exports)
		put_export(&writer, symbol);
	EACH (definition, &writer.definitions)
		put_definition(&writer, definition);
	map_free(&writer.taken);
	map_free(&writer.scalars);
	vec_free(&writer.definitions);
	vec_free(&writer.visits);
	return !writer.is_too_deep ||
	       error_set(err, "%s: a type is nested too deeply for a baseline", interface->path);
}

bool baseline_write(struct buffer *out, const struct package *package, const struct policy *policy,
		    struct error *err)
{
	PUT(&(struct writer){.out = out}, BASELINE_MARK " format %d\n", BASELINE_VERSION);
	EACH (library, &package->libraries)
		if (!put_library(out, *library, policy, err))
			return false;
	text_append(out, "end\n");
	return true;
}
