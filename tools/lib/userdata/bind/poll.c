// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Some changes come without a record: an interpreter starts, or a process publishes more keys.
 * So such processes are polled for as long as they run, and this file keeps that cheap.
 *
 * A check reads only the CPU clock of the process, since one that has not run has not changed.
 * A look reads its memory, and can lead to a whole update. Most changes come soon after a start
 * or a new library, so looks are frequent at first. In the long run they take a small share of
 * the time that the process itself uses, or of the time that passes, whichever allows more.
 */
#include <time.h>

#include "bind/poll.h"

/* With many processes, the pause is this for each, so that their checks cost no more in all. */
#define PAUSE_EACH	(25 * NSEC_PER_MSEC)
/* The time between two looks is at most this many times the cost of a look. */
#define SHARE		5000

static u64 read_clock(clockid_t clock)
{
	struct timespec now;

	return clock_gettime(clock, &now) ? 0 : (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static struct moment moment_of(pid_t pid)
{
	struct moment now = { .wall = clock__now() };
	clockid_t clock;

	if (!clock_getcpuclockid(pid, &clock))
		now.cpu = read_clock(clock);
	return now;
}

void polling__start(struct polling *polling, pid_t pid)
{
	struct moment now = moment_of(pid);

	*polling = (struct polling) {
		.pause = polling->pause, .first = now, .looked = now, .checked = now,
	};
}

bool polling__check(struct polling *polling, pid_t pid)
{
	struct moment now = moment_of(pid), last = polling->checked;

	polling->checked = now;
	polling->busy_pause = (now.wall - last.wall) / (now.cpu - last.cpu + NSEC_PER_USEC) *
			      LAST_PAUSE;
	return !now.cpu || now.cpu != polling->looked.cpu;
}

/* The time since the last look has to be a part of the time before that, or else the @most. */
static bool is_long_ago(u64 first, u64 looked, u64 now, u64 most)
{
	return now - looked >= min((looked - first) / 5, most);
}

bool polling__is_worthwhile(const struct polling *p, unsigned int nr)
{
	u64 price = p->cost * SHARE;

	return is_long_ago(p->first.cpu, p->looked.cpu, p->checked.cpu, price) ||
	       is_long_ago(p->first.wall, p->looked.wall, p->checked.wall, price * nr);
}

u64 polling__begin_look(struct polling *polling)
{
	polling->looked = polling->checked;
	return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void polling__end_look(struct polling *polling, u64 begun)
{
	polling->cost = read_clock(CLOCK_THREAD_CPUTIME_ID) - begun;
}

u64 polling__next(struct polling *polling, unsigned int nr)
{
	u64 most = max_t(u64, LAST_PAUSE, min_t(u64, polling->busy_pause, (u64)nr * PAUSE_EACH));
	u64 pause = min(polling->pause, most), step = NSEC_PER_MSEC;

	polling->pause = pause + pause / 4;

	/* With a round time, one wake-up does for many processes. */
	while (step * 4 < pause)
		step *= 2;
	return (clock__now() + pause + step / 2) / step * step;
}
