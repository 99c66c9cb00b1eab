/*
 * The one way in which a file is written. It appears whole or not at all: it is written beside its
 * target, and then renamed.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/base/recovery.h"
#include "writer/file/content_kind.h"

struct output_request {
	const char *path;
	enum content_kind kind;
	/*
	 * The file that the output is a new version of, or NULL. If `path` names it, it is replaced
	 * only as it was read. Otherwise it lends its mode to a new file.
	 */
	const struct file *source;
	bool is_build_product; /* a build would make it again: see replace_target() */
};

struct output_file {
	struct output_request request;
	char *target;	 /* the path, with symbolic links followed */
	char *temporary; /* NULL when writing straight to a device or a pipe */
	int fd, source_fd;
	bool is_in_place, replaces;
	int cause; /* the errno of the first failure; later writes do nothing */
	uint64_t size;
	struct buffer pending;
	bool is_in_memory; /* all goes to `pending`, and it is neither opened nor finished */
	bool is_renamed;
	struct hold hold;
};

/* Whether writing to `path` would replace `source`, or whatever has its name by now. */
bool output_is_in_place(const char *path, const struct file *source);

/*
 * Fails if the target holds something that this kind of output must not replace. After success,
 * always call output_finish().
 */
bool output_open(struct output_file *output, struct output_request request, struct error *err);

/* Bytes that lie in the source file are copied by the kernel where it can. */
void output_write(struct output_file *output, struct bytes bytes);
void output_pad_to(struct output_file *output, uint64_t offset);

/* An existing target passes on who may use it: see access.h. */
bool output_finish(struct output_file *output, struct error *err);

/* All three steps. */
bool output_save(const char *path, struct bytes bytes, const struct file *source,
		 struct error *err);
