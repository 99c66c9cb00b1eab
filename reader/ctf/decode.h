/* Decodes a CTF dictionary of any dialect. */
#pragma once

#include "reader/decoder.h"

bool ctf_decode(struct dictionary *dict, struct name_tape *names, struct error *err);
struct member ctf_member_in_place(const struct dictionary *dict, const struct type *type,
				  uint32_t index);
