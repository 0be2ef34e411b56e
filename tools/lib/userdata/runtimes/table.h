/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The rest of the library reaches the runtimes through this header. */
#ifndef __USERDATA_RUNTIMES_TABLE_H
#define __USERDATA_RUNTIMES_TABLE_H

#include "runtimes/runtime.h"

extern const struct runtime runtime__errno, runtime__go, runtime__java, runtime__otel;
extern const struct runtime runtime__php, runtime__postgres, runtime__python, runtime__ruby;

/* All runtimes, and then NULL. */
extern const struct runtime * const runtimes[];

/* Returns the runtime whose preset is all of @expr, or NULL. */
const struct runtime *runtime__find(const struct expression *expr);

/* If @location is a record, give it the names that the process has published for it. */
int runtimes__add_keys(struct location *location, struct program *program);
/* Returns how many such names process @pid has now. Any thread may ask. */
u32 runtimes__count_keys(pid_t pid);

/* Write the presets that have a stack, with a comma and a blank after each. */
void runtimes__scnprintf_stacks(char *buf, size_t size);

#endif /* __USERDATA_RUNTIMES_TABLE_H */
