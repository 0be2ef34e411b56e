/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_WRAPPER_H
#define __PERF_USER_DATA_PLAN_WRAPPER_H

#include "user-data/plan/object.h"

struct user_data_enum;

/* Is it of the standard library of C++ or Rust, with a name that starts with @prefix? */
bool object__is_std(struct user_data_object *o, const char *prefix);
/* Is it a pointer that the language follows by itself: a reference, a Box or an Arc? */
bool object__is_borrow(struct user_data_object *o);
/* Enter the one member at any depth that is called @name, or else @other. */
int object__enter_nested(struct user_data_object *o, enum user_data_search how, const char *name,
			 const char *other);

/* These return 1 if they have moved @o, 0 if they do not apply to it, or a failure. */
/* Become what it only holds, which may be a pointer. */
int object__unwrap(struct user_data_object *o);
/* The same, only for what Rust's thread_local! puts around a variable. */
int object__unwrap_local(struct user_data_object *o);
/* Become an element of a vector or a slice. */
int object__element(struct user_data_object *o, u64 index);
/* Become the variant @name of an enum of Rust. */
int object__variant(struct user_data_object *o, const char *name);
/* Become the number that says which variant it is, and add their names to @names. */
int object__discriminant(struct user_data_object *o, struct user_data_enum *names);

/* Like object__load(), but go on past the counts in an Arc or an Rc. */
int object__deref(struct user_data_object *o);

#endif /* __PERF_USER_DATA_PLAN_WRAPPER_H */
