#include <ctype.h>
#include <errno.h>

#include "inspect/abi/policy.h"

struct parser {
	struct package *package;
	struct interface *interface; /* the library being read */
	uint32_t entry;		     /* how many it has had */
	const struct word *at, *end; /* what is left of the line */
	uint32_t line;
	struct error *err;
	bool has_failed; /* later faults are then passed over, so it can be checked late */
	struct map labels;
	struct map referenced_at, defined_at; /* a type to a line */
	type_id owner;			      /* of the members that follow */
	VEC(struct member) members;	      /* the owner's, then the parameters being read */
	VEC(struct source {
		type_id type;
		string_id file;
	}) sources;
};

static void fail(struct parser *parser, const char *expected, const char *found)
{
	if (!parser->has_failed)
		error_format(parser->err, "%s:%u: expected %s, but found %s%.80s%s",
			     parser->interface->path, parser->line, expected,
			     *found ? "'" : "nothing", found, *found ? "'" : "");
	parser->has_failed = true;
	parser->at = parser->end;
}

static const char *peek(const struct parser *parser)
{
	return parser->at < parser->end ? parser->at->text : "";
}

static const char *take(struct parser *parser, const char *what)
{
	if (*peek(parser))
		return parser->at++->text;
	fail(parser, what, "");
	return "";
}

static bool skip(struct parser *parser, const char *word)
{
	return strcmp(peek(parser), word) == 0 && parser->at++;
}

static uint64_t number_in(struct parser *parser, const char *text, const char *ending,
			  uint64_t most)
{
	char *rest;

	errno = 0;
	const uint64_t value = strtoull(text, &rest, 10);

	if (!errno && isdigit((unsigned char)text[*text == '-']) && strcmp(rest, ending) == 0 &&
	    value <= most)
		return value;
	fail(parser, "a number in range", text);
	return 0;
}

/* The number after `word`, or 0 if the word is not there. */
static uint64_t field(struct parser *parser, const char *word, uint64_t most)
{
	return skip(parser, word) ? number_in(parser, take(parser, "a number"), "", most) : 0;
}

static uint64_t needed_field(struct parser *parser, const char *word, uint64_t most)
{
	if (strcmp(peek(parser), word) != 0)
		fail(parser, word, peek(parser));
	return field(parser, word, most);
}

static uint8_t take_bits(struct parser *parser, const char *const *words, size_t count)
{
	unsigned bits = 0;

	for (size_t i = 0; i < count; i++)
		bits |= (unsigned)skip(parser, words[i]) << i;
	return (uint8_t)bits;
}

/* The name at the start of a word, up to a mark of the syntax. */
static string_id name_in(struct parser *parser, const char *word)
{
	SCOPED char *name = NEW(char, strlen(word) + 1);
	size_t length = 0;

	for (const char *at = word; *at && !strchr("~@:", *at); at++) {
		name[length++] = *at;
		if (*at != '%')
			continue;
		if (!isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2])) {
			fail(parser, "two hexadecimal digits after %", word);
			break;
		}
		name[length - 1] = (char)strtoul((char[]){at[1], at[2], 0}, NULL, 16);
		at += 2;
	}
	return string_intern(parser->interface->strings, name);
}

static string_id take_name(struct parser *parser)
{
	return name_in(parser, take(parser, "a name"));
}

static enum type_kind take_tag(struct parser *parser)
{
	return skip(parser, "struct")  ? KIND_STRUCT
	       : skip(parser, "union") ? KIND_UNION
	       : skip(parser, "enum")  ? KIND_ENUM
				       : KIND_UNKNOWN;
}

static type_id take_label(struct parser *parser, enum type_kind kind)
{
	const char *label = take(parser, "a type");
	const struct type type = {.kind = (uint8_t)kind, .name = name_in(parser, label)};
	type_id *id =
		map_at(&parser->labels, name_key(type_name_space(&type),
						 string_intern(parser->interface->strings, label)));

	if (!*id) {
		*id = graph_add(&parser->interface->graph, type);
		*map_at(&parser->referenced_at, *id) = parser->line;
	}
	return *id;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than BASELINE_MAX_DEPTH
static type_id take_type(struct parser *parser, uint32_t depth)
{
	const char *word = peek(parser);
	const uint32_t first = parser->members.count;
	struct type type = {0};

	if (depth > BASELINE_MAX_DEPTH)
		fail(parser, "a type that is less deeply nested", word);
	if (parser->has_failed || skip(parser, "?"))
		return NO_TYPE;
	if (*word == '!')
		type.encoding = (uint8_t)number_in(parser, take(parser, "") + 1, "", UINT8_MAX);
	if (skip(parser, "(")) {
		type.kind = KIND_FUNCTION;
		while (text_ends_with(peek(parser), ":")) {
			const string_id name = take_name(parser);

			vec_push(&parser->members, {0, name, take_type(parser, depth + 1)});
		}
		type.flags = skip(parser, "...") ? TYPE_VARIADIC : 0;
		if (!skip(parser, ")"))
			fail(parser, "a parameter or ')'", peek(parser));
	} else if (*word == '[' || *word == '<') {
		type = (struct type){.kind = KIND_ARRAY, .flags = *word == '<' ? TYPE_VECTOR : 0};
		type.size = number_in(parser, take(parser, "") + 1, *word == '<' ? ">" : "]",
				      UINT64_MAX);
		vec_push(&parser->members, {0});
	} else {
		type.kind = skip(parser, "*")	       ? KIND_POINTER
			    : skip(parser, "const")    ? KIND_CONST
			    : skip(parser, "volatile") ? KIND_VOLATILE
			    : skip(parser, "restrict") ? KIND_RESTRICT
						       : KIND_UNKNOWN;
		if (!type.kind)
			return take_label(parser, take_tag(parser));
	}
	type.ref = take_type(parser, depth + 1);
	type.count = parser->members.count - first;
	parser->members.count = first;
	return graph_add_copy(&parser->interface->graph, type, parser->members.items + first);
}

static type_id take_ending(struct parser *parser)
{
	return skip(parser, "=") ? take_type(parser, 0) : NO_TYPE;
}

static void read_export(struct parser *parser, enum export_kind kind)
{
	const char *word = take(parser, "a name"), *mark = strchr(word, '@');
	struct exported symbol = {.name = name_in(parser, word), .kind = (uint8_t)kind};

	symbol.size = field(parser, "size", UINT64_MAX);
	symbol.flags = take_bits(parser, baseline_flags, COUNT_OF(baseline_flags));
	if (mark) {
		symbol.version = name_in(parser, mark + 1 + (mark[1] == '@'));
		symbol.flags |= mark[1] == '@' ? 0 : EXPORT_OLD_VERSION;
		if (!parser->interface->versions.count)
			fail(parser, "a line that defines the version first", word);
	}
	symbol.flags |= strcmp(peek(parser), "crc") == 0 ? EXPORT_HAS_CRC : 0;
	symbol.crc = (uint32_t)field(parser, "crc", UINT32_MAX);
	symbol.space = skip(parser, "namespace") ? take_name(parser) : NO_NAME;
	symbol.alignment = alignment_code(field(parser, "align", INT64_MAX));
	symbol.module = skip(parser, "module") ? take_name(parser) : NO_NAME;
	symbol.type = take_ending(parser);
	vec_push(&parser->interface->exports, symbol);
}

static void read_definition(struct parser *parser, enum type_kind kind)
{
	struct interface *interface = parser->interface;
	const char *label = peek(parser);
	const type_id id = take_label(parser, kind);
	struct type type = {.kind = (uint8_t)kind, .name = interface_type(interface, id)->name};

	if (map_get(&parser->defined_at, id))
		fail(parser, "a type that is not yet defined", label);
	*map_at(&parser->defined_at, id) = parser->line;
	if (strcmp(peek(parser), "opaque") == 0)
		*map_at(&interface->opaque, id) = true;
	if (kind_has_tag((uint8_t)kind) && (skip(parser, "declared") || skip(parser, "opaque")))
		type = (struct type){
			.kind = KIND_FORWARD, .encoding = (uint8_t)kind, .name = type.name};
	else if (kind != KIND_TYPEDEF)
		type.size = needed_field(parser, "size", INT64_MAX);
	if (type.kind == KIND_INTEGER || type.kind == KIND_ENUM)
		type.encoding = take_bits(parser, baseline_encodings, COUNT_OF(baseline_encodings));
	else if (type.kind == KIND_FLOAT)
		type.encoding = skip(parser, "complex") ? FLOAT_COMPLEX : FLOAT_SINGLE;
	if (skip(parser, "public"))
		vec_push(&interface->public_enums, id);
	if (kind_is_record(type.kind) || kind == KIND_TYPEDEF)
		type_set_alignment(&type, field(parser, "align", INT64_MAX));
	while (skip(parser, "in"))
		vec_push(&parser->sources, {id, take_name(parser)});
	if (kind == KIND_TYPEDEF)
		type.ref = take_ending(parser);
	*graph_type(&interface->graph, id) = type;
	parser->owner = kind_has_tag(type.kind) ? id : NO_TYPE;
}

static bool read_member(struct parser *parser)
{
	struct graph *graph = &parser->interface->graph;
	const uint8_t kind = graph_type(graph, parser->owner)->kind;

	if (!parser->owner || !skip(parser, kind == KIND_ENUM ? "enumerator" : "member"))
		return false;
	struct member member = {.name = take_name(parser)};

	if (kind == KIND_ENUM) {
		member.value = needed_field(parser, "value", UINT64_MAX);
	} else {
		member.value = 8 * needed_field(parser, "offset", UINT64_MAX / 8);
		member.value += field(parser, "bit", 7);
		const uint16_t bits = (uint16_t)field(parser, "width", UINT16_MAX);

		member.type = take_ending(parser);
		if (bits)
			member.type = graph_add(graph, (struct type){.kind = KIND_SLICE,
								     .ref = member.type,
								     .size = (bits + 7U) / 8,
								     .bits = bits});
	}
	vec_push(&parser->members, member);
	return true;
}

static void close_owner(struct parser *parser)
{
	struct graph *graph = &parser->interface->graph;

	if (parser->owner) {
		graph_type(graph, parser->owner)->first = graph->members.count;
		graph_type(graph, parser->owner)->count = parser->members.count;
	}
	EACH (member, &parser->members)
		vec_push(&graph->members, *member);
	parser->members.count = 0;
	parser->owner = NO_TYPE;
}

static void read_entry(struct parser *parser)
{
	if (read_member(parser))
		return;
	close_owner(parser);
	for (enum export_kind kind = 0; kind < EXPORT_KIND_COUNT; kind++) {
		if (skip(parser, export_kind_name(kind))) {
			read_export(parser, kind);
			return;
		}
	}
	const enum type_kind kind = skip(parser, "typedef")   ? KIND_TYPEDEF
				    : skip(parser, "integer") ? KIND_INTEGER
				    : skip(parser, "float")   ? KIND_FLOAT
							      : take_tag(parser);

	if (kind)
		read_definition(parser, kind);
	else if (skip(parser, "soname"))
		parser->interface->soname = take_name(parser);
	else if (skip(parser, "needs"))
		vec_push(&parser->interface->needed, take_name(parser));
	else if (skip(parser, "version"))
		vec_push(&parser->interface->versions, take_name(parser));
	else
		fail(parser, "a symbol, a type or a member of the type above", peek(parser));
}

static bool check_types(struct parser *parser)
{
	struct interface *interface = parser->interface;

	close_owner(parser);
	for (type_id id = 1; id < interface->graph.types.count; id++)
		if (map_get(&parser->referenced_at, id) && !map_get(&parser->defined_at, id))
			return error_set(parser->err, "%s:%u: the type '%s' is not defined",
					 interface->path, map_get(&parser->referenced_at, id),
					 string_text(interface->strings,
						     interface_type(interface, id)->name));
	EACH (source, &parser->sources)
		vec_push(&interface->sources,
			 {type_digest(&interface->graph, interface_type(interface, source->type)),
			  string_text(interface->strings, source->file)});
	type_id cyclic = interface_finish(interface);

	while (cyclic && !map_get(&parser->defined_at, cyclic))
		cyclic = interface_type(interface, cyclic)->ref;
	return !cyclic || error_set(parser->err, "%s:%u: the type contains itself", interface->path,
				    map_get(&parser->defined_at, cyclic));
}

static void read_machine(struct parser *parser)
{
	static const char *const facts[CALLING_FACT_COUNT] = {"floats", "wide", "variant"};
	struct interface *interface = parser->interface;

	interface->machine = (uint16_t)needed_field(parser, "machine", UINT16_MAX);
	interface->pointer_size = (uint8_t)needed_field(parser, "pointer", 8);
	interface->big_endian = skip(parser, "big-endian");
	for (int i = 0; i < CALLING_FACT_COUNT; i++)
		interface->calling_facts[i] = (uint8_t)field(parser, facts[i], UINT8_MAX);
}

static void read_library(struct parser *parser)
{
	if (parser->package->is_folder) {
		parser->has_failed = !check_types(parser);
		parser->interface = package_add(parser->package, parser->package->path);
		parser->sources.count = 0;
		map_clear(&parser->labels);
		map_clear(&parser->referenced_at);
		map_clear(&parser->defined_at);
	}
	parser->package->is_folder = true;
	parser->interface->name = take_name(parser);
	parser->interface->folder = skip(parser, "in")
					    ? take_name(parser)
					    : string_intern(parser->package->strings, ".");
	parser->entry = 1;
}

/* The first entries have fixed places. Returns whether this one is the last. */
static bool read_line(struct parser *parser)
{
	const uint32_t entry = parser->entry++;

	if (entry == 0) {
		if (!skip(parser, BASELINE_MARK) ||
		    field(parser, "format", UINT8_MAX) - 1 >= BASELINE_VERSION)
			fail(parser,
			     "an ELF file, CTF, BTF, or a baseline that starts '" BASELINE_MARK
			     " format' and 1 or 2",
			     peek(parser));
	} else if ((parser->package->is_folder ? entry > 2 : entry == 1) &&
		   skip(parser, "library")) {
		read_library(parser);
	} else if (entry == 1) {
		read_machine(parser);
	} else if (entry == 2) {
		if (!skip(parser, "knows"))
			fail(parser, "knows", peek(parser));
		parser->interface->knows =
			take_bits(parser, baseline_knowledge, COUNT_OF(baseline_knowledge));
	} else if (skip(parser, "end")) {
		return true;
	} else {
		read_entry(parser);
	}
	return false;
}

bool baseline_read(struct package *package, struct error *err)
{
	struct word_file file;
	struct parser parser = {.package = package,
				.interface = package_add(package, package->path),
				.err = err,
				.line = 1};
	bool has_ended = false;

	vec_reserve(&parser.members, 1);
	parser.has_failed = !word_file_read(&file, package->path, WORDS, err);
	for (uint32_t at = 0, count;
	     !parser.has_failed && (count = word_file_line_length(&file, at)); at += count) {
		parser.at = &file.words.items[at];
		parser.end = parser.at + count;
		parser.line = parser.at->line;
		has_ended = has_ended || read_line(&parser);
		if (parser.at < parser.end)
			fail(&parser, has_ended ? "nothing after 'end'" : "the end of the line",
			     peek(&parser));
	}
	if (!has_ended)
		fail(&parser, "a last line 'end' to show that the baseline is whole", "");
	const bool ok = !parser.has_failed && check_types(&parser);

	word_file_free(&file);
	map_free(&parser.labels);
	map_free(&parser.referenced_at);
	map_free(&parser.defined_at);
	vec_free(&parser.members);
	vec_free(&parser.sources);
	return ok;
}
