#include "lib/merge/inputs.h"

#include "common/elf/ar.h"
#include "common/elf/elf_symbols.h"
#include "common/format/lower.h"
#include "reader/ctf/decode.h"

bool merge_input_open(const struct merge_input *input, const struct format *preferred,
		      struct opened_input *opened, struct error *err)
{
	*opened = (struct opened_input){0};
	if (input->path && !file_open(&opened->file, input->path, err))
		return false;
	return ctf_container_open(&opened->container,
				  input->path ? opened->file.bytes : input->member, preferred,
				  err) ||
	       error_wrap(err, "%s", input->name);
}

void merge_input_close(const struct merge_input *input, struct opened_input *opened)
{
	ctf_container_close(&opened->container);
	file_close(&opened->file);
	if (input->library)
		file_release(input->library, input->member);
}

/* A bare dictionary does not state its data model, and GNU ld's archives may state it wrongly. */
static bool infer_pointer_size(const struct inputs *inputs, struct ctf_container *container,
			       struct error *err)
{
	struct ctf_dict dict = {0};
	uint8_t implied = 0;
	bool ok = ctf_container_split(container, err);

	for (uint32_t i = 0; ok && !implied && i < container->images.count; i++) {
		ok = ctf_decode(&dict, container, &container->images.items[i], NULL,
				inputs->strings, err);
		implied = ok ? graph_implied_pointer_size(&dict.graph, inputs->strings) : 0;
	}
	if (implied)
		container->target.pointer_size = implied;
	ctf_dict_free(&dict);
	return ok;
}

static bool look_for_c(const struct inputs *inputs, const struct elf *elf, bool *is_c,
		       struct error *err)
{
	struct symtab symtab;

	if (!elf_read_symtab(elf, elf_fullest_symtab(elf), inputs->strings, &symtab, err))
		return false;
	*is_c = symtab.entries.count && symtab_has_c_source(&symtab, inputs->strings);
	symtab_free(&symtab);
	return true;
}

static bool survey_input(void *context, uint32_t index, uint32_t worker, struct error *err)
{
	const struct inputs *inputs = context;
	struct merge_input *input = &inputs->all.items[index];
	struct opened_input opened;
	struct ctf_container *container = &opened.container;
	bool ok = merge_input_open(input, inputs->preferred, &opened, err);

	(void)worker;
	if (ok &&
	    !(!container->is_elf       ? infer_pointer_size(inputs, container, err)
	      : !container->bytes.size ? look_for_c(inputs, &container->elf, &input->lacks_ctf, err)
				       : true))
		ok = error_wrap(err, "%s", input->name);
	input->target = container->target;
	input->ctf_size = container->bytes.size;
	input->is_elf = container->is_elf;
	merge_input_close(input, &opened);
	return ok;
}

/* `seen` maps an inode to its device. A library is only noted; add_members() looks inside. */
static bool add_path(struct inputs *inputs, const char *path, const char *name, struct map *seen,
		     struct error *err)
{
	struct file file;

	if (!file_open(&file, path, err))
		return false;
	uint32_t *device = map_at(seen, (uint64_t)file.inode);
	const bool is_repeat = *device == (uint32_t)file.device + 1;

	*device = (uint32_t)file.device + 1;
	if (!is_repeat && is_ar(file.bytes)) {
		vec_push(&inputs->libraries, memory_copy(&file, sizeof file));
		return true;
	}
	if (!is_repeat)
		vec_push(&inputs->all,
			 {.name = text_format("%s", name), .path = text_format("%s", path)});
	file_close(&file);
	return true;
}

/* A linker passes over other members too. Bitcode is code, and must not go unnoticed. */
static bool is_worth_reading(struct bytes member)
{
	return is_elf(member) || is_llvm_bitcode(member) || is_ctf(member);
}

static bool add_members(struct inputs *inputs, const struct file *library, struct map *seen,
			struct error *err)
{
	struct ar ar;
	bool ok = ar_read(&ar, library->bytes, err) || error_wrap(err, "%s", library->path);

	for (uint32_t i = 0; ok && i < ar.members.count; i++) {
		const struct ar_member *member = &ar.members.items[i];
		SCOPED char *name = text_format("%s(%s)", library->path, member->name);
		SCOPED char *path = path_beside(library->path, member->name);

		if (ar.is_thin)
			ok = add_path(inputs, path, name, seen, err) || error_wrap(err, "%s", name);
		else if (is_worth_reading(member->bytes))
			vec_push(&inputs->all, {.name = text_format("%s", name),
						.library = library,
						.member = member->bytes});
	}
	file_release(library, library->bytes);
	ar_free(&ar);
	return ok;
}

bool inputs_survey(struct inputs *inputs, const char *const *paths, uint32_t count,
		   struct team team, struct error *err)
{
	struct map seen = {0};
	bool ok = true;

	for (uint32_t i = 0; ok && i < count; i++)
		ok = add_path(inputs, paths[i], paths[i], &seen, err);
	/* A thin library may name further libraries. */
	for (uint32_t i = 0; ok && i < inputs->libraries.count; i++)
		ok = add_members(inputs, inputs->libraries.items[i], &seen, err);
	map_free(&seen);
	return ok && parallel_for(team, inputs->all.count, survey_input, inputs, err);
}

void inputs_free(struct inputs *inputs)
{
	EACH (input, &inputs->all) {
		free(input->name);
		free(input->path);
	}
	EACH (library, &inputs->libraries) {
		file_close(*library);
		free(*library);
	}
	vec_free(&inputs->all);
	vec_free(&inputs->libraries);
}

bool inputs_agree(const struct inputs *inputs, const char *origin, struct target *target,
		  struct error *err)
{
	const bool is_raw = !target->pointer_size;
	const struct format *format = NULL;
	bool formats_differ = false;
	uint32_t byte_orders = 0; /* a set of bits */

	EACH (input, &inputs->all) {
		if (!input->ctf_size)
			continue;
		formats_differ |= format && format != input->target.format;
		format = input->target.format;
		byte_orders |= 1U << input->target.big_endian;
		target->char_is_unsigned |= input->target.char_is_unsigned;
		if (!target->pointer_size) {
			target->pointer_size = input->target.pointer_size;
			origin = input->name;
		} else if (input->target.pointer_size &&
			   input->target.pointer_size != target->pointer_size) {
			return error_set(err,
					 "the data models differ: %s is %u-bit, but %s is %u-bit",
					 origin, 8U * target->pointer_size, input->name,
					 8U * input->target.pointer_size);
		}
	}
	if (format && !formats_differ)
		target->format = format;
	if (is_raw)
		target->big_endian = byte_orders == 1U << true;
	if (!target->pointer_size)
		target->pointer_size = 8;
	return true;
}
