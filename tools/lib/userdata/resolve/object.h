/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_OBJECT_H
#define __USERDATA_RESOLVE_OBJECT_H

#include "resolve/chain.h"
#include "resolve/program.h"
#include "resolve/types.h"
#include "resolve/variable.h"

/* A member that a search has found. Its offset counts from the object that was searched. */
struct spot {
	struct die_member	member;
	/*
	 * These are the structure that has the member directly, and the offset in that
	 * structure.
	 */
	Dwarf_Die		parent;
	u64			in_parent;
};

/**
 * struct object - the thing in the program that an expression has come to so far
 * @program: takes the error
 * @found: the variable that the expression starts at
 * @pos: the part of the expression to blame for an error
 * @dwarf: has @type
 * @chain: leads to the object, once @offset is added
 * @storage: the pieces of the variable, until a pointer is followed, and then %NULL. While it is
 *	set, @chain leads only to what the addresses of the pieces are relative to.
 * @offset: the offset from the end of @chain, or with @storage, in the variable
 * @type: its type, peeled
 * @stars: how many pointers a cast has put before @type
 * @adjust: what that cast adds to the pointer
 * @names: the enumeration that the object has been cast to, if its addr is set
 * @indexed: if @type is an array, how many of its dimensions are used up
 * @unit: for a bit field, how many bytes to read
 * @bit_offset: as in &struct location
 * @bit_size: as in &struct location
 * @spot: which member the object is; or else the name in @spot is %NULL
 *
 * An object can be copied. The functions that take one fail with an &enum userdata_error_kind.
 */
struct object {
	struct program			*program;
	const struct found		*found;
	int				pos;
	struct debug_info		*dwarf;
	struct chain			chain;
	const struct storage		*storage;
	u64				offset;
	Dwarf_Die			type;
	unsigned int			stars;
	u64				adjust;
	Dwarf_Die			names;
	unsigned int			indexed;
	u8				unit, bit_offset, bit_size;
	struct spot			spot;
};

#define object__fail(o, ...)	program__refuse_at((o)->program, (o)->pos, __VA_ARGS__)

static inline bool object__is_pointer(struct object *o)
{
	return o->stars || die__is_pointer(&o->type);
}

static inline bool object__is_struct(struct object *o)
{
	return !o->stars && die__is_struct(&o->type);
}

static inline bool object__is_array(struct object *o)
{
	return !o->stars && dwarf_tag(&o->type) == DW_TAG_array_type;
}

/* Returns 0 if the size is not known. */
u64 object__size(struct object *o);
/* Returns the piece of the variable that has the @size bytes at @offset in @o, or NULL. */
const struct storage_piece *object__piece(struct object *o, u64 offset, u64 size);
/* Get the path to those bytes. */
int object__reach(struct object *o, u64 offset, u64 size, struct path *path);

/* If the type of @o is a structure that is only declared, find its definition. */
int object__complete(struct object *o);
/* Give @o another @type, and move it on by @offset. */
void object__retype(struct object *o, Dwarf_Die *type, u64 offset);
/* Move from the pointer @o to what it points to. */
int object__load(struct object *o);
/* Move on to element number @index of an array whose first element is @o. */
int object__advance(struct object *o, u64 index);
int object__enter(struct object *o, const struct spot *spot);

/* Let the value count only while @tag, less any @minus, is @first or up to @span more. */
int object__require(struct object *o, struct object *tag,
		    struct object *minus, u64 first, u64 span);

enum member_search {
	/* Search as C++ does, which is also in anonymous members and in bases. */
	SEARCH_MEMBER,
	/* Search inside all other members too. */
	SEARCH_NESTED,
	/* Do that, and take only a pointer to data. */
	SEARCH_POINTER,
	/* Search for a base class. */
	SEARCH_BASE,
};

/* Returns how many members are called @name. @near, unless it is NULL, gets similar names. */
unsigned int object__search(struct object *o, enum member_search how, const char *name,
			    struct spot *spot, struct near_names *near);

#endif /* __USERDATA_RESOLVE_OBJECT_H */
