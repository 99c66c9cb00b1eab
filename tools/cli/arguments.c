#include "tools/cli/arguments.h"

#include <stdio.h>

#include "common/base/word_file.h"

enum { OPTION_HELP = -1, OPTION_VERSION = -2 };
enum { MAX_RESPONSE_FILES = 4096, MAX_RESPONSE_DEPTH = 16, HELP_COLUMN = 28, MAX_NAME = 40 };

static const struct option_spec standard_options[] = {
	{OPTION_HELP, "help", NULL, "Print this help"},
	{OPTION_VERSION, "version", NULL, "Print the version"},
	{0},
};

struct parser {
	struct arguments *arguments;
	const struct command *command;
	void *context;
	VEC(struct option_spec) options;
	VEC(struct pending_word {
		const char *text;
		uint32_t depth; /* of response files */
	}) pending;		/* last first */
	uint32_t nested_files;
	bool is_finished; /* by --help or --version */
};

static bool has_letter(const struct option_spec *option)
{
	return option->id > 0 && option->id < FIRST_LONG_OPTION;
}

static void print_help(const struct parser *parser)
{
	const struct command *command = parser->command;

	printf("Usage: %s %s\n%s\n\nOptions:\n", process_name(), command->usage, command->summary);
	EACH (option, &parser->options) {
		int width = printf("  ");

		if (has_letter(option))
			width += printf("-%c%s", option->id, option->name ? ", " : "");
		if (option->name)
			width += printf("--%s", option->name);
		if (option->argument)
			width += printf("%c%s", option->name ? '=' : ' ', option->argument);
		if (width > HELP_COLUMN - 2) {
			putchar('\n');
			width = 0;
		}
		printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
	}
	printf("  %-*s%s\n", HELP_COLUMN - 2, "@FILE", "Read more arguments from FILE");
	printf("\nExamples:\n%s", command->examples);
}

static size_t edit_distance(const char *typed, size_t typed_length, const char *name)
{
	const size_t length = MIN(strlen(name), (size_t)MAX_NAME);
	size_t row[MAX_NAME + 1];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (size_t i = 0; i < typed_length; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			const size_t replaced = diagonal + (typed[i] != name[j - 1]);

			diagonal = row[j];
			row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

static bool unknown_long_option(const struct parser *parser, const char *typed, size_t length,
				struct error *err)
{
	const char *nearest = NULL;
	size_t least = 2 + length / 4;

	EACH (option, &parser->options) {
		if (!option->name)
			continue;
		const size_t distance = strncmp(option->name, typed, length) == 0
						? 1
						: edit_distance(typed, length, option->name);

		if (distance < least || (!nearest && distance <= 2)) {
			least = distance;
			nearest = option->name;
		}
	}
	if (!nearest)
		return error_set(err, "unknown option '--%.*s'", (int)length, typed);
	return error_set(err, "unknown option '--%.*s'; did you mean '--%s'?", (int)length, typed,
			 nearest);
}

/* `value` is what was attached to the option, or NULL. */
static bool take_option(struct parser *parser, const struct option_spec *option, const char *word,
			const char *value, struct error *err)
{
	if (option->argument && option->argument[0] != '[' && !value) {
		if (!parser->pending.count)
			return error_set(err, "option '%s' needs a value: %s", word,
					 option->argument);
		value = vec_pop(&parser->pending).text;
	}
	if (option->id > 0)
		return parser->command->take(parser->context, option->id, value, err);
	if (option->id == OPTION_HELP)
		print_help(parser);
	else if (parser->command->version)
		puts(parser->command->version);
	else
		printf("%s (ctfkit) %s\n", process_name(), CTFKIT_VERSION);
	parser->is_finished = true;
	return true;
}

static bool parse_long(struct parser *parser, const char *word, struct error *err)
{
	const char *name = word + 2;
	const size_t length = strcspn(name, "=");
	const char *value = name[length] ? name + length + 1 : NULL;

	EACH (option, &parser->options) {
		if (!option->name || strncmp(option->name, name, length) != 0 ||
		    option->name[length])
			continue;
		if (value && !option->argument)
			return error_set(err, "option '--%s' takes no value", option->name);
		return take_option(parser, option, word, value, err);
	}
	return unknown_long_option(parser, name, length, err);
}

static const struct option_spec *find_letter(const struct parser *parser, char letter)
{
	EACH (option, &parser->options)
		if (has_letter(option) && option->id == letter)
			return option;
	return NULL;
}

static bool parse_letters(struct parser *parser, const char *word, struct error *err)
{
	for (const char *letter = word + 1; *letter; letter++) {
		const struct option_spec *option = find_letter(parser, *letter);

		if (!option)
			return error_set(err, "unknown option '-%c'", *letter);
		if (option->argument)
			return take_option(parser, option, word, letter[1] ? letter + 1 : NULL,
					   err);
		if (!take_option(parser, option, word, NULL, err))
			return false;
	}
	return true;
}

static bool push_response_file(struct parser *parser, struct pending_word word, struct error *err)
{
	struct word_file file;

	if (word.depth == MAX_RESPONSE_DEPTH ||
	    (word.depth && ++parser->nested_files > MAX_RESPONSE_FILES))
		return error_set(err, "%s: response files nest too deeply; does one name itself?",
				 word.text + 1);
	const bool ok = word_file_read(&file, word.text + 1, WORDS_OR_PATH, err);

	while (file.words.count) {
		vec_push(&parser->arguments->words, text_format("%s", vec_pop(&file.words).text));
		vec_push(&parser->pending, {*vec_last(&parser->arguments->words), word.depth + 1});
	}
	word_file_free(&file);
	return ok;
}

static enum exit_status parse_words(struct parser *parser)
{
	bool only_operands = false;
	struct error err;

	while (parser->pending.count && !parser->is_finished) {
		const struct pending_word pending = vec_pop(&parser->pending);
		const char *word = pending.text;

		if (only_operands || (word[0] != '-' && word[0] != '@') || !word[1]) {
			vec_push(&parser->arguments->operands, word);
		} else if (strcmp(word, "--") == 0) {
			only_operands = true;
		} else if (word[0] == '@') {
			if (!push_response_file(parser, pending, &err)) {
				report_error(&err);
				return EXIT_FAILED;
			}
		} else if (!(word[1] == '-' ? parse_long : parse_letters)(parser, word, &err)) {
			return usage_error(err.message);
		}
	}
	return EXIT_OK;
}

bool arguments_parse(struct arguments *arguments, const struct command *command, void *context,
		     int argc, char **argv, enum exit_status *status)
{
	const struct option_spec *tables[] = {command->tables[0], command->tables[1],
					      standard_options};
	struct parser parser = {.arguments = arguments, .command = command, .context = context};

	*arguments = (struct arguments){0};
	for (int i = argc - 1; i > 0; i--)
		vec_push(&parser.pending, {argv[i], 0});
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		for (const struct option_spec *option = tables[i]; option && option->id; option++)
			vec_push(&parser.options, *option);
	*status = parse_words(&parser);
	vec_free(&parser.options);
	vec_free(&parser.pending);
	if (parser.is_finished && !flush_output())
		*status = EXIT_FAILED;
	return *status == EXIT_OK && !parser.is_finished;
}

void arguments_free(struct arguments *arguments)
{
	EACH (word, &arguments->words)
		free(*word);
	vec_free(&arguments->words);
	vec_free(&arguments->operands);
}

enum exit_status usage_error(const char *message)
{
	report("%s", message);
	fprintf(stderr, "Try '%s --help'.\n", process_name());
	return EXIT_USAGE;
}

bool parse_choice(const char *option, const char *value, const char *const *choices, int *index,
		  struct error *err)
{
	char list[128] = "";
	size_t length = 0;

	for (*index = 0; choices[*index]; ++*index) {
		if (strcmp(value, choices[*index]) == 0)
			return true;
		length += (size_t)snprintf(list + length, sizeof list - length, "%s%s",
					   !*index		 ? ""
					   : choices[*index + 1] ? ", "
								 : " or ",
					   choices[*index]);
	}
	return error_set(err, "%s takes %s, not '%s'", option, list, value);
}

bool parse_format(const char *option, const char *value, const struct format **format,
		  struct error *err)
{
	SCOPED VEC(const char *) names = {0};
	int index;

	for (const struct format *const *row = formats; *row; row++)
		vec_push(&names, (*row)->name);
	vec_push(&names, NULL);
	const bool is_known = parse_choice(option, value, names.items, &index, err);

	*format = formats[index];
	return is_known;
}

bool parse_count(const char *option, const char *value, uint32_t *count, struct error *err)
{
	char *end;
	const unsigned long long number = strtoull(value, &end, 10);

	if (value[0] < '0' || value[0] > '9' || *end || !number || number > UINT32_MAX)
		return error_set(err, "%s takes a positive number, not '%s'", option, value);
	*count = (uint32_t)number;
	return true;
}
