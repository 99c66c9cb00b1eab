#include "inspect/header/header.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "inspect/core/match.h"
#include "inspect/core/spell.h"
#include "inspect/header/plan.h"

struct printer {
	FILE *out;
	struct plan *plan;
	const struct strings *strings;
	struct speller speller;
};

/* A struct's members share a scope with those of its unnamed members. */
struct body {
	uint32_t depth, scope;
};

static void indent(const struct printer *printer, uint32_t depth)
{
	while (depth--)
		fputc('\t', printer->out);
}

static const char *invent(const struct printer *printer, uint32_t scope, const char *name)
{
	return identifiers_invent(&printer->plan->identifiers, scope, name);
}

static const char *name_of(const struct printer *printer, type_id id)
{
	return string_text(printer->strings, printer->plan->names[id]);
}

/* Unnamed bit-fields of one byte add no alignment on any target. */
static void print_padding(const struct printer *printer, struct body body, uint64_t from,
			  uint64_t to)
{
	while (from < to) {
		const bool is_bytes = from % 8 == 0 && to - from >= 8;
		const uint64_t bits = is_bytes ? (to - from) / 8 * 8 : MIN(to - from, 8 - from % 8);

		indent(printer, body.depth);
		if (is_bytes)
			fprintf(printer->out, "unsigned char %s[%" PRIu64 "];\n",
				invent(printer, body.scope, "__pad"), bits / 8);
		else
			fprintf(printer->out, "unsigned char :%" PRIu64 ";\n", bits);
		from += bits;
	}
}

/* No plain decimal constant has a value beyond the range of `long long`, or its lowest. */
static void print_enumerator(const struct printer *printer, const struct member *member,
			     bool is_signed)
{
	const bool is_lowest = is_signed && (int64_t)member->value == INT64_MIN;

	fprintf(printer->out, "\t%s = %s%s,\n", string_text(printer->strings, member->name),
		text_of_number(member->value + is_lowest, is_signed).digits,
		is_lowest				  ? " - 1"
		: !is_signed && member->value > INT64_MAX ? "ULL"
							  : "");
}

static void print_enum_body(const struct printer *printer, const struct type *type)
{
	const struct member *members = graph_members(&printer->plan->types->graph, type);
	bool needs_all_bits = false; /* then it needs no mode, which to Clang would mean signed */

	fprintf(printer->out, " {\n");
	for (uint32_t i = 0; i < type->count; i++) {
		print_enumerator(printer, &members[i], type->encoding);
		needs_all_bits |= !type->encoding && members[i].value > INT64_MAX;
	}
	if (!type->count)
		fprintf(printer->out, "\t%s,\n",
			invent(printer, SCOPE_ORDINARY, "__no_enumerators"));
	fputc('}', printer->out);
	if (type->size != 4 && !needs_all_bits)
		fprintf(printer->out, " __attribute__((__mode__(__%cI__)))",
			type->size == 1 ? 'Q' : (type->size == 2 ? 'H' : 'D'));
}

static void print_alignment(const struct printer *printer, type_id id)
{
	const uint32_t bytes = plan_stated_alignment(printer->plan, id);

	if (bytes)
		fprintf(printer->out, " __attribute__((__aligned__(%" PRIu32 ")))", bytes);
}

static void print_declaration(struct printer *printer, type_id id, const char *name,
			      struct body body);

/* Only a struct or union that is written in place can go without a name. */
static bool can_be_unnamed(const struct printer *printer, const struct placement *placement)
{
	const struct types *types = printer->plan->types;
	const type_id base = spell_base(&printer->speller, placement->field.type);

	return placement->form == FORM_PLAIN && !printer->plan->names[base] &&
	       kind_is_record(types_resolve(types, placement->field.type)->kind);
}

// NOLINTNEXTLINE(misc-no-recursion): the plan names what lies deeper than SPELL_MAX_DEPTH
static void expect_members(const struct printer *printer, type_id id, uint32_t scope)
{
	const struct type *record = types_get(printer->plan->types, id);
	uint64_t end = 0;

	for (uint32_t i = 0; kind_is_record(record->kind) && i < record->count; i++) {
		const struct placement placement = plan_place(printer->plan, record, i, &end);

		if (placement.field.name)
			identifiers_expect(&printer->plan->identifiers, scope,
					   placement.field.name);
		else if (can_be_unnamed(printer, &placement))
			expect_members(printer, spell_base(&printer->speller, placement.field.type),
				       scope);
	}
}

static uint32_t open_scope(const struct printer *printer, type_id id)
{
	const uint32_t scope = identifiers_new_scope(&printer->plan->identifiers);

	expect_members(printer, id, scope);
	return scope;
}

// NOLINTNEXTLINE(misc-no-recursion): the plan names what lies deeper than SPELL_MAX_DEPTH
static void print_member(struct printer *printer, const struct placement *placement,
			 struct body body)
{
	const struct field *field = &placement->field;
	const char *name = "";

	if (field->name)
		name = identifiers_claim(&printer->plan->identifiers, body.scope, field->name);
	else if (!can_be_unnamed(printer, placement))
		name = invent(printer, body.scope, "__unnamed");
	indent(printer, body.depth);
	print_declaration(printer, field->type, name, body);
	if (placement->form == FORM_BIT_FIELD)
		fprintf(printer->out, ":%" PRIu64 ";%s\n", field->bits,
			field->is_guess ? " /* its width is not recorded */" : "");
	else if (placement->form == FORM_BYTES)
		fprintf(printer->out,
			"[%" PRIu64 "]; /* its type is incomplete, or does not fit */\n",
			field->bits / 8);
	else
		fprintf(printer->out, ";\n");
}

// NOLINTNEXTLINE(misc-no-recursion): the plan names what lies deeper than SPELL_MAX_DEPTH
static void print_record_body(struct printer *printer, type_id id, struct body body)
{
	const struct plan *plan = printer->plan;
	const struct type *record = types_get(plan->types, id);
	const struct alignment whole = plan->alignments[id];
	uint64_t end = 0;

	fprintf(printer->out, " {\n");
	body.depth++;
	for (uint32_t i = 0; i < record->count; i++) {
		const uint64_t before = end;
		const struct placement placement = plan_place(plan, record, i, &end);
		const struct field *field = &placement.field;

		if (placement.form == FORM_LEFT_OUT) {
			indent(printer, body.depth);
			fprintf(printer->out, "/* '%s' cannot be placed at bit %" PRIu64 " */\n",
				text_shown(printer->strings, field->name), field->offset);
			continue;
		}
		print_padding(printer, body, plan_padding_start(plan, id, field, before),
			      field->offset);
		print_member(printer, &placement, body);
	}
	if (plan_pads_end(plan, id, end))
		print_padding(printer, body, record->kind == KIND_UNION ? 0 : align_up(end, 8),
			      bits_in(record->size));
	indent(printer, body.depth - 1);
	fprintf(printer->out, "}%s", whole.is_packed ? " __attribute__((__packed__))" : "");
	print_alignment(printer, id);
}

// NOLINTNEXTLINE(misc-no-recursion): the plan names what lies deeper than SPELL_MAX_DEPTH
static void print_declaration(struct printer *printer, type_id id, const char *name,
			      struct body body)
{
	struct plan *plan = printer->plan;
	const type_id base = spell_base(&printer->speller, id);
	const struct type *type = types_get(plan->types, base);

	if (plan->names[base]) {
		fprintf(printer->out, "%s", spell(&printer->speller, id, name));
		return;
	}
	fprintf(printer->out, "%s%s", spell_qualifiers(&printer->speller, id),
		kind_name(type->kind));
	if (*name)
		body.scope = open_scope(printer, base);
	if (type->kind == KIND_ENUM)
		print_enum_body(printer, type);
	else
		print_record_body(printer, base, body);
	fprintf(printer->out, "%s", spell_declarator(&printer->speller, id, name));
}

static void print_origin(const struct printer *printer, type_id id)
{
	const struct types_dict *dict = types_owner(printer->plan->types, id);

	if (dict && dict->parent && dict->name)
		fprintf(printer->out, "/* in %s */\n", text_shown(printer->strings, dict->name));
}

static void print_tags(const struct printer *printer)
{
	const struct plan *plan = printer->plan;
	SCOPED struct map declared = {0};

	for (type_id id = 1; id < plan->types->graph.types.count; id++) {
		if (types_get(plan->types, id)->kind != KIND_ENUM || !plan->names[id])
			continue;
		*map_at(&declared, plan->names[id]) = true;
		print_origin(printer, id);
		fprintf(printer->out, "%s", name_of(printer, id));
		print_enum_body(printer, types_get(plan->types, id));
		fprintf(printer->out, ";\n\n");
	}
	for (type_id id = 1; id < plan->types->graph.types.count; id++)
		if (*type_keyword(types_get(plan->types, id)) && plan->names[id] &&
		    !(*map_at(&declared, plan->names[id]))++)
			fprintf(printer->out, "%s;\n", name_of(printer, id));
	fputc('\n', printer->out);
}

/* A type that the plan had to name is spelt out here, and nowhere else. */
static void print_typedef(struct printer *printer, type_id id)
{
	struct plan *plan = printer->plan;
	const struct type *type = types_get(plan->types, id);
	const string_id name = plan->names[id];

	print_origin(printer, id);
	fprintf(printer->out, "typedef ");
	plan->names[id] = NO_NAME;
	print_declaration(printer, type->kind == KIND_TYPEDEF ? type->ref : id,
			  string_text(printer->strings, name), (struct body){0});
	plan->names[id] = name;
	if (type->kind == KIND_TYPEDEF)
		print_alignment(printer, id);
	fprintf(printer->out, ";\n\n");
}

static void print_definitions(struct printer *printer)
{
	struct plan *plan = printer->plan;

	EACH (step, &plan->steps) {
		const type_id id = *step / NEED_COUNT;
		const struct type *type = types_get(plan->types, id);

		if (!plan->names[id] || type->kind <= KIND_FLOAT)
			continue;
		if (*step % NEED_COUNT == NEED_DECLARED && !*type_keyword(type)) {
			print_typedef(printer, id);
		} else if (*step % NEED_COUNT == NEED_COMPLETE && kind_is_record(type->kind)) {
			print_origin(printer, id);
			fprintf(printer->out, "%s", name_of(printer, id));
			print_record_body(printer, id, (struct body){0, open_scope(printer, id)});
			fprintf(printer->out, "; /* size: %" PRIu64 " */\n\n", type->size);
		}
	}
}

#define UNCALLABLE "it takes or returns a value that this header cannot pass as the compiler did"

static bool is_uncallable(const struct plan *plan, type_id id)
{
	return plan->uncallable_name &&
	       plan->names[types_bare(plan->types, id)] == plan->uncallable_name;
}

static void warn_of_uncallable(const struct plan *plan, const struct warning_sink *warnings)
{
	const struct types *types = plan->types;
	string_id first = NO_NAME;
	bool has_others = false;

	EACH (symbol, &types->symbols) {
		if (!is_uncallable(plan, symbol->type))
			continue;
		first = first ? first : symbol->name;
		has_others |= symbol->name != first;
	}
	if (first)
		warn_about(warnings, ERROR_INPUT, types->path, "%s is left out: " UNCALLABLE "%s",
			   text_shown(types->strings, first),
			   has_others ? "; comments name the others" : "");
}

/* Of several symbols with one name, a global keeps it. */
static void print_symbols(struct printer *printer)
{
	const struct types *types = printer->plan->types;
	SCOPED struct map printed = {0};

	for (int locals = 0; locals < 2; locals++) {
		EACH (symbol, &types->symbols) {
			const char *name = string_text(printer->strings, symbol->name);

			if ((symbol->entry && symbol->entry->linkage == LINKAGE_LOCAL) != locals ||
			    name[0] == '#' ||
			    (*map_at(&printed, map_pair(symbol->name, symbol->type)))++)
				continue;
			if (is_uncallable(printer->plan, symbol->type)) {
				fprintf(printer->out, "/* %s is left out: " UNCALLABLE " */\n",
					text_shown(printer->strings, symbol->name));
				continue;
			}
			fprintf(printer->out, "extern ");
			print_declaration(printer, symbol->type,
					  identifiers_claim(&printer->plan->identifiers,
							    SCOPE_ORDINARY, symbol->name),
					  (struct body){0});
			fprintf(printer->out, ";\n");
		}
	}
}

static bool uses_word(const struct types *types, const char *word)
{
	const string_id name = string_find(types->strings, word, strlen(word));
	bool is_used = false;

	if (!name)
		return false;
	EACH (type, &types->graph.types)
		is_used |= type->name == name;
	EACH (member, &types->graph.members)
		is_used |= member->name == name;
	EACH (symbol, &types->symbols)
		is_used |= symbol->name == name;
	return is_used;
}

/* Programs use these as names, and some compilers or versions of C take them for themselves. */
static void print_word_guards(const struct printer *printer, bool is_opening)
{
	const struct types *types = printer->plan->types;
	static const char *const macros[] = {"linux", "unix", "sun", "i386", "mips", "sparc"};
	static const char *const c23_keywords[] = {
		"bool",	   "true",	"false",	 "nullptr",	 "alignas",
		"alignof", "constexpr", "static_assert", "thread_local", "typeof_unqual",
	};
	uint32_t count = 0;

	for (size_t i = 0; is_opening && i < COUNT_OF(macros); i++)
		if (uses_word(types, macros[i]))
			fprintf(printer->out, "#undef %s\n", macros[i]);
	for (size_t i = 0; i < COUNT_OF(c23_keywords); i++) {
		const char *word = c23_keywords[i];

		if (!uses_word(types, word))
			continue;
		if (!count++)
			fprintf(printer->out, "#if __STDC_VERSION__ > 201710L\n");
		if (is_opening)
			fprintf(printer->out, "#define %s %s___c23\n", word, word);
		else
			fprintf(printer->out, "#undef %s\n", word);
	}
	if (count)
		fprintf(printer->out, "#endif\n");
}

static void print_opening(const struct printer *printer)
{
	const struct types *types = printer->plan->types;
	const bool is_for_bpf = printer->plan->is_for_narrow_kernel;

	fprintf(printer->out, "/* The types and symbols of %s, from its %s. */\n\n",
		text_escape(printer->strings, path_base_name(types->path)),
		types->format->display_name);
	fprintf(printer->out, "#ifndef CTFDUMP_TYPES_H\n"
			      "#define CTFDUMP_TYPES_H\n\n"
			      "#pragma GCC diagnostic push\n"
			      "#ifdef __clang__\n"
			      "#pragma clang diagnostic ignored \"-Weverything\"\n"
			      "#else\n"
			      "#pragma GCC diagnostic ignored \"-Wbuiltin-declaration-mismatch\"\n"
			      "#pragma GCC diagnostic ignored \"-Wignored-qualifiers\"\n"
			      "#pragma GCC diagnostic ignored \"-Wmain\"\n"
			      "#endif\n");
	print_word_guards(printer, true);
	/* BPF's pointers always have 8 bytes, and its loader corrects the offsets. */
	fprintf(printer->out,
		"\n%s_Static_assert(sizeof(void *) == %u, \"these layouts are for a %u-bit "
		"target\");\n%s\n",
		is_for_bpf ? "#ifndef __bpf__\n" : "", types->pointer_size,
		8U * types->pointer_size, is_for_bpf ? "#endif\n" : "");
}

/* The guard and the switch are those that libbpf's headers and its users know. */
static void print_access_pragma(FILE *out, bool is_opening)
{
	if (is_opening)
		fprintf(out, "#ifndef __VMLINUX_H__\n#define __VMLINUX_H__\n#endif\n\n");
	fprintf(out,
		"#if defined __bpf__ && defined __clang__ && !defined "
		"BPF_NO_PRESERVE_ACCESS_INDEX\n"
		"#pragma clang attribute %s\n#endif\n\n",
		is_opening ? "push(__attribute__((preserve_access_index)), apply_to = record)"
			   : "pop");
}

static bool fit_to_request(struct plan *plan, const struct header_request *request,
			   struct error *err)
{
	SCOPED bool *is_selected =
		match_types(plan->types, request->types, request->type_count, err);

	/* A BPF program calls none of the kernel's functions through these types. */
	if (!request->preserves_access)
		plan_calls(plan);
	if (is_selected && request->type_count)
		plan_narrow(plan, is_selected);
	return is_selected;
}

bool header_print(FILE *out, struct types *types, const struct header_request *request,
		  const struct warning_sink *warnings, struct error *err)
{
	struct plan plan;
	const bool ok = plan_make(&plan, types, request->preserves_access, warnings, err) &&
			fit_to_request(&plan, request, err);
	struct printer printer = {
		.out = out,
		.plan = &plan,
		.strings = types->strings,
		.speller = {.graph = &plan.types->graph,
			    .strings = types->strings,
			    .style = SPELL_EXACT,
			    .names = plan.names},
	};

	if (ok) {
		print_opening(&printer);
		if (request->preserves_access)
			print_access_pragma(out, true);
		print_tags(&printer);
		print_definitions(&printer);
		if (request->preserves_access) {
			print_access_pragma(out, false);
		} else if (!request->type_count) {
			fprintf(out, "#ifndef CTFDUMP_NO_SYMBOLS\n");
			print_symbols(&printer);
			warn_of_uncallable(&plan, warnings);
			fprintf(out, "#endif\n\n");
		}
		print_word_guards(&printer, false);
		fprintf(out, "#pragma GCC diagnostic pop\n\n#endif\n");
	}
	speller_free(&printer.speller);
	plan_free(&plan);
	return ok;
}
