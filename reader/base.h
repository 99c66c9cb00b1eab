/*
 * A module shares about one in twenty of its kernel's types, so the merger gets only those of the
 * base that could matter to it. The module is converted first, which interns every name that it
 *has. Then, for a module with just `struct file *f;`, the selection is:
 *
 *	struct file, and any other type of that name	its name is interned
 *	struct file *, const struct file, ...		unnamed, and built only from selected types
 *	struct inode, struct inode *, ...		a selected type leads to it
 *
 * An unnamed type also needs its members' names to be interned, and an enum is selected if any of
 * its enumerators' is. Whatever is left cannot equal a type of the module, or take a name from one.
 */
#pragma once

#include "reader/reader.h"

/*
 * Makes a unit of those types, in their order, or of all. `ids` gets the dictionary's id for each.
 * The dictionary is no child. It is normalised where it lies, so import its children first.
 */
void base_select(struct dictionary *dict, bool takes_all, struct unit *unit, index_list *ids);
