#include "tools/ctfcc/invocation.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "common/base/file.h"

static const char launchers[] = "ccache sccache distcc icecc buildcache ctfcc";

static const char standard_input[] = "/dev/stdin /dev/fd/0";

static const char linkers[] = "ld ld.* mold";

struct trait_options {
	enum trait trait;
	const char *options;
};

static const struct trait_options compiler_traits[] = {
	{MAKES_NO_CODE,
	 "-E -S -M -MM -### -fsyntax-only -emit-llvm -emit-ast -cc1* --analyze --precompile "
	 "--preprocess --assemble --dependencies --user-dependencies --version --help* -help "
	 "--target-help -dumpversion -dumpfullversion -dumpmachine -dumpspecs -print-* --print-* "
	 "-ccc-print-* -fdriver-only"},
	{ONLY_COMPILES, "-c --compile"},
	{RESISTS_G, "-gsplit-dwarf* -gstabs* -gctf* -gbtf -gtoggle -frecord-gcc-switches "
		    "-save-temps* --save-temps* "
		    "-frecord-command-line --target=bpf* -fembed-bitcode* -gmodules "
		    "-Wa,-g* -Wa,--g* -Xassembler"},
	{CLANG_RESISTS_G, "-fopenmp* -fsanitize* --coverage -fprofile* -ftest-coverage -fxray* "
			  "-fsave-optimization-record* -foptimization-record-*"},
	{HAS_HIDDEN_OPTIONS, "--config* -specs* --specs* -B* -wrapper -Xclang"},
	{RESISTS_SPLITTING,
	 "-x* --language* -M* --write-* -Wp,* -Wa,* -Xpreprocessor -Xassembler -dump* --dump* "
	 "-fdump* "
	 "-coverage --coverage -ftest-coverage -fprofile* -fauto-profile* -fbranch-probabilities "
	 "-fstack-usage -fcallgraph-info* -fsave-optimization-record* -ftime-trace* "
	 "-fdiagnostics-format* "
	 "-fdiagnostics-add-output* -fdiagnostics-set-output* -aux-info -fplugin* -R -v --verbose "
	 "--"},
	{STRIPS, "-s"},
	{HIDES_SYMBOLS, "-u* -T* -e --entry* -nostartfiles -nostdlib -static*"},
	{IS_PARTIAL, "-r"},
	{PREFERS_ARCHIVES, "-static -static-pie --static -r"},
	{0},
};

static const struct trait_options linker_traits[] = {
	{MAKES_NO_CODE, "--version -version --help --target-help"},
	{STRIPS,
	 "-s -S -x --strip-all --strip-debug --discard-all -strip-all -strip-debug -discard-all"},
	{HIDES_SYMBOLS,
	 "-x --discard-all -discard-all --whole-archive -whole-archive --gc-sections -gc-sections "
	 "-u* "
	 "--undefined* --require-defined* -e --entry* -T* --script* --wrap* --defsym* --start-lib"},
	{IS_PARTIAL, "-r -i -Ur --relocatable"},
	{PREFERS_ARCHIVES, "-static --static -Bstatic -dn -non_shared -r"},
	{WRITES_MAP, "-Map* --Map*"},
	{WRITES_DEPENDENCIES, "--dependency-file*"},
	{0},
};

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

struct reader {
	struct invocation *invocation;
	const char *language; /* from -x, or NULL */
	bool is_cxx_driver, is_probe, has_c_header;
};

static uint32_t traits_of(const struct trait_options *row, const char *word)
{
	uint32_t traits = 0;

	for (; row->trait; row++)
		traits |= word_is(word, row->options) ? row->trait : 0;
	return traits;
}

static const char *suffix_of(const char *path)
{
	const char *dot = strrchr(path_base_name(path), '.');

	return dot ? dot : path + strlen(path);
}

/*
 * Their answers must not depend on us, and some take any message for a "no". zlib's are `ztest` and
 * a process id.
 */
static bool is_probe(const char *path)
{
	return word_is(path_base_name(path), "conftest conftest.* cmTC_* CMakeCCompilerId.c "
					     "sanitycheckc*") ||
	       fnmatch("ztest[0-9]*", path_base_name(path), 0) == 0 ||
	       strstr(path, "meson-private/") || strstr(path, "CMakeFiles/cmTC_");
}

static bool is_special_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/* As `-include <(...)` or `--version-script=/dev/stdin`. `word` is an option or its value. */
static void notice_pipe(struct invocation *invocation, const char *word)
{
	const char *path = word[0] == '-' ? word + strcspn(word, "=/") : word;
	struct stat status;

	path += *path == '=';
	if (word_is(path, standard_input))
		invocation->reads_stdin = true;
	else if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode) && !path_shares_stdout(path))
		invocation->pipe = path;
}

static void read_operand(struct reader *reader, const char *path)
{
	struct invocation *invocation = reader->invocation;
	const char *suffix = suffix_of(path), *language = reader->language;
	const bool is_c = language ? word_is(language, "c cpp-output")
				   : word_is(suffix, ".c .i") && !reader->is_cxx_driver;

	reader->is_probe |= is_probe(path);
	if (word_is(path, "-") || word_is(path, standard_input))
		invocation->reads_stdin = true;
	else if (is_special_file(path) && strcmp(path, "/dev/null") != 0)
		invocation->unreadable = path;
	if (language ? word_is(language, "c-header") : word_is(suffix, ".h")) {
		reader->has_c_header |= language || !reader->is_cxx_driver;
	} else if (language || word_is(suffix, ".c .i") || word_is(suffix, other_suffixes)) {
		vec_push(&invocation->sources, {.path = path, .is_c = is_c});
		invocation->c_sources += is_c;
	} else {
		vec_push(&invocation->operands, path);
		/* It may be the value of an option that we do not know. */
		invocation->traits |= path_is_file(path) ? 0U : RESISTS_SPLITTING;
	}
}

/* Of these options the last counts. Clang's driver passes on its own spellings of -g. */
void invocation_add_option(struct invocation *invocation, const char *word)
{
	static const struct {
		uint32_t cleared, set;
		const char *options;
	} switches[] = {
		{FULL_DEBUG, 0, "-g0 -ggdb0"},
		{FULL_DEBUG, RESISTS_G,
		 "-g1 -ggdb1 -gmlt -gline-tables-only -gline-directives-only "
		 "-debug-info-kind=line*"},
		{0, FULL_DEBUG,
		 "-g -g2 -g3 -ggdb* -gdwarf -gdwarf-* -gfull -glldb -gsce --debug "
		 "-debug-info-kind=*"},
		{USES_LTO, 0, "-fno-lto"},
		{0, USES_LTO, "-flto -flto=*"},
		{OPTIMISES, 0, "-O0"},
		{0, OPTIMISES, "-O*"},
	};

	for (size_t i = 0; i < COUNT_OF(switches); i++) {
		if (word_is(word, switches[i].options)) {
			invocation->traits =
				(invocation->traits & ~switches[i].cleared) | switches[i].set;
			break;
		}
	}
	invocation->traits |= traits_of(compiler_traits, word);
}

static void add_linker_word(struct invocation *invocation, const char *word)
{
	const uint32_t first = invocation->linker_words.count;

	if (!words_add_expanded(&invocation->linker_words, word))
		invocation->unreadable = "a response file";
	invocation->has_response_file |= word[0] == '@';
	for (uint32_t i = first; i < invocation->linker_words.count; i++) {
		const char *added = invocation->linker_words.items[i];

		if ((traits_of(linker_traits, added) & STRIPS) ||
		    word_is(added, "-o --output --output=*") ||
		    (i && word_is(invocation->linker_words.items[i - 1], "-o --output")))
			continue;
		if (!invocation->is_linker)
			words_add(&invocation->unstripped, "-Xlinker");
		words_add(&invocation->unstripped, added);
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

static void read_library_option(struct invocation *invocation, const char *word, const char *next)
{
	const char *value;

	if ((value = value_of(word, next, "-l", "--library")))
		vec_push(&invocation->libraries, value);
	else if ((value = value_of(word, next, "-L",
				   invocation->is_linker ? "--library-path"
							 : "--library-directory")))
		vec_push(&invocation->folders, value);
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
	read_library_option(invocation, word, next);
	invocation_add_option(invocation, word);
	if (!word_is(word, "-D*"))
		notice_pipe(invocation, next ? next : word);
	invocation->traits |=
		next && word_is(word, "-target") && word_is(next, "bpf*") ? RESISTS_G : 0U;
	return !word_is(word, "-s --");
}

static void add_with_value(word_list *words, const char *option, const char *value)
{
	words_add(words, option);
	if (value)
		words_add(words, value);
}

static void read_words(struct reader *reader)
{
	struct invocation *invocation = reader->invocation;
	const word_list *words = &invocation->words;

	for (uint32_t i = invocation->program_words; i < words->count; i++) {
		const char *word = words->items[i], *next = NULL;

		if (word_is(word, takes_next_word)) {
			if (++i == words->count) {
				invocation->traits |= MAKES_NO_CODE;
				return;
			}
			next = words->items[i];
		}
		if (word[0] != '-' || !word[1]) {
			read_operand(reader, word);
			words_add(&invocation->unstripped, word);
		} else if (read_option(reader, word, next)) {
			add_with_value(&invocation->unstripped, word, next);
			add_with_value(&invocation->options, word, next);
		}
	}
}

/* Any word that names a file may be an input. The link passes over what is no object or library. */
static void read_linker_words(struct reader *reader)
{
	struct invocation *invocation = reader->invocation;
	const word_list *words = &invocation->linker_words;

	for (uint32_t i = 0; i < words->count; i++) {
		const char *word = words->items[i];
		const char *next = i + 1 < words->count ? words->items[i + 1] : "";

		if (word_is(word, "-o --output --output=*") ||
		    (invocation->is_linker && word_is(word, "-o*") &&
		     !word_is(word, "-oformat* -omagic -orphan*")))
			invocation->output = value_of(word, next, "-o", "--output");
		notice_pipe(invocation, word);
		if (word[0] != '-' && path_is_file(word))
			vec_push(&invocation->operands, word);
		read_library_option(invocation, word, next);
		reader->is_probe |= is_probe(word);
		invocation->traits |= traits_of(linker_traits, word);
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

	if (reader->is_probe || (invocation->traits & MAKES_NO_CODE) ||
	    (output && (word_is(output, "-") || path_is_stdout(output) || is_special_file(output) ||
			is_probe(output))))
		return ACTION_OTHER;
	/* GCC refuses this slip, but would not see it once the command was split. */
	EACH (source, &invocation->sources)
		if (output && paths_name_one_file(source->path, output))
			return ACTION_OTHER;
	if (invocation->unreadable && invocation->unreadable[0] == '@')
		return ACTION_LINK; /* or whatever it is, with a warning */
	if (reader->has_c_header && !invocation->sources.count)
		return ACTION_PRECOMPILE;
	if (invocation->traits & ONLY_COMPILES)
		return invocation->c_sources ? ACTION_COMPILE : ACTION_OTHER;
	return invocation->sources.count || invocation->operands.count ||
			       invocation->libraries.count
		       ? ACTION_LINK
		       : ACTION_OTHER;
}

/* As `ld.gold`, or `aarch64-linux-gnu-ld`. */
static bool names_linker(const char *name)
{
	for (const char *at = name; at; at = strchr(at, '-'))
		if (word_is(at += *at == '-', linkers))
			return true;
	return false;
}

void invocation_read(struct invocation *invocation, char *const *typed)
{
	struct reader reader = {.invocation = invocation};
	const char *name;

	*invocation = (struct invocation){.typed = typed};
	do {
		name = path_base_name(*typed);
		invocation->compiler =
			invocation->compiler && word_is(path_base_name(invocation->compiler), "zig")
				? invocation->compiler
				: *typed;
		words_add(&invocation->words, *typed);
		words_add(&invocation->options, *typed);
		words_add(&invocation->unstripped, *typed++);
	} while ((word_is(name, launchers) || word_is(name, "zig")) && *typed && **typed != '-');
	invocation->program_words = invocation->words.count;
	invocation->is_linker = names_linker(name);
	reader.is_cxx_driver = strstr(name, "++");
	for (; *typed; typed++) {
		invocation->has_response_file |= **typed == '@';
		if (invocation->is_linker)
			add_linker_word(invocation, *typed);
		else if (!words_add_expanded(&invocation->words, *typed))
			invocation->unreadable = *typed;
	}
	read_words(&reader);
	if (!(invocation->traits & ONLY_COMPILES))
		read_linker_words(&reader);
	/* A linker may be given its first symbol in ways that we do not see. */
	invocation->traits |= (invocation->c_sources ? HAS_C_SOURCES : 0U) |
			      (invocation->is_linker ? HIDES_SYMBOLS : 0U);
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
	vec_free(&invocation->libraries);
	vec_free(&invocation->folders);
	words_free(&invocation->words);
	words_free(&invocation->linker_words);
	words_free(&invocation->unstripped);
	words_free(&invocation->options);
}
