/*
 * One thread's memory of the order in which names came. Units made from the same headers
 * repeat long runs of names, so the next name is guessed, and one comparison takes the place of a
 * search of the pool. Unlike an `intern_trail`, a tape keeps its place through a name that many
 * structs have, such as `flags`, and it is read in order, which suits the processor's cache.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/base/string_pool.h"

struct taped_name {
	string_id id;
	uint32_t offset, size; /* in `texts`, with the NUL */
	uint32_t detour;       /* the second guess: the last place to follow it out of order */
};

/* A zeroed one is empty. It serves one pool of strings. */
struct name_tape {
	VEC(struct taped_name) names; /* the empty one, then runs that begin with a new one */
	struct buffer texts;
	index_list first_places; /* by id; 0 if it is new */
	uint32_t last;		 /* the place of the last name */
	bool is_recording;	 /* from a new name until a guess is right */
};

void name_tape_free(struct name_tape *tape);

/* The next two are parts of name_tape_intern(). */
string_id name_tape_seek(struct name_tape *tape, const struct strings *strings, const char *text,
			 size_t room);

static inline bool name_tape_take(struct name_tape *tape, uint32_t place, const char *text,
				  size_t room)
{
	if (place >= tape->names.count)
		return false;
	const struct taped_name *name = &tape->names.items[place];

	if (name->size > room || memcmp(tape->texts.data + name->offset, text, name->size) != 0)
		return false;
	tape->last = place;
	tape->is_recording = false;
	return true;
}

/* As string_intern(). `room` bytes can be read at `text`. `tape` may be NULL. */
static inline string_id name_tape_intern(struct name_tape *tape, const struct strings *strings,
					 const char *text, size_t room)
{
	if (!tape)
		return string_intern(strings, text);
	return name_tape_take(tape, tape->last + 1, text, room)
		       ? tape->names.items[tape->last].id
		       : name_tape_seek(tape, strings, text, room);
}
