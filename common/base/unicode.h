/* Names from the input are untrusted, and need not be text. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NOT_UTF8 UINT32_MAX

/* Steps over one character, or over one byte that is NOT_UTF8. `**at` is not NUL. */
uint32_t text_next_character(const char **at);
/* False for what would steer a terminal, or reorder the text around it. */
bool character_is_plain(uint32_t code);
