// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file reads what one DIE says, wherever a compiler, LTO or dwz has put the parts of that. */
#include <stdio.h>
#include <bpf/hashmap.h>

#include "resolve/die.h"
#include "resolve/name.h"

#define DW_AT_go_embedded_field	0x2903

bool die__follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *result)
{
	Dwarf_Attribute attr;

	return dwarf_attr(die, attribute, &attr) && dwarf_formref_die(&attr, result);
}

bool die__number(Dwarf_Die *die, unsigned int attribute, Dwarf_Word *value)
{
	Dwarf_Attribute attr;

	return dwarf_attr_integrate(die, attribute, &attr) && !dwarf_formudata(&attr, value);
}

const char *die__name(Dwarf_Die *die)
{
	Dwarf_Die real;

	return dwarf_diename(die) ?:
	       (die__follow(die, DW_AT_signature, &real) ? dwarf_diename(&real) : NULL) ?: "";
}

/* Returns the DIE that stands in the scope where the source declares @die. */
static Dwarf_Die first_declaration(Dwarf_Die die)
{
	for (int i = 0; i < MAX_NESTING; i++) {
		if (!die__follow(&die, DW_AT_specification, &die) &&
		    !die__follow(&die, DW_AT_abstract_origin, &die))
			break;
	}
	return die;
}

/* A DIE has no link to its parent, but it comes after the parent and before its next sibling. */
static bool find_parent(Dwarf_Die *die, Dwarf_Die *parent)
{
	Dwarf_Die child, before;

	if (!dwarf_diecu(die, parent, NULL, NULL))
		return false;

	for (;; *parent = before) {
		before.addr = NULL;
		die__for_each_child(parent, &child) {
			if (child.addr == die->addr)
				return true;
			if (child.addr > die->addr)
				break;
			before = child;
		}
		if (!before.addr)
			return false;
	}
}

char *die__scoped_name(Dwarf_Die *die)
{
	char *name = strdup(die__name(die));
	Dwarf_Die at = first_declaration(*die), parent;

	for (int i = 0; name && i < MAX_NESTING && find_parent(&at, &parent); i++) {
		int tag = dwarf_tag(&parent);
		const char *scope = die__name(&parent);
		char *inner = name;

		at = first_declaration(parent);
		if (tag == DW_TAG_namespace && !*scope)
			scope = "(anonymous namespace)";
		if (!*scope || (tag != DW_TAG_namespace && tag != DW_TAG_subprogram &&
				!die__is_struct(&parent)))
			continue;

		if (asprintf(&name, "%s::%s", scope, inner) < 0)
			name = NULL;
		free(inner);
	}
	return name;
}

char *die__tidy_name(Dwarf_Die *die)
{
	char *name = die__scoped_name(die);

	if (name)
		name__tidy(name);
	return name;
}

/* dwarf_decl_file() is of no use, since it aborts for a split unit. */
const char *die__file(Dwarf_Die *die)
{
	Dwarf_Attribute attr;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (!dwarf_attr_integrate(die, DW_AT_decl_file, &attr) || dwarf_formudata(&attr, &index) ||
	    !dwarf_cu_die(attr.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;

	return dwarf_filesrc(files, index, NULL, NULL);
}

const char *die__unit(Dwarf_Die *die)
{
	Dwarf_Die first = first_declaration(*die), unit;

	return dwarf_diecu(&first, &unit, NULL, NULL) ? dwarf_diename(&unit) : NULL;
}

int die__language(Dwarf_Die *die)
{
	Dwarf_Die unit;

	return dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
}

bool die__peel(Dwarf_Die *type)
{
	if (dwarf_peel_type(type, type))
		return false;

	/* This may be only a stub for a type that has a unit of its own. */
	return !dwarf_hasattr(type, DW_AT_signature) || die__follow(type, DW_AT_signature, type);
}

bool die__type(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attr;

	return dwarf_attr_integrate(die, DW_AT_type, &attr) && dwarf_formref_die(&attr, type) &&
	       die__peel(type);
}

s64 die__dimension(Dwarf_Die *array, unsigned int index)
{
	Dwarf_Die range;
	Dwarf_Word n;

	die__for_each_child(array, &range) {
		if (dwarf_tag(&range) != DW_TAG_subrange_type || index--)
			continue;
		if (die__number(&range, DW_AT_count, &n))
			return n & INT64_MAX;
		return die__number(&range, DW_AT_upper_bound, &n) ? (n + 1) & INT64_MAX : 0;
	}
	return -1;
}

/* dwarf_aggregate_size() needs the language for an array, and a unit of dwz has none. */
u64 die__size(Dwarf_Die *type)
{
	Dwarf_Die element = *type;
	Dwarf_Word size, count = 1;

	for (int i = 0; dwarf_tag(&element) == DW_TAG_array_type; i++) {
		s64 n;

		for (unsigned int d = 0; (n = die__dimension(&element, d)) >= 0; d++)
			count *= n;
		if (i == MAX_NESTING || !die__type(&element, &element))
			return 0;
	}
	return dwarf_aggregate_size(&element, &size) ? 0 : size * count;
}

/* A member of a union need have no offset, and DWARF 2 has an addition in place of a number. */
static bool member_offset(Dwarf_Die *die, Dwarf_Word *bytes)
{
	Dwarf_Attribute attr;
	Dwarf_Op *ops;
	size_t nr;

	if (!dwarf_attr(die, DW_AT_data_member_location, &attr) || !dwarf_formudata(&attr, bytes))
		return true;
	if (dwarf_getlocation(&attr, &ops, &nr) || nr != 1 || ops->atom != DW_OP_plus_uconst)
		return false;

	*bytes = ops->number;
	return true;
}

bool die__member(Dwarf_Die *die, struct die_member *member)
{
	Dwarf_Word bytes = 0, width = 0, from_top, unit;
	int tag = dwarf_tag(die);
	Dwarf_Attribute attr;

	*member = (struct die_member) {
		.name		= die__name(die),
		.is_base	= tag == DW_TAG_inheritance,
		.is_static	= tag == DW_TAG_variable ||
				  (tag == DW_TAG_member && dwarf_hasattr(die, DW_AT_declaration)),
	};
	if ((tag != DW_TAG_member && !member->is_base) || member->is_static ||
	    !die__type(die, &member->type))
		return false;

	if (dwarf_attr(die, DW_AT_go_embedded_field, &attr))
		dwarf_formflag(&attr, &member->is_embedded);

	die__number(die, DW_AT_bit_size, &width);
	member->width = width;
	if (die__number(die, DW_AT_data_bit_offset, &bytes)) {
		member->bits = bytes;
		return true;
	}

	member->unplaced = dwarf_hasattr(die, DW_AT_virtuality) || !member_offset(die, &bytes);
	member->bits = bytes * 8;
	if (width && die__number(die, DW_AT_bit_offset, &from_top)) {
		if (!die__number(die, DW_AT_byte_size, &unit))
			unit = die__size(&member->type);
		member->bits += unit * 8 - from_top - width;
	}
	return true;
}

bool die__next_member(Dwarf_Die *type, Dwarf_Die *child, struct die_member *member)
{
	while (!(child->addr ? dwarf_siblingof(child, child) : dwarf_child(type, child))) {
		if (die__member(child, member))
			return true;
	}
	return false;
}

static u64 mix(u64 digest, u64 number)
{
	return (digest ^ number) * 0x9e3779b97f4a7c15ULL + 1;
}

/* Is @type a class of C++? A unit of dwz has no language, but a C member is never just declared. */
static bool is_class(Dwarf_Die *type)
{
	Dwarf_Die child;

	die__for_each_child(type, &child) {
		if (dwarf_tag(&child) == DW_TAG_subprogram ||
		    dwarf_tag(&child) == DW_TAG_inheritance)
			return true;
	}
	return dwarf_tag(type) == DW_TAG_class_type || dwarf_hasattr(type, DW_AT_declaration);
}

/* A structure goes @by_name behind a pointer, since some units only declare it there. */
static u64 digest_type(Dwarf_Die *type, bool by_name, int depth)
{
	u64 digest = die__is_struct(type) ? str_hash(die__name(type)) : (u64)dwarf_tag(type);
	struct die_member member;
	Dwarf_Die child;
	Dwarf_Word num;

	if (depth++ == MAX_NESTING || (die__is_struct(type) && *die__name(type) && by_name))
		return digest;

	/* C++ may only declare the class of a member too, but has one definition for a name. */
	if (depth > 1 && die__is_struct(type) && *die__name(type) && is_class(type))
		return digest;

	digest = mix(mix(digest, die__size(type)), die__encoding(type));
	if (!die__is_struct(type) && dwarf_tag(type) != DW_TAG_enumeration_type)
		return die__type(type, &child) ?
		       mix(digest, digest_type(&child, by_name || die__is_pointer(type), depth)) :
		       digest;

	die__for_each_child(type, &child) {
		if (dwarf_tag(&child) == DW_TAG_enumerator &&
		    die__number(&child, DW_AT_const_value, &num))
			digest = mix(mix(digest, str_hash(die__name(&child))), num);

		if (!die__member(&child, &member) || dwarf_hasattr(&child, DW_AT_artificial))
			continue;

		digest = mix(mix(mix(digest, str_hash(member.name)), member.bits), member.width);
		digest = mix(digest, digest_type(&member.type, false, depth));
	}
	return digest;
}

u64 die__digest(Dwarf_Die *type)
{
	return digest_type(type, false, 0);
}
