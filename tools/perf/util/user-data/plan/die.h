/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_DIE_H
#define __PERF_USER_DATA_PLAN_DIE_H

#include <dwarf.h>
#include <stdbool.h>
#include <elfutils/libdw.h>
#include <linux/types.h>

/* Of types within types, which bad DWARF can make a loop of. */
#define USER_DATA_MAX_NESTING	32

/**
 * struct user_data_member - a data member or a base class
 * @name: "" if it has none
 * @type: its type
 * @bits: its offset in bits, counted as on a little-endian machine
 * @width: that of a bit field, or 0
 * @is_base: it is a base class
 * @unplaced: it has no fixed offset, as a virtual base has not
 * @is_embedded: Go promotes its fields to the structure
 * @is_static: it is only declared here, and has nothing but a @name
 */
struct user_data_member {
	const char	*name;
	Dwarf_Die	type;
	u64		bits, width;
	bool		is_base, unplaced, is_embedded, is_static;
};

#define die__for_each_child(parent, child) \
	for (int __end = dwarf_child(parent, child); !__end; __end = dwarf_siblingof(child, child))

bool die__number(Dwarf_Die *die, unsigned int attribute, Dwarf_Word *value);
/* "" if it has none. */
const char *die__name(Dwarf_Die *die);
/* With its namespaces, classes and functions, as the compiler spells them; to free(). */
char *die__scoped_name(Dwarf_Die *die);
/* The same, as user_data_name__tidy() spells it. */
char *die__tidy_name(Dwarf_Die *die);
/* The file that declares it, and the one that was compiled; either can be NULL. */
const char *die__file(Dwarf_Die *die);
const char *die__unit(Dwarf_Die *die);
/* A DW_LANG_*, or -1. */
int die__language(Dwarf_Die *die);

/* Take typedefs and qualifiers off @type, _Atomic included. False if it is void. */
bool die__peel(Dwarf_Die *type);
/* The type of @die, peeled. */
bool die__type(Dwarf_Die *die, Dwarf_Die *type);
/* 0 if it is not known. */
u64 die__size(Dwarf_Die *type);
/* False if @die takes no room in the structure that it is a child of. */
bool die__member(Dwarf_Die *die, struct user_data_member *member);
/* The length of a dimension, 0 if it is open, or -1 if there is none such. */
s64 die__dimension(Dwarf_Die *array, unsigned int index);
/* Two types have the same one if either can be used to read the other. */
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

/* 0 unless it is a base type. */
static inline Dwarf_Word die__encoding(Dwarf_Die *type)
{
	Dwarf_Word encoding = 0;

	if (dwarf_tag(type) == DW_TAG_base_type)
		die__number(type, DW_AT_encoding, &encoding);
	return encoding;
}

#endif /* __PERF_USER_DATA_PLAN_DIE_H */
