// SPDX-License-Identifier: GPL-2.0
/* Test each kind of node, the items that it gives, and the errors of a description. */

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "../kselftest_harness.h"
#include "bind.h"
#include "plant.h"
#include "util.h"
#include "workload.h"

#define ATTR(...)	{ PAGE_FAULTS, USER_DATA(__VA_ARGS__), .exclude_kernel = 1 }

FIXTURE(tree)
{
	struct ring	ring;
	struct sample	s;
};

FIXTURE_SETUP(tree)
{
	/* A test is a forked child, in which string constants are absent until it uses them. */
	ASSERT_EQ(0, mlockall(MCL_CURRENT));
	ring_open(&self->ring, &(struct perf_event_attr)ATTR(BOUND(NEW_SET)), 0, -1);
}

FIXTURE_TEARDOWN(tree) {}

static const char *read_tree(FIXTURE_DATA(tree) * self, const struct tree *tree)
{
	static __u32 id;

	check(!bind_pid(self->ring.fd, 0, ++id, tree));
	ring_fault(&self->ring, &self->s);
	check(bound_of(&self->s).head.id == id);
	return items_text(&self->s, tree);
}

#define READ(...)	read_tree(self, &(struct tree)TREE(__VA_ARGS__))
#define REFUSAL(...)	bind_pid(self->ring.fd, 0, 1, &(struct tree)TREE(__VA_ARGS__))

TEST(constants)
{
	EXPECT_EQ(32, PERF_USER_DATA_BASE_BOUND);
	EXPECT_EQ(0x4020240c, PERF_EVENT_IOC_BIND_USER_DATA);
	EXPECT_EQ(0x240d, PERF_EVENT_IOC_FORGET_USER_DATA);
	EXPECT_EQ(0x240e, PERF_EVENT_IOC_UNBIND_USER_DATA);
	EXPECT_EQ(32, PERF_RECORD_USER_DATA);
	EXPECT_EQ(16, sizeof(struct perf_user_data_record));
	EXPECT_EQ(24, sizeof(struct perf_user_data_node));
	EXPECT_EQ(8, sizeof(struct perf_user_data_bound));
	EXPECT_EQ(4, sizeof(struct perf_user_data_item));
}

TEST(version)
{
	EXPECT_EQ(2, PERF_USER_DATA_VERSION_BINDINGS);
	EXPECT_EQ(3, PERF_USER_DATA_VERSION_KEYS);
	EXPECT_LE(PERF_USER_DATA_VERSION_KEYS, read_number(VERSION_FILE));
}

TEST_F(tree, errors_of_the_attr)
{
	int plain = event_open(&(struct perf_event_attr)ATTR(FIELD(TLS, 8)), 0, -1, 0);
	const struct {
		int			err;
		struct perf_event_attr	attr;
	} cases[] = {
		{ 0,	  ATTR(BOUND(self->ring.fd)) },
		{ 0,	  ATTR(FIELD(TLS, 8), FIELD(EXE, 8), FIELD(ABS, 8), BOUND(NEW_SET)) },
		{ EINVAL, ATTR(BOUND(NEW_SET), FIELD(TLS, 8)) },
		{ EINVAL, ATTR(BOUND(NEW_SET), BOUND(NEW_SET)) },
		{ EINVAL, ATTR(BOUND(-2)) },
		{ EINVAL, ATTR(BOUND((1L << 32) + self->ring.fd)) },
		{ EINVAL, ATTR(FIELD(BOUND, 8, .offset = NEW_SET)) },
		{ EINVAL, ATTR(FIELD(BOUND, 0, .offset = NEW_SET, .load_offset[7] = 1)) },
		{ EINVAL, ATTR(BOUND(plain)) },
		{ EBADF,  ATTR(BOUND(STDOUT_FILENO)) },
		{ EBADF,  ATTR(BOUND(999)) },
	};

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].err, event_errno(&cases[i].attr, 0, -1))
			TH_LOG("case %d", i);
	}

	EXPECT_EQ(EINVAL, bind_pid(plain, 0, 1, &(struct tree){ }));
}

TEST_F(tree, errors_of_the_ioctl)
{
	const int mm = PERF_USER_DATA_TARGET_MM, exe = PERF_USER_DATA_TARGET_EXE;
	int event = self->ring.fd, mem = open_mem(0);
	struct tree one = TREE({ FROM(TLS), BYTES(1) });
	struct perf_user_data_bind bind = { mm, mem, .id = 1, .nr_nodes = 1, .nodes = 8 };

	EXPECT_TRUE(ioctl(event, PERF_EVENT_IOC_BIND_USER_DATA, NULL) && errno == EFAULT);
	EXPECT_TRUE(ioctl(event, PERF_EVENT_IOC_BIND_USER_DATA, &bind) && errno == EFAULT);
	bind.flags = PERF_USER_DATA_SECOND_CHANCE << 1;
	EXPECT_TRUE(ioctl(event, PERF_EVENT_IOC_BIND_USER_DATA, &bind) && errno == EINVAL);

	EXPECT_EQ(EINVAL, bind_fd(event, 0, mem, 1, &one));
	EXPECT_EQ(EINVAL, bind_fd(event, 3, mem, 1, &one));
	EXPECT_EQ(EINVAL, bind_fd(event, mm, mem, 0, &one));
	EXPECT_EQ(EBADF, bind_fd(event, mm, -1, 1, &one));
	EXPECT_EQ(EBADF, bind_fd(event, mm, open("/proc/self/maps", O_RDONLY), 1, &one));
	EXPECT_EQ(EBADF, bind_fd(event, mm, open("/proc/self/mem", O_PATH), 1, &one));
	EXPECT_EQ(EBADF, bind_fd(event, exe, open("/", O_RDONLY), 1, &one));
	EXPECT_EQ(ENOENT, bind_fd(event, mm, mem, 0, NULL));
	EXPECT_EQ(ENOENT, bind_path(event, "/proc/self/exe", 0, NULL));
}

TEST_F(tree, errors_of_a_description)
{
	struct tree many = { .nr = PERF_USER_DATA_MAX_NODES + 1 };

	ASSERT_STREQ("1=a", READ({ AT("a"), BYTES(1) }));

	EXPECT_EQ(EINVAL, REFUSAL({ .parent = 1 }));
	EXPECT_EQ(EINVAL, REFUSAL({ FROM(BOUND) }));
	EXPECT_EQ(EINVAL, REFUSAL({ FROM(TLS), .load = 2 }));
	EXPECT_EQ(EINVAL, REFUSAL({ FROM(TLS), ARRAY(2) }, { FROM(TLS) }, { .parent = 1 }));
	EXPECT_EQ(EOVERFLOW, REFUSAL({ FROM(TLS), BYTES(PERF_USER_DATA_MAX_ITEMS_SIZE - 3) }));
	EXPECT_EQ(EOVERFLOW, REFUSAL({ FROM(TLS), ARRAY(2048) }, { .parent = 1 }));

	for (int i = 0; i < many.nr; i++)
		many.node[i].base = PERF_USER_DATA_BASE_TLS;
	EXPECT_EQ(EOVERFLOW, bind_pid(self->ring.fd, 0, 1, &many));

	/* None of that has touched the binding. */
	ring_fault(&self->ring, &self->s);
	EXPECT_EQ(8, bound_of(&self->s).head.size);

	many.nr--;
	EXPECT_STREQ("", read_tree(self, &many));
}

TEST_F(tree, shared_path)
{
	struct request { char id[4]; const char *url, *none; } request = { "id42", "index" };
	static __thread struct request *current;

	current = &request;
	check(strlen(request.url) == 5);
	EXPECT_STREQ("2=id42 4=index 6:null 7:null",
		     READ({ FROM(TLS), .offset = tls_offset(&current) },
			  { .parent = 1, .load = 8, BYTES(4) },
			  { .parent = 2, .offset = offsetof(struct request, url) },
			  { .parent = 3, .load = 8, STRING(64) },
			  { .parent = 2, .offset = offsetof(struct request, none) },
			  { .parent = 5, .load = 8, STRING(64) },
			  { .parent = 6, .load = 8, BYTES(8) }));
}

TEST_F(tree, compressed_and_tagged_pointers)
{
	char *heap = map_pages(1);
	__u32 compressed[] = { 2, 0x77777777 };
	unsigned long tagged = (unsigned long)heap + 16 + 3, tagged_null = 1;

	strcpy(heap + 16, "object");
	EXPECT_STREQ("2=object 4=ject 6:null",
		     READ({ AT(compressed) },
			  { .parent = 1, .load = 4, .shift = 3, .offset = (long)heap, STRING(16) },
			  { AT(&tagged) },
			  { .parent = 3, .load = 8, .clear = 2, .offset = 2, STRING(16) },
			  { AT(&tagged_null) },
			  { .parent = 5, .load = 8, .clear = 1, STRING(16) }));
}

TEST_F(tree, nothing_after_the_end)
{
	char text[] = "publicSECRET";
	__u16 length = 6;

	EXPECT_STREQ("1=0600 2=public 3=pub 4:fault 5:fault",
		     READ({ AT(&length), BYTES(2) },
			  { AT(text), BYTES(64), .count = 1 },
			  { AT(text), BYTES(3), .count = 1 },
			  { AT(8), BYTES(8) },
			  { AT(text), BYTES(64), .count = 4 }));
	EXPECT_EQ(NULL, memmem(self->ring.record, self->s.header.size, "SECRET", 6));
}

TEST_F(tree, wide_strings)
{
	__u16 narrow[] = { 'a', 'b' << 8, 0, 'S' };
	__u32 *wide = (__u32 *)((char *)map_pages(2) + getpagesize()) - 2;

	wide[0] = 'c';
	ASSERT_EQ(0, munmap(wide + 2, getpagesize()));
	EXPECT_STREQ("1=a0000b 2=a00 3=c000000",
		     READ({ AT(narrow), STRING(64), .step = 2 },
			  { AT(narrow), STRING(2), .step = 2 },
			  { AT(wide), STRING(64), .step = 4 }));
}

struct frame {
	char		name[8];
	struct frame	*caller;
};

#define STACK(top, depth)								\
	{ AT(top) },									\
	{ .parent = 1, .load = 8, LIST(depth), .step = offsetof(struct frame, caller) },\
	{ .parent = 2, STRING(8) }

TEST_F(tree, list)
{
	struct frame outer = { "main" }, inner = { "work", &outer }, *top = &inner;

	EXPECT_STREQ("3=work 3=main 2:ok", READ(STACK(&top, 64)));
	EXPECT_STREQ("3=work 3=main 2:ok", READ(STACK(&top, 2)));
	EXPECT_STREQ("3=work 2:cut", READ(STACK(&top, 1)));

	outer.caller = (void *)8;
	EXPECT_STREQ("3=work 3=main 3:fault 2:fault", READ(STACK(&top, 64)));
	top = NULL;
	EXPECT_STREQ("2:null", READ(STACK(&top, 64)));
}

TEST_F(tree, circular_list)
{
	struct frame loop = { "again", &loop }, *top = &loop;

	EXPECT_STREQ("3=again 3=again 3=again 2:cut", READ(STACK(&top, 3)));
	READ(STACK(&top, 511));
	EXPECT_EQ(511 * 12 + 4, bound_of(&self->s).head.size);
}

TEST_F(tree, array)
{
	struct { __u8 length; char text[7]; } labels[] = { { 1, "aX" }, { 2, "bbX" }, { 1, "c" } };
	__u32 count = 2;

#define LABELS(most)							\
	{ AT(&count), BYTES(4) },					\
	{ AT(labels), ARRAY(most), .count = 1, .step = 8 },		\
	{ .parent = 2, BYTES(1) },					\
	{ .parent = 2, .offset = 1, BYTES(7), .count = 3 }

	EXPECT_STREQ("1=02000000 3=01 4=a 3=02 4=bb 2:ok", READ(LABELS(8)));
	EXPECT_STREQ("1=02000000 3=01 4=a 2:cut", READ(LABELS(1)));
	count = 0;
	EXPECT_STREQ("1=00000000 2:ok", READ(LABELS(8)));
	EXPECT_STREQ("2=c 2=bbX 1:ok", READ({ AT(labels[2].text), ARRAY(2), .step = -8 },
					    { .parent = 1, STRING(7) }));
}

TEST_F(tree, vector)
{
	char one[] = "one", two[] = "two", *words[] = { one, two, NULL, one };

#define WORDS(n)	{ AT(words), VECTOR(n), .step = 8 }, { .parent = 1, .load = 8, STRING(8) }

	EXPECT_STREQ("2=one 2=two 1:ok", READ(WORDS(8)));
	EXPECT_STREQ("2=one 1:cut", READ(WORDS(1)));
	words[1] = (char *)8;
	EXPECT_STREQ("2=one 1:ok", READ(WORDS(8)));
}

TEST_F(tree, comparisons)
{
	__u32 word = 0x80000105;

#define WHETHER(how, number, bits)							\
	READ({ AT(&word), IF(how, number), .mask = (bits), .block = 1 },		\
	     { AT("yes"), STRING(4) }, { ELSE(1), .block = 1 }, { AT("no"), STRING(4) })

	EXPECT_STREQ("2=yes", WHETHER(EQUAL, 5, 0xff));
	EXPECT_STREQ("4=no", WHETHER(EQUAL, 5, 0xfff));
	EXPECT_STREQ("4=no", WHETHER(NOT_EQUAL, 5, 0xff));
	EXPECT_STREQ("2=yes", WHETHER(NOT_EQUAL, ~0U, ~0U));
	EXPECT_STREQ("2=yes", WHETHER(BELOW, 6, 0xff));
	EXPECT_STREQ("4=no", WHETHER(BELOW, 5, 0xff));
	EXPECT_STREQ("4=no", WHETHER(BELOW, 6, ~0U));
	EXPECT_STREQ("4=no", WHETHER(BELOW, 0, 0));
	EXPECT_STREQ("2=yes", WHETHER(NOT_BELOW, 5, 0xff));
	EXPECT_STREQ("4=no", WHETHER(NOT_BELOW, 6, 0xff));
	EXPECT_STREQ("2=yes", WHETHER(NOT_BELOW, 0, ~0U));
}

TEST_F(tree, comparison_that_cannot_be_made)
{
	void *pointer = NULL;

#define BEHIND_POINTER									\
	{ AT(&pointer) }, { .parent = 1, .load = 8, IF(NOT_EQUAL, 1), .block = 1 },	\
	{ AT("yes"), STRING(4) }, { ELSE(2), .block = 1 }, { AT("no"), STRING(4) },	\
	{ AT("end"), STRING(4) }

	EXPECT_STREQ("5=no 6=end", READ(BEHIND_POINTER));
	pointer = (void *)8;
	EXPECT_STREQ("2:fault 6=end", READ(BEHIND_POINTER));
}

TEST_F(tree, break_ends_the_innermost_repeat)
{
	char rows[2][4][4] = { { "a", "b", "", "X" }, { "c", "", "X", "X" } };

	EXPECT_STREQ("5=a 5=b 2:ok 8=a 5=c 2:ok 8=c 1:ok",
		     READ({ AT(rows), ARRAY(2), .step = sizeof(rows[0]) },
			  { .parent = 1, VECTOR(4), .step = 4 },
			  { .parent = 2 },
			  { .parent = 3, IF(NOT_EQUAL, 0), .mask = 0xff, .block = 1 },
			  { .parent = 2, STRING(4) },
			  { ELSE(4), .block = 1 },
			  { .parent = 2, BREAK },
			  { .parent = 1, STRING(4) }));
}

TEST_F(tree, replace_joins_two_branches)
{
	struct { __u32 is_far; char near[4], *far; } text = { 0, "in", "out" };

#define NEAR_OR_FAR								\
	{ AT(text.near) },							\
	{ AT(&text.far) },							\
	{ .parent = 1, .offset = 1 },						\
	{ AT(&text.is_far), IF(EQUAL, 1), .mask = 1, .block = 1 },		\
	{ .parent = 2, .load = 8, REPLACE(1) },					\
	{ .parent = 1, STRING(4) },						\
	{ .parent = 3, STRING(4) }

	/* Node 3 has taken its address before the replacement. */
	EXPECT_STREQ("6=in 7=n", READ(NEAR_OR_FAR));
	text.is_far = 1;
	EXPECT_STREQ("6=out 7=n", READ(NEAR_OR_FAR));
	text.far = NULL;
	EXPECT_STREQ("6:null 7=n", READ(NEAR_OR_FAR));
}

TEST_F(tree, nested_repeats)
{
#define FOUR_DEEP								\
	{ AT("abcd"), ARRAY(2), .step = 2 }, { .parent = 1, ARRAY(1) },		\
	{ .parent = 2, ARRAY(2), .step = 1 }, { .parent = 3, ARRAY(1) }

	EXPECT_STREQ("5=a 4:ok 5=b 4:ok 3:ok 2:ok 5=c 4:ok 5=d 4:ok 3:ok 2:ok 1:ok",
		     READ(FOUR_DEEP, { .parent = 4, BYTES(1) }));
	EXPECT_EQ(EINVAL, REFUSAL(FOUR_DEEP, { .parent = 4, ARRAY(1) }));
}

TEST_F(tree, secret_memory)
{
	char text[] = "plain", **secret = (char **)map_secret(NULL);

	*secret = text;

	EXPECT_STREQ("1:fault 2:fault",
		     READ({ AT(secret), BYTES(8) }, { .parent = 1, .load = 8, STRING(8) }));
}

TEST_F(tree, device_memory)
{
	int fd = open("/dev/mem", O_RDONLY | O_SYNC);
	char *device = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0xa0000);

	if (device == MAP_FAILED)
		skip("cannot map /dev/mem");

	EXPECT_STREQ("1:fault", READ({ AT(device), BYTES(8) }));
}

/* The dump gives up just what the items of this sample take. */
TEST(largest_next_to_a_full_stack_dump)
{
	const size_t most = PERF_USER_DATA_MAX_ITEMS_SIZE - sizeof(struct perf_user_data_item);
	static char text[PERF_USER_DATA_MAX_ITEMS_SIZE];
	struct perf_event_attr attr = ATTR(FIELD(ABS, 8192, .offset = (long)text), BOUND(NEW_SET));
	struct tree tree = TREE({ AT(text), STRING(most) });
	char deep[1 << 16];
	struct items items;
	struct ring ring;
	struct sample s;

	explicit_bzero(deep, sizeof(deep));
	memset(text, 'x', sizeof(text));
	absent_page();
	attr.sample_type |= PERF_SAMPLE_STACK_USER;
	attr.sample_stack_user = 65528;
	ring_open(&ring, &attr, 0, -1);
	ASSERT_EQ(0, bind_pid(ring.fd, 0, 1, &tree));

	for (size_t len = most; len; len /= 64) {
		text[len] = '\0';
		while (ring_next(&ring, &s))
			;
		ring_fault(&ring, &s);
		take_items(&s, &tree, &items);
		EXPECT_EQ(65528, s.header.size);
		EXPECT_EQ(8192, field_of(&s, 0).res.copied);
		ASSERT_EQ(len, items.item[0]->size);
		EXPECT_EQ(0, memcmp(text, items.item[0]->data, len));
	}
}

FIXTURE(abi) {};
FIXTURE_SETUP(abi) {}
FIXTURE_TEARDOWN(abi) {}

FIXTURE_VARIANT(abi)
{
	const char	*program;
	int		word, fp;
};

FIXTURE_VARIANT_ADD(abi, native) { "workload", 8, PLANT_FP };
#ifdef __x86_64__
FIXTURE_VARIANT_ADD(abi, i386) { "workload_i386", 4, PLANT_FP };
FIXTURE_VARIANT_ADD(abi, x32) { "workload_x32", 4, PLANT_FP };
#else
FIXTURE_VARIANT_ADD(abi, arm32) { "workload_arm32", 4, PERF_REG_ARM64_X11 };
#endif

TEST_F(abi, pointers_and_wrapping)
{
	const int word = variant->word;
	struct tree tree = TREE({ FROM(TLS), .offset = word, BYTES(word) },
				{ FROM(TLS), .load = word, BYTES(64), .count = 1 },
				{ FROM(TLS), .offset = 2 * word },
				{ .parent = 3, .load = word, BYTES(1) },
				{ FROM(REG), .reg = variant->fp, .load = word, STRING(4) },
				{ AT(WORKLOAD_MEM + (1UL << 32)), STRING(4) });
	char *path = sibling_program(variant->program);
	pid_t child = fork_stopped();
	struct ring ring;
	struct sample s;

	if (!child) {
		execl(path, path, NULL);
		skip("%s: %m", path);
	}

	ring_open(&ring, &(struct perf_event_attr)ATTR(BOUND(NEW_SET)), child, -1);
	ASSERT_EQ(0, bind_path(ring.fd, path, 1, &tree));
	finish_child(child);

	ring_find(&ring, (void *)WORKLOAD_FAULT, &s);
	EXPECT_STREQ(word == 4 ? "1=07000000 2=planted 4:null 5=lant 6=plan" :
				 "1=0700000000000000 2=planted 4:null 5=lant 6:fault",
		     items_text(&s, &tree));
}

TEST_HARNESS_MAIN
