/* Finds, on the local disk, the other files that a program's DWARF may lie in. */
#pragma once

#include "convert/dwarf/dwarf_file.h"

#define SYSTEM_DEBUG_ROOT "/usr/lib/debug"

struct debug_folders {
	const char *root;   /* of the system's debug files */
	const char *cache;  /* debuginfod's, or NULL */
	const char *likely; /* a file to try before them, or NULL */
};

/* A zeroed one is closed. It must not move while it is open. */
struct debug_file {
	struct file file;
	struct elf elf;
	struct dwarf_file dwarf; /* loaded only for split and supplementary files */
};

void debug_file_close(struct debug_file *debug);

/* Each failure names the paths that were tried, and what was wrong with each. */

/*
 * A stripped file's debug file: `given` if that is not NULL, or else the one that its build id or
 * debug link leads to.
 */
bool open_separate_debug_file(struct debug_file *debug, const struct file *file,
			      const struct elf *elf, const char *given,
			      const struct debug_folders *folders, struct error *err);
/* The name that it gives for its debug file, or NULL. */
const char *elf_debug_link(const struct elf *elf);

/* The file that dwz moved shared entries to. If `dwarf` names none, `debug` stays closed. */
bool open_supplement(struct debug_file *debug, const struct dwarf_file *dwarf,
		     const struct elf *elf, const struct debug_folders *folders, struct error *err);

/*
 * The .dwp package beside `program`, beside the file that it links to, or beside its `debug_file`,
 * which may be NULL. If there is none, `debug` stays closed.
 */
bool open_package(struct debug_file *debug, const char *program, const char *debug_file,
		  struct error *err);

/* Tells whether a loaded .dwo file holds the unit that is wanted. */
typedef bool split_file_test(void *context, const struct dwarf_file *dwarf);

/* The .dwo file `name`, which was written in `folder` and may since have moved with `program`. */
bool open_split_file(struct debug_file *debug, const char *program, const char *folder,
		     const char *name, split_file_test *test, void *context, struct error *err);
