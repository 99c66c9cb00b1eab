/* An output that appears whole or not at all: written beside its target, then renamed. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/file.h"

struct output_file {
	const char *path;
	char *target;	 /* `path` with symbolic links followed */
	char *temporary; /* NULL when writing straight to a device or a pipe */
	int fd;
	mode_t mode;
	const struct file *source;
	int source_fd;
	int cause;	       /* the errno of the first failure; later writes do nothing */
	bool is_build_product; /* may be set after opening: see replace_target() */
	uint64_t size;
	struct buffer pending;
	bool is_in_memory; /* all goes to `pending`; such an output is neither opened nor finished
			    */
};

/*
 * An existing target keeps its mode and, as far as we may, its owner and group. A new one takes the
 * mode of `source`, which may be NULL. After success, always call output_finish().
 */
bool output_open(struct output_file *output, const char *path, const struct file *source,
		 struct error *err);

/* Bytes that lie in the source file are copied by the kernel where it can. */
void output_write(struct output_file *output, struct bytes bytes);
void output_pad_to(struct output_file *output, uint64_t offset);

bool output_finish(struct output_file *output, struct error *err);

/* All three steps. */
bool output_save(const char *path, struct bytes bytes, const struct file *source,
		 struct error *err);
