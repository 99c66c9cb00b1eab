#include "common/base/name_tape.h"

/* A kernel's types need under a megabyte. A full tape is still played. */
enum { MAX_TEXT_SIZE = 1 << 22 };

static void record_new(struct name_tape *tape, const struct strings *strings, string_id id)
{
	const uint32_t size = string_length(strings, id) + 1;

	vec_push(&tape->names, {.id = id, .offset = (uint32_t)tape->texts.size, .size = size});
	buffer_append(&tape->texts, string_text(strings, id), size);
}

/* Returns the name's first place, or 0 if it has none. */
static uint32_t record(struct name_tape *tape, const struct strings *strings, string_id id)
{
	vec_extend(&tape->first_places, (size_t)id + 1);
	uint32_t *first = &tape->first_places.items[id];

	if (tape->texts.size > MAX_TEXT_SIZE)
		return *first;
	if (!*first) {
		*first = tape->names.count;
		tape->is_recording = true;
		record_new(tape, strings, id);
	} else if (tape->is_recording) {
		vec_push(&tape->names, tape->names.items[*first]);
	}
	return *first;
}

string_id name_tape_seek(struct name_tape *tape, const struct strings *strings, const char *text,
			 size_t room)
{
	const uint32_t from = tape->last;

	if (!tape->names.count)
		record_new(tape, strings, NO_NAME);
	if (name_tape_take(tape, tape->names.items[from].detour, text, room))
		return tape->names.items[tape->last].id;
	const string_id id = string_intern(strings, text);

	tape->last = record(tape, strings, id);
	tape->names.items[from].detour = tape->last;
	return id;
}

void name_tape_free(struct name_tape *tape)
{
	vec_free(&tape->names);
	vec_free(&tape->first_places);
	buffer_free(&tape->texts);
}
