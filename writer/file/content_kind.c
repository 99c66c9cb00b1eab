#include "writer/file/output_file.h"

#include "common/base/inflate.h"
#include "common/elf/ar.h"
#include "common/elf/elf_file.h"
#include "common/format/btf.h"
#include "common/format/ctf.h"

static const char *const descriptions[] = {
	[CONTENT_OTHER] = "text",
	[CONTENT_TYPES] = "bare CTF or BTF",
	[CONTENT_CODE] = "an ELF file",
	[CONTENT_DEBUG_DATA] = "a separate debug file",
	[CONTENT_CORE] = "a core dump",
	[CONTENT_LIBRARY] = "a static library",
	[CONTENT_COMPRESSED] = "a compressed file",
};

static enum content_kind kind_of_elf(struct bytes bytes)
{
	struct elf elf;
	struct error ignored;
	enum content_kind kind = CONTENT_CODE;

	if (elf_parse(&elf, bytes, &ignored))
		kind = elf_is_wrapped_archive(&elf) ? CONTENT_TYPES
		       : elf_is_debug_file(&elf)    ? CONTENT_DEBUG_DATA
						    : CONTENT_CODE;
	elf_close(&elf);
	return kind;
}

enum content_kind content_kind_of(struct bytes bytes)
{
	if (is_core_dump(bytes))
		return CONTENT_CORE;
	if (is_elf(bytes))
		return kind_of_elf(bytes);
	if (is_llvm_bitcode(bytes))
		return CONTENT_CODE;
	if (is_ar(bytes))
		return CONTENT_LIBRARY;
	if (is_ctf(bytes) || is_btf(bytes))
		return CONTENT_TYPES;
	return is_packed(bytes) ? CONTENT_COMPRESSED : CONTENT_OTHER;
}

bool content_may_replace(enum content_kind kind, const char *path, struct error *err)
{
	struct file file;

	if (!file_open(&file, path, err))
		return false;
	const enum content_kind old = content_kind_of(file.bytes);

	file_close(&file);
	/* Every output but text holds types, and may well be a later form of bare ones. */
	return old == kind || old == CONTENT_OTHER ||
	       (old == CONTENT_TYPES && kind != CONTENT_OTHER) ||
	       error_set(err, "%s: is %s, which %s would overwrite", path, descriptions[old],
			 descriptions[kind]);
}
