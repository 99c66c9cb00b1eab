/*
 * The rules of Linux's BTF verifier. Its first pass looks at one record at a time, and is all that
 * the kernel's own BTF and its modules' get. What a program loads also gets the second, which
 * follows references.
 */
#pragma once

#include "inspect/check/check.h"
#include "reader/btf/records.h"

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
