/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_SIFT_H
#define __PERF_USER_DATA_RECORD_SIFT_H

#include <stddef.h>

struct evlist;
struct mmap;

typedef int (*user_data_push_fn)(struct mmap *map, void *to, void *buf, size_t size);

/*
 * Like perf_mmap__push(), but samples lose the user data that no report would show. Each
 * call of @push has at most the size of the ring, but together they can have more.
 */
int evlist__push_sifted(struct evlist *evlist, struct mmap *map, void *to, user_data_push_fn push);

#endif /* __PERF_USER_DATA_RECORD_SIFT_H */
