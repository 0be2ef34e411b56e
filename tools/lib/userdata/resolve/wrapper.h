/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_WRAPPER_H
#define __USERDATA_RESOLVE_WRAPPER_H

#include "resolve/object.h"

/* Is the type of @o from the standard library of C++ or Rust, and named @prefix...? */
bool object__is_std(struct object *o, const char *prefix);
/* Is @o a pointer that the language follows by itself: a reference, a Box or an Arc? */
bool object__is_borrow(struct object *o);
/* Enter the one member at any depth that is called @name, or else @other. */
int object__enter_nested(struct object *o, enum member_search how, const char *name,
			 const char *other);

/* The next functions return 1 if they have moved @o, 0 if they do not apply, or a failure. */

/* Move to the one thing that @o holds, which may be a pointer. */
int object__unwrap(struct object *o);
/* Do that only for the structure that Rust's thread_local! puts around a variable. */
int object__unwrap_local(struct object *o);
/* Move to an element of a vector or a slice. */
int object__element(struct object *o, u64 index);
/* Move to the variant @name of an enum of Rust. */
int object__variant(struct object *o, const char *name);
/* Move to the tag of such an enum, and add the names of its variants to @names. */
int object__discriminant(struct object *o, struct userdata_enum *names);

/* This is like object__load(), but it goes on past the counts in an Arc or an Rc. */
int object__deref(struct object *o);

#endif /* __USERDATA_RESOLVE_WRAPPER_H */
