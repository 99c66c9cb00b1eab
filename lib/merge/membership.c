#include "lib/merge/steps.h"

#include "common/base/hash.h"
#include "common/elf/elf_symbols.h"

/* What the linked file has of a name. */
enum presence { AS_LOCAL = 1, AS_WEAK = 2, AS_STRONG = 4, AS_IMPORT = 8 };

enum { DEFINED = AS_LOCAL | AS_WEAK | AS_STRONG };

struct search {
	struct inputs *inputs;
	const struct strings *strings;
	struct link_result linked;
	bool is_stripped, relaxes;
	struct map presence; /* by name */
	struct map sizes;    /* see size_key() */
	struct map files;    /* how many of the linked file's sources have a name */
	struct map claims;   /* by name, the strongest definition among the operands taken so far */
	index_list needed;   /* the names that those refer to */
	bool *is_taken;	     /* by operand */
};

static uint64_t size_key(string_id name, uint64_t size)
{
	return hash_add(hash_add(0, name), size);
}

static void index_linked_file(struct search *search)
{
	const struct elf *elf = search->linked.elf;
	const uint16_t machine = elf->header.e_machine;
	struct elf_symbols table;

	search->is_stripped = !elf_section_typed(elf, SHT_SYMTAB);
	search->relaxes = machine != EM_X86_64 && machine != EM_386 && machine != EM_AARCH64 &&
			  machine != EM_ARM && machine != EM_PPC64 && machine != EM_S390;
	EACH (entry, &search->linked.symtab->entries) {
		*map_at(&search->presence, entry->name) |=
			entry->linkage == LINKAGE_LOCAL	 ? AS_LOCAL
			: entry->linkage == LINKAGE_WEAK ? AS_WEAK
							 : AS_STRONG;
		*map_at(&search->sizes, size_key(entry->name, entry->size)) = true;
	}
	EACH (file, &search->linked.symtab->files)
		++*map_at(&search->files, *file);
	elf_symbols_open(&table, elf, elf_section_typed(elf, SHT_DYNSYM));
	for (uint32_t index = 1; index < table.count; index++) {
		const struct elf_symbol symbol = elf_symbol_at(&table, index);
		const char *name = bytes_string(table.names, symbol.name);

		if (name && symbol.raw_section == SHN_UNDEF)
			*map_at(&search->presence, string_intern(search->strings, name)) |=
				AS_IMPORT;
	}
}

/* On some machines the linker shortens code, and LTO makes it anew. */
static bool size_agrees(const struct search *search, const struct operand *operand,
			const struct global *global)
{
	return operand->is_lto || !global->size || (global->is_function && search->relaxes) ||
	       map_get(&search->sizes, size_key(global->name, global->size));
}

/* How an operand's definitions compare with the linked file's. */
struct comparison {
	enum global_kind
		evidence;  /* the strongest that is there, and that no operand so far explains */
	bool is_displaced; /* an operand that was taken has the same strong symbol */
	uint32_t present, absent; /* strong ones */
	string_id misfit;	  /* a strong one of another size */
};

static struct comparison compare(const struct search *search, const struct operand *operand)
{
	struct comparison result = {0};

	EACH (global, &operand->globals) {
		const uint32_t presence = map_get(&search->presence, global->name) & DEFINED;
		const uint32_t claim = map_get(&search->claims, global->name);
		const bool is_strong = global->kind == GLOBAL_STRONG;

		if (global->kind == GLOBAL_UNDEFINED)
			continue;
		const bool fits = presence && size_agrees(search, operand, global);

		if (fits && claim < global->kind && (!is_strong || presence != AS_WEAK))
			result.evidence = MAX(result.evidence, (enum global_kind)global->kind);
		result.is_displaced |= is_strong && claim == GLOBAL_STRONG;
		result.present += is_strong && presence;
		result.absent += is_strong && !presence;
		/*
		 * A local may be a global that the linker hid, or a static beside one that it
		 * dropped.
		 */
		if (is_strong && presence && !fits &&
		    (presence != AS_LOCAL || !operand->is_collectable))
			result.misfit = global->name;
	}
	return result;
}

static bool is_named_in_link(const struct search *search, const struct operand *operand)
{
	return operand->files.count && map_get(&search->files, operand->files.items[0]);
}

static void take(struct search *search, const struct operand *operand)
{
	search->is_taken[operand - search->inputs->all.items] = true;
	EACH (global, &operand->globals) {
		if (global->kind == GLOBAL_UNDEFINED) {
			vec_push(&search->needed, global->name);
			continue;
		}
		uint32_t *claim = map_at(&search->claims, global->name);

		*claim = MAX(*claim, global->kind);
	}
}

static void doubt_misfit(const struct search *search, struct operand *operand, string_id misfit,
			 doubt_list *doubts)
{
	operand->use = USE_NOTHING;
	error_describe(vec_add(doubts), ERROR_STALE_OPERAND,
		       "%s is left out: its '%s' is not the one that was linked",
		       operand->source->name, string_text(search->strings, misfit));
}

static void take_object(struct search *search, struct operand *operand, doubt_list *doubts)
{
	const struct comparison found = compare(search, operand);
	const bool is_absent = found.absent && !found.present && !search->is_stripped &&
			       !operand->is_lto && !is_named_in_link(search, operand);

	if (found.misfit && !search->inputs->are_of_this_link)
		doubt_misfit(search, operand, found.misfit, doubts);
	if (is_absent && !search->inputs->are_of_this_link && !operand->is_collectable &&
	    operand->use != USE_NOTHING)
		error_describe(vec_add(doubts), ERROR_STALE_OPERAND,
			       "%s is left out: none of its symbols was linked",
			       operand->source->name);
	if (!is_absent)
		take(search, operand);
}

/* From the surest evidence to the weakest. */
enum round { ROUND_NAMED, ROUND_UNNAMED, ROUND_WEAK, ROUND_STALE, ROUND_COUNT };

static void try_member(struct search *search, struct operand *member, enum round round,
		       doubt_list *doubts)
{
	const struct comparison found = compare(search, member);
	const bool is_named = is_named_in_link(search, member);
	const bool may_lack_symbols =
		search->is_stripped || member->is_lto || member->is_collectable;

	if (found.is_displaced)
		return;
	if (round == ROUND_STALE && found.misfit && is_named && !search->inputs->are_of_this_link) {
		doubt_misfit(search, member, found.misfit, doubts);
		take(search, member);
	} else if (found.evidence >= (round < ROUND_WEAK ? GLOBAL_STRONG : GLOBAL_WEAK) &&
		   !found.misfit &&
		   (round == ROUND_NAMED ? is_named : !found.absent || may_lack_symbols)) {
		take(search, member);
	}
}

static void take_needed_members(struct search *search)
{
	struct operand *all = search->inputs->all.items;
	SCOPED struct map definers = {0};

	for (uint32_t i = search->inputs->all.count; i-- > 0;)
		EACH (global, &all[i].globals)
			if (global->kind != GLOBAL_UNDEFINED && !search->is_taken[i] &&
			    operand_is_member(&all[i]) &&
			    (search->is_stripped || all[i].is_lto ||
			     !map_get(&search->presence, global->name)))
				*map_at(&definers, global->name) = i + 1;
	if (search->is_stripped && elf_section_named(search->linked.elf, ".interp"))
		vec_push(&search->needed, string_intern(search->strings, "main"));
	for (uint32_t i = 0; definers.count && i < search->needed.count; i++) {
		const string_id name = search->needed.items[i];
		const uint32_t definer = map_get(&definers, name);

		if (definer && !map_get(&search->claims, name) &&
		    !(map_get(&search->presence, name) & AS_IMPORT) &&
		    !compare(search, &all[definer - 1]).is_displaced)
			take(search, &all[definer - 1]);
	}
}

/*
 * With --whole-archive a member needs no global, as when a constructor registers it. Then the sign
 * is a source's name that the linked file has more often than the other operands explain.
 */
static void take_members_without_globals(struct search *search)
{
	const struct operand *all = search->inputs->all.items;
	SCOPED struct map explained = {0};

	EACH (operand, &search->inputs->all)
		if (search->is_taken[operand - all])
			EACH (file, &operand->files)
				++*map_at(&explained, *file);
	EACH (operand, &search->inputs->all) {
		if (search->is_taken[operand - all] || !operand_is_member(operand) ||
		    !is_named_in_link(search, operand))
			continue;
		const struct comparison found = compare(search, operand);
		const string_id file = operand->files.items[0];

		if (!found.present && !found.absent &&
		    (*map_at(&explained, file))++ < map_get(&search->files, file))
			take(search, operand);
	}
}

/* A stripped file does not show that a weak definition lost, perhaps to one that has no types. */
static void mark_overridden(const struct search *search)
{
	EACH (operand, &search->inputs->all)
		EACH (global, &operand->globals)
			if (global->kind == GLOBAL_WEAK &&
			    map_get(&search->claims, global->name) == GLOBAL_STRONG)
				*map_at(&operand->overridden, global->name) = true;
}

bool members_are_rivals(const struct inputs *inputs)
{
	SCOPED struct map definers = {0};

	for (uint32_t i = 0; i < inputs->all.count; i++) {
		const struct operand *operand = &inputs->all.items[i];

		EACH (global, &operand->globals) {
			if (!operand_is_member(operand) || global->kind == GLOBAL_UNDEFINED)
				continue;
			uint32_t *other = map_at(&definers, global->name);

			if (*other && *other != i + 1 &&
			    (operand->is_c || inputs->all.items[*other - 1].is_c))
				return true;
			*other = i + 1;
		}
	}
	return false;
}

/* The linker defines these, or takes them from the C library's own small archive. */
static bool is_from_toolchain(const char *name)
{
	static const char *const names[] = {"atexit", "at_quick_exit", "pthread_atfork", "etext",
					    "edata",  "end",	       "stat",		 "lstat",
					    "fstat",  "fstatat",       "mknod",		 "mknodat"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return name[0] == '_' || name[0] == '.';
}

/* In a stripped file, only a reference that nothing answers shows that a library was not given. */
static void doubt_unanswered(const struct search *search, doubt_list *doubts)
{
	EACH (operand, &search->inputs->all)
		if (operand->is_lto || operand->is_collectable || !operand->is_object)
			return;
	EACH (name, &search->needed) {
		if (map_get(&search->claims, *name) || map_get(&search->presence, *name) ||
		    is_from_toolchain(string_text(search->strings, *name)))
			continue;
		error_describe(vec_add(doubts), ERROR_UNCONVERTED_UNITS,
			       "'%s' was linked in from a file that is not among the inputs",
			       string_text(search->strings, *name));
		return;
	}
}

void find_linked_operands(struct inputs *inputs, struct link_result linked, doubt_list *doubts)
{
	SCOPED bool *is_taken = NEW(bool, inputs->all.count);
	struct search search = {inputs, inputs->opening.strings, linked, .is_taken = is_taken};
	bool has_objects = false;

	index_linked_file(&search);
	EACH (operand, &inputs->all)
		has_objects |= operand->is_object;
	/* One that has no symbols to go by is believed. A shared library has its types itself. */
	EACH (operand, &inputs->all)
		if (!operand->is_object || (operand->is_lto && !operand->ctf_size))
			is_taken[operand - inputs->all.items] =
				!(operand->is_shared_library && has_objects);
		else if (!operand_is_member(operand))
			take_object(&search, operand, doubts);
	for (enum round round = 0; round < ROUND_COUNT; round++) {
		EACH (operand, &inputs->all)
			if (operand_is_member(operand) && !is_taken[operand - inputs->all.items])
				try_member(&search, operand, round, doubts);
		if (round == ROUND_UNNAMED || round == ROUND_WEAK)
			take_needed_members(&search);
	}
	take_members_without_globals(&search);
	if (search.is_stripped)
		mark_overridden(&search);
	if (search.is_stripped && !inputs->are_of_this_link &&
	    elf_section_typed(linked.elf, SHT_DYNSYM))
		doubt_unanswered(&search, doubts);
	EACH (operand, &inputs->all)
		if (!is_taken[operand - inputs->all.items])
			operand->use = USE_NOTHING;
	map_free(&search.presence);
	map_free(&search.sizes);
	map_free(&search.files);
	map_free(&search.claims);
	vec_free(&search.needed);
}
