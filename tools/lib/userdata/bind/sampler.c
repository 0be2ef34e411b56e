// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* A sampler opens the events of a session and delivers their samples, for simple profilers. */
#include <limits.h>
#include <linux/list.h>

#include "bind/rings.h"
#include "bind/session.h"
#include "bind/task.h"
#include "decode/read.h"

/* This is about what any user may lock for each CPU. */
#define SAMPLE_RING	(512 * 1024)

/* A sample whose second reading has yet to come. */
struct held {
	struct list_head		list;
	struct perf_event_header	record[];
};

struct userdata_sampler {
	struct perf_event_attr	attr;
	struct userdata_schema	*schema;
	struct userdata_reader	*reader;
	struct rings		*rings;
	struct list_head	held;
	/* These are the arguments of userdata_sampler__read(). */
	userdata_sample_fn	fn;
	void			*arg;
};

void userdata_sampler__close(struct userdata_sampler *sampler)
{
	if (!sampler)
		return;

	rings__delete(sampler->rings);
	userdata_reader__delete(sampler->reader);
	userdata_schema__put(sampler->schema);
	free(sampler);
}

static int start(struct userdata_sampler *sampler, const struct userdata_session *session,
		 struct userdata_error *error)
{
	const struct pids *pids = session->opts.whole_machine ? NULL : &session->family;
	struct perf_event_attr *attr = &sampler->attr;
	int err;

	if (!session->started)
		return error__set(error, USERDATA_ERR_INVALID, -1, "the session is not started");
	if (attr->sample_type || attr->write_backward || !attr->sample_period)
		return error__set(error, USERDATA_ERR_INVALID, -1,
				  "the attr needs a period or a frequency, and no sample_type");

	attr->size = sizeof(*attr);
	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			    PERF_SAMPLE_PERIOD;
	attr->read_format = PERF_FORMAT_LOST;
	userdata_session__fill_attr(session, attr);

	sampler->schema = userdata_schema__get(userdata_session__schema(session));
	sampler->reader = userdata_reader__new();
	if (!sampler->reader)
		return error__no_memory(error);

	sampler->rings = rings__new();
	err = sampler->rings ? -rings__open(sampler->rings, attr, pids, SAMPLE_RING) : errno;
	if (err)
		return error__set(error, err == EACCES || err == EPERM ? USERDATA_ERR_DENIED :
				  USERDATA_ERR_SYSTEM, -1, "cannot open the events: %s",
				  strerror(err));

	if (pids && sampler->rings->nr_events == sampler->rings->nr)
		return error__set(error, USERDATA_ERR_GONE, -1, "no process is left to sample");
	return 0;
}

int userdata_sampler__open(struct userdata_sampler **sampler,
			   const struct userdata_session *session,
			   const struct perf_event_attr *attr, struct userdata_error *error)
{
	size_t size = attr->size ?: PERF_ATTR_SIZE_VER0;
	int err;

	*sampler = zalloc(sizeof(**sampler));
	if (!*sampler)
		return error__no_memory(error);

	INIT_LIST_HEAD(&(*sampler)->held);
	memcpy(&(*sampler)->attr, attr, min(size, sizeof(*attr)));
	err = start(*sampler, session, error);
	if (err) {
		userdata_sampler__close(*sampler);
		*sampler = NULL;
	}
	return err;
}

/* Returns false, without delivering the sample, if it @may_wait for a second reading. */
static bool deliver(struct userdata_sampler *sampler, const struct perf_event_header *record,
		    bool may_wait)
{
	/* The sample_type makes the kernel write the members of this structure, in its order. */
	const struct userdata_sample_info *info = (const void *)(record + 1);
	const u64 *next = (const void *)(info + 1);
	struct userdata_sample sample = {
		.sz	= sizeof(sample),
		.schema	= sampler->schema,
		.attr	= &sampler->attr,
	};

	if ((sampler->attr.sample_type & PERF_SAMPLE_REGS_USER) &&
	    *next++ != PERF_SAMPLE_REGS_ABI_NONE) {
		sample.regs = (const void *)next;
		next += __builtin_popcountll(sampler->attr.sample_regs_user);
	}

	sample.pid = info->pid;
	sample.data = next;
	sample.size = (const u8 *)record + record->size - (const u8 *)next;
	userdata_reader__load(sampler->reader, &sample);
	if (may_wait && sampler->reader->awaits)
		return false;

	sampler->fn(sampler->reader, info, sampler->arg);
	return true;
}

static void take(const struct perf_event_header *record, void *arg)
{
	struct userdata_sampler *sampler = arg;
	struct held *held;

	if (record->type == PERF_RECORD_USER_DATA)
		userdata_reader__learn(sampler->reader, (const void *)(record + 1),
				       record->size - sizeof(*record));

	if (record->type != PERF_RECORD_SAMPLE || deliver(sampler, record, true))
		return;

	held = malloc(sizeof(*held) + record->size);
	if (!held) {
		deliver(sampler, record, false);
		return;
	}

	memcpy(held->record, record, record->size);
	list_add_tail(&held->list, &sampler->held);
}

static void deliver_held(struct userdata_sampler *sampler, struct list_head *list)
{
	struct held *held, *next;

	list_for_each_entry_safe(held, next, list, list) {
		deliver(sampler, held->record, false);
		list_del(&held->list);
		free(held);
	}
}

void userdata_sampler__read(struct userdata_sampler *sampler, unsigned int msecs,
			    userdata_sample_fn fn, void *arg)
{
	u64 now = clock__now(), end = now + (u64)msecs * NSEC_PER_MSEC;

	sampler->fn = fn;
	sampler->arg = arg;
	do {
		LIST_HEAD(earlier);

		rings__wait(sampler->rings, min_t(u64, DIV_ROUND_UP(end - now, NSEC_PER_MSEC),
						  INT_MAX));
		now = clock__now();

		/* A second reading can be in any ring, and can come just after this round. */
		list_splice_init(&sampler->held, &earlier);
		rings__read(sampler->rings, take, sampler);
		deliver_held(sampler, &earlier);
	} while (now < end);

	deliver_held(sampler, &sampler->held);
}

__u64 userdata_sampler__lost(const struct userdata_sampler *sampler)
{
	u64 lost = 0;

	for (unsigned int i = 0; i < sampler->rings->nr_events; i++) {
		struct { u64 count, lost; } event;

		if (read(sampler->rings->events[i], &event, sizeof(event)) == sizeof(event))
			lost += event.lost;
	}
	return lost;
}
