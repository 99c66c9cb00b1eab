/*
 * Validates a file. An error breaks the format, or makes its usual readers refuse or misread the
 * file. A warning is something that real producers write and some reader trips over.
 */
#pragma once

#include "inspect/core/json.h"
#include "reader/btf/records.h"
#include "reader/types.h"

/* ---- check.c ---- */

/*
 * Reads the file and reports its faults: to `json_out`, or if that is NULL to `faults`. False if
 * there is an error, or a warning when `strict`.
 */
bool check_file(const struct types_request *request, const struct strings *strings, bool strict,
		FILE *json_out, const struct warning_sink *faults);

/* The rest is shared by the files that hold the rules. */

enum severity { SEVERITY_WARNING, SEVERITY_ERROR, SEVERITY_COUNT };

struct checker {
	const struct types *types;
	const struct types *settled;   /* NULL if the types have an impossible cycle */
	const struct types_dict *dict; /* the one being checked, or NULL */
	const char *path;	       /* of the file or the library member being checked */
	const struct warning_sink *faults;
	struct json *json; /* NULL for text */
	uint64_t counts[SEVERITY_COUNT];
	struct map names; /* scratch */
};

void check_report(struct checker *checker, enum severity severity, const char *rule,
		  const char *format, ...) PRINTF_LIKE(4, 5);

#define check_error(checker, ...) check_report(checker, SEVERITY_ERROR, __VA_ARGS__)
#define check_warning(checker, ...) check_report(checker, SEVERITY_WARNING, __VA_ARGS__)

static inline bool check_is_for_libctf(const struct checker *checker)
{
	return checker->dict->read->image->ctf->is_for_libctf;
}

/* The ELF section and the archive. */
void check_container(struct checker *checker, const struct opened_file *container);
/* The current dictionary: everything but its types, and then those. */
void check_sections(struct checker *checker);
void check_types(struct checker *checker);

/*
 * The rules of Linux's BTF verifier. Its first pass looks at one record at a time, and is all that
 * the kernel's own BTF and its modules' get. What a program loads also gets the second, which
 * follows references.
 */

void check_btf_records(struct checker *checker);
void check_btf_references(struct checker *checker);

/* "type 7 (STRUCT s)". The text lasts as long as the strings. */
const char *check_btf_mention(const struct checker *checker, const struct btf_record *record);
/* Whether the string at that offset is one that the kernel takes for an identifier. */
bool check_btf_name(const struct checker *checker, uint32_t offset);
/* Of a fault in sections or linkage, which libbpf mends as it loads a BPF object. */
enum severity check_btf_unlinked(const struct checker *checker);

#define BTF_FAULT(checker, severity, record, rule, format, ...)                                    \
	check_report(checker, severity, rule, "%s: " format, check_btf_mention(checker, record),   \
		     ##__VA_ARGS__)
#define BTF_ERROR(checker, ...) BTF_FAULT(checker, SEVERITY_ERROR, __VA_ARGS__)

/* What stands for its target: a typedef, a qualifier or a type tag. */
static inline bool btf_is_modifier(enum btf_kind kind)
{
	return (kind >= BTF_TYPEDEF && kind <= BTF_RESTRICT) || kind == BTF_TYPE_TAG;
}
