/* BTF's declaration tags. They belong to no type's structure, so the model leaves them out. */
#pragma once

#include "inspect/core/input.h"

struct decl_tag {
	type_id type;	  /* its target in the input's graph, or else none */
	string_id symbol; /* its target otherwise */
	enum symbol_kind kind;
	uint32_t dict;
	string_id phrase; /* "'rcu' on member next of struct node"; not yet escaped */
};

typedef VEC(struct decl_tag) tag_list;

/* The caller frees the list. */
tag_list tags_list(const struct input *input);
