// SPDX-License-Identifier: GPL-2.0
/* Test which processes a binding applies to as they fork, exec and exit, and events close. */

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>

#include "../kselftest_harness.h"
#include "bind.h"
#include "nmi.h"
#include "rights.h"
#include "util.h"
#include "workload.h"

#define TIMEOUT		600
#define SECRET		"hunter2hunter2"
#define ATTR(set)	{ PAGE_FAULTS, USER_DATA(BOUND(set)), .exclude_kernel = 1 }

static char value[16] = "parent";

FIXTURE(watch)
{
	struct ring	ring;
	struct sample	s;
	struct tree	tree, planted;
	char		path[32];
};

FIXTURE_VARIANT(watch)
{
	pid_t	pid;
};

FIXTURE_VARIANT_ADD(watch, task) { 0 };
FIXTURE_VARIANT_ADD(watch, cpu) { -1 };

FIXTURE_SETUP(watch)
{
	struct perf_event_attr attr = ATTR(NEW_SET);

	pin_to_cpu(0);
	attr.inherit = !variant->pid;
	ring_open(&self->ring, &attr, variant->pid, 0);
	self->tree = (struct tree)TREE({ AT(value), STRING(sizeof(value)) });
	self->planted = (struct tree)TREE({ AT(WORKLOAD_MEM), STRING(7) });
	copy_program(sibling_program("workload"), self->path, 0755);
}

FIXTURE_TEARDOWN(watch)
{
	unlink(self->path);
}

/* The id and the items of the next sample at @addr, as in "7 1=text". */
static const char *seen_at(FIXTURE_DATA(watch) * self, const void *addr, const struct tree *tree)
{
	static char text[64];

	ring_find(&self->ring, addr, &self->s);
	check(bound_of(&self->s).head.status == PERF_USER_DATA_OK);
	snprintf(text, sizeof(text), "%u %s", bound_of(&self->s).head.id,
		 bound_of(&self->s).head.id ? items_text(&self->s, tree) : "nothing");
	return text;
}

static const char *seen_here(FIXTURE_DATA(watch) * self)
{
	char *page = map_pages(1);

	touch(page);
	return seen_at(self, page, &self->tree);
}

/* Returns a child that will fault on @page with this @text in its value. */
static pid_t waiting_child(char *page, const char *text)
{
	pid_t child = fork_stopped();

	if (!child) {
		strcpy(value, text);
		touch(page);
		_exit(0);
	}
	return child;
}

static pid_t waiting_exec(const char *path)
{
	pid_t child = fork_stopped();

	if (!child) {
		execl(path, path, NULL);
		fail("%s: %m", path);
	}
	return child;
}

static const char *seen_in_program(FIXTURE_DATA(watch) * self, const char *path)
{
	finish_child(waiting_exec(path));
	return seen_at(self, (void *)WORKLOAD_FAULT, &self->planted);
}

TEST_F(watch, bind_replace_remove)
{
	EXPECT_STREQ("0 nothing", seen_here(self));
	ASSERT_EQ(0, bind_pid(self->ring.fd, 0, 7, &self->tree));
	EXPECT_STREQ("7 1=parent", seen_here(self));

	self->tree.node[0].max = 3;
	ASSERT_EQ(0, bind_pid(self->ring.fd, 0, -1, &self->tree));
	EXPECT_STREQ("4294967295 1=par", seen_here(self));

	ASSERT_EQ(0, bind_pid(self->ring.fd, 0, 0, NULL));
	EXPECT_STREQ("0 nothing", seen_here(self));
}

TEST_F(watch, fork_makes_a_copy)
{
	char *page = map_pages(1);
	pid_t first, second;

	ASSERT_EQ(0, bind_pid(self->ring.fd, 0, 1, &self->tree));
	first = waiting_child(page, "first");
	second = waiting_child(page, "second");
	ASSERT_EQ(0, bind_pid(self->ring.fd, second, 2, &self->tree));
	EXPECT_STREQ("1 1=parent", seen_here(self));

	ASSERT_EQ(0, bind_pid(self->ring.fd, 0, 0, NULL));
	finish_child(first);
	EXPECT_STREQ("1 1=first", seen_at(self, page, &self->tree));
	finish_child(second);
	EXPECT_STREQ("2 1=second", seen_at(self, page, &self->tree));
}

TEST_F(watch, exec_drops_it)
{
	ASSERT_EQ(0, bind_pid(self->ring.fd, 0, 1, &self->planted));
	EXPECT_STREQ("0 nothing", seen_in_program(self, self->path));
}

TEST_F(watch, vfork_shares_it_until_the_exec)
{
	char *page = map_pages(1);
	pid_t child;

	ASSERT_EQ(0, bind_pid(self->ring.fd, 0, 1, &self->tree));
	child = vfork();
	if (!child) {
		touch(page);
		execl(self->path, self->path, NULL);
		_exit(1);
	}
	finish_child(child);

	EXPECT_STREQ("1 1=parent", seen_at(self, page, &self->tree));
	EXPECT_EQ(child, self->s.pid);
	EXPECT_STREQ("0 nothing", seen_at(self, (void *)WORKLOAD_FAULT, NULL));
	EXPECT_STREQ("1 1=parent", seen_here(self));
}

TEST_F(watch, secret_of_an_unbound_process)
{
	struct perf_event_mmap_page *map = self->ring.page;
	char *page = map_pages(1);
	pid_t keeper = waiting_child(page, SECRET);

	ASSERT_EQ(0, bind_pid(self->ring.fd, 0, 1, &self->tree));
	finish_child(keeper);
	EXPECT_STREQ("0 nothing", seen_at(self, page, NULL));

	/* By its file too: the other program has its text where this one's tree looks. */
	ASSERT_EQ(0, bind_path(self->ring.fd, sibling_program("workload"), 2, &self->planted));
	EXPECT_STREQ("0 nothing", seen_in_program(self, self->path));

	EXPECT_STREQ("1 1=parent", seen_here(self));
	EXPECT_NE(NULL, memmem((void *)map + map->data_offset, map->data_size, "parent", 6));
	EXPECT_EQ(NULL, memmem((void *)map + map->data_offset, map->data_size, SECRET, 4));
	EXPECT_EQ(NULL, memmem((void *)map + map->data_offset, map->data_size, WORKLOAD_TEXT, 4));
}

TEST_F(watch, file_holds_from_the_exec)
{
	ASSERT_EQ(0, bind_path(self->ring.fd, self->path, 5, &self->planted));
	EXPECT_STREQ("5 1=planted", seen_in_program(self, self->path));
	EXPECT_STREQ("0 nothing", seen_here(self));

	ASSERT_EQ(0, bind_path(self->ring.fd, self->path, 0, NULL));
	EXPECT_STREQ("0 nothing", seen_in_program(self, self->path));
}

TEST_F(watch, own_binding_goes_before_the_file)
{
	ASSERT_EQ(0, bind_pid(self->ring.fd, 0, 1, &self->tree));
	ASSERT_EQ(0, bind_path(self->ring.fd, "/proc/self/exe", 2, &self->tree));
	EXPECT_STREQ("1 1=parent", seen_here(self));
	ASSERT_EQ(0, bind_pid(self->ring.fd, 0, 0, NULL));
	EXPECT_STREQ("2 1=parent", seen_here(self));
}

TEST_F(watch, file_that_is_rewritten)
{
	const struct timespec long_ago[2] = { };
	int fd;

	/* Whatever the resolution of the file system's clock. */
	ASSERT_EQ(0, utimensat(AT_FDCWD, self->path, long_ago, 0));
	ASSERT_EQ(0, bind_path(self->ring.fd, self->path, 5, &self->planted));
	ASSERT_EQ(0, chmod(self->path, 0700));
	EXPECT_STREQ("5 1=planted", seen_in_program(self, self->path));

	fd = open(self->path, O_WRONLY);
	ASSERT_EQ(4, write(fd, "\177ELF", 4));
	close(fd);
	EXPECT_STREQ("0 nothing", seen_in_program(self, self->path));

	/* As "cp -p" does with another build that has the same time. */
	ASSERT_EQ(0, utimensat(AT_FDCWD, self->path, long_ago, 0));
	EXPECT_STREQ("0 nothing", seen_in_program(self, self->path));
	ASSERT_EQ(0, bind_path(self->ring.fd, self->path, 6, &self->planted));
	EXPECT_STREQ("6 1=planted", seen_in_program(self, self->path));
}

TEST_F(watch, file_that_is_upgraded_while_it_runs)
{
	char backup[sizeof(self->path) + 4];
	int fd = open(self->path, O_RDONLY);

	/* As dpkg does. */
	snprintf(backup, sizeof(backup), "%s.old", self->path);
	ASSERT_EQ(0, bind_path(self->ring.fd, self->path, 5, &self->planted));
	ASSERT_EQ(0, link(self->path, backup) || unlink(self->path) || unlink(backup));

	snprintf(backup, sizeof(backup), "/proc/self/fd/%d", fd);
	EXPECT_STREQ("5 1=planted", seen_in_program(self, backup));
}

TEST_F(watch, files_are_unbound_by_their_id)
{
	struct perf_event_attr attr = ATTR(NEW_SET), plain = { PAGE_FAULTS };
	int other_set = event_open(&attr, 0, -1, 0);

	ASSERT_EQ(0, bind_path(self->ring.fd, self->path, 5, &self->planted));
	ASSERT_EQ(0, bind_path(self->ring.fd, "/proc/self/exe", 6, &self->tree));
	ASSERT_EQ(0, bind_path(other_set, self->path, 5, &self->planted));
	ASSERT_EQ(0, ioctl(other_set, PERF_EVENT_IOC_UNBIND_USER_DATA, 5L));
	EXPECT_STREQ("5 1=planted", seen_in_program(self, self->path));

	ASSERT_EQ(0, ioctl(self->ring.fd, PERF_EVENT_IOC_UNBIND_USER_DATA, 5L));
	EXPECT_STREQ("0 nothing", seen_in_program(self, self->path));
	EXPECT_STREQ("6 1=parent", seen_here(self));

	ASSERT_EQ(0, bind_pid(self->ring.fd, 0, 5, &self->tree));
	EXPECT_TRUE(ioctl(self->ring.fd, PERF_EVENT_IOC_UNBIND_USER_DATA, 5L) && errno == ENOENT);
	EXPECT_STREQ("5 1=parent", seen_here(self));
	EXPECT_TRUE(ioctl(event_open(&plain, 0, -1, 0), PERF_EVENT_IOC_UNBIND_USER_DATA, 5L) &&
		    errno == EINVAL);
}

static void keep_mounts_private(void)
{
	need_root();
	check(!unshare(CLONE_NEWNS) && !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
}

/* Mount a file system that has one empty file, and bind that with the id 5. */
static void mount_and_bind(int event, const struct tree *tree)
{
	check(!mount("none", "/mnt", "tmpfs", 0, NULL));
	check(!close(creat("/mnt/file", 0755)));
	check(!bind_path(event, "/mnt/file", 5, tree));
}

TEST_F(watch, file_keeps_no_mount_busy)
{
	keep_mounts_private();
	ASSERT_EQ(0, bind_path(self->ring.fd, self->path, 6, &self->planted));

	for (int deleted = 0; deleted < 2; deleted++) {
		mount_and_bind(self->ring.fd, &self->planted);
		ASSERT_EQ(0, deleted ? unlink("/mnt/file") : 0);
		ASSERT_EQ(0, umount("/mnt"));
		EXPECT_TRUE(ioctl(self->ring.fd, PERF_EVENT_IOC_UNBIND_USER_DATA, 5L) &&
			    errno == ENOENT);
	}
	EXPECT_STREQ("6 1=planted", seen_in_program(self, self->path));
}

/* If either of the two left a dentry behind, the kernel would warn that it is still in use. */
TEST_F_TIMEOUT(watch, unmount_races_an_unbind, TIMEOUT)
{
	pid_t parent = getpid(), child = fork();

	if (!child) {
		pin_to_cpu(1);
		while (getppid() == parent)
			ioctl(self->ring.fd, PERF_EVENT_IOC_UNBIND_USER_DATA, 5L);
		_exit(0);
	}

	keep_mounts_private();
	for (int i = 0; i < 200; i++) {
		mount_and_bind(self->ring.fd, &self->planted);
		ASSERT_EQ(0, umount("/mnt"));
	}

	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	EXPECT_TRUE(ioctl(self->ring.fd, PERF_EVENT_IOC_UNBIND_USER_DATA, 5L) && errno == ENOENT);
}

TEST_F(watch, stale_descriptor)
{
	char *relay = sibling_program("relay");
	pid_t child = fork_stopped();
	int mem;

	if (!child) {
		execl(relay, relay, "hide", NULL);
		_exit(1);
	}

	mem = open_mem(child);
	ASSERT_EQ(0, kill(child, SIGCONT));
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	EXPECT_EQ(geteuid() ? EACCES : ESRCH,
		  bind_fd(self->ring.fd, PERF_USER_DATA_TARGET_MM, mem, 1, &self->tree));

	finish_child(child);
	EXPECT_STREQ("0 nothing", seen_at(self, (void *)RELAY_FAULT, NULL));
	EXPECT_EQ(ESRCH, bind_fd(self->ring.fd, PERF_USER_DATA_TARGET_MM, mem, 1, &self->tree));
}

TEST_F_TIMEOUT(watch, exec_races_a_bind, TIMEOUT)
{
	unsigned long bound = 0;

	for (int round = 0; round < 40; round++) {
		pid_t child = waiting_exec(self->path);
		int err, mem = open_mem(child);

		pin_to_cpu(1);
		ASSERT_EQ(0, kill(child, SIGCONT));
		while (!(err = bind_fd(self->ring.fd, PERF_USER_DATA_TARGET_MM, mem, 1,
				       &self->planted)))
			bound++;
		ASSERT_EQ(ESRCH, err);

		finish_child(child);
		close(mem);
		pin_to_cpu(0);
		ASSERT_STREQ("0 nothing", seen_at(self, (void *)WORKLOAD_FAULT, &self->planted));
	}
	EXPECT_LT(0, bound);
}

TEST_F(watch, events_share_a_set)
{
	struct ring first = self->ring;

	ring_open(&self->ring, &(struct perf_event_attr)ATTR(first.fd), variant->pid, 0);
	ASSERT_EQ(0, bind_pid(first.fd, 0, 1, &self->tree));
	EXPECT_STREQ("1 1=parent", seen_here(self));

	ring_close(&first);
	EXPECT_STREQ("1 1=parent", seen_here(self));
}

TEST_F(watch, two_profilers)
{
	FIXTURE_DATA(watch) other = { .tree = TREE({ AT(value + 1), BYTES(2) }) };
	char *page = map_pages(1);
	pid_t child;

	ring_open(&other.ring, &self->ring.attr, variant->pid, 0);
	ASSERT_EQ(0, bind_pid(self->ring.fd, 0, 1, &self->tree));
	EXPECT_STREQ("0 nothing", seen_here(&other));
	EXPECT_EQ(ENOENT, bind_pid(other.ring.fd, 0, 0, NULL));

	ASSERT_EQ(0, bind_pid(other.ring.fd, 0, 1, &other.tree));
	finish_child(waiting_child(page, "child"));
	EXPECT_STREQ("1 1=child", seen_at(self, page, &self->tree));
	EXPECT_STREQ("1 1=hi", seen_at(&other, page, &other.tree));

	page = map_pages(1);
	child = waiting_child(page, "later");
	ASSERT_EQ(0, bind_pid(other.ring.fd, child, 0, NULL));
	finish_child(child);
	EXPECT_STREQ("1 1=later", seen_at(self, page, &self->tree));

	ring_close(&other.ring);
	EXPECT_STREQ("1 1=parent", seen_here(self));
}

static long files_in(const char *path)
{
	struct statfs fs;

	check(!statfs(path, &fs));
	return fs.f_files - fs.f_ffree;
}

/* A binding keeps a deleted file, which shows whether the binding is still there. */
TEST(closing_frees_the_bindings)
{
	int event, sharer;
	long before;

	keep_mounts_private();
	event = event_open(&(struct perf_event_attr)ATTR(NEW_SET), 0, -1, 0);
	sharer = event_open(&(struct perf_event_attr)ATTR(event), 0, -1, 0);
	mount_and_bind(event, &(struct tree){ });
	before = files_in("/mnt");
	ASSERT_EQ(0, unlink("/mnt/file"));

	close(event);
	EXPECT_EQ(before, files_in("/mnt"));
	close(sharer);
	EXPECT_EQ(before - 1, files_in("/mnt"));
}

FIXTURE(slow) {};
FIXTURE_SETUP(slow) {}
FIXTURE_TEARDOWN(slow) {}

TEST_F_TIMEOUT(slow, most_bindings, TIMEOUT)
{
	int event = event_open(&(struct perf_event_attr)ATTR(NEW_SET), 0, -1, 0);
	const struct tree empty = { };
	pid_t child;

	ASSERT_EQ(0, bind_pid(event, 0, 1, &empty));
	for (int i = 1; i < PERF_USER_DATA_MAX_BINDINGS; i++) {
		int fd = memfd_create("program", 0);

		ASSERT_EQ(0, bind_fd(event, PERF_USER_DATA_TARGET_EXE, fd, 1, &empty));
		close(fd);
	}
	EXPECT_EQ(ENOSPC, bind_path(event, "/proc/self/exe", 1, &empty));

	/* A replacement takes no more room, and a fork never fails for want of it. */
	EXPECT_EQ(0, bind_pid(event, 0, 2, &empty));
	child = waiting_child(map_pages(1), "");
	EXPECT_EQ(ENOSPC, bind_pid(event, child, 3, &empty));
	EXPECT_EQ(0, bind_pid(event, child, 0, NULL));
	finish_child(child);

	EXPECT_EQ(0, bind_pid(event, 0, 0, NULL));
	EXPECT_EQ(0, bind_path(event, "/proc/self/exe", 1, &empty));
}

/* Two generations, so that copies are made of copies. */
static void fork_for_ever(char *page, unsigned long *forks)
{
	for (;;) {
		pid_t child = fork_child();

		if (!child) {
			if (!fork())
				touch(page);
			wait(NULL);
			_exit(0);
		}
		finish_child(child);
		__atomic_add_fetch(forks, 1, __ATOMIC_RELAXED);
	}
}

TEST_F_TIMEOUT(slow, closing_during_a_fork_storm, TIMEOUT)
{
	unsigned long *forks = mmap(NULL, sizeof(*forks), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct tree tree = TREE({ AT(value), STRING(sizeof(value)) });
	struct perf_event_attr attr = ATTR(NEW_SET);
	char *page = map_pages(1);
	pid_t storm[2];

	for (int i = 0; i < 2; i++) {
		storm[i] = fork_child();
		if (!storm[i]) {
			pin_to_cpu(i);
			fork_for_ever(page, forks);
		}
	}

	for (__u32 id = 1; id <= 40; id++) {
		struct ring ring;
		struct sample s;

		/* With inherited events, the last one to go can be a child's. */
		attr.inherit = id % 2;
		ring_open(&ring, &attr, attr.inherit ? storm[0] : -1, 0);
		for (int i = 0; i < 2; i++)
			ASSERT_EQ(0, bind_pid(ring.fd, storm[i], id, &tree));

		/* No earlier set's binding turns up, and this one's reaches a grandchild. */
		for (bool reached = false; !reached;) {
			if (!ring_next(&ring, &s)) {
				usleep(1000);
			} else if (bound_of(&s).head.id) {
				ASSERT_EQ(id, bound_of(&s).head.id);
				ASSERT_STREQ("1=parent", items_text(&s, &tree));
				reached = s.addr == (unsigned long)page;
			}
		}
		ring_close(&ring);
	}

	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(0, waitpid(storm[i], NULL, WNOHANG));
		kill_child(storm[i]);
	}
	TH_LOG("%lu forks", *forks);
}

struct rebinder {
	int		event;
	struct tree	trees[2];
	bool		removes;
};

static void *rebind_for_ever(void *arg)
{
	struct rebinder *r = arg;
	int mem = open_mem(0);

	pin_to_cpu(0);
	for (unsigned int i = 0; ; i++) {
		__u32 id = r->removes ? i % 3 : 1 + i % 2;

		check(!bind_fd(r->event, PERF_USER_DATA_TARGET_MM, mem, id,
			       id ? &r->trees[id - 1] : NULL));
	}
	return NULL;
}

/* The NMIs land in the ioctl itself. A sample has one description or the other, whole. */
static void rebind_under_nmis(struct __test_metadata *_metadata, bool removes)
{
	static struct rebinder r;
	unsigned long wanted = env_number("PERF_NMI_SAMPLES", 2000) / 4, by_id[3] = { };
	struct perf_event_attr attr = { USER_DATA(BOUND(NEW_SET)) };
	static const char * const expected[] = { NULL, "1=parent", "1=p 2=ent" };
	pthread_t thread;
	struct ring ring;
	struct sample s;

	pin_to_cpu(1);
	use_nmis(&attr);
	attr.disabled = 1;
	ring_open(&ring, &attr, -1, 0);
	r = (struct rebinder){
		ring.fd,
		{ TREE({ AT(value), STRING(16) }),
		  TREE({ AT(value), BYTES(1) }, { .parent = 1, .offset = 3, BYTES(3) }) },
		removes,
	};
	strcpy(value, "parent");
	ASSERT_EQ(0, bind_pid(ring.fd, 0, 1, &r.trees[0]));
	ASSERT_EQ(0, pthread_create(&thread, NULL, rebind_for_ever, &r));
	ASSERT_EQ(0, ioctl(ring.fd, PERF_EVENT_IOC_ENABLE, 0));

	while (by_id[0] + by_id[1] + by_id[2] < wanted) {
		__u32 id;

		if (!ring_next(&ring, &s)) {
			await_nmis();
			continue;
		}

		id = bound_of(&s).head.id;
		ASSERT_GE(s.pid == getpid() ? 2 : 0, id);
		if (id)
			ASSERT_STREQ(expected[id], items_text(&s, &r.trees[id - 1]));
		if (s.pid == getpid() && bound_of(&s).head.status == PERF_USER_DATA_OK)
			by_id[id]++;
	}

	TH_LOG("ids 0, 1 and 2: %lu, %lu and %lu samples", by_id[0], by_id[1], by_id[2]);
	EXPECT_TRUE(by_id[1] && by_id[2]);
	EXPECT_EQ(removes, !!by_id[0]);
}

TEST_F_TIMEOUT(slow, replacement_under_nmis, TIMEOUT)
{
	rebind_under_nmis(_metadata, false);
}

TEST_F_TIMEOUT(slow, removal_under_nmis, TIMEOUT)
{
	rebind_under_nmis(_metadata, true);
}

/* The second event samples each time the first reserves its record, after it has read. */
TEST(sample_within_a_sample)
{
	struct tree outer_tree = TREE({ AT(value), STRING(16) });
	struct tree inner_tree = TREE({ AT(value + 3), BYTES(2) });
	struct perf_event_attr attr = { USER_DATA(BOUND(NEW_SET)), .sample_period = 1 };
	long kprobes = read_number("/sys/bus/event_source/devices/kprobe/type");
	struct ring outer, inner;
	struct sample s;
	int fd;

	attr.type = kprobes;
	attr.kprobe_func = (unsigned long)"perf_output_begin_forward";
	fd = kprobes < 0 ? -ENOENT : event_open(&attr, 0, -1, 0);
	if (fd < 0)
		skip("cannot put a kprobe on perf_output_begin_forward(): %s", strerror(-fd));

	strcpy(value, "parent");
	ring_map(&inner, fd, &attr, 16);
	ASSERT_EQ(0, bind_pid(inner.fd, 0, 2, &inner_tree));

	/* A timer's sample is outside of the recursion check of software events. */
	attr = (struct perf_event_attr){ CPU_CLOCK, USER_DATA(BOUND(NEW_SET)), .disabled = 1 };
	ring_open(&outer, &attr, 0, -1);
	ASSERT_EQ(0, bind_pid(outer.fd, 0, 1, &outer_tree));
	ASSERT_EQ(0, ioctl(outer.fd, PERF_EVENT_IOC_ENABLE, 0));

	for (int seen = 0; seen < 10;) {
		if (ring_next(&outer, &s) && bound_of(&s).head.status == PERF_USER_DATA_OK) {
			ASSERT_EQ(1, bound_of(&s).head.id);
			ASSERT_STREQ("1=parent", items_text(&s, &outer_tree));
			seen++;
		}
	}

	do {
		ASSERT_TRUE(ring_next(&inner, &s));
	} while (bound_of(&s).head.status != PERF_USER_DATA_OK);
	EXPECT_STREQ("1=en", items_text(&s, &inner_tree));
}

TEST_HARNESS_MAIN
