// SPDX-License-Identifier: GPL-2.0
/* How much kernel memory the bindings of a user without privileges can pin. */

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "../kselftest_harness.h"
#include "bind.h"
#include "rights.h"
#include "util.h"

#define LIMIT		(32 << 20)
/* Of the largest description, there is no more room than for this many. */
#define MAX_LARGEST	(LIMIT / 65536)
#define TIMEOUT		300

static const struct perf_event_attr new_set = {
	PAGE_FAULTS, USER_DATA(BOUND(NEW_SET)), .exclude_kernel = 1, .disabled = 1
};

static const struct tree small = TREE({ FROM(TLS), BYTES(1) });

FIXTURE(quota)
{
	long		paranoid;
	struct tree	largest;
};

FIXTURE_SETUP(quota)
{
	if (geteuid())
		SKIP(return, "needs root");

	self->paranoid = read_number(PARANOID);
	write_number(PARANOID, 2);
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 4096, 4096 }));

	self->largest.nr = PERF_USER_DATA_MAX_NODES;
	for (int i = 0; i < self->largest.nr; i++)
		self->largest.node[i] = (struct perf_user_data_node){ AT(0), ARRAY(1) };
}

FIXTURE_TEARDOWN_PARENT(quota)
{
	if (!geteuid())
		write_number(PARANOID, self->paranoid);
}

static int bind_new_file(int event, const struct tree *tree)
{
	int fd = memfd_create("", 0), err = bind_fd(event, PERF_USER_DATA_TARGET_EXE, fd, 1, tree);

	close(fd);
	return err;
}

/* Bind files until even a small one is refused, and return how many have got @tree. */
static int fill(int event, const struct tree *tree)
{
	int nr = 0, err;

	while (!(err = bind_new_file(event, tree)))
		check(++nr < MAX_LARGEST);
	check(err == EDQUOT);

	for (int more = 0; !(err = bind_new_file(event, &small)); more++)
		check(more < MAX_LARGEST);
	check(err == EDQUOT);
	return nr;
}

TEST_F_TIMEOUT(quota, covers_all_sets_and_processes_of_a_user, TIMEOUT)
{
	int first, second, nr;
	pid_t child;

	become_nobody(0);
	first = event_open(&new_set, 0, -1, 0);
	second = event_open(&new_set, 0, -1, 0);
	nr = fill(first, &self->largest);
	EXPECT_LT(MAX_LARGEST / 2, nr);
	EXPECT_EQ(EDQUOT, bind_new_file(second, &self->largest));
	EXPECT_EQ(EDQUOT, bind_pid(second, 0, 1, &self->largest));

	child = fork_child();
	if (!child)
		_exit(event_errno(&new_set, 0, -1) != EDQUOT);
	finish_child(child);

	close(first);
	EXPECT_LE(nr, fill(second, &self->largest));
}

TEST_F_TIMEOUT(quota, does_not_hold_for_perfmon, TIMEOUT)
{
	int event;

	become_nobody(PERFMON);
	event = event_open(&new_set, 0, -1, 0);
	for (int i = 0; i < MAX_LARGEST; i++)
		ASSERT_EQ(0, bind_new_file(event, &self->largest));
}

TEST_F_TIMEOUT(quota, does_not_count_what_was_replaced, TIMEOUT)
{
	int event;

	become_nobody(0);
	event = event_open(&new_set, 0, -1, 0);
	for (int i = 0; i < 2 * MAX_LARGEST; i++)
		ASSERT_EQ(0, bind_pid(event, 0, 1, &self->largest));
}

/* The capabilities in a namespace are no privilege, and its ids are not further users. */
TEST_F_TIMEOUT(quota, covers_the_ids_of_a_users_namespace, TIMEOUT)
{
	pid_t child = fork_child();
	char path[32];

	if (!child) {
		become_nobody(0);
		fill(event_open(&new_set, 0, -1, 0), &self->largest);
		check(!unshare(CLONE_NEWUSER) && !raise(SIGSTOP));
		check(!setresuid(0, 0, 0));
		_exit(event_errno(&new_set, 0, -1) != EDQUOT);
	}

	/* This is what newuidmap(1) would do for it. */
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	snprintf(path, sizeof(path), "/proc/%d/uid_map", child);
	write_text(path, "0 100000 1");
	finish_child(child);
}

/* Beyond the limit a fork still works, and its child lacks the bindings. */
TEST_F_TIMEOUT(quota, covers_the_copies_of_a_fork, TIMEOUT)
{
	int events[128], children = 0, err;
	pid_t child;

	become_nobody(0);
	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		events[i] = event_open(&new_set, 0, -1, 0);
		ASSERT_EQ(0, bind_pid(events[i], 0, 1, &small));
	}
	fill(events[0], &self->largest);

	do {
		ASSERT_GT(LIMIT / 4 / 96 / ARRAY_SIZE(events), children++);
		child = fork_stopped();
		if (!child)
			_exit(0);

		/* Removing it tells whether there is one. */
		err = bind_pid(events[0], child, 0, NULL);
	} while (!err);

	EXPECT_EQ(ENOENT, err);
	EXPECT_LT(100, children);
}

TEST_HARNESS_MAIN
