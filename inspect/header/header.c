#include "inspect/header/header.h"

#include <inttypes.h>
#include <stdio.h>

#include "inspect/core/records.h"
#include "inspect/core/spell.h"
#include "inspect/core/text.h"
#include "inspect/header/plan.h"

struct printer {
	struct plan *plan;
	const struct strings *strings;
	struct speller speller;
};

/* A struct's members share a scope with those of its unnamed members. */
struct body {
	uint32_t depth, scope;
};

static void indent(uint32_t depth)
{
	while (depth--)
		putchar('\t');
}

static const char *claim(const struct printer *printer, uint32_t scope, const char *name)
{
	return identifiers_claim(&printer->plan->identifiers, scope, name);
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

		indent(body.depth);
		if (is_bytes)
			printf("unsigned char %s[%" PRIu64 "];\n",
			       claim(printer, body.scope, "__pad"), bits / 8);
		else
			printf("unsigned char :%" PRIu64 ";\n", bits);
		from += bits;
	}
}

static void print_enum_body(const struct printer *printer, const struct type *type)
{
	const struct member *members = graph_members(&printer->plan->model.graph, type);

	printf(" {\n");
	for (uint32_t i = 0; i < type->count; i++)
		printf("\t%s = %" PRId64 ",\n", string_text(printer->strings, members[i].name),
		       (int64_t)members[i].value);
	if (!type->count)
		printf("\t%s,\n", claim(printer, SCOPE_ORDINARY, "__no_enumerators"));
	putchar('}');
	if (type->size != 4)
		printf(" __attribute__((__mode__(__%cI__)))",
		       type->size == 1 ? 'Q' : (type->size == 2 ? 'H' : 'D'));
}

static void print_declaration(struct printer *printer, type_id id, const char *name,
			      struct body body);

/* Only a struct or union that is written in place can go without a name. */
static bool can_be_unnamed(const struct printer *printer, const struct placement *placement)
{
	const struct model *model = &printer->plan->model;
	const type_id base = spell_base(&printer->speller, placement->field.type);

	return placement->form == FORM_PLAIN && !printer->plan->names[base] &&
	       kind_is_record(model_resolve(model, placement->field.type)->kind);
}

// NOLINTNEXTLINE(misc-no-recursion): the plan names what lies deeper than SPELL_MAX_DEPTH
static void print_member(struct printer *printer, const struct placement *placement,
			 struct body body)
{
	const struct field *field = &placement->field;
	const char *name = "";

	if (field->name)
		name = claim(printer, body.scope, string_text(printer->strings, field->name));
	else if (!can_be_unnamed(printer, placement))
		name = claim(printer, body.scope, "__unnamed");
	indent(body.depth);
	print_declaration(printer, field->type, name, body);
	if (placement->form == FORM_BIT_FIELD)
		printf(":%" PRIu64 ";%s\n", field->bits,
		       field->is_guess ? " /* its width is not recorded */" : "");
	else if (placement->form == FORM_BYTES)
		printf("[%" PRIu64 "]; /* its type is incomplete, or does not fit */\n",
		       field->bits / 8);
	else
		printf(";\n");
}

// NOLINTNEXTLINE(misc-no-recursion): the plan names what lies deeper than SPELL_MAX_DEPTH
static void print_record_body(struct printer *printer, type_id id, struct body body)
{
	const struct plan *plan = printer->plan;
	const struct type *record = model_type(&plan->model, id);
	const struct alignment whole = plan->alignments[id];
	uint64_t end = 0;

	printf(" {\n");
	body.depth++;
	for (uint32_t i = 0; i < record->count; i++) {
		const uint64_t before = end;
		const struct placement placement = plan_place(plan, record, i, &end);
		const struct field *field = &placement.field;
		const uint8_t least = whole.is_packed ? 1 : plan->alignments[field->type].least;

		if (placement.form == FORM_LEFT_OUT) {
			indent(body.depth);
			printf("/* '%s' cannot be placed at bit %" PRIu64 " */\n",
			       text_shown(printer->strings, field->name), field->offset);
			continue;
		}
		if (field->is_bit_field)
			print_padding(printer, body, before, field->offset);
		else if (align_up(before, bits_in(least)) < field->offset)
			print_padding(printer, body, align_up(before, 8), field->offset);
		print_member(printer, &placement, body);
	}
	if (align_up(end, bits_in(whole.least)) < bits_in(record->size))
		print_padding(printer, body, record->kind == KIND_UNION ? 0 : align_up(end, 8),
			      bits_in(record->size));
	indent(body.depth - 1);
	printf("}%s", whole.is_packed ? " __attribute__((__packed__))" : "");
}

// NOLINTNEXTLINE(misc-no-recursion): the plan names what lies deeper than SPELL_MAX_DEPTH
static void print_declaration(struct printer *printer, type_id id, const char *name,
			      struct body body)
{
	struct plan *plan = printer->plan;
	const type_id base = spell_base(&printer->speller, id);
	const struct type *type = model_type(&plan->model, base);

	if (plan->names[base]) {
		printf("%s", spell(&printer->speller, id, name));
		return;
	}
	printf("%s%s", spell_qualifiers(&printer->speller, id), kind_name(type->kind));
	if (*name)
		body.scope = identifiers_new_scope(&plan->identifiers);
	if (type->kind == KIND_ENUM)
		print_enum_body(printer, type);
	else
		print_record_body(printer, base, body);
	printf("%s", spell_declarator(&printer->speller, id, name));
}

static void print_origin(const struct printer *printer, type_id id)
{
	const struct input_dict *dict = input_owner(printer->plan->model.input, id);

	if (dict && dict->parent && dict->name)
		printf("/* in %s */\n", text_shown(printer->strings, dict->name));
}

static void print_tags(const struct printer *printer)
{
	const struct plan *plan = printer->plan;
	struct map declared = {0};

	for (type_id id = 1; id < plan->model.graph.types.count; id++) {
		if (model_type(&plan->model, id)->kind != KIND_ENUM || !plan->names[id])
			continue;
		*map_at(&declared, plan->names[id]) = true;
		print_origin(printer, id);
		printf("%s", name_of(printer, id));
		print_enum_body(printer, model_type(&plan->model, id));
		printf(";\n\n");
	}
	for (type_id id = 1; id < plan->model.graph.types.count; id++)
		if (*type_keyword(model_type(&plan->model, id)) && plan->names[id] &&
		    !(*map_at(&declared, plan->names[id]))++)
			printf("%s;\n", name_of(printer, id));
	putchar('\n');
	map_free(&declared);
}

/* A type that the plan had to name is spelt out here, and nowhere else. */
static void print_typedef(struct printer *printer, type_id id)
{
	struct plan *plan = printer->plan;
	const struct type *type = model_type(&plan->model, id);
	const string_id name = plan->names[id];

	print_origin(printer, id);
	printf("typedef ");
	plan->names[id] = NO_NAME;
	print_declaration(printer, type->kind == KIND_TYPEDEF ? type->ref : id,
			  string_text(printer->strings, name), (struct body){0});
	plan->names[id] = name;
	printf(";\n\n");
}

static void print_definitions(struct printer *printer)
{
	struct plan *plan = printer->plan;

	EACH (step, &plan->steps) {
		const type_id id = *step / NEED_COUNT;
		const struct type *type = model_type(&plan->model, id);

		if (!plan->names[id] || type->kind <= KIND_FLOAT)
			continue;
		if (*step % NEED_COUNT == NEED_DECLARED && !*type_keyword(type)) {
			print_typedef(printer, id);
		} else if (*step % NEED_COUNT == NEED_COMPLETE && kind_is_record(type->kind)) {
			print_origin(printer, id);
			printf("%s", name_of(printer, id));
			print_record_body(
				printer, id,
				(struct body){0, identifiers_new_scope(&plan->identifiers)});
			printf("; /* size: %" PRIu64 " */\n\n", type->size);
		}
	}
}

/* Of several symbols with one name, a global keeps it. */
static void print_symbols(struct printer *printer)
{
	const struct input *input = printer->plan->model.input;
	struct map printed = {0};

	for (int locals = 0; locals < 2; locals++) {
		EACH (symbol, &input->symbols) {
			const char *name = string_text(printer->strings, symbol->name);

			if ((symbol->entry && symbol->entry->linkage == LINKAGE_LOCAL) != locals ||
			    name[0] == '#' ||
			    (*map_at(&printed, map_pair(symbol->name, symbol->type)))++)
				continue;
			printf("extern ");
			print_declaration(printer, symbol->type,
					  claim(printer, SCOPE_ORDINARY, name), (struct body){0});
			printf(";\n");
		}
	}
	map_free(&printed);
}

static bool uses_word(const struct input *input, const char *word)
{
	const string_id name = string_find(input->strings, word, strlen(word));
	bool is_used = false;

	if (!name)
		return false;
	EACH (type, &input->graph.types)
		is_used |= type->name == name;
	EACH (member, &input->graph.members)
		is_used |= member->name == name;
	EACH (symbol, &input->symbols)
		is_used |= symbol->name == name;
	return is_used;
}

/* Programs use these as names, and some compilers or versions of C take them for themselves. */
static void print_word_guards(const struct input *input, bool is_opening)
{
	static const char *const macros[] = {"linux", "unix", "sun", "i386", "mips", "sparc"};
	static const char *const c23_keywords[] = {
		"bool",	   "true",	"false",	 "nullptr",	 "alignas",
		"alignof", "constexpr", "static_assert", "thread_local",
	};
	uint32_t count = 0;

	for (size_t i = 0; is_opening && i < COUNT_OF(macros); i++)
		if (uses_word(input, macros[i]))
			printf("#undef %s\n", macros[i]);
	for (size_t i = 0; i < COUNT_OF(c23_keywords); i++) {
		const char *word = c23_keywords[i];

		if (!uses_word(input, word))
			continue;
		if (!count++)
			printf("#if __STDC_VERSION__ > 201710L\n");
		if (is_opening)
			printf("#define %s %s___c23\n", word, word);
		else
			printf("#undef %s\n", word);
	}
	if (count)
		printf("#endif\n");
}

static void print_opening(const struct printer *printer)
{
	const struct input *input = printer->plan->model.input;

	printf("/* The types and symbols of %s, from its CTF. */\n\n",
	       text_escape(printer->strings, path_base_name(input->path)));
	printf("#ifndef CTFDUMP_TYPES_H\n"
	       "#define CTFDUMP_TYPES_H\n\n"
	       "#pragma GCC diagnostic push\n"
	       "#ifdef __clang__\n"
	       "#pragma clang diagnostic ignored \"-Weverything\"\n"
	       "#else\n"
	       "#pragma GCC diagnostic ignored \"-Wbuiltin-declaration-mismatch\"\n"
	       "#pragma GCC diagnostic ignored \"-Wignored-qualifiers\"\n"
	       "#pragma GCC diagnostic ignored \"-Wmain\"\n"
	       "#endif\n");
	print_word_guards(input, true);
	printf("\n_Static_assert(sizeof(void *) == %u, \"these layouts are for a %u-bit "
	       "target\");\n\n",
	       input->pointer_size, 8U * input->pointer_size);
}

bool header_print(const struct input *input, struct error *err)
{
	struct plan plan;
	const bool ok = plan_make(&plan, input, err);
	struct printer printer = {
		.plan = &plan,
		.strings = input->strings,
		.speller = {.graph = &plan.model.graph,
			    .strings = input->strings,
			    .style = SPELL_EXACT,
			    .names = plan.names},
	};

	if (ok) {
		print_opening(&printer);
		print_tags(&printer);
		print_definitions(&printer);
		printf("#ifndef CTFDUMP_NO_SYMBOLS\n");
		print_symbols(&printer);
		printf("#endif\n\n");
		print_word_guards(input, false);
		printf("#pragma GCC diagnostic pop\n\n#endif\n");
	}
	speller_free(&printer.speller);
	plan_free(&plan);
	return ok;
}
