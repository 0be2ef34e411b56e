/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TYPES_H
#define TYPES_H

/* For a static variable that the optimizer is to leave as it is. */
#define KEPT __attribute__((used))

extern struct hidden *hidden;
/* A program gets a copy of this, which the C library then uses by another name. */
extern char **environ;

void other(void);
void set_one(void);
void set_two(void);

#endif
