/*
 * Most of illumos's kernel sees a `struct cpu` that lacks its last member, `struct machcpu cpu_m`.
 * The Sun family's tools put it back for debuggers, past the end of the struct, whose size stays.
 */
#pragma once

#include "common/model/layout.h"

/* Gives `cpu_m` to a `struct cpu` that has the marks of that kernel's. */
void machcpu_append(struct graph *graph, const struct strings *strings, uint8_t pointer_size);

/* The member that was appended to `record`, or NULL. */
const struct member *machcpu_member(const struct graph *graph, const struct strings *strings,
				    const struct type *record);

/* Takes the root bit from a forward that such a member holds, as those tools do. */
void machcpu_hide_forward(const struct graph *graph, const struct strings *strings);
