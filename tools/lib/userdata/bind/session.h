/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_SESSION_H
#define __USERDATA_BIND_SESSION_H

#include "bind/binder.h"
#include "resolve/fields.h"
#include "resolve/pids.h"

/**
 * struct userdata_session - see userdata.h
 * @opts: a copy of the caller's options. Once the session is open, the arrays are %NULL.
 * @has_command: the options had a command
 * @family: the processes of the options, then their descendants, or the command
 * @nr_named: how many of those were in the options
 * @requests: what is asked for
 * @fields: what goes into the attr
 * @binder: works out the rest
 * @started: userdata_session__start() has succeeded
 * @watcher: binds processes, from the start to the stop
 * @hold: makes the command wait for that, if it has to
 */
struct userdata_session {
	struct userdata_session_opts	opts;
	bool				has_command;
	struct pids			family;
	unsigned int			nr_named;
	struct requests			requests;
	struct fields			fields;
	struct binder			binder;
	bool				started;
	struct watcher			*watcher;
	struct hold			*hold;
};

#endif /* __USERDATA_BIND_SESSION_H */
