/*
 * Decoding a kernel's BTF takes far longer than answering a question about one of its types. An
 * excerpt is a small BTF type section that gives the same answer: the records that the question
 * can touch, in their order, renumbered, and without the members that it will not look at. It is
 * decoded like any other, so nothing after it has a second way to work.
 */
#pragma once

#include "common/base/buffer.h"
#include "reader/dictionary.h"

enum btf_topic {
	TOPIC_ANYTHING, /* no excerpt will do */
	TOPIC_LAYOUTS,	/* of the named types */
	TOPIC_USERS,	/* the members that hold the named types, or point to them */
	TOPIC_SIZES,	/* and holes, of every struct and union */
};

struct btf_question {
	enum btf_topic topic;
	VEC(const char *) names; /* of types or enumerators, without keywords; each may be a glob */
};

/* A zeroed one stands for the whole. */
struct btf_excerpt {
	struct buffer types;
	index_list ids;		     /* the file's id of each record, after 0 for void */
	uint32_t whole_member_count; /* how many members the whole would have in a graph */
};

/*
 * `image` is not split. False if it must be decoded whole: so that the decoder can say how it is
 * damaged, or because the meaning of a record depends on all the others.
 */
bool btf_excerpt(struct btf_excerpt *excerpt, const struct dict_image *image,
		 const struct btf_question *question);
void btf_excerpt_free(struct btf_excerpt *excerpt);
