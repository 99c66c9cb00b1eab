/*
 * The ledger: an account of a file's symbols, and of the C definitions that have an address, in
 * which each falls in exactly one class. Matching the two by rules will one day meet a compiler
 * that fits none of them, and this is where that shows.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

enum symbol_class {
	SYMBOL_TYPED,
	SYMBOL_GENERATED, /* a clone, a part, a function's own static, or compiler's bookkeeping */
	SYMBOL_INDIRECT,  /* an IFUNC that neither a declaration nor its resolver describes */
	SYMBOL_FOREIGN,	  /* assembler, another language, the linker's, or without debug data */
	SYMBOL_SLOTLESS,  /* of a sort that the format never lists */
	SYMBOL_LOST,
	SYMBOL_CLASS_COUNT
};

enum definition_class {
	DEFINITION_BOUND,
	DEFINITION_REMADE,    /* the compiler changed it, and its symbol is SYMBOL_GENERATED */
	DEFINITION_DISCARDED, /* by the linker */
	DEFINITION_UNNAMED,   /* overridden, or its symbol was stripped or never written */
	DEFINITION_LOST,
	DEFINITION_CLASS_COUNT
};

/* The totals are counted apart from the classes, which must add up to them. */
struct ledger {
	uint32_t symbol_total, definition_total;
	_Atomic uint32_t symbols[SYMBOL_CLASS_COUNT];
	uint32_t definitions[DEFINITION_CLASS_COUNT];
};

/* For a symbol that was given a type, and for which the output then has no room. */
static inline void ledger_withdraw(struct ledger *ledger, enum symbol_class class)
{
	ledger->symbols[SYMBOL_TYPED]--;
	ledger->symbols[class]++;
}
