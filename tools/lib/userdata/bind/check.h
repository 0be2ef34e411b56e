/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_CHECK_H
#define __USERDATA_BIND_CHECK_H

#include "bind/binder.h"
#include "resolve/pids.h"

/*
 * Choose the programs that @opts name, and try the requests on them. @family has the
 * processes of @opts, which are its first @nr_named entries, and their descendants.
 */
int check__programs(struct binder *binder, const struct userdata_session_opts *opts,
		    const struct pids *family, unsigned int nr_named, struct userdata_error *error);

#endif /* __USERDATA_BIND_CHECK_H */
