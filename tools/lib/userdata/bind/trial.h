/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_TRIAL_H
#define __USERDATA_BIND_TRIAL_H

#include "bind/binder.h"

/*
 * Execute @path with @argv, and tell the diagnosis of @binder what the program has once it is
 * linked. It is no failure if the program does not get that far.
 */
int trial__run(struct binder *binder, const char *path, const char * const *argv,
	       struct userdata_error *error);

#endif /* __USERDATA_BIND_TRIAL_H */
