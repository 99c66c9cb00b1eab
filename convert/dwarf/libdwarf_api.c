#include "convert/dwarf/libdwarf_api.h"

/* The numbered releases, from 0.1 on, changed the object access interface of the dated ones. */
#ifdef DW_LIBDWARF_VERSION_MAJOR
typedef Dwarf_Obj_Access_Interface_a access_interface;
typedef Dwarf_Obj_Access_Methods_a access_methods;
typedef Dwarf_Obj_Access_Section_a access_section;
typedef Dwarf_Small byte_order;
#if DW_LIBDWARF_VERSION_MAJOR > 0 || DW_LIBDWARF_VERSION_MINOR >= 8
typedef Dwarf_Unsigned section_number;
#else
typedef Dwarf_Half section_number;
#endif
#define METHOD(name) om_##name
#define SECTION_FIELD(name) as_##name
#define BYTE_ORDER_OF(big_endian) ((big_endian) ? DW_END_big : DW_END_little)
#else
typedef Dwarf_Obj_Access_Interface access_interface;
typedef Dwarf_Obj_Access_Methods access_methods;
typedef Dwarf_Obj_Access_Section access_section;
typedef Dwarf_Endianness byte_order;
typedef Dwarf_Half section_number;
#define METHOD(name) name
#define SECTION_FIELD(name) name
#define BYTE_ORDER_OF(big_endian) ((big_endian) ? DW_OBJECT_MSB : DW_OBJECT_LSB)
#endif

#include "common/format/dwarf_constants.h"

/* Section 0 is empty, as in ELF. */
static struct bytes section_bytes(const struct libdwarf_file *opened, section_number number)
{
	return number ? opened->file->sections.bytes[opened->present[number - 1]]
		      : (struct bytes){0};
}

/* NOLINTBEGIN(readability-non-const-parameter): libdwarf fixes these signatures. */
static int get_section_info(void *object, section_number number, access_section *section,
			    int *error)
{
	const struct libdwarf_file *opened = object;

	(void)error;
	*section = (access_section){
		.SECTION_FIELD(name) = number ? debug_section_name(opened->present[number - 1],
								   opened->file->is_split)
					      : "",
		.SECTION_FIELD(type) = number ? SHT_PROGBITS : SHT_NULL,
		.SECTION_FIELD(size) = section_bytes(opened, number).size,
	};
	return DW_DLV_OK;
}

static int load_section(void *object, section_number number, Dwarf_Small **data, int *error)
{
	(void)error;
	*data = (Dwarf_Small *)section_bytes(object, number).data;
	return *data ? DW_DLV_OK : DW_DLV_NO_ENTRY;
}
/* NOLINTEND(readability-non-const-parameter) */

static byte_order get_byte_order(void *object)
{
	return BYTE_ORDER_OF(((const struct libdwarf_file *)object)->file->big_endian);
}

static Dwarf_Small get_length_size(void *object)
{
	return ((const struct libdwarf_file *)object)->file->units.items[0].offset_size;
}

static Dwarf_Small get_pointer_size(void *object)
{
	return ((const struct libdwarf_file *)object)->file->units.items[0].address_size;
}

static Dwarf_Unsigned get_section_count(void *object)
{
	return ((const struct libdwarf_file *)object)->present_count + 1;
}

#ifdef DW_LIBDWARF_VERSION_MAJOR
/* libdwarf checks sizes against this, so it must count the sections as decompressed. */
static Dwarf_Unsigned get_filesize(void *object)
{
	Dwarf_Unsigned size = 4096;

	for (section_number number = 1; number < get_section_count(object); number++)
		size += section_bytes(object, number).size;
	return size;
}
#endif

static const access_methods methods = {
	.METHOD(get_section_info) = get_section_info,
	.METHOD(get_byte_order) = get_byte_order,
	.METHOD(get_length_size) = get_length_size,
	.METHOD(get_pointer_size) = get_pointer_size,
	.METHOD(get_section_count) = get_section_count,
	.METHOD(load_section) = load_section,
#ifdef DW_LIBDWARF_VERSION_MAJOR
	.METHOD(get_filesize) = get_filesize,
#endif
};

/* Lists and the link to a supplement are ours to read, and libdwarf would parse them unasked. */
static bool is_given(enum debug_section section)
{
	return section != DEBUG_RANGES && section != DEBUG_RNGLISTS && section < DEBUG_SUP;
}

struct libdwarf_file *libdwarf_open(const struct dwarf_file *file, struct error *err)
{
	struct libdwarf_file *opened = NEW(struct libdwarf_file, 1);
	const access_interface access = {opened, &methods};
	Dwarf_Error failure = NULL;

	opened->file = file;
	opened->access = memory_copy(&access, sizeof access);
	for (enum debug_section section = 0; section < DEBUG_SECTION_COUNT; section++)
		if (file->sections.bytes[section].size && is_given(section))
			opened->present[opened->present_count++] = section;
	if (dwarf_object_init_b(opened->access, NULL, NULL,
				file->is_split ? DW_GROUPNUMBER_DWO : DW_GROUPNUMBER_BASE,
				&opened->debug, &failure) == DW_DLV_OK)
		return opened;
	error_format(err, "libdwarf: %s", failure ? dwarf_errmsg(failure) : "no DWARF found");
	if (failure)
		dwarf_dealloc_error(NULL, failure);
	free(opened->access);
	free(opened);
	return NULL;
}

void libdwarf_close(struct libdwarf_file *opened)
{
#ifdef DW_LIBDWARF_VERSION_MAJOR
	dwarf_object_finish(opened->debug);
#else
	Dwarf_Error failure = NULL;

	dwarf_object_finish(opened->debug, &failure);
#endif
	free(opened->access);
	free(opened);
}

int libdwarf_sibling(Dwarf_Debug debug, Dwarf_Die die, Dwarf_Die *next, Dwarf_Error *failure)
{
#if DW_LIBDWARF_VERSION_MAJOR > 0 || DW_LIBDWARF_VERSION_MINOR >= 9
	(void)debug;
	return dwarf_siblingof_c(die, next, failure);
#else
	return dwarf_siblingof_b(debug, die, dwarf_get_die_infotypes_flag(die), next, failure);
#endif
}
