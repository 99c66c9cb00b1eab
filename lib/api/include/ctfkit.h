/*
 * libctfkit reads C types from CTF, in any dialect, and from BTF; makes them from DWARF; and merges
 * them. Build with `pkg-config --cflags --libs ctfkit`.
 *
 * Errors. A function that can fail returns NULL for success, or an error for the caller to free.
 * After an error, a pointer that it was to set is NULL. The library never prints, exits or installs
 * a signal handler.
 *
 * Ownership. Arguments are borrowed for the call, and none may be NULL unless its comment says so.
 * A `const` pointer that is returned lasts as long as the file, or the error, that it came from.
 *
 * Threads. Any number of threads may use a `const` context, or an opened file and its dictionaries,
 * at once. A function that changes or frees something needs it to itself.
 *
 * Later versions add functions, and values to the enums. They change nothing that is here.
 */
#ifndef CTFKIT_H
#define CTFKIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* That of the library which is running, as "1.2.3". */
const char *ctfkit_version(void);

/* ---- Errors ---- */

typedef struct ctfkit_error ctfkit_error;

enum ctfkit_code {
	CTFKIT_OK = 0,
	CTFKIT_NO_MEMORY = 1,
	CTFKIT_SYSTEM = 2,    /* a file cannot be opened or written */
	CTFKIT_BAD_INPUT = 3, /* damaged, or of a sort that is not supported */
	CTFKIT_BAD_ARGUMENT = 4,
	CTFKIT_NOT_FOUND = 5,  /* no dictionary or symbol has that name */
	CTFKIT_NO_TYPES = 6,   /* a file lacks the CTF, BTF or DWARF that is needed */
	CTFKIT_NO_PARENT = 7,  /* a child's parent is missing, or is another */
	CTFKIT_CANNOT_HOLD = 8 /* the format has no room for something */
};

/* CTFKIT_OK for NULL. */
enum ctfkit_code ctfkit_error_code(const ctfkit_error *error);
/*
 * One sentence in English, from the file inwards: "FILE: PLACE: CAUSE". The wording may change, and
 * it may quote any bytes from the file. Empty for NULL.
 */
const char *ctfkit_error_message(const ctfkit_error *error);
/* Takes NULL too. */
void ctfkit_error_free(ctfkit_error *error);

/* ---- Contexts ---- */

/* Settings. Wherever a `const` one is taken, NULL stands for the defaults. */
typedef struct ctfkit_context ctfkit_context;

/* The caller frees `*context`. */
ctfkit_error *ctfkit_context_new(ctfkit_context **context);
/* Takes NULL too. Files that were opened with it stay usable. */
void ctfkit_context_free(ctfkit_context *context);

/* For converting and merging. The default, 0, is one for each processor. Reading starts none. */
void ctfkit_context_set_threads(ctfkit_context *context, unsigned count);

/*
 * `handler` is told what is wrong but does not stop the work; by default, or with NULL, nothing is.
 * Several threads may call it at once, so long as a file that was opened with the context is open.
 * It borrows the warning, must return, and may call only the ctfkit_error_ functions.
 */
void ctfkit_context_set_warning_handler(ctfkit_context *context,
					void (*handler)(const ctfkit_error *warning, void *data),
					void *data);

/*
 * What to write: "gnu", "freebsd", "netbsd", "illumos" or "btf". With NULL, the default, converting
 * follows the input's system and merging follows the inputs.
 */
ctfkit_error *ctfkit_context_set_format(ctfkit_context *context, const char *name);

/* ---- Files and dictionaries ---- */

typedef struct ctfkit_file ctfkit_file;

/*
 * A set of types and symbols. A file has one, or a parent and children: one for each kernel module,
 * or for each source that disagrees with the rest. A child sees its parent's types as well.
 */
typedef struct ctfkit_dict ctfkit_dict;

/*
 * Opens an ELF file with CTF or BTF, or a raw file, and reads only its index. `parent` is NULL, or
 * the path of the file that it was made against, such as a module's kernel. Both are mapped, and
 * must not be cut short while they are open. The caller closes `*file`.
 *
 * A call that runs out of memory while reading leaves the file usable, and may be tried again.
 */
ctfkit_error *ctfkit_open(const ctfkit_context *context, const char *path, const char *parent,
			  ctfkit_file **file);
/* Its dictionaries and their texts go with it. Takes NULL too. */
void ctfkit_close(ctfkit_file *file);

/* Whether the machine that it describes is. */
bool ctfkit_is_big_endian(const ctfkit_file *file);

size_t ctfkit_dict_count(const ctfkit_file *file);
/* Its name in an archive, or else empty. NULL for an index that is not below the count. */
const char *ctfkit_dict_name(const ctfkit_file *file, size_t index);

/* Decodes and checks a dictionary, the first time that it is asked for. The file owns it. */
ctfkit_error *ctfkit_dict_at(ctfkit_file *file, size_t index, const ctfkit_dict **dict);
/* The same by name, or by a base name that only one has. NULL means the parent, or the only one. */
ctfkit_error *ctfkit_dict_named(ctfkit_file *file, const char *name, const ctfkit_dict **dict);

/* ---- Types ---- */

/*
 * A type of a dictionary or of its parent. It is not the number that the file has for it, and holds
 * only until the file is closed. 0 is no type, or one that the file does not know.
 *
 * But for ctfkit_spell(), nothing below allocates, locks or fails. A question that does not apply,
 * as about a type or an index that does not exist, gets 0, or an empty name.
 */
typedef uint32_t ctfkit_type;

enum ctfkit_kind {
	CTFKIT_UNKNOWN = 0,
	CTFKIT_VOID = 1,
	CTFKIT_INTEGER = 2,
	CTFKIT_FLOAT = 3,
	CTFKIT_POINTER = 4,
	CTFKIT_ARRAY = 5,
	CTFKIT_FUNCTION = 6,
	CTFKIT_STRUCT = 7,
	CTFKIT_UNION = 8,
	CTFKIT_ENUM = 9,
	CTFKIT_FORWARD = 10, /* a struct, union or enum that is only declared */
	CTFKIT_TYPEDEF = 11,
	CTFKIT_CONST = 12,
	CTFKIT_VOLATILE = 13,
	CTFKIT_RESTRICT = 14
};

enum ctfkit_trait {
	CTFKIT_SIGNED = 1, /* an integer; or an enum, whose values are then int64_t */
	CTFKIT_BOOL = 2,
	CTFKIT_COMPLEX = 4,
	CTFKIT_VARIADIC = 8 /* a function whose parameters end in `...` */
};

/*
 * As in "struct tm", "size_t" or "unsigned long", with one blank between words. A child's own
 * definition comes before its parent's, and any definition before a declaration.
 */
ctfkit_type ctfkit_find_type(const ctfkit_dict *dict, const char *name);
/* Walks the dictionary's own types: give 0 for the first, and get 0 after the last. */
ctfkit_type ctfkit_next_type(const ctfkit_dict *dict, ctfkit_type previous);

enum ctfkit_kind ctfkit_type_kind(const ctfkit_dict *dict, ctfkit_type type);
/* A set of enum ctfkit_trait. */
unsigned ctfkit_type_traits(const ctfkit_dict *dict, ctfkit_type type);
/* Without `struct`, `union` or `enum`. */
const char *ctfkit_type_name(const ctfkit_dict *dict, ctfkit_type type);
/* In bytes, as sizeof gives it on the machine described. */
uint64_t ctfkit_type_size(const ctfkit_dict *dict, ctfkit_type type);
/* What a pointer, typedef or qualifier is of; an array's element; a function's result. */
ctfkit_type ctfkit_type_target(const ctfkit_dict *dict, ctfkit_type type);
/* What is under all typedefs and qualifiers. */
ctfkit_type ctfkit_type_resolve(const ctfkit_dict *dict, ctfkit_type type);
/* An array's count of elements. */
uint64_t ctfkit_type_length(const ctfkit_dict *dict, ctfkit_type type);

/*
 * The members of a struct or union, the enumerators of an enum, or the parameters of a function.
 * No type holds itself, and each cycle passes through a pointer and a struct or union.
 */
size_t ctfkit_member_count(const ctfkit_dict *dict, ctfkit_type type);
const char *ctfkit_member_name(const ctfkit_dict *dict, ctfkit_type type, size_t index);
/* For a bit-field, the type that it was declared with, as far as the format keeps that. */
ctfkit_type ctfkit_member_type(const ctfkit_dict *dict, ctfkit_type type, size_t index);
/*
 * In bits. On a big-endian machine, bit 0 is the first byte's most significant. A damaged file may
 * put a member beyond the size of its struct, so check before reading memory by it.
 */
uint64_t ctfkit_member_offset(const ctfkit_dict *dict, ctfkit_type type, size_t index);
/* A bit-field's width; 0 for any other member. */
unsigned ctfkit_member_bits(const ctfkit_dict *dict, ctfkit_type type, size_t index);
uint64_t ctfkit_enumerator_value(const ctfkit_dict *dict, ctfkit_type type, size_t index);

/*
 * Declares `name` in C, as in "int (*name)[4]"; with an empty one, gives just the type. What is too
 * long to read becomes "<...>". The caller gives `*text` to free().
 */
ctfkit_error *ctfkit_spell(const ctfkit_dict *dict, ctfkit_type type, const char *name,
			   char **text);

/* ---- Symbols ---- */

/* The type of a function or a variable, of the dictionary or else of its parent. */
ctfkit_type ctfkit_find_symbol(const ctfkit_dict *dict, const char *name);
/*
 * The dictionary in which ctfkit_find_symbol() finds a global: the parent, or a child if its source
 * disagrees with the others about a type. A static is found only if no global has its name. It is
 * CTFKIT_NOT_FOUND if there is neither, and finding that out decodes every dictionary.
 */
ctfkit_error *ctfkit_locate_symbol(ctfkit_file *file, const char *name, const ctfkit_dict **dict);
/* The dictionary's own, each name once. */
size_t ctfkit_symbol_count(const ctfkit_dict *dict);
const char *ctfkit_symbol_name(const ctfkit_dict *dict, size_t index);

/* ---- Converting and merging ---- */

/*
 * The output appears whole or not at all, and its loaded bytes do not change. A call that fails,
 * even for lack of memory, gives back all that it took.
 */

enum ctfkit_flag {
	CTFKIT_RAW = 1,		     /* write a bare file, not an ELF section */
	CTFKIT_STRICT = 2,	     /* fail rather than warn that something is lost */
	CTFKIT_STRIP_DEBUG = 4,	     /* drop the DWARF */
	CTFKIT_EXCLUDE_FROM_LINK = 8 /* keep an object's section from the linker */
};

/*
 * Writes `input`, with types made from its DWARF, to `output`, which may be the same path. It is an
 * ELF file or a static library. `flags` is a set of enum ctfkit_flag.
 */
ctfkit_error *ctfkit_convert(const ctfkit_context *context, const char *input, const char *output,
			     unsigned flags);

/*
 * Merges the CTF or BTF of ELF files, static libraries and raw files into the linked file `output`,
 * or with CTFKIT_RAW into a new file. With no inputs, merges what a linker left in `output`.
 */
ctfkit_error *ctfkit_merge(const ctfkit_context *context, const char *const *inputs, size_t count,
			   const char *output, unsigned flags);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
