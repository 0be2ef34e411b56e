/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_DIE_H
#define __USERDATA_RESOLVE_DIE_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "decode/util.h"

/* Bad DWARF can nest types in a loop. */
#define MAX_NESTING		32

/**
 * struct die_member - a data member or a base class
 * @name: its name, or ""
 * @type: its type
 * @bits: its offset in bits, counted as on a little-endian machine
 * @width: the width of a bit field, or 0
 * @is_base: it is a base class
 * @unplaced: it has no fixed offset, as is the case in a virtual base
 * @is_embedded: Go promotes its fields to the structure
 * @is_static: it is only declared here, and has nothing but a @name
 */
struct die_member {
	const char	*name;
	Dwarf_Die	type;
	u64		bits, width;
	bool		is_base, unplaced, is_embedded, is_static;
};

#define die__for_each_child(parent, child) \
	for (int __end = dwarf_child(parent, child); !__end; __end = dwarf_siblingof(child, child))

/* Go through the members and the bases that take room in @type. */
#define die__for_each_member(type, member) \
	for (Dwarf_Die __child = { }; die__next_member(type, &__child, member);)

bool die__next_member(Dwarf_Die *type, Dwarf_Die *child, struct die_member *member);
/* Get the DIE that an attribute of @die refers to. */
bool die__follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *result);
bool die__number(Dwarf_Die *die, unsigned int attribute, Dwarf_Word *value);
/* Returns "" if @die has no name. */
const char *die__name(Dwarf_Die *die);
/* Returns the name with its namespaces, classes and functions, to free(). */
char *die__scoped_name(Dwarf_Die *die);
/* This is the same in the spelling of name__tidy(), rather than that of the compiler. */
char *die__tidy_name(Dwarf_Die *die);
/* These return the file that declares @die, and the file that was compiled; or NULL. */
const char *die__file(Dwarf_Die *die);
const char *die__unit(Dwarf_Die *die);
/* Returns a DW_LANG_*, or -1. */
int die__language(Dwarf_Die *die);

/* Take typedefs and qualifiers off @type, _Atomic included. Returns false for void. */
bool die__peel(Dwarf_Die *type);
/* Get the type of @die, and peel it. */
bool die__type(Dwarf_Die *die, Dwarf_Die *type);
/* Returns 0 if the size is not known. */
u64 die__size(Dwarf_Die *type);
/* Returns false if @die takes no room in the structure that it is a child of. */
bool die__member(Dwarf_Die *die, struct die_member *member);
/* Returns the length of a dimension, 0 if it is open, or -1 if there is no such dimension. */
s64 die__dimension(Dwarf_Die *array, unsigned int index);
/* Two types have the same digest if either can be used to read the other. */
u64 die__digest(Dwarf_Die *type);

static inline bool die__is_struct(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static inline bool die__is_reference(Dwarf_Die *type)
{
	return dwarf_tag(type) == DW_TAG_reference_type ||
	       dwarf_tag(type) == DW_TAG_rvalue_reference_type;
}

static inline bool die__is_pointer(Dwarf_Die *type)
{
	return dwarf_tag(type) == DW_TAG_pointer_type || die__is_reference(type);
}

/* A unit of dwz has no language. */
static inline bool die__may_be_rust(Dwarf_Die *die)
{
	return die__language(die) == DW_LANG_Rust || die__language(die) < 0;
}

/* Returns 0 unless @type is a base type. */
static inline Dwarf_Word die__encoding(Dwarf_Die *type)
{
	Dwarf_Word encoding = 0;

	if (dwarf_tag(type) == DW_TAG_base_type)
		die__number(type, DW_AT_encoding, &encoding);
	return encoding;
}

#endif /* __USERDATA_RESOLVE_DIE_H */
