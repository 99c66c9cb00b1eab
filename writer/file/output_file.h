/*
 * The one way in which a file is written. It appears whole or not at all: it is written beside its
 * target, and then renamed.
 */
#pragma once

#include <sys/stat.h>

#include "common/base/buffer.h"
#include "common/base/error.h"
#include "common/base/file.h"
#include "common/base/recovery.h"
#include "common/base/vec.h"

/* ---- content_kind.c ---- */

/* What a file holds, so that a slip such as `ctfdump -u old.so new.so` destroys nothing. */

enum content_kind {
	CONTENT_OTHER,	    /* such as text, or nothing */
	CONTENT_TYPES,	    /* bare CTF or BTF, or a kernel's archive */
	CONTENT_CODE,	    /* ELF or LLVM bitcode */
	CONTENT_DEBUG_DATA, /* a separate debug file */
	CONTENT_CORE,
	CONTENT_LIBRARY,
	CONTENT_COMPRESSED,
};

enum content_kind content_kind_of(struct bytes bytes);

/* Fails if an output of that kind must not take the place of the regular file at `path`. */
bool content_may_replace(enum content_kind kind, const char *path, struct error *err);

/* ---- access.c ---- */

/* Who may use an output. Nobody gains access, and the umask is obeyed without being asked for. */

/* The mode with which to create a new file. A copy takes that of `source`, which may be NULL. */
mode_t access_for_new_file(const struct file *source);

/* For such a copy, once it has been created and before anything is written to it. */
void access_limit_to_source(int fd, const struct file *source);

/*
 * Gives `fd` the owner, mode, ACL and extended attributes of the file at `path`, whose status is
 * `old`. Call it after the last write, which clears set-id bits and capabilities. Errors do not
 * name the file.
 */
bool access_inherit(int fd, const char *path, const struct stat *old, struct error *err);

/* ---- hard_links.c ---- */

/*
 * Operands that name one file. It is changed once, through its first name, and then the other names
 * are linked to the result. Names that were not given keep the old file: it may be a cache's.
 */

struct linked_file {
	struct stat status; /* before the change */
	VEC(const char *) names;
};

/* In the order of their first names, which they borrow. */
typedef VEC(struct linked_file) linked_files;

linked_files hard_links_group(const char *const *paths, uint32_t count);
/* Does nothing if the first name still leads to the old file. */
bool hard_links_restore(const struct linked_file *file, struct error *err);
void hard_links_free(linked_files *files);

/* ---- output_file.c ---- */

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
