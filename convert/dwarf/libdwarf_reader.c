#include "convert/dwarf/libdwarf_reader.h"

#include <inttypes.h>

#include "convert/dwarf/libdwarf_api.h"

struct walker {
	Dwarf_Debug debug;
	Dwarf_Error failure;
	struct unit_context *context;
	struct entries *entries;
};

static int read_block(struct walker *walker, Dwarf_Attribute from, struct attribute *to)
{
	Dwarf_Unsigned length = 0;
	Dwarf_Ptr data = NULL;
	Dwarf_Block *block = NULL;
	const int status = to->form == DW_FORM_exprloc
				   ? dwarf_formexprloc(from, &length, &data, &walker->failure)
				   : dwarf_formblock(from, &block, &walker->failure);

	to->value = block ? block->bl_len : length;
	to->data = block ? block->bl_data : data;
	if (block)
		dwarf_dealloc(walker->debug, block, DW_DLA_BLOCK);
	return status;
}

/* The number as encoded. What it means in another section or file is attribute.c's business. */
static int read_number(struct walker *walker, Dwarf_Attribute from, uint16_t form,
		       Dwarf_Unsigned *value)
{
	Dwarf_Error *failure = &walker->failure;
	int status;

	switch (form) {
	case DW_FORM_flag:
	case DW_FORM_flag_present: {
		Dwarf_Bool flag = 0;

		status = dwarf_formflag(from, &flag, failure);
		*value = flag != 0;
		return status;
	}
	case DW_FORM_ref_sig8: {
		Dwarf_Sig8 signature = {0};

		status = dwarf_formsig8(from, &signature, failure);
		*value = load_uint((const uint8_t *)signature.signature, 8,
				   walker->context->unit->file->big_endian);
		return status;
	}
	case DW_FORM_sdata:
	case DW_FORM_implicit_const:
		return dwarf_formsdata(from, (Dwarf_Signed *)value, failure);
	case DW_FORM_data16:
		return DW_DLV_OK; /* too wide to be of use */
	case DW_FORM_GNU_str_index:
		/* For some units of a GNU package, libdwarf would look in another unit's table. */
		return dwarf_get_debug_str_index(from, value, failure);
	case DW_FORM_addr:
		return dwarf_formaddr(from, value, failure);
	case DW_FORM_addrx:
	case DW_FORM_addrx1:
	case DW_FORM_addrx2:
	case DW_FORM_addrx3:
	case DW_FORM_addrx4:
	case DW_FORM_GNU_addr_index:
		return dwarf_get_debug_addr_index(from, value, failure);
	default:
		if (form_is_constant(form) || form == DW_FORM_rnglistx || form == DW_FORM_loclistx)
			return dwarf_formudata(from, value, failure);
		status = dwarf_global_formref(from, value, failure);
		if (form >= DW_FORM_ref1 && form <= DW_FORM_ref_udata)
			*value -= dwarf_offset_of(walker->context->unit,
						  (entry_ref)walker->context->unit->start);
		return status;
	}
}

static bool is_own_string(uint16_t form)
{
	return form == DW_FORM_string || form == DW_FORM_strp || form == DW_FORM_line_strp ||
	       form == DW_FORM_strx || (form >= DW_FORM_strx1 && form <= DW_FORM_strx4);
}

static bool apply_attribute(struct walker *walker, Dwarf_Attribute from, struct entry *entry)
{
	struct attribute attribute = {0};
	Dwarf_Unsigned number = 0;
	char *text = NULL;
	int status;

	if (dwarf_whatattr(from, &attribute.name, &walker->failure) != DW_DLV_OK ||
	    dwarf_whatform(from, &attribute.form, &walker->failure) != DW_DLV_OK)
		return false;
	if (!entry_wants(entry->tag, attribute.name, walker->context->reads_bodies))
		return true;
	if (is_own_string(attribute.form)) {
		status = dwarf_formstring(from, &text, &walker->failure);
		attribute.form = DW_FORM_string;
		attribute.data = (const uint8_t *)text;
	} else if (form_is_block(attribute.form)) {
		status = read_block(walker, from, &attribute);
	} else {
		status = read_number(walker, from, attribute.form, &number);
		attribute.value = number;
	}
	if (status == DW_DLV_OK)
		entry_apply(entry, &attribute, walker->context);
	return status == DW_DLV_OK;
}

static bool read_attributes(struct walker *walker, Dwarf_Die die, struct entry *entry)
{
	Dwarf_Attribute *list = NULL;
	Dwarf_Signed count = 0;
	const int status = dwarf_attrlist(die, &list, &count, &walker->failure);
	bool ok = true;

	if (status != DW_DLV_OK)
		return status == DW_DLV_NO_ENTRY;
	for (Dwarf_Signed i = 0; i < count; i++) {
		ok = ok && apply_attribute(walker, list[i], entry);
		dwarf_dealloc(walker->debug, list[i], DW_DLA_ATTR);
	}
	dwarf_dealloc(walker->debug, list, DW_DLA_LIST);
	return ok;
}

typedef bool child_visitor(struct walker *walker, Dwarf_Die child, uint16_t tag);

static bool visit_children(struct walker *walker, Dwarf_Die parent, child_visitor *visit)
{
	Dwarf_Die child = NULL;
	int status = dwarf_child(parent, &child, &walker->failure);

	while (status == DW_DLV_OK) {
		Dwarf_Die next = NULL;
		Dwarf_Half tag = 0;

		if (dwarf_tag(child, &tag, &walker->failure) == DW_DLV_OK &&
		    visit(walker, child, tag))
			status = libdwarf_sibling(walker->debug, child, &next, &walker->failure);
		else
			status = DW_DLV_ERROR;
		dwarf_dealloc(walker->debug, child, DW_DLA_DIE);
		child = next;
	}
	return status == DW_DLV_NO_ENTRY;
}

static bool visit_part(struct walker *walker, Dwarf_Die die, uint16_t tag)
{
	struct entry *head = vec_last(&walker->entries->heads);
	struct entry entry = {.tag = tag};

	if (tag == DW_TAG_unspecified_parameters)
		head->flags |= ENTRY_VARIADIC;
	if (tag != tag_of_parts(head->tag))
		return true;
	if (!read_attributes(walker, die, &entry))
		return false;
	vec_push(&walker->entries->parts, entry_as_part(&entry, walker->context->unit));
	head->part_count++;
	return true;
}

static bool read_head(struct walker *walker, Dwarf_Die die, uint16_t tag, bool with_parts)
{
	const struct dwarf_unit *unit = walker->context->unit;
	struct entry head = {.tag = tag, .first_part = walker->entries->parts.count};
	Dwarf_Off offset = 0;

	if (dwarf_dieoffset(die, &offset, &walker->failure) != DW_DLV_OK ||
	    !read_attributes(walker, die, &head))
		return false;
	head.position = (entry_ref)unit->file->sections.bytes[unit->section].data + (size_t)offset;
	vec_push(&walker->entries->heads, head);
	return !with_parts || !tag_of_parts(tag) || visit_children(walker, die, visit_part);
}

static bool visit_file_scope(struct walker *walker, Dwarf_Die die, uint16_t tag)
{
	return !tag_is_kept(tag) || read_head(walker, die, tag, tag != DW_TAG_subprogram);
}

static struct libdwarf_file *find_file(struct libdwarf_reader *reader,
				       const struct dwarf_file *file, struct error *err)
{
	EACH (opened, &reader->files)
		if ((*opened)->file == file)
			return *opened;
	struct libdwarf_file *opened = libdwarf_open(file, err);

	if (opened)
		vec_push(&reader->files, opened);
	return opened;
}

/*
 * libdwarf refuses DW_FORM_ref_sup4. Its dated releases also take DW_FORM_strx3 for four bytes
 * long, and then misread without an error. One unit of DWARF 6 stops it from finding the others.
 */
bool libdwarf_can_read(const struct unit_context *context)
{
	return !context->has_rare_forms && context->unit->file->latest_version <= 5;
}

bool libdwarf_read_entry(struct libdwarf_reader *reader, struct unit_context *context,
			 entry_ref ref, struct entries *entries, struct error *err)
{
	const struct dwarf_unit *unit = context->unit;
	const struct libdwarf_file *opened = find_file(reader, unit->file, err);
	const uint64_t offset = dwarf_offset_of(unit, ref);
	Dwarf_Die die = NULL;
	Dwarf_Half tag = 0;

	if (!opened)
		return false;
	struct walker walker = {.debug = opened->debug, .context = context, .entries = entries};
	bool ok = dwarf_offdie_b(walker.debug, offset, unit->section == DEBUG_INFO, &die,
				 &walker.failure) == DW_DLV_OK;

	if (ok) {
		ok = ref == (entry_ref)unit->root
			     ? visit_children(&walker, die, visit_file_scope)
			     : dwarf_tag(die, &tag, &walker.failure) == DW_DLV_OK &&
				       read_head(&walker, die, tag, true);
		dwarf_dealloc(walker.debug, die, DW_DLA_DIE);
	}
	if (context->damage)
		ok = error_set(err, "damaged DWARF at or after 0x%" PRIx64 ": %s", offset,
			       context->damage);
	else if (!ok)
		error_format(err, "libdwarf, at or after 0x%" PRIx64 ": %s", offset,
			     walker.failure ? dwarf_errmsg(walker.failure) : "no entry");
	if (walker.failure)
		dwarf_dealloc_error(walker.debug, walker.failure);
	return ok;
}

void libdwarf_forget(struct libdwarf_reader *reader, const struct dwarf_file *file)
{
	for (uint32_t i = reader->files.count; i-- > 0;) {
		if (file && reader->files.items[i]->file != file)
			continue;
		libdwarf_close(reader->files.items[i]);
		reader->files.items[i] = vec_pop(&reader->files);
	}
	if (!reader->files.count)
		vec_free(&reader->files);
}
