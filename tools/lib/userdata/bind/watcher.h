/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_WATCHER_H
#define __USERDATA_BIND_WATCHER_H

#include "bind/process.h"
#include "resolve/pids.h"

struct watcher;

/*
 * Bind @pids and their descendants, or with NULL, all processes, and keep doing so in a thread.
 * @binder belongs to the watcher until it is stopped. Returns NULL, with errno, on failure.
 */
struct watcher *watcher__start(struct binder *binder, const struct pids *pids);
/* Free @watcher, which may be NULL. */
void watcher__stop(struct watcher *watcher);

/* Update the process @pid now, from another thread. */
struct progress watcher__update(struct watcher *watcher, pid_t pid, bool relocating);
/* No more such calls will come, so poll @pid like a process that has just started. */
void watcher__hurry(struct watcher *watcher, pid_t pid);

/* Bring the keys of all layouts up to date, and mark the layouts that are no longer bound. */
void watcher__prepare_switch(struct watcher *watcher);
/* Free those of the marked layouts that have not been bound again. */
void watcher__finish_switch(struct watcher *watcher);

#endif /* __USERDATA_BIND_WATCHER_H */
