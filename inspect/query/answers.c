#include "inspect/query/query.h"

FILE *answers_begin(struct answers *answers)
{
	if (!answers->stream && !(answers->stream = open_memstream(&answers->text, &answers->size)))
		memory_exhausted();
	rewind(answers->stream);
	return answers->stream;
}

void answers_end(struct answers *answers, type_id type, const struct types_dict *dict,
		 string_id source)
{
	if (fflush(answers->stream) != 0 || ferror(answers->stream))
		memory_exhausted();
	const string_id text =
		string_intern_sized(answers->types->strings, answers->text, answers->size);
	uint32_t *place = map_at(&answers->by_text, text);

	if (!*place) {
		vec_push(&answers->all, {.text = text, .type = type});
		*place = answers->all.count;
	}
	struct answer *answer = &answers->all.items[*place - 1];

	if (dict && dict->name && (dict->parent || answers->types->is_library))
		source = dict->name;
	answer->is_shared |= !source;
	if (source && (!answer->units.count || *vec_last(&answer->units) != source))
		vec_push(&answer->units, source);
}

void answers_free(struct answers *answers)
{
	EACH (answer, &answers->all)
		vec_free(&answer->units);
	vec_free(&answers->all);
	map_free(&answers->by_text);
	if (answers->stream)
		fclose(answers->stream);
	free(answers->text);
}
