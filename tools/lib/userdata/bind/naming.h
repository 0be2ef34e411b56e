/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_NAMING_H
#define __USERDATA_BIND_NAMING_H

#include "bind/request.h"

/* Parse the expressions of @opts and name their values. @requests needs __exit() in any case. */
int requests__init(struct requests *requests, const struct userdata_session_opts *opts,
		   struct userdata_error *error);
void requests__exit(struct requests *requests);

#endif /* __USERDATA_BIND_NAMING_H */
