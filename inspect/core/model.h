/* An input's types as C would see them: free of the dialect's habits, and of impossible cycles. */
#pragma once

#include "inspect/core/input.h"

struct model {
	const struct input *input;
	struct graph graph; /* the input's ids keep their meaning */
	index_list order;   /* each type after those it cites; a struct's members do not count */
	uint64_t *sizes;
	type_id *resolved; /* through typedefs, qualifiers and tags */
};

enum model_detail {
	MODEL_PLAIN,
	MODEL_ANNOTATED, /* parameters keep their names, and pointers their tags */
	MODEL_PORTABLE,	 /* for any compiler, so without _BitInt */
};

/* Errors do not name the file. Close it even after a failure. */
bool model_open(struct model *model, const struct input *input, enum model_detail detail,
		struct error *err);
/* The same, but in terms that both inputs can express. */
bool model_open_beside(struct model *model, const struct input *input, const struct input *other,
		       struct error *err);
/* Brings the other fields up to date after a change to the graph. */
bool model_refresh(struct model *model, struct error *err);
void model_close(struct model *model);

static inline struct type *model_type(const struct model *model, type_id id)
{
	return graph_type(&model->graph, id);
}

static inline const struct type *model_resolve(const struct model *model, type_id id)
{
	return model_type(model, model->resolved[id]);
}

/* Whether an object can be of this type. */
bool model_is_complete(const struct model *model, type_id id);

/* Names a type in a message: "type 7 (struct s)". The text lasts as long as the strings. */
const char *model_mention(const struct input *input, type_id id);

/* A member's place in its struct or union, in bits. */
struct field {
	uint64_t offset, bits;
	uint64_t room; /* up to the next member, or to the end */
	string_id name;
	type_id type; /* as declared, without the width */
	bool is_bit_field;
	bool is_guess; /* a bit-field whose width the producer lost; it is taken to fill its room */
};

struct field model_field(const struct model *model, const struct type *record, uint32_t index);

/* Sizes come from the file, so this saturates, low enough for a few results to be added. */
static inline uint64_t bits_in(uint64_t bytes)
{
	return MIN(bytes, UINT64_MAX / 32) * 8;
}

static inline bool kind_is_base(uint8_t kind)
{
	return kind == KIND_INTEGER || kind == KIND_FLOAT;
}

/* Whether it has only a name. */
static inline bool type_is_declaration(const struct type *type)
{
	return type->kind == KIND_FORWARD || is_undefined_enum(type);
}

/*
 * By type, whether it has one of the names; a forward counts only for want of a definition. The
 * caller frees the array. NULL if a name matches nothing.
 */
bool *model_select(const struct model *model, const char *const *names, uint32_t count,
		   struct error *err);

static inline bool query_is_glob(const char *query)
{
	return strpbrk(query, "*?[");
}

/* Adds every name that model_type_matches() may take `query` to mean. */
void query_add_names(struct btf_question *question, const char *query);

/* Whether `query`, which may be a glob, is the type's name, with or without its keyword. */
bool model_type_matches(const struct model *model, type_id id, const char *query);
