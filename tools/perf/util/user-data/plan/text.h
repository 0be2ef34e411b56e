/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_TEXT_H
#define __PERF_USER_DATA_PLAN_TEXT_H

#include "user-data/plan/object.h"

struct user_data_place;

/* How readily something is taken for a text. */
enum user_data_leaning {
	/* Only a string of the language's own. */
	USER_DATA_LEAN_STRICT,
	/* Also whatever is plainly a pointer and its length. */
	USER_DATA_LEAN_DEFAULT,
	/* The user has written :string, or :slice. */
	USER_DATA_LEAN_STRING,
	USER_DATA_LEAN_SLICE,
};

/* Is @type a char, or any other integer of one byte? */
bool die__is_byte(Dwarf_Die *type);
/* Plain char is text; signed and unsigned char, such as uint8_t, are numbers. */
bool die__is_char(Dwarf_Die *type);

/*
 * If @o is a text with a length, or is a pointer to one whose length is a member next to
 * it, fill in @place but for its size, and return 1. Otherwise 0, or a failure.
 */
int object__text(struct user_data_object *o, enum user_data_leaning leaning,
		 struct user_data_place *place);
/* Would :slice make a text of it? */
bool object__may_be_text(struct user_data_object *o);

#endif /* __PERF_USER_DATA_PLAN_TEXT_H */
