// SPDX-License-Identifier: GPL-2.0
/*
 * Giving each file of --switch-output the names of its frames.
 *
 * The kernel sends the record of a key once, and later samples rely on it. So before a switch,
 * the kernel is told to forget what it has sent, and the rings are emptied into the old file.
 * That reading can meet keys that have been sent anew, which the kernel will not send a third
 * time. Their records go into both files. Afterwards, the schema loses the layouts of programs
 * that have ended. A file thus has the names that its own samples need and few others, however
 * long the recording has been running.
 */
#include <userdata.h>

#include "util/event.h"
#include "util/strbuf.h"
#include "user-data/record/rotation.h"

/* Only a recording with one thread can switch its output. */
static struct strbuf carried;
static bool under_way;

bool user_data_rotation__begin(struct userdata_session *session)
{
	if (session)
		userdata_session__prepare_switch(session);
	under_way = session;
	return under_way;
}

bool user_data_rotation__is_under_way(void)
{
	return under_way;
}

int user_data_rotation__note(const union perf_event *event)
{
	if (!under_way || event->header.type != PERF_RECORD_USER_DATA)
		return 0;
	return strbuf_add(&carried, event, event->header.size);
}

int user_data_rotation__end(struct userdata_session *session,
			    int (*write)(void *to, void *buf, size_t size), void *to)
{
	int err = carried.len ? write(to, carried.buf, carried.len) : 0;

	if (session)
		userdata_session__finish_switch(session);
	strbuf_release(&carried);
	under_way = false;
	return err;
}
