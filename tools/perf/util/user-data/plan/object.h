/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_OBJECT_H
#define __PERF_USER_DATA_PLAN_OBJECT_H

#include "user-data/plan/die.h"
#include "user-data/plan/lookup.h"
#include "user-data/program/chain.h"
#include "user-data/program/target.h"

/* A member as a search has found it, with its offset from where that began. */
struct user_data_spot {
	struct user_data_member	member;
	/* The structure that has it directly, and its offset in that. */
	Dwarf_Die		parent;
	u64			in_parent;
};

/**
 * struct user_data_object - something in the program, on the way along an expression
 * @target: takes the error
 * @found: the variable that the way began at
 * @pos: the part of the expression to blame
 * @dwarf: has @type
 * @chain: with @offset, leads to it; see @location
 * @location: until a pointer is followed, @offset is one in the variable that this is
 *	of, and @chain leads to what the addresses of its pieces are relative to
 * @offset: see above
 * @type: its type, peeled
 * @stars: how many pointers a cast has put before that
 * @adjust: what that cast adds to the pointer
 * @names: the enumeration that it has been cast to, if its addr is set
 * @indexed: how many of the dimensions of @type, an array, are used up
 * @unit: for a bit field, how many bytes to read
 * @bit_offset: as in &struct user_data_value
 * @bit_size: as in &struct user_data_value
 * @spot: if it is a member, which; otherwise its name is %NULL
 *
 * It can be copied. Functions that take one return an &enum user_data_failure.
 */
struct user_data_object {
	struct user_data_target		*target;
	const struct user_data_found	*found;
	int				pos;
	struct user_data_dwarf		*dwarf;
	struct user_data_chain		chain;
	const struct user_data_location	*location;
	u64				offset;
	Dwarf_Die			type;
	unsigned int			stars;
	u64				adjust;
	Dwarf_Die			names;
	unsigned int			indexed;
	u8				unit, bit_offset, bit_size;
	struct user_data_spot		spot;
};

#define object__fail(o, ...) \
	user_data_error__set(&(o)->target->error, USER_DATA_REFUSED, (o)->pos, __VA_ARGS__)

static inline bool object__is_pointer(struct user_data_object *o)
{
	return o->stars || die__is_pointer(&o->type);
}

static inline bool object__is_struct(struct user_data_object *o)
{
	return !o->stars && die__is_struct(&o->type);
}

static inline bool object__is_array(struct user_data_object *o)
{
	return !o->stars && dwarf_tag(&o->type) == DW_TAG_array_type;
}

/* 0 if it is not known. */
u64 object__size(struct user_data_object *o);
/* The piece of its variable that has @size bytes at @offset in it, or NULL. */
const struct user_data_piece *object__piece(struct user_data_object *o, u64 offset, u64 size);
/* The way to those bytes. */
int object__reach(struct user_data_object *o, u64 offset, u64 size, struct user_data_path *path);

/* Make a structure that is only declared the one that is defined. */
int object__complete(struct user_data_object *o);
/* Become something of the same place, or one that is @offset further. */
void object__retype(struct user_data_object *o, Dwarf_Die *type, u64 offset);
/* Become what it points to. */
int object__load(struct user_data_object *o);
int object__enter(struct user_data_object *o, const struct user_data_spot *spot);

/* The value counts only while @tag, less any @minus, is @first or up to @span more. */
int object__require(struct user_data_object *o, struct user_data_object *tag,
		    struct user_data_object *minus, u64 first, u64 span);

enum user_data_search {
	/* As C++ does: also in its anonymous members and its bases. */
	USER_DATA_SEARCH_MEMBER,
	/* The same, and in its other members. */
	USER_DATA_SEARCH_NESTED,
	/* The same, for a pointer to data. */
	USER_DATA_SEARCH_POINTER,
	/* For a base class. */
	USER_DATA_SEARCH_BASE,
};

/* Returns how many are called @name. @near, unless it is NULL, gets those that nearly are. */
unsigned int object__search(struct user_data_object *o, enum user_data_search how, const char *name,
			    struct user_data_spot *spot, struct user_data_names *near);

#endif /* __PERF_USER_DATA_PLAN_OBJECT_H */
