/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_HOLD_H
#define __USERDATA_BIND_HOLD_H

#include "bind/watcher.h"

struct hold;

/**
 * enum reach - how far to follow a command
 * @REACH_ITSELF: until it has a child
 * @REACH_FAMILY: into its children, for a while
 * @REACH_PROGRAM: into its children, with no limit on the time to find a chosen program
 */
enum reach {
	REACH_ITSELF,
	REACH_FAMILY,
	REACH_PROGRAM,
};

/*
 * Have @watcher bind @child and its descendants before they get to main(). @child has not
 * executed its command yet. Whatever this misses, or all if it returns NULL, the watcher binds
 * a little later.
 */
struct hold *hold__start(struct watcher *watcher, pid_t child, enum reach reach,
			 const struct userdata_session_opts *opts);
/* @hold may be NULL. */
void hold__stop(struct hold *hold);

#endif /* __USERDATA_BIND_HOLD_H */
