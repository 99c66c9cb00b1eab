/* Decodes a CTF dictionary of any dialect. */
#pragma once

#include "reader/decoder.h"

bool ctf_decode(struct dictionary *dict, struct intern_trail *names, struct error *err);
