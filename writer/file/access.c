#include "writer/file/output_file.h"

#include <errno.h>
#include <unistd.h>
#if HAVE_FREMOVEXATTR
#include <sys/xattr.h>
#endif
#if HAVE_ACL_SET_FD_NP
#include <sys/acl.h>
#endif

static bool cannot_keep(const char *what, struct error *err)
{
	return error_raise(err, ERROR_SYSTEM, "cannot be replaced without losing its %s: %s", what,
			   strerror(errno));
}

#if HAVE_FREMOVEXATTR

/* Linux keeps an ACL as an attribute, and allows no value or list of names a larger size. */
#define ACL_ATTRIBUTE "system.posix_acl_access"
enum { MAX_ATTRIBUTE_SIZE = 1 << 16 };

/* The new file may have the value already, as a security label that we would not be let set. */
static bool copy_attribute(int fd, const char *path, const char *name, struct error *err)
{
	SCOPED char *value = memory_resize(NULL, 2, MAX_ATTRIBUTE_SIZE);
	char *present = value + MAX_ATTRIBUTE_SIZE;
	const ssize_t size = getxattr(path, name, value, MAX_ATTRIBUTE_SIZE);

	if (size >= 0 && fgetxattr(fd, name, present, MAX_ATTRIBUTE_SIZE) == size &&
	    memcmp(value, present, (size_t)size) == 0)
		return true;
	return (size >= 0 && fsetxattr(fd, name, value, (size_t)size, 0) == 0) ||
	       cannot_keep(name, err);
}

static bool has_acl_attribute(const char *path)
{
	return getxattr(path, ACL_ATTRIBUTE, NULL, 0) > 0;
}

static bool copy_attributes(int fd, const char *path, struct error *err)
{
	ssize_t size = listxattr(path, NULL, 0);
	SCOPED char *names = size > 0 ? memory_resize(NULL, 1, MAX_ATTRIBUTE_SIZE) : NULL;
	bool lists_acl = false;

	if (names)
		size = listxattr(path, names, MAX_ATTRIBUTE_SIZE);
	if (size < 0)
		return errno == ENOTSUP || errno == ENOSYS || cannot_keep("attributes", err);
	for (const char *name = names; name && name < names + size; name += strlen(name) + 1) {
		/* These two vouch for the old content, and would condemn the new. */
		if (strcmp(name, "security.ima") == 0 || strcmp(name, "security.evm") == 0)
			continue;
		if (strcmp(name, ACL_ATTRIBUTE) == 0)
			lists_acl = true;
		else if (!copy_attribute(fd, path, name, err))
			return false;
	}
	/* It comes last, as it may take away our right to set the others. */
	if (lists_acl)
		return copy_attribute(fd, path, ACL_ATTRIBUTE, err);
	/* The folder's default ACL has given the new file one that the old file lacks. */
	return fgetxattr(fd, ACL_ATTRIBUTE, NULL, 0) <= 0 || fremovexattr(fd, ACL_ATTRIBUTE) == 0 ||
	       cannot_keep("permissions", err);
}

#else
#define has_acl_attribute(path) false
#define copy_attributes(fd, path, err) true
#endif

#if HAVE_ACL_SET_FD_NP

/* A BSD's file system has ACLs of one of the two kinds, or none. */
static acl_t read_acl(const char *path, acl_type_t *kind)
{
	acl_t acl = acl_get_file(path, *kind = ACL_TYPE_NFS4);

	return acl ? acl : acl_get_file(path, *kind = ACL_TYPE_ACCESS);
}

static bool has_bsd_acl(const char *path)
{
	acl_type_t kind;
	acl_t acl = read_acl(path, &kind);
	int is_trivial = true;

	if (acl) {
		acl_is_trivial_np(acl, &is_trivial);
		acl_free(acl);
	}
	return !is_trivial;
}

static bool copy_bsd_acl(int fd, const char *path, struct error *err)
{
	acl_type_t kind;
	acl_t acl = read_acl(path, &kind);
	const bool ok = !acl || acl_set_fd_np(fd, acl, kind) == 0 || cannot_keep("ACL", err);

	if (acl)
		acl_free(acl);
	return ok;
}

#else
#define has_bsd_acl(path) false
#define copy_bsd_acl(fd, path, err) true
#endif

static bool has_acl(const char *path)
{
	return has_acl_attribute(path) || has_bsd_acl(path);
}

/*
 * In another group, some users go from "group" to "others" and some the opposite way. So both get
 * only what both had: rwxr-x--x becomes rwx--x--x.
 */
static mode_t mode_for_other_group(mode_t mode)
{
	const mode_t shared = (mode >> 3) & mode & S_IRWXO;

	return (mode_t)((mode & ~(mode_t)(S_ISGID | S_IRWXG | S_IRWXO)) | shared << 3 | shared);
}

mode_t access_for_new_file(const struct file *source)
{
	if (!source)
		return 0666;
	/* With an ACL, the mode does not tell who is shut out. */
	return source->status.st_mode & (has_acl(source->path) ? S_IRWXU : 0777);
}

void access_limit_to_source(int fd, const struct file *source)
{
	struct stat status;

	if (source && fstat(fd, &status) == 0 && status.st_gid != source->status.st_gid)
		fchmod(fd, status.st_mode & mode_for_other_group(source->status.st_mode & 0777));
}

bool access_inherit(int fd, const char *path, const struct stat *old, struct error *err)
{
	mode_t mode = old->st_mode & 07777;

	if (fchown(fd, old->st_uid, old->st_gid) != 0) {
		struct stat status;

		if (fchown(fd, (uid_t)-1, old->st_gid) != 0 && has_acl(path))
			return error_raise(err, ERROR_SYSTEM,
					   "has an ACL, and its group cannot be kept");
		if (fstat(fd, &status) != 0)
			return cannot_keep("owner", err);
		if (status.st_uid != old->st_uid)
			mode &= ~(mode_t)S_ISUID;
		if (status.st_gid != old->st_gid)
			mode = mode_for_other_group(mode);
	}
	if (!copy_attributes(fd, path, err))
		return false;
	/* Some file systems have no modes. On a BSD, setting the mode would undo the ACL. */
	if (fchmod(fd, mode) != 0 && errno != EPERM && errno != ENOTSUP)
		return cannot_keep("mode", err);
	return copy_bsd_acl(fd, path, err);
}
