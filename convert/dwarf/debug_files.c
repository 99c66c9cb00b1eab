#include "convert/dwarf/debug_files.h"

#include <stdio.h>
#include <zlib.h>

/* Says why an open file is not the one wanted. */
typedef bool file_check(struct debug_file *debug, const void *wanted, struct error *err);

struct search {
	struct debug_file *found;
	file_check *check;
	const void *wanted;
	VEC(char *) paths;
};

void debug_file_close(struct debug_file *debug)
{
	dwarf_file_free(&debug->dwarf);
	elf_close(&debug->elf);
	file_close(&debug->file);
}

/* Takes `path`. */
static void add_path(struct search *search, char *path)
{
	EACH (other, &search->paths) {
		if (strcmp(*other, path) == 0) {
			free(path);
			return;
		}
	}
	vec_push(&search->paths, path);
}

static bool try_path(const struct search *search, const char *path, struct error *err)
{
	struct debug_file *debug = search->found;

	if (!file_open(&debug->file, path, err))
		return false;
	if (elf_parse(&debug->elf, debug->file.bytes, err) &&
	    search->check(debug, search->wanted, err))
		return true;
	debug_file_close(debug);
	return error_wrap(err, "%s", path);
}

static bool run_search(struct search *search, struct error *err)
{
	char *tried =
		text_format("%s", search->paths.count ? "tried" : "nothing in the file names one");
	bool found = false;

	*search->found = (struct debug_file){0};
	EACH (path, &search->paths) {
		found = found || try_path(search, *path, err);
		if (!found) {
			char *longer =
				text_format("%s%s %s", tried,
					    path == search->paths.items ? "" : ";", err->message);

			free(tried);
			tried = longer;
		}
		free(*path);
	}
	error_format(err, "%s", tried);
	free(tried);
	vec_free(&search->paths);
	return found;
}

static char *resolve_links(const char *path)
{
	char *real = path_real(path);

	return real ? real : text_format("%s", path);
}

static void add_build_id_path(struct search *search, const struct debug_folders *folders,
			      struct bytes id)
{
	SCOPED char *digits = build_id_digits(id);

	if (!digits)
		return;
	add_path(search, build_id_path(folders->root, digits));
	if (folders->cache)
		add_path(search, text_format("%s/%s/debuginfo", folders->cache, digits));
}

static bool same_bytes(struct bytes a, struct bytes b)
{
	return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

/* ---- Separate debug files ---- */

/* NULL if there is no link. */
static const char *read_debug_link(const struct elf *elf, uint32_t *checksum)
{
	const struct elf_section *section = elf_section_named(elf, ".gnu_debuglink");
	struct cursor in =
		cursor_over(section ? section->bytes : (struct bytes){0}, elf->big_endian);
	const char *name = cursor_string(&in);

	cursor_skip(&in, 3 - strlen(name) % 4);
	*checksum = cursor_u32(&in);
	return in.overrun ? NULL : name;
}

const char *elf_debug_link(const struct elf *elf)
{
	uint32_t checksum;

	return read_debug_link(elf, &checksum);
}

/* A debug file keeps the headers of the code and data that it lacks. */
static bool same_layout(const struct elf *elf, const struct elf *debug)
{
	static const char *const names[] = {".text", ".rodata", ".data", ".bss"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const struct elf_section *a = elf_section_named(elf, names[i]);
		const struct elf_section *b = elf_section_named(debug, names[i]);

		if (a && b &&
		    (a->header.sh_addr != b->header.sh_addr ||
		     a->header.sh_size != b->header.sh_size))
			return false;
	}
	return true;
}

static bool check_separate(struct debug_file *debug, const void *wanted, struct error *err)
{
	const struct elf *elf = wanted;
	const struct bytes id = elf_build_id(elf), other_id = elf_build_id(&debug->elf);
	uint32_t checksum;

	if (debug->elf.header.e_machine != elf->header.e_machine ||
	    debug->elf.is_64 != elf->is_64 || debug->elf.big_endian != elf->big_endian)
		return error_set(err, "does not match: it is for another machine");
	if (id.size && !same_bytes(id, other_id))
		return error_set(err, "does not match: its build id differs");
	if (!id.size && read_debug_link(elf, &checksum) &&
	    crc32_z(0, debug->file.bytes.data, debug->file.bytes.size) != checksum)
		return error_set(err, "does not match: its checksum differs");
	if (!id.size && !same_layout(elf, &debug->elf))
		return error_set(err, "does not match: its sections differ in size or address");
	return elf_has_dwarf(&debug->elf) || error_set(err, "has no DWARF");
}

bool open_separate_debug_file(struct debug_file *debug, const struct file *file,
			      const struct elf *elf, const char *given,
			      const struct debug_folders *folders, struct error *err)
{
	struct search search = {.found = debug, .check = check_separate, .wanted = elf};
	uint32_t checksum;
	const char *link = read_debug_link(elf, &checksum);

	if (given) {
		add_path(&search, text_format("%s", given));
		return run_search(&search, err);
	}
	if (folders->likely)
		add_path(&search, text_format("%s", folders->likely));
	add_build_id_path(&search, folders, elf_build_id(elf));
	if (link) {
		SCOPED char *real = resolve_links(file->path);
		SCOPED char *folder = path_beside(real, "");

		add_path(&search, path_beside(real, link));
		add_path(&search, text_format("%s.debug/%s", folder, link));
		add_path(&search, text_format("%s%s%s", folders->root, folder, link));
		/* In an unpacked package, only the end of the folder is where the file belongs. */
		for (const char *end = folder; (end = strchr(end + 1, '/'));) {
			SCOPED char *path = text_format("%s%s%s", folders->root, end, link);

			if (path_is_file(path))
				add_path(&search, text_format("%s", path));
		}
	}
	return run_search(&search, err);
}

/* ---- Supplementary files ---- */

/* DWARF 5's link: a version, whether this file is the supplement, a path, and an id. */
static const char *read_debug_sup(const struct dwarf_file *dwarf, bool *is_supplement,
				  struct bytes *id)
{
	struct cursor in = cursor_over(dwarf->sections.bytes[DEBUG_SUP], dwarf->big_endian);

	cursor_skip(&in, 2);
	*is_supplement = cursor_u8(&in);
	const char *path = cursor_string(&in);
	const uint64_t size = cursor_uleb(&in);

	*id = (struct bytes){in.at, (size_t)MIN(size, cursor_left(&in))};
	return in.overrun ? NULL : path;
}

static bool check_supplement(struct debug_file *debug, const void *wanted, struct error *err)
{
	struct bytes id;
	bool is_supplement;

	if (!dwarf_file_load(&debug->dwarf, &debug->file, &debug->elf, false, err))
		return false;
	if (!read_debug_sup(&debug->dwarf, &is_supplement, &id))
		id = elf_build_id(&debug->elf);
	return same_bytes(id, *(const struct bytes *)wanted) ||
	       error_set(err, "does not match: its id differs");
}

bool open_supplement(struct debug_file *debug, const struct dwarf_file *dwarf,
		     const struct elf *elf, const struct debug_folders *folders, struct error *err)
{
	const struct elf_section *alt_link = elf_section_named(elf, ".gnu_debugaltlink");
	struct bytes id;
	struct search search = {.found = debug, .check = check_supplement, .wanted = &id};
	bool is_supplement;
	const char *path = read_debug_sup(dwarf, &is_supplement, &id);

	if (alt_link) {
		struct cursor in = cursor_over(alt_link->bytes, false);

		path = cursor_string(&in);
		id = (struct bytes){in.at, cursor_left(&in)};
	} else if (!path || is_supplement) {
		return true;
	}
	SCOPED char *real = resolve_links(dwarf->file->path);

	if (strncmp(path, SYSTEM_DEBUG_ROOT "/", sizeof SYSTEM_DEBUG_ROOT) == 0)
		add_path(&search,
			 text_format("%s/%s", folders->root, path + sizeof SYSTEM_DEBUG_ROOT));
	add_path(&search, path_beside(real, path));
	add_build_id_path(&search, folders, id);
	/* The debug file may be from a package that was unpacked elsewhere. */
	if (path[0] == '/' && strstr(real, SYSTEM_DEBUG_ROOT "/"))
		add_path(&search,
			 text_format("%.*s%s", (int)(strstr(real, SYSTEM_DEBUG_ROOT "/") - real),
				     real, path));
	add_path(&search, path_beside(dwarf->file->path, path));
	add_path(&search, path_beside(real, path_base_name(path)));
	return run_search(&search, err) ||
	       error_wrap(err, "the supplementary DWARF file is missing or does not match");
}

/* ---- Split DWARF ---- */

struct split_wanted {
	split_file_test *test;
	void *context;
};

static bool check_split(struct debug_file *debug, const void *wanted, struct error *err)
{
	const struct split_wanted *split = wanted;

	if (!dwarf_file_load(&debug->dwarf, &debug->file, &debug->elf, true, err))
		return false;
	return !split || split->test(split->context, &debug->dwarf) ||
	       error_set(err, "does not match: it is from another compilation");
}

bool open_package(struct debug_file *debug, const char *program, const char *debug_file,
		  struct error *err)
{
	const struct search search = {.found = debug, .check = check_split};
	SCOPED char *real = resolve_links(program);
	const char *const stems[] = {program, real, debug_file};

	for (size_t i = 0; i < COUNT_OF(stems) && stems[i]; i++) {
		SCOPED char *path = text_format("%s.dwp", stems[i]);

		if (path_is_file(path))
			return try_path(&search, path, err);
	}
	return true;
}

bool open_split_file(struct debug_file *debug, const char *program, const char *folder,
		     const char *name, split_file_test *test, void *context, struct error *err)
{
	const struct split_wanted wanted = {test, context};
	struct search search = {.found = debug, .check = check_split, .wanted = &wanted};
	SCOPED char *real = resolve_links(program);

	if (name[0] != '/' && folder[0] == '/')
		add_path(&search, text_format("%s/%s", folder, name));
	add_path(&search, path_beside(program, name));
	add_path(&search, path_beside(program, path_base_name(name)));
	add_path(&search, path_beside(real, name));
	add_path(&search, path_beside(real, path_base_name(name)));
	/* A prefix map leaves the folder relative, with only the working folder to start from. */
	if (name[0] != '/' && folder[0] != '/')
		add_path(&search, text_format("%s/%s", *folder ? folder : ".", name));
	return run_search(&search, err) || error_wrap(err,
						      "the split DWARF file is missing or does not "
						      "match, and no %s.dwp has the unit",
						      program);
}
