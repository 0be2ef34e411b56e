// SPDX-License-Identifier: GPL-2.0
/* Test when the items of a key are sent, and when they are sent again. */

#include <errno.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "../kselftest_harness.h"
#include "transcript.h"
#include "util.h"

FIXTURE(keys)
{
	struct ring	ring;
	struct tree	tree;
	char		*name;
};

static void bind_tree(FIXTURE_DATA(keys) * self, const struct tree *tree)
{
	self->tree = *tree;
	check(!bind_pid(self->ring.fd, 0, 1, tree));
}

#define BIND(...)	bind_tree(self, &(struct tree)TREE(__VA_ARGS__))
#define SAMPLE()	sample_once(&self->ring, &self->tree)

FIXTURE_SETUP(keys)
{
	self->name = strcpy(map_pages(1), "main");
	open_ring(&self->ring, NEW_SET, 8);
	BIND({ AT(self->name), ONCE(1) }, { .parent = 1, STRING(64) });
}

FIXTURE_TEARDOWN(keys) {}

/* This is the example of Documentation/userspace-api/perf_user_data_keys.rst. */
struct function {
	uint32_t	version;	/* changes if the address is used again */
	char		name[60];
};

struct call {
	struct function	*function;
	struct call	*caller;
	uint32_t	flags;		/* bit 0 is set in a call that is not to be shown */
	uint32_t	line;
};

TEST_F(keys, example)
{
	struct function outer = { 1, "main" }, inner = { 2, "render" };
	struct call calls[] = {
		{ &inner, &calls[1], 0, 7 }, { &inner, &calls[2], 0, 9 },
		{ &outer, &calls[3], 1, 0 }, { &outer, NULL, 0, 3 },
	}, *innermost = calls;
	const struct perf_user_data_node nodes[] = {
		/* 1 and 2: for each call */
		{ .base = PERF_USER_DATA_BASE_ABS, .offset = (uintptr_t)&innermost },
		{ .parent = 1, .load = 8, .action = PERF_USER_DATA_REPEAT_LIST,
		  .step = offsetof(struct call, caller), .max = 1000, .budget = 20000 },

		/* 3: if (!(call->flags & 1)), run the next four nodes */
		{ .parent = 2, .offset = offsetof(struct call, flags),
		  .action = PERF_USER_DATA_IF_EQUAL, .mask = 1, .value = 0, .block = 4 },

		/* 4: mix call->function->version into the key */
		{ .parent = 2, .load = 8, .action = PERF_USER_DATA_KEY, .max = 4 },

		/* 5 and 6: give the function's key, and copy its name if the key is new */
		{ .parent = 4, .action = PERF_USER_DATA_ONCE, .block = 1 },
		{ .parent = 5, .offset = offsetof(struct function, name),
		  .action = PERF_USER_DATA_COPY_STRING, .max = 60 },

		/* 7: copy call->line */
		{ .parent = 2, .offset = offsetof(struct call, line),
		  .action = PERF_USER_DATA_COPY_BYTES, .max = 4 },
	};
	struct tree tree = { ARRAY_SIZE(nodes) };

	memcpy(tree.node, nodes, sizeof(nodes));
	bind_tree(self, &tree);
	EXPECT_STREQ("A{6=render} B{6=main} [5=A 7=07000000 5=A 7=09000000 5=B 7=03000000 2:ok]",
		     SAMPLE());
	EXPECT_STREQ("[5=A 7=07000000 5=A 7=09000000 5=B 7=03000000 2:ok]", SAMPLE());

	/* The version of the inner function does not get into the key of the outer one. */
	inner = (struct function){ 3, "parse" };
	EXPECT_STREQ("C{6=parse} [5=C 7=07000000 5=C 7=09000000 5=B 7=03000000 2:ok]", SAMPLE());
}

TEST_F(keys, once_for_each_ring)
{
	struct ring second;

	EXPECT_STREQ("A{2=main} [1=A]", SAMPLE());
	open_ring(&second, self->ring.fd, 8);
	EXPECT_STREQ("[1=A]", SAMPLE());
	EXPECT_STREQ("A{2=main} [1=A]", transcript(&second, &self->tree));
}

TEST_F(keys, events_share_a_ring_and_change_it)
{
	struct perf_event_attr attr = { };
	int event = open_on_call(&attr, self->ring.fd, __NR_getuid);
	struct ring second;

	ASSERT_EQ(0, ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, self->ring.fd));
	syscall(__NR_getuid);
	EXPECT_STREQ("A{2=main} [1=A] [1=A]", SAMPLE());

	open_ring(&second, NEW_SET, 8);
	ASSERT_EQ(0, ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, second.fd));
	syscall(__NR_getuid);
	EXPECT_STREQ("A{2=main} [1=A]", transcript(&second, &self->tree));
}

TEST_F(keys, forget)
{
	struct perf_event_attr plain = { PAGE_FAULTS, USER_DATA(FIELD(TLS, 8)) };
	struct ring second, foreign;

	open_ring(&second, self->ring.fd, 8);
	open_ring(&foreign, NEW_SET, 8);
	ASSERT_EQ(0, bind_pid(foreign.fd, 0, 1, &self->tree));
	EXPECT_STREQ("A{2=main} [1=A]", SAMPLE());

	ASSERT_EQ(0, ioctl(second.fd, PERF_EVENT_IOC_FORGET_USER_DATA));
	EXPECT_STREQ("A{2=main} [1=A]", SAMPLE());
	EXPECT_STREQ("[1=A]", SAMPLE());
	EXPECT_STREQ("A{2=main} [1=A] A{2=main} [1=A] [1=A]", transcript(&second, &self->tree));
	EXPECT_STREQ("B{2=main} [1=B] [1=B] [1=B]", transcript(&foreign, &self->tree));

	EXPECT_TRUE(ioctl(event_open(&plain, 0, -1, 0), PERF_EVENT_IOC_FORGET_USER_DATA) &&
		    errno == EINVAL);
}

TEST_F(keys, new_binding)
{
	EXPECT_STREQ("A{2=main} [1=A]", SAMPLE());
	BIND({ AT(self->name), ONCE(1) }, { .parent = 1, STRING(2) });
	EXPECT_STREQ("B{2=ma} [1=B]", SAMPLE());
}

TEST_F(keys, two_nodes_at_one_address)
{
	BIND({ AT(self->name), ONCE(1) }, { .parent = 1, STRING(2) },
	     { .parent = 1, ONCE(1) }, { .parent = 1, STRING(3) });
	EXPECT_STREQ("A{2=ma} B{4=mai} [1=A 3=B]", SAMPLE());
}

TEST_F(keys, string_in_the_key)
{
	BIND({ AT(self->name), KEY(64), .step = 1 }, { .parent = 1, ONCE(1) },
	     { .parent = 1, STRING(64) });
	EXPECT_STREQ("A{3=main} [2=A]", SAMPLE());
	self->name[5] = 'X';
	EXPECT_STREQ("[2=A]", SAMPLE());
	self->name[4] = 's';
	EXPECT_STREQ("B{3=mainsX} [2=B]", SAMPLE());
	self->name[4] = '\0';
	EXPECT_STREQ("[2=A]", SAMPLE());
}

TEST_F(keys, no_key_of_what_cannot_be_read)
{
	BIND({ AT(8), KEY(8) }, { AT(self->name), ONCE(1) }, { .parent = 2, STRING(64) });
	EXPECT_STREQ("[2:fault]", SAMPLE());

	/* The block of the comparison might have had a part of the key. */
	BIND({ AT(8), IF(EQUAL, 0) }, { AT(self->name), ONCE(1) }, { .parent = 2, STRING(64) });
	EXPECT_STREQ("[1:fault 2:fault]", SAMPLE());
}

TEST_F(keys, incomplete_record_is_sent_again)
{
	ASSERT_EQ(0, mprotect(self->name, 1, PROT_NONE));
	EXPECT_STREQ("A:fault{2:fault} [1=A]", SAMPLE());
	EXPECT_STREQ("A:fault{2:fault} [1=A]", SAMPLE());
	ASSERT_EQ(0, mprotect(self->name, 1, PROT_READ));
	EXPECT_STREQ("A{2=main} [1=A]", SAMPLE());
	EXPECT_STREQ("[1=A]", SAMPLE());
}

TEST_F(keys, paused_ring)
{
	ASSERT_EQ(0, ioctl(self->ring.fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	EXPECT_STREQ("", SAMPLE());
	ASSERT_EQ(0, ioctl(self->ring.fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0));
	EXPECT_STREQ("A{2=main} [1=A]", SAMPLE());
	EXPECT_EQ(1, self->ring.lost);
}

/* The ring has room for the sample, but not for the record of its key. */
TEST_F(keys, lost_record_takes_its_sample_along)
{
	struct perf_event_mmap_page *page = self->ring.page;
	__u32 version = 0;

	BIND({ AT(&version), KEY(4) }, { AT(self->name), ONCE(1) }, { .parent = 2, STRING(512) });
	while (page->data_size - __atomic_load_n(&page->data_head, __ATOMIC_RELAXED) > 256)
		syscall(__NR_getppid);

	memset(self->name, 'x', 400);
	__atomic_store_n(&version, 1, __ATOMIC_RELAXED);
	EXPECT_EQ(NULL, strchr(SAMPLE(), 'B'));

	strcpy(self->name, "new");
	EXPECT_STREQ("B{3=new} [2=B]", SAMPLE());
	EXPECT_EQ(1, self->ring.lost);
}

TEST_F(keys, child_has_its_own)
{
	struct perf_event_attr attr = { .inherit = 1 };
	struct ring ring;
	pid_t child;

	pin_to_cpu(0);
	ring_map(&ring, open_on_call(&attr, self->ring.fd, __NR_getppid), &attr, 8);
	syscall(__NR_getppid);

	for (int i = 0; i < 2; i++) {
		child = fork_child();
		if (!child) {
			sprintf(self->name, "child%d", i);
			syscall(__NR_getppid);
			syscall(__NR_getppid);
			_exit(0);
		}
		finish_child(child);
	}

	EXPECT_STREQ("A{2=main} [1=A] B{2=child0} [1=B] [1=B] C{2=child1} [1=C] [1=C] [1=A]",
		     sample_once(&ring, &self->tree));
}

/* The binding of a file, the task and the address all stay the same. */
TEST_F(keys, program_after_an_exec_has_its_own)
{
	struct tree tree = TREE({ AT(4096), ONCE(0) });
	struct perf_event_attr attr = { .inherit = 1 };
	char *const argv[] = { "/bin/sh", "-c", "exec /bin/sh -c 'exec /bin/sh -c :'", NULL };
	struct ring ring;
	pid_t child;

	pin_to_cpu(0);
	ring_map(&ring, open_on_call(&attr, NEW_SET, __NR_execve), &attr, 8);
	ASSERT_EQ(0, bind_path(ring.fd, argv[0], 1, &tree));

	child = fork_child();
	if (!child)
		_exit(execv(argv[0], argv));
	finish_child(child);

	EXPECT_STREQ("[] A{} [1=A] B{} [1=B]", transcript(&ring, &tree));
}

TEST_F(keys, ring_that_overwrites)
{
	struct perf_event_attr attr = { .write_backward = 1 };
	int event = open_on_call(&attr, self->ring.fd, __NR_getuid);
	const size_t size = 4 * getpagesize();
	struct perf_event_mmap_page *page;

	page = mmap(NULL, size + getpagesize(), PROT_READ, MAP_SHARED, event, 0);
	ASSERT_NE(MAP_FAILED, page);
	for (int i = 0; i < size / 8; i++)
		syscall(__NR_getuid);

	/* Wherever the ring is stopped, the newer three quarters or so have their record. */
	for (int round = 0; round < 64; round++) {
		const struct perf_event_header *header;
		size_t oldest = 0, records = 0;

		for (int i = 0; i < size / 1024 + 1; i++)
			syscall(__NR_getuid);

		for (size_t at = 0; at < size - 64; at += header->size) {
			header = (void *)page + page->data_offset + (page->data_head + at) % size;
			if (header->type == PERF_RECORD_USER_DATA) {
				oldest = at;
				records++;
			}
		}

		ASSERT_LE(size * 3 / 4 - 128, oldest);
		ASSERT_GE(5, records);
	}
}

TEST_F(keys, table)
{
	char *table = (char *)map_pages(2) + getpagesize() - 4;
	__u32 size = 10;

	strcpy(table, "abcdefghijSECRET");
	ASSERT_EQ(0, mprotect(table + 4, 1, PROT_NONE));
	BIND({ AT(table), ONCE(2) }, { AT(&size), BYTES(4) },
	     { .parent = 1, TABLE(4), .count = 2 });
	EXPECT_STREQ("A.0{3=abcd} A:fault{2=0a000000 3:fault} [1=A]", SAMPLE());

	ASSERT_EQ(0, mprotect(table + 4, 1, PROT_READ));
	EXPECT_STREQ("A.1{3=efgh} A.2{3=ij} A{2=0a000000 3:ok} [1=A]", SAMPLE());
	EXPECT_STREQ("[1=A]", SAMPLE());
}

TEST_F(keys, table_that_is_larger_than_the_ring)
{
	__u32 size = 4 * self->ring.page->data_size;
	char *table = memset(map_pages(size / getpagesize()), 'x', size);
	unsigned int bytes = 0, samples = 0;
	const char *text;

	BIND({ AT(&size), KEY(4) }, { AT(table), ONCE(1) },
	     { .parent = 2, TABLE(5000), .count = 1 });
	do {
		text = SAMPLE();
		for (const char *at = text; *at; at++)
			bytes += *at == 'x';
		ASSERT_GT(100, ++samples);
	} while (!strstr(text, "A{3:ok}"));

	EXPECT_LT(4, samples);
	EXPECT_EQ(size, bytes);
	EXPECT_STREQ("[2=A]", SAMPLE());
}

TEST_HARNESS_MAIN
