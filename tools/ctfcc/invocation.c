#include "tools/ctfcc/invocation.h"

#include <sys/stat.h>

#include "common/base/file.h"

static const char launchers[] = "ccache sccache distcc icecc buildcache ctfcc";

static const char makes_no_code[] =
	"-E -S -M -MM -### -fsyntax-only -emit-llvm -emit-ast -cc1* --analyze --precompile "
	"--preprocess --assemble --dependencies --user-dependencies --version --help* -help "
	"--target-help -dumpversion -dumpfullversion -dumpmachine -dumpspecs -print-* --print-* "
	"-ccc-print-* -fdriver-only";

static const char takes_next_word[] =
	"-A -B -D -F -G -I -L -MF -MJ -MQ -MT -T -Tbss -Tdata -Ttext -U -Xanalyzer -Xassembler "
	"-Xclang -Xpreprocessor -arch -aux-info -dumpbase -dumpbase-ext -dumpdir -e -gcc-toolchain "
	"-idirafter -imacros -imultiarch -imultilib -include -include-pch -iprefix -iquote "
	"-isysroot -isystem -isystem-after -ivfsoverlay -iwithprefix -iwithprefixbefore -l -mllvm "
	"-resource-dir -rpath -serialize-diagnostics -specs -target -u -wrapper -z --config "
	"--define-macro --entry --imacros --include --include-directory --library-directory "
	"--param --prefix --serialize-diagnostics --specs --std --sysroot --undefine-macro "
	"-o --output -x --language -Xlinker --for-linker";

static const char other_suffixes[] =
	".cc .cp .cxx .cpp .c++ .C .CPP .ii .s .S .sx .m .mm .M .mi .f "
	".F .for .f90 .F90 .f95 .d .go .adb .ll .bc .cu .cl";

static const char strip_options[] = "-s -S -x --strip-all --strip-debug --discard-all -strip-all "
				    "-strip-debug -discard-all";

struct reader {
	struct invocation *invocation;
	const char *language; /* from -x, or NULL */
	bool is_cxx_driver, only_compiles, is_other, has_libraries, has_c_header;
	bool resists_g; /* see REQUEST_PECULIAR */
	int level;	/* of -g */
};

static const char *suffix_of(const char *path)
{
	const char *dot = strrchr(path_base_name(path), '.');

	return dot ? dot : path + strlen(path);
}

/* Their answers must not depend on us, and some take any message for a "no". */
static bool is_probe(const char *path)
{
	return word_is(path_base_name(path), "conftest conftest.* cmTC_* CMakeCCompilerId.c "
					     "sanitycheckc*") ||
	       strstr(path, "meson-private/") || strstr(path, "CMakeFiles/cmTC_");
}

static bool is_special_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static void read_operand(struct reader *reader, const char *path)
{
	struct invocation *invocation = reader->invocation;
	const char *suffix = suffix_of(path), *language = reader->language;
	const bool is_c = language ? word_is(language, "c cpp-output")
				   : word_is(suffix, ".c .i") && !reader->is_cxx_driver;

	reader->is_other |= is_probe(path);
	if (word_is(path, "- /dev/stdin /dev/fd/0"))
		invocation->reads_stdin = true;
	else if (is_special_file(path) && strcmp(path, "/dev/null") != 0)
		invocation->reads_stream = true;
	if (language ? word_is(language, "c-header") : word_is(suffix, ".h")) {
		reader->has_c_header |= language || !reader->is_cxx_driver;
	} else if (language || word_is(suffix, ".c .i") || word_is(suffix, other_suffixes)) {
		vec_push(&invocation->sources, {.path = path, .is_c = is_c});
		invocation->c_sources += is_c;
	} else {
		vec_push(&invocation->operands, path);
	}
}

static void read_debug_option(struct reader *reader, const char *word)
{
	if (word_is(word, "-g0 -ggdb0"))
		reader->level = 0;
	else if (word_is(word, "-g1 -ggdb1 -gmlt -gline-tables-only -gline-directives-only"))
		reader->level = 1;
	else if (word_is(word, "-g -g2 -g3 -ggdb* -gdwarf -gdwarf-* -gfull -glldb -gsce --debug"))
		reader->level = 2;
	reader->resists_g |= word_is(word, "-gsplit-dwarf* -gstabs* -gctf* -gbtf -gtoggle "
					   "-frecord-gcc-switches -frecord-command-line "
					   "--target=bpf* -fembed-bitcode*");
}

static void add_linker_word(struct invocation *invocation, const char *word)
{
	const uint32_t first = invocation->linker_words.count;

	/* With a file that we cannot read, it may say anything. */
	invocation->prints_inputs |= !words_add_expanded(&invocation->linker_words, word);
	invocation->has_response_file |= word[0] == '@';
	for (uint32_t i = first; i < invocation->linker_words.count; i++) {
		const char *added = invocation->linker_words.items[i];

		if (word_is(added, strip_options)) {
			invocation->strips = true;
		} else if (!word_is(added, "-o --output --output=*") &&
			   !(i && word_is(invocation->linker_words.items[i - 1], "-o --output"))) {
			words_add(&invocation->unstripped, "-Xlinker");
			words_add(&invocation->unstripped, added);
		}
	}
}

static void add_linker_list(struct invocation *invocation, const char *list)
{
	SCOPED char *copy = text_format("%s", list);
	char *rest;

	for (char *word = strtok_r(copy, ",", &rest); word; word = strtok_r(NULL, ",", &rest))
		add_linker_word(invocation, word);
}

/* The value of an option that has a short spelling and a long one, or NULL for another option. */
static const char *value_of(const char *word, const char *next, const char *letter,
			    const char *name)
{
	if (strcmp(word, letter) == 0 || strcmp(word, name) == 0)
		return next;
	if (strncmp(word, name, strlen(name)) == 0 && word[strlen(name)] == '=')
		return word + strlen(name) + 1;
	return strncmp(word, letter, strlen(letter)) == 0 ? word + strlen(letter) : NULL;
}

/* `next` is its value, if that is a word of its own. Returns whether `unstripped` keeps it. */
static bool read_option(struct reader *reader, const char *word, const char *next)
{
	struct invocation *invocation = reader->invocation;
	const char *value;

	if (!word_is(word, "-objcmt-* -object-file-name=*") &&
	    (value = value_of(word, next, "-o", "--output"))) {
		invocation->output = value;
		return false;
	}
	if ((value = value_of(word, next, "-Xlinker", "--for-linker"))) {
		add_linker_word(invocation, value);
		return false;
	}
	if (word_is(word, "-Wl,*")) {
		add_linker_list(invocation, word + strlen("-Wl,"));
		return false;
	}
	if ((value = value_of(word, next, "-x", "--language")))
		reader->language = word_is(value, "none") ? NULL : value;
	read_debug_option(reader, word);
	reader->resists_g |= next && word_is(word, "-target") && word_is(next, "bpf*");
	reader->is_other |= word_is(word, makes_no_code);
	reader->only_compiles |= word_is(word, "-c --compile");
	reader->has_libraries |= word_is(word, "-l*");
	invocation->is_partial |= word_is(word, "-r");
	invocation->strips |= word_is(word, "-s");
	invocation->prints_inputs |= word_is(word, "-t");
	if (word_is(word, "-fuse-ld=* --ld-path=*"))
		invocation->names_mold = strstr(word, "mold");
	return !word_is(word, "-s --");
}

static void read_words(struct reader *reader)
{
	struct invocation *invocation = reader->invocation;
	const word_list *words = &invocation->words;

	for (uint32_t i = invocation->program_words; i < words->count; i++) {
		const char *word = words->items[i], *next = NULL;
		bool is_kept = true;

		if (word_is(word, takes_next_word)) {
			if (++i == words->count) {
				reader->is_other = true;
				return;
			}
			next = words->items[i];
		}
		if (word[0] == '-' && word[1])
			is_kept = read_option(reader, word, next);
		else
			read_operand(reader, word);
		if (is_kept)
			words_add(&invocation->unstripped, word);
		if (is_kept && next)
			words_add(&invocation->unstripped, next);
	}
}

static void read_linker_words(struct reader *reader)
{
	struct invocation *invocation = reader->invocation;
	const word_list *words = &invocation->linker_words;

	for (uint32_t i = 0; i < words->count; i++) {
		const char *word = words->items[i];
		const char *next = i + 1 < words->count ? words->items[i + 1] : "";
		const char *map = word_is(word, "-Map --Map")	    ? next
				  : word_is(word, "-Map=* --Map=*") ? strchr(word, '=') + 1
								    : NULL;

		if (word_is(word, "-o --output --output=*"))
			invocation->output = value_of(word, next, "-o", "--output");
		reader->is_other |= word_is(word, "--version -version --help --target-help");
		invocation->is_partial |= word_is(word, "-r -i -Ur --relocatable");
		invocation->writes_map |= map != NULL;
		invocation->writes_dependencies |= word_is(word, "--dependency-file*");
		invocation->prints_inputs |=
			word_is(word,
				"-t --trace -trace -M --print-map -print-map --verbose* "
				"-verbose* --cref -cref --why-extract* --print-archive-stats*") ||
			(map && (word_is(map, "-") || path_is_stdout(map)));
	}
}

static void name_objects(struct invocation *invocation)
{
	EACH (source, &invocation->sources) {
		const char *name = path_base_name(source->path);

		source->object =
			invocation->output
				? text_format("%s", invocation->output)
				: text_format("%.*s.o", (int)(suffix_of(name) - name), name);
	}
}

static enum action choose_action(const struct reader *reader)
{
	const struct invocation *invocation = reader->invocation;
	const char *output = invocation->output;

	if (reader->is_other || (output && (word_is(output, "-") || path_is_stdout(output) ||
					    is_special_file(output) || is_probe(output))))
		return ACTION_OTHER;
	if (reader->has_c_header && !invocation->sources.count)
		return ACTION_PRECOMPILE;
	if (reader->only_compiles)
		return invocation->c_sources ? ACTION_COMPILE : ACTION_OTHER;
	return invocation->sources.count || invocation->operands.count || reader->has_libraries ||
			       invocation->linker_words.count
		       ? ACTION_LINK
		       : ACTION_OTHER;
}

void invocation_read(struct invocation *invocation, char *const *typed)
{
	struct reader reader = {.invocation = invocation};
	const char *compiler;

	*invocation = (struct invocation){.typed = typed};
	do {
		compiler = *typed++;
		words_add(&invocation->words, compiler);
		words_add(&invocation->unstripped, compiler);
	} while (word_is(path_base_name(compiler), launchers) && *typed && **typed != '-');
	invocation->program_words = invocation->words.count;
	reader.is_cxx_driver = strstr(path_base_name(compiler), "++");
	for (; *typed; typed++) {
		invocation->has_response_file |= **typed == '@';
		reader.is_other |= !words_add_expanded(&invocation->words, *typed);
	}
	read_words(&reader);
	if (!reader.only_compiles)
		read_linker_words(&reader);
	invocation->debug = reader.level == 2		       ? REQUEST_FULL
			    : reader.level || reader.resists_g ? REQUEST_PECULIAR
							       : REQUEST_NONE;
	invocation->action = choose_action(&reader);
	if (invocation->action == ACTION_COMPILE)
		name_objects(invocation);
	else if (!invocation->output)
		invocation->output = "a.out";
}

void invocation_free(struct invocation *invocation)
{
	EACH (source, &invocation->sources)
		free(source->object);
	vec_free(&invocation->sources);
	vec_free(&invocation->operands);
	words_free(&invocation->words);
	words_free(&invocation->linker_words);
	words_free(&invocation->unstripped);
}
