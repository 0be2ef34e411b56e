// SPDX-License-Identifier: GPL-2.0
/*
 * Earlier versions of perf record sampled each context switch for --off-cpu. Here such a sample
 * becomes that of a wait: it gets, as its period, the time until the thread is back.
 *
 * This code sits between a session's queue of ordered events and its tool. It holds the
 * sample until the thread's next switch record, and then passes it on rewritten.
 *
 * If records are lost, any thread may have run unseen, on any CPU. The record that reports a
 * loss comes after it, but perf record has made sure that it is in the queue by the time that
 * the loss is reached. So this code looks ahead in the queue for such gaps, and ends every
 * wait where a gap begins.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <linux/bitops.h>
#include <linux/err.h>
#include <linux/list.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "perf.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/ordered-events.h"
#include "util/perf_regs.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/tool.h"
#include "user-data/intmap.h"
#include "user-data/wait.h"
#include "user-data/migrate/waits.h"

/**
 * struct wait - a wait that has begun, and has not ended yet
 * @list: in the weigher's waits, in the order in which they began
 * @held: a copy of the sample, and its time
 * @evsel: its event
 * @teller: the event that has reported the switch. With nested cgroups, several report it.
 * @tid: its thread
 * @ip: the address of the instruction at which the program waits
 * @misc: the misc that the sample will get, or 0 until its switch record has come
 */
struct wait {
	struct list_head	list;
	struct ordered_event	held;
	struct evsel		*evsel, *teller;
	u32			tid;
	u64			ip;
	u16			misc;
};

/* A thread that has exited leaves the CPU once more, for good. */
#define EXITED	((struct wait *)1)

/* The time of the last record of a CPU, and whether that was a mark of an overflow. */
struct ring {
	u64	last;
	bool	marked;
};

/* A time in which some CPU's records were lost. */
struct gap {
	u64	from, until;
};

/**
 * struct weigher - the state of perf_session__weigh_waits()
 * @session: the session whose events are weighed
 * @deliver: the function that passes an event on to the tool
 * @evsel: an event that samples waits, once there is one
 * @ip_reg: the number of the register that is the instruction pointer
 * @threads: maps a tid to its wait, or to %EXITED
 * @waits: a list of the waits in @threads
 * @rings: the ring buffer of each CPU, as of the last record that was passed on
 * @gaps: the gaps that the queue shows, sorted by their beginnings
 * @nr_gaps: entries in @gaps
 * @next_gap: the index of the first gap that has not been reached
 * @blind_until: the time at which the gaps that have been reached end
 * @nr_queued: how long the queue is if nothing has been added to it
 * @now: the time of the last record
 * @nr_doubtful: how many waits were cut short or left out because of a gap
 */
struct weigher {
	struct perf_session		*session;
	ordered_events__deliver_t	deliver;
	struct evsel			*evsel;
	int				ip_reg;
	struct hashmap			*threads;
	struct list_head		waits;
	struct ring			*rings;
	struct gap			*gaps;
	size_t				nr_gaps, next_gap;
	u64				blind_until;
	unsigned int			nr_queued;
	u64				now;
	u64				nr_doubtful;
};

static struct wait *find_wait(struct weigher *w, u32 tid)
{
	struct wait *wait = NULL;

	hashmap__find(w->threads, (long)tid, &wait);
	return wait;
}

static void forget(struct weigher *w, u32 tid)
{
	struct wait *wait = NULL;

	hashmap__delete(w->threads, (long)tid, NULL, &wait);
	if (!wait || wait == EXITED)
		return;

	list_del(&wait->list);
	free(wait->held.event);
	free(wait);
}

/* Returns the member @bit of the held sample. The members up to the period all have 64 bits. */
static __u64 *member(const struct wait *wait, u64 bit)
{
	static const u64 order[] = {
		PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IP, PERF_SAMPLE_TID, PERF_SAMPLE_TIME,
		PERF_SAMPLE_ADDR, PERF_SAMPLE_ID, PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_CPU,
		PERF_SAMPLE_PERIOD,
	};
	__u64 *pos = wait->held.event->sample.array;

	for (const u64 *each = order; *each != bit; each++)
		pos += !!(wait->evsel->core.attr.sample_type & *each);
	return pos;
}

/*
 * As in perf's off-CPU profiles with BPF, the sample gets the time when the wait ends, and
 * the address in the program.
 */
static int end_wait(struct weigher *w, struct wait *wait, u64 end)
{
	int err = 0;

	if (wait->misc && end > wait->held.timestamp) {
		wait->held.event->header.misc = wait->misc;
		*member(wait, PERF_SAMPLE_IP) = wait->ip;
		*member(wait, PERF_SAMPLE_TIME) = end;
		*member(wait, PERF_SAMPLE_PERIOD) = end - wait->held.timestamp;
		err = w->deliver(&w->session->ordered_events, &wait->held);
	}

	forget(w, wait->tid);
	return err;
}

static int end_all(struct weigher *w, u64 end, bool doubtful)
{
	int err = 0;

	while (!err && !list_empty(&w->waits)) {
		w->nr_doubtful += doubtful;
		err = end_wait(w, list_first_entry(&w->waits, struct wait, list), end);
	}
	return err;
}

static int begin_wait(struct weigher *w, struct ordered_event *event, struct perf_sample *sample)
{
	struct regs_dump *regs = perf_sample__regs(sample, /*intr=*/false);
	struct wait *wait = find_wait(w, sample->tid);
	u64 ip;

	/* Samples without registers are of kernel threads, which wait all the time. */
	if (wait == EXITED || (int)sample->tid <= 0 || !regs ||
	    perf_reg_value(&ip, regs, w->ip_reg))
		return 0;

	/* If the thread had left the CPU before, the record of its return is lost. */
	w->nr_doubtful += (wait && wait->misc) + (sample->time <= w->blind_until);
	forget(w, sample->tid);
	if (sample->time <= w->blind_until)
		return 0;

	wait = zalloc(sizeof(*wait));
	if (!wait || hashmap__add(w->threads, (long)sample->tid, wait)) {
		free(wait);
		return -ENOMEM;
	}

	list_add_tail(&wait->list, &w->waits);
	wait->held = *event;
	wait->held.event = memdup(event->event, event->event->header.size);
	wait->evsel = sample->user_data.evsel;
	wait->tid = sample->tid;
	wait->ip = ip;
	return wait->held.event ? 0 : -ENOMEM;
}

static int at_switch(struct weigher *w, const struct perf_sample *sample, struct evsel *evsel,
		     u16 misc)
{
	struct wait *wait = find_wait(w, sample->tid);

	if (!wait || wait == EXITED)
		return 0;

	if (!(misc & PERF_RECORD_MISC_SWITCH_OUT))
		return end_wait(w, wait, sample->time);

	if (!wait->misc) {
		wait->misc = PERF_RECORD_MISC_USER | PERF_RECORD_MISC_SWITCH_OUT |
			     (misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
		wait->teller = evsel;
	} else if (wait->teller == evsel) {
		/* The thread leaves again, so it has come back unseen. */
		w->nr_doubtful++;
		forget(w, wait->tid);
	}
	return 0;
}

/*
 * perf record marks where it stops sampling waits with a THROTTLE record for their event, and
 * an overflow of a ring buffer with an UNTHROTTLE record.
 */
static bool is_mark(const struct weigher *w, union perf_event *event, u32 type)
{
	return event->header.type == type && event->header.size >= sizeof(event->throttle) &&
	       evlist__id2evsel(w->session->evlist, event->throttle.id) == w->evsel;
}

static bool tells_of_loss(const struct weigher *w, union perf_event *event)
{
	return event->header.type == PERF_RECORD_LOST || is_mark(w, event, PERF_RECORD_UNTHROTTLE);
}

/* Note a record in @rings. Returns whether it ends a gap, which is then in *@gap. */
static bool follow_ring(const struct weigher *w, struct ring *rings, union perf_event *event,
			const struct perf_sample *sample, struct gap *gap)
{
	struct ring *ring = &rings[sample->cpu % MAX_NR_CPUS];
	bool repeated = ring->marked && event->header.type == PERF_RECORD_LOST;

	/* These marks do not come from a ring buffer. */
	if (is_mark(w, event, PERF_RECORD_THROTTLE))
		return false;

	*gap = (struct gap) { ring->last, sample->time };
	*ring = (struct ring) { sample->time, is_mark(w, event, PERF_RECORD_UNTHROTTLE) };
	return tells_of_loss(w, event) && !repeated;
}

static int gap_cmp(const void *a, const void *b)
{
	const struct gap *left = a, *right = b;

	return (left->from > right->from) - (left->from < right->from);
}

static int find_gaps(struct weigher *w, struct ordered_events *oe)
{
	struct ordered_event *event;
	struct ring *rings;
	size_t losses = 0;

	list_for_each_entry(event, &oe->events, list)
		losses += tells_of_loss(w, event->event);

	zfree(&w->gaps);
	w->nr_gaps = 0;
	w->next_gap = 0;
	if (!losses)
		return 0;

	w->gaps = calloc(losses + 1, sizeof(*w->gaps));
	rings = w->gaps ? memdup(w->rings, MAX_NR_CPUS * sizeof(*rings)) : NULL;
	if (!rings)
		return -ENOMEM;

	list_for_each_entry(event, &oe->events, list) {
		struct perf_sample sample;

		perf_sample__init(&sample, /*all=*/false);
		if (!evlist__parse_sample(w->session->evlist, event->event, &sample))
			w->nr_gaps += follow_ring(w, rings, event->event, &sample,
						  &w->gaps[w->nr_gaps]);
		perf_sample__exit(&sample);
	}

	qsort(w->gaps, w->nr_gaps, sizeof(*w->gaps), gap_cmp);
	free(rings);
	return 0;
}

static int reach_gaps(struct weigher *w, struct ordered_events *oe, u64 time)
{
	int err = oe->nr_events == w->nr_queued ? 0 : find_gaps(w, oe);

	w->nr_queued = oe->nr_events - 1;

	while (!err && w->next_gap < w->nr_gaps && w->gaps[w->next_gap].from < time) {
		const struct gap *gap = &w->gaps[w->next_gap++];

		w->blind_until = max(w->blind_until, gap->until);
		err = end_all(w, gap->from, /*doubtful=*/true);
	}
	return err;
}

/* Returns 1 if @event is not to be passed on now. */
static int take(struct weigher *w, struct ordered_event *ordered, struct perf_sample *sample)
{
	union perf_event *event = ordered->event;
	struct evsel *evsel = evlist__event2evsel(w->session->evlist, event);
	struct gap gap;

	follow_ring(w, w->rings, event, sample, &gap);
	w->now = max(w->now, sample->time);

	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
		/* perf inject may have written it with its weight. */
		if (!evsel__samples_switches(evsel) ||
		    (event->header.misc & PERF_RECORD_MISC_SWITCH_OUT))
			return 0;
		return begin_wait(w, ordered, sample) ?: 1;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return at_switch(w, sample, evsel, event->header.misc);
	case PERF_RECORD_THROTTLE:
		if (!is_mark(w, event, PERF_RECORD_THROTTLE))
			return 0;
		if ((int)sample->tid < 0)
			return end_all(w, sample->time, /*doubtful=*/false);
		if (find_wait(w, sample->tid) != EXITED)
			forget(w, sample->tid);
		return 0;
	case PERF_RECORD_EXIT:
		forget(w, event->fork.tid);
		return hashmap__add(w->threads, (long)event->fork.tid, EXITED);
	case PERF_RECORD_FORK:
		forget(w, event->fork.tid);
		return 0;
	case PERF_RECORD_COMM:
		/* A thread that executes a program takes over the tid of the first. */
		if (event->header.misc & PERF_RECORD_MISC_COMM_EXEC)
			forget(w, event->comm.tid);
		return 0;
	default:
		return 0;
	}
}

static int set_up(struct weigher *w)
{
	for (int reg = 0; reg < 64; reg++) {
		const char *name = evsel__reg_name(w->evsel, reg);

		if (name && (!strcasecmp(name, "ip") || !strcasecmp(name, "pc")))
			w->ip_reg = reg;
	}

	w->threads = hashmap__new(intmap__hash, intmap__equal, NULL);
	w->rings = calloc(MAX_NR_CPUS, sizeof(*w->rings));
	return IS_ERR(w->threads) || !w->rings ? -ENOMEM : 0;
}

static int weigh(struct ordered_events *oe, struct ordered_event *event)
{
	struct weigher *w = oe->data;
	struct perf_sample sample;
	int ret = 0;

	/* This cannot be done earlier, because a pipe has only now sent its events. */
	if (!w->evsel) {
		w->evsel = evlist__samples_switches(w->session->evlist);
		if (!w->evsel) {
			oe->deliver = w->deliver;
			return w->deliver(oe, event);
		}
		ret = set_up(w);
	}

	perf_sample__init(&sample, /*all=*/false);
	ret = ret ?: reach_gaps(w, oe, event->timestamp);
	if (!ret && !evlist__parse_sample(w->session->evlist, event->event, &sample))
		ret = take(w, event, &sample);
	perf_sample__exit(&sample);

	return ret ? min(ret, 0) : w->deliver(oe, event);
}

int perf_session__weigh_waits(struct perf_session *session,
			      int (*process)(struct perf_session *session))
{
	struct ordered_events *oe = &session->ordered_events;
	struct weigher w = { .session = session, .deliver = oe->deliver };
	int err;

	if (dump_trace)
		return process(session);

	INIT_LIST_HEAD(&w.waits);
	oe->deliver = weigh;
	oe->data = &w;
	err = process(session);
	oe->deliver = w.deliver;
	oe->data = NULL;

	/* Waits are left only if perf record did not get to mark the end of the recording. */
	if (!err && !session_done())
		err = end_all(&w, w.now, /*doubtful=*/false);
	while (!list_empty(&w.waits))
		forget(&w, list_first_entry(&w.waits, struct wait, list)->tid);

	if (w.nr_doubtful && !session->tool->no_warn)
		ui__warning("%" PRIu64 " waits are cut short or left out, %s\n%s\n", w.nr_doubtful,
			    "since records were lost while they lasted.",
			    "Record with larger buffers (-m), or with smaller samples.");

	hashmap__free(w.threads);
	free(w.rings);
	free(w.gaps);
	return err;
}
