/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UNFINISHED_H
#define __PERF_UNFINISHED_H

#include <stdbool.h>
#include <stddef.h>

struct perf_session;

typedef int (*spare_write_fn)(void *to, void *buf, size_t size);

/* Pass @write the records that hold a spare copy of the feature @feat, which has @size bytes. */
int spare_feature__write(int feat, const void *data, size_t size, spare_write_fn write, void *to);
/* The same for those features of @session that say how to read its records. */
int perf_session__write_spare_features(struct perf_session *session, spare_write_fn write,
				       void *to);

/* Has the file, whose header has been read, been left without all of its features? */
bool perf_session__is_unfinished(struct perf_session *session);
/* Find the end of such a file's whole records, and take its features from their spare copies. */
int perf_session__recover(struct perf_session *session);
/* After the files of a directory have been opened, find the ends of their whole records. */
void perf_session__recover_dir(struct perf_session *session);

#endif /* __PERF_UNFINISHED_H */
