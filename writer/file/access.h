/* Who may use an output. Nobody gains access, and the umask is obeyed without being asked for. */
#pragma once

#include <sys/stat.h>

#include "common/base/file.h"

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
