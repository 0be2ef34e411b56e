// SPDX-License-Identifier: GPL-2.0
/*
 * Run the example of Documentation/userspace-api/perf_user_data_bindings.rst. The page
 * has the code between each pair of markers word for word.
 */

#include <fcntl.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "../kselftest_harness.h"
#include "bind.h"
#include "plant.h"
#include "util.h"

#ifdef __x86_64__
#define REQUEST_REG	PERF_REG_X86_R14
#else
#define REQUEST_REG	PERF_REG_ARM64_X28
#endif

/* example */
struct user {
	uint64_t	id;
	char		name[32];
};

struct frame {
	const char	*function;
	struct frame	*caller;	/* NULL in the outermost frame */
};

struct request {
	uintptr_t	frame;		/* the innermost frame, with a flag in bit 0 */
	const char	*path;		/* does not end in a NUL */
	uint32_t	path_length;
	uint32_t	user;		/* the address of a struct user, divided by 8 */
};

/* end */
/* example */
static const struct perf_user_data_node nodes[] = {
	/* 1: the request, which the register points to */
	{ .base = PERF_USER_DATA_BASE_REG, .reg = REQUEST_REG },

	/* 2: copy request->path_length */
	{ .parent = 1, .offset = offsetof(struct request, path_length),
	  .action = PERF_USER_DATA_COPY_BYTES, .max = 4 },

	/* 3 and 4: copy that many bytes from request->path */
	{ .parent = 1, .offset = offsetof(struct request, path) },
	{ .parent = 3, .load = 8,
	  .action = PERF_USER_DATA_COPY_BYTES, .count = 2, .max = 100 },

	/* 5 and 6: copy the name of request->user */
	{ .parent = 1, .offset = offsetof(struct request, user) },
	{ .parent = 5, .load = 4, .shift = 3, .offset = offsetof(struct user, name),
	  .action = PERF_USER_DATA_COPY_STRING, .max = 32 },

	/* 7 and 8: for each frame from request->frame on, copy frame->function */
	{ .parent = 1, .load = 8, .clear = 1,
	  .action = PERF_USER_DATA_REPEAT_LIST, .step = offsetof(struct frame, caller),
	  .max = 64, .budget = 512 },
	{ .parent = 7, .load = 8,
	  .action = PERF_USER_DATA_COPY_STRING, .max = 100 },
};

/* end */
/* example */
static int bind_server(int event, int mem)
{
	struct perf_user_data_bind bind = {
		.target		= PERF_USER_DATA_TARGET_MM,
		.fd		= mem,
		.id		= 7,
		.nr_nodes	= 8,
		.nodes		= (uintptr_t)nodes,
	};

	return ioctl(event, PERF_EVENT_IOC_BIND_USER_DATA, &bind);
}

/* end */
/* This is low enough for a pointer of 32 bits. */
#define USER_ADDR	((void *)0x30000000)

FIXTURE(example)
{
	struct frame	outer, inner;
	struct request	request;
	struct tree	tree;
	struct ring	ring;
	struct sample	s;
};

FIXTURE_SETUP(example)
{
	/* example */
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period	= 1,
		.exclude_kernel	= 1,
		.sample_type	= PERF_SAMPLE_ADDR | PERF_SAMPLE_USER_DATA,
		.sample_user_data = {
			{ .base = PERF_USER_DATA_BASE_BOUND, .offset = -1 },
		},
	};
	/* end */
	struct user *user = mmap(USER_ADDR, sizeof(*user), PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	ASSERT_EQ(USER_ADDR, user);
	strcpy(user->name, "alice");
	self->outer = (struct frame){ strdup("main") };
	self->inner = (struct frame){ strdup("render"), &self->outer };
	self->request = (struct request){
		(uintptr_t)&self->inner | 1, strdup("/cart?item=3"), 5, (uintptr_t)user / 8
	};

	self->tree.nr = ARRAY_SIZE(nodes);
	memcpy(self->tree.node, nodes, sizeof(nodes));

	ring_open(&self->ring, &attr, 0, -1);
	ASSERT_EQ(0, bind_server(self->ring.fd, open_mem(0)));
}

FIXTURE_TEARDOWN(example) {}

/* Take a sample while the register points to @request. */
static const char *sample_during(FIXTURE_DATA(example) * self, const struct request *request)
{
	char *page = absent_page();
	struct plant plant;

	plant_init(&plant);
	plant.reg[REQUEST_REG] = (uintptr_t)request;
	plant.reg[PLANT_ARG0] = (uintptr_t)page;
	plant_touch(&plant);

	ring_find(&self->ring, page, &self->s);
	check(bound_of(&self->s).head.id == 7);
	return items_text(&self->s, &self->tree);
}

/* items_text() shows a slash as 2f. */
TEST_F(example, during_a_request)
{
	EXPECT_STREQ("2=05000000 4=2fcart 6=alice 8=render 8=main 7:ok",
		     sample_during(self, &self->request));
	EXPECT_EQ(56, bound_of(&self->s).head.size);
}

TEST_F(example, between_requests)
{
	EXPECT_STREQ("2:null 4:null 6:null 7:null", sample_during(self, NULL));
}

TEST_F(example, deep_stack_spends_the_budget)
{
	struct items items;

	self->inner.caller = &self->inner;
	sample_during(self, &self->request);
	take_items(&self->s, &self->tree, &items);

	ASSERT_EQ(3 + 43 + 1, items.nr);
	EXPECT_EQ(PERF_USER_DATA_CUT, items.item[items.nr - 1]->status);
}

TEST_HARNESS_MAIN
