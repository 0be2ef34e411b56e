/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_EXPIRY_H
#define __USERDATA_BIND_EXPIRY_H

#include "bind/process.h"
#include "bind/task.h"

struct hashmap;

/* A program is forgotten this long after its last process. */
#define IDLE_TIME	((u64)10 * NSEC_PER_SEC)

/*
 * In these two, each value of @processes starts with a &struct process.
 *
 * Close, unbind and free what no process has needed for a while. Returns when there will be more
 * to do even if nothing happens, or ULLONG_MAX.
 */
u64 binder__expire(struct binder *binder, struct hashmap *processes);
/* Set @is_unused in each layout that no later sample can have. */
void binder__mark_unused(struct binder *binder, struct hashmap *processes);

#endif /* __USERDATA_BIND_EXPIRY_H */
