/* The DW_ constants, from libdwarf, whose headers lie in a folder of their own on some systems. */
#pragma once

#if LIBDWARF_IN_FOLDER
#include <libdwarf/dwarf.h>
#else
#include <dwarf.h>
#endif

/* Newer than the oldest libdwarf that we support. */
enum {
	LANGUAGE_C17 = 0x2c,
	LANGUAGE_C23 = 0x3e,
	AT_LANGUAGE_NAME = 0x90,
	LANGUAGE_NAME_C = 3,
	FORM_LLVM_ADDRX_OFFSET = 0x2001,
};
