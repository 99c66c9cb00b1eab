/*
 * A kernel's symbols from text. Each line has an address, nm's letter and a name, and in
 * /proc/kallsyms perhaps a module:
 *
 *	ffffffffc0012000 t xfs_init	[xfs]
 *
 * It tells no sizes or sections. A symbol is taken to reach to the next, and each run of code or of
 * data becomes a section.
 */
#include <ctype.h>
#include <sys/utsname.h>

#include "common/base/word_file.h"
#include "common/elf/linux.h"
#include "lib/debug/debug.h"

/* A wider gap than this lies between sections. */
#define MAX_SYMBOL_SIZE ((uint64_t)1 << 28)

struct listed {
	uint64_t address;
	const char *text;
	string_id name, module;
	char letter;
};

struct list {
	struct debug_image *image;
	const struct typing *typing;
	const char *path;
	string_id kernel;
	VEC(struct listed) symbols;
	struct map counts; /* by module and name */
};

static bool add_line(struct list *list, const struct word *words, uint32_t count, uint64_t slide,
		     struct error *err)
{
	const struct strings *strings = list->image->strings;
	const size_t digits = strspn(words->text, "0123456789abcdefABCDEF");
	const char *module = count == 4 ? words[3].text : "[" LINUX_IMAGE_NAME "]";

	if (count == 2 && !words->text[1] && strchr("Uvw", *words->text))
		return true; /* nm lists undefined symbols too */
	if (count < 3 || count > 4 || !digits || digits > 16 || words->text[digits] ||
	    strlen(words[1].text) != 1 || *module != '[' || !text_ends_with(module, "]"))
		return error_set(
			err, "%s:%u: expected an address, a letter and a name%s", list->path,
			words->line,
			words->line == 1 && count > 4
				? "; Debian's System.map is only a stub, so use /proc/kallsyms"
				: "");
	const char letter = *words[1].text;
	const string_id name = string_intern(strings, words[2].text);
	const struct listed symbol = {
		strtoull(words->text, NULL, 16) - (strchr("Aa", letter) ? 0 : slide),
		string_text(strings, name), name,
		string_intern_sized(strings, module + 1, strlen(module) - 2), letter};

	if (strncmp(words[2].text, "__pfx_", 6) != 0 && !strchr("Nn", letter))
		vec_push(&list->symbols, symbol);
	++*map_at(&list->counts, map_pair(symbol.module, symbol.name));
	return true;
}

static int compare_listed(const void *first, const void *second)
{
	const struct listed *a = first, *b = second;

	return a->address != b->address ? ORDER(a->address, b->address) : strcmp(a->text, b->text);
}

/* ---- The header and the sections ---- */

/* Bare types do not state their machine, but each kernel's `struct pt_regs` is unlike the others'.
 */
static const struct machine {
	const char *member, *host;
	uint16_t numbers[2]; /* for 32 and 64 bits */
} machines[] = {
	{"orig_ax", "x86_64", {EM_386, EM_X86_64}},
	{"orig_x0", "aarch64", {0, EM_AARCH64}},
	{"uregs", "armv7l", {EM_ARM, 0}},
	{"orig_gpr3", "ppc64le", {EM_PPC, EM_PPC64}},
	{"orig_gpr2", "s390x", {EM_S390, EM_S390}},
	{"last_break", "s390x", {EM_S390, EM_S390}},
	{"orig_rax", "x86_64", {0, EM_X86_64}},
	{"badaddr", "riscv64", {EM_RISCV, EM_RISCV}},
	{"csr_era", "loongarch64", {MACHINE_LOONGARCH, MACHINE_LOONGARCH}},
	{"cp0_epc", "mips64", {EM_MIPS, EM_MIPS}},
};

/* Types that are no kernel's are taken to be for this machine. */
static uint16_t find_machine(const struct types *types)
{
	SCOPED struct map registers = {0};
	struct utsname host;
	uint16_t found = EM_NONE;

	EACH (type, &types->graph.types)
		if (type->kind == KIND_STRUCT &&
		    text_ends_with(string_text(types->strings, type->name), "pt_regs"))
			for (uint32_t i = 0; i < type->count; i++)
				*map_at(&registers, graph_members(&types->graph, type)[i].name) =
					true;
	for (size_t i = 0; i < COUNT_OF(machines); i++) {
		if (map_get(&registers, string_intern(types->strings, machines[i].member)))
			return machines[i].numbers[types->pointer_size == 8];
		if (!registers.count && uname(&host) >= 0 &&
		    strcmp(host.machine, machines[i].host) == 0)
			found = machines[i].numbers[types->pointer_size == 8];
	}
	return found;
}

static void make_header(struct elf *elf, const struct types *types)
{
	if (!types->files.items->opened.is_elf) {
		elf->is_64 = types->pointer_size == 8;
		elf->big_endian = types->dicts.items->read->image->big_endian;
		memcpy(elf->header.e_ident, ELFMAG, SELFMAG);
		elf->header.e_ident[EI_CLASS] = elf->is_64 ? ELFCLASS64 : ELFCLASS32;
		elf->header.e_ident[EI_DATA] = elf->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
		elf->header.e_ident[EI_VERSION] = EV_CURRENT;
		elf->header.e_machine = find_machine(types);
	}
	elf->header.e_type = ET_EXEC;
	elf->header.e_entry = 0;
	vec_extend(&elf->sections, 1);
	elf->sections.items->name = "";
}

/* Returns the index of the section that now covers the symbol. */
static uint32_t cover(struct elf *elf, uint64_t address, uint64_t size, bool is_code)
{
	const uint64_t flags = SHF_ALLOC | (is_code ? SHF_EXECINSTR : SHF_WRITE);
	const GElf_Shdr *last = &vec_last(&elf->sections)->header;
	const uint64_t end = last->sh_addr + last->sh_size;

	if (!last->sh_flags || address > end || (address == end && last->sh_flags != flags)) {
		vec_push(&elf->sections, {is_code ? ".text" : ".data",
					  .header = {.sh_flags = flags, .sh_addr = address}});
		vec_push(&elf->segments, {.p_type = PT_LOAD,
					  .p_flags = PF_R | (is_code ? PF_X : PF_W),
					  .p_vaddr = address,
					  .p_paddr = address});
	}
	GElf_Shdr *section = &vec_last(&elf->sections)->header;

	vec_last(&elf->segments)->p_memsz = section->sh_size =
		MAX(section->sh_size, address - section->sh_addr + size);
	return elf->sections.count - 1;
}

/* ---- Types ---- */

/* Statics that share a name may differ in type, and then an archive has only one of the types. */
static const struct typed_symbol *find_type(const struct list *list, const struct listed *symbol)
{
	const struct types *types = list->typing->types;
	const bool is_global = isupper((unsigned char)symbol->letter);
	const bool is_own = symbol->module == list->kernel;

	if ((!is_own && !types->has_archive) ||
	    (!is_global && map_get(&list->counts, map_pair(symbol->module, symbol->name)) > 1))
		return NULL;
	const struct typed_symbol *found =
		typing_in_member(list->typing, symbol->name, symbol->module);
	const struct symtab_entry entry = {.name = symbol->name, .kind = ANY_KIND};

	/* It may be in the member of a module that is built in. */
	return found || !is_own ? found
	       : is_global	? typing_of_global(list->typing, &entry)
				: typing_of_static(list->typing, &entry, false);
}

static void add_symbol(struct list *list, const struct listed *listed, uint64_t room)
{
	const struct types *types = list->typing->types;
	const bool is_code = strchr("TtWw", listed->letter);
	struct debug_symbol symbol = {
		.elf = {.value = listed->address,
			.name = listed->name,
			.type = is_code ? STT_FUNC : STT_OBJECT,
			.binding = isupper((unsigned char)listed->letter) ? STB_GLOBAL : STB_LOCAL},
		.address = listed->address,
		.name = listed->name};
	const struct typed_symbol *typed = find_type(list, listed);

	/* nm's letter is that of the section, and constants may lie among code. */
	if (typed && typed->kind == SYMBOL_DATA)
		symbol.elf.type = STT_OBJECT;
	debug_symbol_bind(&symbol, typed, types);
	if (!symbol.type || symbol.elf.type == STT_FUNC)
		symbol.elf.size = room;
	if (!strchr("Aa", listed->letter))
		symbol.elf.section = cover(&list->image->elf, listed->address, room, is_code);
	vec_push(&list->image->symbols, symbol);
}

/*
 * Every function that has a type was in the symbol table, if only as a clone. The exception is the
 * `_impl` that Linux adds to its BTF for a kfunc with implicit arguments.
 */
static bool check_build(struct list *list, struct error *err)
{
	const struct types *types = list->typing->types;
	const char *example = NULL;
	uint32_t count = 0, missing = 0;

	EACH (symbol, &list->symbols) {
		const char *name = symbol->text;

		if (strchr(name, '.'))
			++*map_at(&list->counts,
				  map_pair(symbol->module,
					   string_find(types->strings, name, strcspn(name, "."))));
	}
	EACH (symbol, &types->symbols) {
		const struct types_dict *dict = &types->dicts.items[symbol->dict];

		if (symbol->kind != SYMBOL_FUNCTION || !dict->is_selected ||
		    (dict->parent && dict->name != list->kernel) ||
		    text_ends_with(string_text(types->strings, symbol->name), "_impl"))
			continue;
		count++;
		if (!map_get(&list->counts, map_pair(list->kernel, symbol->name)) && !missing++)
			example = string_text(types->strings, symbol->name);
	}
	return !missing ||
	       error_set(err,
			 "%s: is cut short or of another build: it lacks %u of the %u functions of "
			 "%s, such as '%s'",
			 list->path, missing, count, types->path, example);
}

bool symbol_list_read(struct debug_image *image, const struct debug_request *request,
		      const struct typing *typing, struct error *err)
{
	struct list list = {image, typing, request->symbols,
			    .kernel = string_intern(image->strings, LINUX_IMAGE_NAME)};
	struct word_file file;
	bool ok = word_file_read(&file, list.path, WORDS, err);

	for (uint32_t at = 0, count; ok && (count = word_file_line_length(&file, at)); at += count)
		ok = add_line(&list, &file.words.items[at], count, request->slide, err);
	word_file_free(&file);
	vec_sort(&list.symbols, compare_listed);
	make_header(&image->elf, typing->types);
	const struct listed *symbols = list.symbols.items;
	const uint32_t count = list.symbols.count;

	if (ok && !count)
		ok = error_set(err, "%s: lists no symbols", list.path);
	else if (ok && !symbols[count - 1].address)
		ok = error_set(err, "%s: all its addresses are 0; read it as root", list.path);
	else if (ok && !image->elf.is_64 && symbols[count - 1].address > UINT32_MAX)
		ok = error_set(err, "%s: has 64-bit addresses, but %s is for 32 bits", list.path,
			       typing->types->path);
	for (uint32_t i = 0, next = 0; ok && i < count; i++) {
		while (next < count && symbols[next].address <= symbols[i].address)
			next++;
		const uint64_t room = next < count ? symbols[next].address - symbols[i].address : 1;

		add_symbol(&list, &symbols[i], room < MAX_SYMBOL_SIZE ? room : 1);
	}
	/* Before 0.0.31, drgn knows a kernel by this section. */
	vec_push(&image->elf.sections,
		 {".init.text", .header = {.sh_flags = SHF_ALLOC | SHF_EXECINSTR}});
	ok = ok && check_build(&list, err);
	vec_free(&list.symbols);
	map_free(&list.counts);
	return ok;
}
