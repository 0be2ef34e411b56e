/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_TEXT_H
#define __USERDATA_RESOLVE_TEXT_H

#include "resolve/object.h"

/* How readily something is taken for a text. */
enum text_mode {
	/* Take only the language's own strings. */
	TEXT_STRICT,
	/* Also take whatever is plainly a pointer and its length. */
	TEXT_DEFAULT,
	/* The user has written :string, or :slice. */
	TEXT_STRING,
	TEXT_SLICE,
};

/* Is @type a char, or any other integer of one byte? */
bool die__is_byte(Dwarf_Die *type);
/* Plain char is text; signed and unsigned char, such as uint8_t, are numbers. */
bool die__is_char(Dwarf_Die *type);

/*
 * If @o is a text with a length, or a pointer whose length is a member next to it, fill in all
 * of @place but its size, and return 1. Otherwise return 0, or a failure.
 */
int object__text(struct object *o, enum text_mode mode, struct place *place);
/* Would :slice make a text of @o? */
bool object__may_be_text(struct object *o);

#endif /* __USERDATA_RESOLVE_TEXT_H */
