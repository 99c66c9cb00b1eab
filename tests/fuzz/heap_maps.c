/* Puts mapped files in the heap, since AddressSanitizer sees no read past the end of a mapping. */
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/memory.h"

/* These two are renamed by the build. */
void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	void *bytes = memory_resize(NULL, size, 1);

	(void)address;
	(void)protection;
	(void)flags;
	if (pread(fd, bytes, size, offset) == (ssize_t)size)
		return bytes;
	free(bytes);
	return MAP_FAILED;
}

int munmap(void *address, size_t size)
{
	(void)size;
	free(address);
	return 0;
}
