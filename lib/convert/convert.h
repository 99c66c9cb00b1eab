/* The driver of a conversion: DWARF -> units -> merger -> writer. */
#pragma once

#include "common/base/word_file.h"
#include "convert/input.h"
#include "lib/run.h"
#include "writer/file/output_file.h"

struct convert_request {
	const struct client *client;
	struct input_options input;
	const char *base;	      /* a file that the output is to be a child of, or NULL */
	const char *const *ancestors; /* of that, as parent_open() takes them */
	bool is_raw;		      /* as the client's settings will say */
	bool use_libdwarf;
	bool takes_compiler_types; /* from a file with no DWARF of C, as after `gcc -gbtf` */
	/* What to do about files that have no C, or C without DWARF: see verdict.c. */
	bool ignore_non_c, force, allow_missing_dwarf, allow_empty;
	struct word_file excused; /* sources that may lack DWARF */
};

/* An ELF file, or each member of a static library. `output` may be `path`. Errors name the file. */
bool convert_path(const struct convert_request *request, const char *path, const char *output,
		  struct team team, struct error *err);

/* Converts a file in place, through its first name, and links its other names to the result. */
bool convert_in_place(const struct convert_request *request, const struct linked_file *file,
		      struct team team, struct error *err);

/*
 * Linux and its modules to one archive. Each operand is the kernel, a module or a folder of them.
 * If `builtin_ranges` is NULL, that file is sought where packages put it.
 */
bool convert_kernel(const struct convert_request *request, const char *const *operands,
		    uint32_t count, const char *builtin_ranges, const char *output,
		    struct team team, struct error *err);
