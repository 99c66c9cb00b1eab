/* The files that some paths stand for: each static library is replaced by its members. */
#pragma once

#include "common/base/file.h"
#include "common/base/vec.h"

/* A file, or a member of a static library. */
struct file_source {
	const char *name;	 /* for messages */
	const char *path;	 /* NULL for a member that lies in its library */
	const char *member_name; /* NULL outside a library */
	const struct file *library;
	struct bytes bytes; /* in that library */
};

/* A zeroed one is empty. */
struct source_list {
	VEC(struct file_source) all;
	VEC(struct file *) libraries;
	VEC(char *) texts;
};

static inline struct file_source source_of_path(const char *path)
{
	return (struct file_source){.name = path, .path = path};
}

/* Repeated paths count once. The list borrows them. Free it even after a failure. */
bool sources_list(struct source_list *list, const char *const *paths, uint32_t count,
		  struct error *err);
void sources_free(struct source_list *list);

/* The file's path is the source's name. */
bool source_open(const struct file_source *source, struct file *file, struct error *err);
