/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_ROTATION_H
#define __PERF_USER_DATA_RECORD_ROTATION_H

#include <stdbool.h>
#include <stddef.h>

struct userdata_session;
union perf_event;

/*
 * Call this before the output is switched. If it returns true, read all rings once more for the
 * old file, and call user_data_rotation__end() for the new one. @session may be NULL.
 */
bool user_data_rotation__begin(struct userdata_session *session);
/* Pass @write the records that the next file needs. */
int user_data_rotation__end(struct userdata_session *session,
			    int (*write)(void *to, void *buf, size_t size), void *to);

bool user_data_rotation__is_under_way(void);
/* Meanwhile, show this each record that is read. Returns 0 or -ENOMEM. */
int user_data_rotation__note(const union perf_event *event);

#endif /* __PERF_USER_DATA_RECORD_ROTATION_H */
