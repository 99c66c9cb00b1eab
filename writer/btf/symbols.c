/* The records of functions, of variables and of the sections that hold them. */
#include "writer/btf/encoder.h"

#define KFUNC_TAG "bpf_kfunc"
#define FASTCALL_TAG "bpf_fastcall"
#define ARENA_ATTRIBUTE "address_space(1)"

struct placed_variable {
	const char *section;
	uint64_t offset, size;
	btf_id id;
};

/* A section of the ELF file that may hold variables. */
struct holder {
	uint64_t start;
	const struct elf_section *section;
	bool is_thread_local;
};

struct lister {
	struct btf_encoder *encoder;
	const struct strings *strings;
	struct map kfuncs;
	struct map arena_pointers; /* by the id of their target */
	VEC(struct holder) holders;
	VEC(struct placed_variable) placed;
};

static int compare_holders(const void *left, const void *right)
{
	const struct holder *a = left, *b = right;

	if (a->is_thread_local != b->is_thread_local)
		return ORDER(a->is_thread_local, b->is_thread_local);
	return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->section, b->section);
}

/* In a linked file, a thread-local symbol's value counts from the first such section. */
static void list_holders(struct lister *lister, const struct elf *elf)
{
	uint64_t thread_start = UINT64_MAX;

	EACH (section, &elf->sections) {
		const GElf_Shdr *header = &section->header;
		const bool is_thread_local = header->sh_flags & SHF_TLS;

		if (!(header->sh_flags & SHF_ALLOC) || !header->sh_size)
			continue;
		if (is_thread_local)
			thread_start = MIN(thread_start, header->sh_addr);
		vec_push(&lister->holders,
			 {elf->header.e_type == ET_REL
				  ? section->base
				  : header->sh_addr - (is_thread_local ? thread_start : 0),
			  section, is_thread_local});
	}
	vec_sort(&lister->holders, compare_holders);
}

static void place_variable(struct lister *lister, const struct dict_symbol *symbol, btf_id id)
{
	const struct holder key = {symbol->address + 1, NULL, symbol->is_thread_local};
	uint32_t low = 0, high = lister->holders.count;

	if (symbol->section) {
		vec_push(&lister->placed, {string_text(lister->strings, symbol->section),
					   symbol->address, symbol->size, id});
		return;
	}
	while (low < high) {
		const uint32_t middle = low + (high - low) / 2;

		if (compare_holders(&lister->holders.items[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	const struct holder *holder = low ? &lister->holders.items[low - 1] : NULL;

	if (holder && holder->is_thread_local == symbol->is_thread_local &&
	    symbol->address - holder->start < holder->section->header.sh_size)
		vec_push(&lister->placed, {holder->section->name, symbol->address - holder->start,
					   symbol->size, id});
}

static void put_tag(struct lister *lister, btf_id target, string_id text, uint64_t index,
		    bool is_attribute)
{
	struct btf_blob *blob = &lister->encoder->blob;

	blob_record(blob, blob_text(blob, lister->strings, text), BTF_DECL_TAG, is_attribute, 0,
		    target);
	buffer_u32(&blob->records, (uint32_t)index);
}

static void put_tags(struct lister *lister, const struct dict_symbol *symbol, btf_id target,
		     uint32_t kfunc)
{
	static const struct {
		const char *text;
		uint32_t flag;
	} kfunc_tags[] = {{KFUNC_TAG, KFUNC_IS_LISTED}, {FASTCALL_TAG, KFUNC_IS_FAST}};
	const struct graph *graph = lister->encoder->graph;
	const struct type *type = graph_type(graph, btf_recorded_type(graph, symbol->type));

	for (const struct type *tag = graph_type(graph, symbol->type); tag->kind == KIND_DECL_TAG;
	     tag = graph_type(graph, tag->ref)) {
		const struct member *text = graph_members(graph, tag);

		if (text->value == TAG_ON_WHOLE ||
		    (symbol->kind == SYMBOL_FUNCTION && text->value < type->count))
			put_tag(lister, target, text->name, text->value,
				tag->flags & TYPE_ATTRIBUTE);
		else
			losses_add(
				lister->encoder->request->losses, LOSS_TYPE, NO_NAME,
				"the tag '%s' is on a parameter that '%s' lacks, so it is left out",
				string_text(lister->strings, text->name),
				string_text(lister->strings, symbol->name));
		for (size_t i = 0; kfunc && i < COUNT_OF(kfunc_tags); i++)
			if (strcmp(string_text(lister->strings, text->name), kfunc_tags[i].text) ==
			    0)
				kfunc &= ~kfunc_tags[i].flag;
	}
	for (size_t i = 0; i < COUNT_OF(kfunc_tags); i++)
		if (kfunc & kfunc_tags[i].flag)
			put_tag(lister, target, string_intern(lister->strings, kfunc_tags[i].text),
				TAG_ON_WHOLE, false);
}

/* A pointer to the same, but in a BPF arena. 0 if it is no pointer, or is one of those already. */
static btf_id put_arena_pointer(struct lister *lister, type_id id)
{
	struct btf_encoder *encoder = lister->encoder;
	const struct type *pointer = graph_type(encoder->graph, gauge_resolve(&encoder->gauge, id));

	if (pointer->kind != KIND_POINTER ||
	    (graph_type(encoder->graph, pointer->ref)->flags & TYPE_ATTRIBUTE))
		return 0;
	const btf_id target = encoder->ids[btf_recorded_type(encoder->graph, pointer->ref)];
	btf_id *known = map_at(&lister->arena_pointers, target);

	if (!*known) {
		const uint32_t text = blob_text(&encoder->blob, lister->strings,
						string_intern(lister->strings, ARENA_ATTRIBUTE));
		const btf_id tag = blob_record(&encoder->blob, text, BTF_TYPE_TAG, true, 0, target);

		*known = blob_record(&encoder->blob, 0, BTF_PTR, false, 0, tag);
	}
	return *known;
}

/* Other functions may share the type, so a kfunc that has arena pointers gets one of its own. */
static btf_id prototype_of(struct lister *lister, type_id function, uint32_t kfunc)
{
	struct btf_encoder *encoder = lister->encoder;
	btf_id substitutes[ARENA_PARTS] = {0}, any = 0;

	for (uint32_t edge = 0; encoder->request->settings->tags_arenas && edge < ARENA_PARTS;
	     edge++)
		if ((kfunc & (uint32_t)KFUNC_RETURNS_ARENA << edge) &&
		    edge <= graph_type(encoder->graph, function)->count)
			any |= substitutes[edge] = put_arena_pointer(
				lister, *graph_edge(encoder->graph, function, edge));
	return any ? btf_put_prototype(encoder, function, substitutes) : encoder->ids[function];
}

/* NULL if the kernel would take the symbol. */
static const char *find_fault(struct lister *lister, const struct dict_symbol *symbol, type_id type)
{
	const struct graph *graph = lister->encoder->graph;
	const struct type *bare = graph_type(graph, gauge_resolve(&lister->encoder->gauge, type));

	if (!btf_name_is_valid(string_text(lister->strings, symbol->name)))
		return "has a name that BTF does not allow";
	if (symbol->kind == SYMBOL_FUNCTION)
		return graph_type(graph, type)->kind == KIND_FUNCTION
			       ? NULL
			       : "is code, but has no function type that BTF can hold";
	return btf_has_record(bare) && bare->kind != KIND_FORWARD && bare->kind != KIND_FUNCTION
		       ? NULL
		       : "is of an incomplete type";
}

static void put_symbol(struct lister *lister, const struct dict_symbol *symbol)
{
	struct btf_encoder *encoder = lister->encoder;
	struct btf_blob *blob = &encoder->blob;
	const type_id type = btf_recorded_type(encoder->graph, symbol->type);
	const char *fault = find_fault(lister, symbol, type);
	const enum btf_linkage linkage = symbol->linkage == LINKAGE_LOCAL ? BTF_STATIC : BTF_GLOBAL;

	/* The kernel refuses an extern. With a symbol table, it would have been bound or dropped.
	 */
	if (symbol->linkage == LINKAGE_DECLARED && !encoder->request->elf) {
		ledger_withdraw(encoder->request->ledger, SYMBOL_SLOTLESS);
		return;
	}
	if (fault) {
		losses_add(encoder->request->losses, LOSS_SYMBOL, NO_NAME, "'%s' %s",
			   string_text(lister->strings, symbol->name), fault);
		ledger_withdraw(encoder->request->ledger, SYMBOL_LOST);
		return;
	}
	const bool is_function = symbol->kind == SYMBOL_FUNCTION;
	const uint32_t kfunc = is_function ? map_get(&lister->kfuncs, symbol->name) : 0;
	const btf_id described = kfunc ? prototype_of(lister, type, kfunc) : encoder->ids[type];
	const btf_id id = blob_record(blob, blob_text(blob, lister->strings, symbol->name),
				      is_function ? BTF_FUNC : BTF_VAR, false,
				      is_function ? linkage : 0, described);

	if (!is_function)
		buffer_u32(&blob->records, linkage);
	if (!is_function && symbol->size && symbol->size >= gauge_size(&encoder->gauge, type))
		place_variable(lister, symbol, id);
	put_tags(lister, symbol, id, kfunc);
}

static int compare_places(const void *left, const void *right)
{
	const struct placed_variable *a = left, *b = right;
	const int order = a->section == b->section ? 0 : strcmp(a->section, b->section);

	if (order)
		return order;
	return a->offset != b->offset ? ORDER(a->offset, b->offset) : ORDER(a->id, b->id);
}

/* Entries may not overlap, so an alias is in no section. Returns the next section's first. */
static uint32_t put_section(struct lister *lister, uint32_t first)
{
	struct btf_blob *blob = &lister->encoder->blob;
	struct placed_variable *placed = lister->placed.items;
	const char *name = placed[first].section;
	uint32_t next = first, kept = first;
	uint64_t end = 0;

	for (; next < lister->placed.count && kept - first < BTF_MAX_COUNT &&
	       strcmp(placed[next].section, name) == 0;
	     next++) {
		if (placed[next].offset < end || placed[next].size > UINT32_MAX ||
		    placed[next].offset > UINT32_MAX - placed[next].size)
			continue;
		end = placed[next].offset + placed[next].size;
		placed[kept++] = placed[next];
	}
	if (kept == first || !btf_name_is_valid(name))
		return next;
	blob_record(blob, blob_text(blob, lister->strings, string_intern(lister->strings, name)),
		    BTF_DATASEC, false, kept - first, (uint32_t)end);
	for (uint32_t i = first; i < kept; i++) {
		buffer_u32(&blob->records, placed[i].id);
		buffer_u32(&blob->records, (uint32_t)placed[i].offset);
		buffer_u32(&blob->records, (uint32_t)placed[i].size);
	}
	return next;
}

void btf_intern_symbol_words(const struct write_request *request)
{
	string_intern(request->strings, KFUNC_TAG);
	string_intern(request->strings, FASTCALL_TAG);
	string_intern(request->strings, ARENA_ATTRIBUTE);
	for (uint32_t i = 0; request->elf && i < request->elf->sections.count; i++)
		string_intern(request->strings, request->elf->sections.items[i].name);
}

void btf_put_symbols(struct btf_encoder *encoder)
{
	const struct write_request *request = encoder->request;
	struct lister lister = {.encoder = encoder, .strings = request->strings};

	if (request->elf)
		list_holders(&lister, request->elf);
	if (request->elf && request->settings->tags_kfuncs)
		linux_find_kfuncs(&lister.kfuncs, request->elf, request->strings);
	EACH (symbol, &encoder->dict->symbols)
		put_symbol(&lister, symbol);
	vec_sort(&lister.placed, compare_places);
	for (uint32_t first = 0; first < lister.placed.count;)
		first = put_section(&lister, first);
	map_free(&lister.kfuncs);
	map_free(&lister.arena_pointers);
	vec_free(&lister.holders);
	vec_free(&lister.placed);
}
