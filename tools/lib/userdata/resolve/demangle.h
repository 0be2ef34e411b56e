/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_DEMANGLE_H
#define __USERDATA_RESOLVE_DEMANGLE_H

/* Returns the name in the source that the mangled @symbol stands for, to free(), or NULL. */
typedef char *(*demangle_fn)(const char *symbol);

/* This is such a function. It asks @fallback, unless that is NULL, about what it cannot read. */
char *demangle(const char *symbol, demangle_fn fallback);

#endif /* __USERDATA_RESOLVE_DEMANGLE_H */
