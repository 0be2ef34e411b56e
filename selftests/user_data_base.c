// SPDX-License-Identifier: GPL-2.0
/* Each base of PERF_SAMPLE_USER_DATA, in tasks of each ABI. */

#include <fcntl.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

#include "../kselftest_harness.h"
#include "fields.h"
#include "plant.h"
#include "util.h"
#include "workload.h"

static __thread __u64 thread_id;
static __u64 global;

#define THREADS	4

static void *fault_in_thread(void *page)
{
	thread_id = gettid();
	touch(page);
	return NULL;
}

TEST(tls_of_each_thread)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(FIELD(TLS, 8, .offset = tls_offset(&thread_id))),
		.inherit = 1,
	};
	char *pages = map_pages(THREADS);
	pthread_t thread[THREADS];
	struct ring ring;
	struct sample s;
	int seen = 0;

	pin_to_cpu(0);
	ring_open(&ring, &attr, 0, 0);

	for (int i = 0; i < THREADS; i++)
		ASSERT_EQ(0, pthread_create(&thread[i], NULL, fault_in_thread,
					    pages + i * getpagesize()));
	for (int i = 0; i < THREADS; i++)
		pthread_join(thread[i], NULL);

	while (ring_next(&ring, &s)) {
		if (s.addr - (unsigned long)pages >= THREADS * getpagesize())
			continue;

		seen++;
		EXPECT_NE(s.pid, s.tid);
		EXPECT_EQ(s.tid, field_u64(&s, 0));
	}
	EXPECT_EQ(THREADS, seen);
}

TEST(exe_abs_and_offset_0)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS,
		USER_DATA(FIELD(EXE, 8, .offset = exe_offset(&global)),
			  FIELD(ABS, 8, .offset = (long)&global),
			  FIELD(TLS, 8),
			  FIELD(ABS, 8)),
	};
	__u64 *thread_pointer = __builtin_thread_pointer();
	struct ring ring;
	struct sample s;

	global = 0x1122334455667788;
	ring_open(&ring, &attr, 0, -1);
	ring_fault(&ring, &s);

	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(global, field_u64(&s, i));
		EXPECT_EQ((unsigned long)&global, field_of(&s, i).res.addr);
	}
	EXPECT_EQ(*thread_pointer, field_u64(&s, 2));
	EXPECT_EQ((unsigned long)thread_pointer, field_of(&s, 2).res.addr);

	/* Address 0 is not a register that holds 0. */
	EXPECT_EQ(PERF_USER_DATA_FAULT, field_of(&s, 3).res.status);
}

/* Take a sample of the frame pointer, or another register, holding @value. */
static struct sample_field sample_reg(int reg, __u64 value, long offset)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(FIELD(REG, 8, .reg = reg, .offset = offset)),
	};
	char *page = absent_page();
	static struct ring ring;
	struct plant plant;
	struct sample s;

	if (ring.page)
		ring_close(&ring);
	ring_open(&ring, &attr, 0, -1);

	plant_init(&plant);
	plant.reg[reg % ARRAY_SIZE(plant.reg)] = value;
	plant.reg[PLANT_ARG0] = (unsigned long)page;
	plant_touch(&plant);

	ring_find(&ring, page, &s);
	return field_of(&s, 0);
}

TEST(each_register)
{
	struct sample_field field;

	for (int reg = 0; reg < 32; reg++) {
		if (!(PLANT_REGS & REG_BIT(reg)) || reg == PLANT_ARG0)
			continue;

		global = 1000 + reg;
		EXPECT_EQ(global, first_word(sample_reg(reg, (unsigned long)&global + 32, -32)));
	}

	/* This one points to the page that is about to be faulted in. */
	field = sample_reg(PLANT_ARG0, 0, 0);
	EXPECT_EQ(PERF_USER_DATA_FAULT, field.res.status);
	EXPECT_EQ((unsigned long)absent_page(), field.res.addr);

	field = sample_reg(PLANT_IP, 0, 0);
	EXPECT_EQ((unsigned long)plant_touch_ip, field.res.addr);

	field = sample_reg(PLANT_SP, 0, 0);
	EXPECT_EQ(PERF_USER_DATA_OK, field.res.status);
	EXPECT_LT((unsigned long)&field - field.res.addr, 4096);
}

TEST(register_that_is_no_pointer)
{
	const __u64 kernel = 0xffff800000000000, non_canonical = 0x8080000000000000;
	struct sample_field field;

	EXPECT_EQ(PERF_USER_DATA_NULL, sample_reg(PLANT_FP, 0, (long)&global).res.status);

	field = sample_reg(PLANT_FP, 1, 0);
	EXPECT_EQ(PERF_USER_DATA_FAULT, field.res.status);
	EXPECT_EQ(1, field.res.addr);

	field = sample_reg(PLANT_FP, non_canonical, 0);
	EXPECT_EQ(PERF_USER_DATA_FAULT, field.res.status);
	EXPECT_EQ(0, field.res.addr);

	/* An offset must not turn a kernel address into one that is reported. */
	field = sample_reg(PLANT_FP, kernel, (unsigned long)&global - kernel);
	EXPECT_EQ(PERF_USER_DATA_FAULT, field.res.status);
	EXPECT_EQ(0, field.res.addr);
}

TEST(frame_pointer_in_system_call)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(FIELD(REG, 8, .reg = PLANT_FP)), .exclude_user = 1,
	};
	char *page = absent_page();
	struct plant plant;
	struct ring ring;
	struct sample s;

	global = 42;
	plant_init(&plant);
	plant.reg[PLANT_FP] = (unsigned long)&global;
	plant.reg[PLANT_SYSCALL] = __NR_read;
	plant.reg[PLANT_ARG0] = open("/dev/zero", O_RDONLY);
	plant.reg[PLANT_ARG1] = (unsigned long)page;
	plant.reg[PLANT_ARG2] = 1;

	ring_open(&ring, &attr, 0, -1);
	plant_syscall(&plant);
	ring_find(&ring, page, &s);

	EXPECT_EQ(PERF_RECORD_MISC_KERNEL, sample_mode(&s));
	EXPECT_EQ(42, field_u64(&s, 0));
}

#ifdef __x86_64__
#include <asm/hwcap2.h>
#include <asm/ldt.h>
#include <asm/prctl.h>

enum { ARCH_PRCTL, INSTRUCTION, SELECTOR };

FIXTURE(segment) {};
FIXTURE_SETUP(segment) {}
FIXTURE_TEARDOWN(segment) {}

FIXTURE_VARIANT(segment)
{
	int	how;
};

FIXTURE_VARIANT_ADD(segment, arch_prctl) { ARCH_PRCTL };
FIXTURE_VARIANT_ADD(segment, wrfsbase) { INSTRUCTION };
FIXTURE_VARIANT_ADD(segment, selector) { SELECTOR };

/* Not through the C library, which needs its FS base. */
static inline void set_base(long code, const void *base)
{
	long nr = __NR_arch_prctl;

	asm volatile("syscall" : "+a" (nr) : "D" (code), "S" (base) : "rcx", "r11", "memory");
}

static int ldt_selector(int entry, const void *base)
{
	struct user_desc desc = {
		.entry_number = entry, .base_addr = (unsigned long)base, .limit = 4095,
		.seg_32bit = 1,
	};

	if (syscall(__NR_modify_ldt, 1, &desc, sizeof(desc)))
		skip("modify_ldt: %m");

	return entry << 3 | 7;
}

TEST_F(segment, fs_and_gs)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS, USER_DATA(FIELD(X86_FS, 8), FIELD(X86_GS, 8), FIELD(TLS, 8)),
	};
	__u64 *word = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	void *thread_pointer = __builtin_thread_pointer();
	char *page = absent_page();
	struct ring ring;
	struct sample s;

	ASSERT_NE(MAP_FAILED, word);
	word[0] = 0xf5;
	word[1] = 0x65;
	ring_open(&ring, &attr, 0, -1);

	if (variant->how == ARCH_PRCTL) {
		set_base(ARCH_SET_FS, &word[0]);
		set_base(ARCH_SET_GS, &word[1]);
	} else if (variant->how == INSTRUCTION) {
		if (!(getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE))
			skip("needs FSGSBASE");

		asm volatile("wrfsbase %0; wrgsbase %1" : : "r" (&word[0]), "r" (&word[1]));
	} else {
		asm volatile("mov %0, %%fs; mov %1, %%gs"
			     : : "r" (ldt_selector(0, &word[0])), "r" (ldt_selector(1, &word[1])));
	}
	touch(page);
	set_base(ARCH_SET_FS, thread_pointer);
	set_base(ARCH_SET_GS, NULL);

	ring_find(&ring, page, &s);
	EXPECT_EQ(0xf5, field_u64(&s, 0));
	EXPECT_EQ(0x65, field_u64(&s, 1));
	EXPECT_EQ(0xf5, field_u64(&s, 2));

	ring_fault(&ring, &s);
	EXPECT_EQ((unsigned long)thread_pointer, field_of(&s, 0).res.addr);
	EXPECT_EQ(PERF_USER_DATA_NULL, field_of(&s, 1).res.status);
}
#endif /* __x86_64__ */

#ifdef __aarch64__
TEST(tagged_pointers)
{
	const __u64 tag = 0xa5ULL << 56;
	__u64 pointer = (unsigned long)&global | tag;
	struct perf_event_attr attr = {
		PAGE_FAULTS,
		USER_DATA(FIELD(ABS, 8, .offset = (unsigned long)&pointer | tag, .nr_loads = 1)),
	};
	struct ring ring;
	struct sample s;

	global = 42;
	EXPECT_EQ(42, first_word(sample_reg(PLANT_FP, pointer, 0)));

	ring_open(&ring, &attr, 0, -1);
	ring_fault(&ring, &s);
	EXPECT_EQ(42, field_u64(&s, 0));
	EXPECT_EQ((unsigned long)&global, field_of(&s, 0).res.addr);
}
#endif

FIXTURE(abi)
{
	struct ring	ring;
	struct sample	s;
};

FIXTURE_SETUP(abi) {}
FIXTURE_TEARDOWN(abi) {}

FIXTURE_VARIANT(abi)
{
	const char	*program;
	int		word;
	int		frame_pointer;
};

FIXTURE_VARIANT_ADD(abi, native) { "workload", 8, PLANT_FP };
#ifdef __x86_64__
FIXTURE_VARIANT_ADD(abi, i386) { "workload_i386", 4, PLANT_FP };
FIXTURE_VARIANT_ADD(abi, x32) { "workload_x32", 4, PLANT_FP };
#else
FIXTURE_VARIANT_ADD(abi, arm32) { "workload_arm32", 4, PERF_REG_ARM64_X11 };
#endif

static void run_workload(const char *name, struct perf_event_attr *attr, struct ring *ring)
{
	char *path = sibling_program(name);
	pid_t child = fork_stopped();

	if (!child) {
		execl(path, path, NULL);
		skip("%s: %m", path);
	}

	attr->disabled = 1;
	attr->enable_on_exec = 1;
	attr->exclude_kernel = 1;
	ring_open(ring, attr, child, -1);
	finish_child(child);
}

TEST_F(abi, pointers_and_lengths)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS,
		USER_DATA(FIELD(TLS, 64, .nr_loads = 1, .format = PERF_USER_DATA_STRING),
			  FIELD(TLS, 64, .nr_loads = 1, .format = PERF_USER_DATA_SLICE),
			  FIELD(TLS, 8, .nr_loads = 1, .offset = 2 * variant->word),
			  FIELD(REG, 64, .nr_loads = 1, .format = PERF_USER_DATA_STRING,
				.reg = variant->frame_pointer)),
	};

	run_workload(variant->program, &attr, &self->ring);

	/* A program starts without a thread pointer; on arm32, with a stale one. */
	ASSERT_TRUE(ring_next(&self->ring, &self->s));
	if (strcmp(variant->program, "workload_arm32"))
		EXPECT_EQ(PERF_USER_DATA_NULL, field_of(&self->s, 0).res.status);

	ring_find(&self->ring, (void *)WORKLOAD_FAULT, &self->s);
	EXPECT_STREQ(WORKLOAD_TEXT, field_of(&self->s, 0).data);
	EXPECT_EQ(WORKLOAD_SLICE_LEN, field_of(&self->s, 1).res.copied);
	EXPECT_EQ(0, memcmp(WORKLOAD_TEXT, field_of(&self->s, 1).data, WORKLOAD_SLICE_LEN));
	EXPECT_EQ(PERF_USER_DATA_NULL, field_of(&self->s, 2).res.status);
	EXPECT_STREQ(&WORKLOAD_TEXT[1], field_of(&self->s, 3).data);
}

TEST_F(abi, addresses_wrap_at_their_width)
{
	struct perf_event_attr attr = {
		PAGE_FAULTS,
		USER_DATA(FIELD(ABS, 64, .offset = WORKLOAD_MEM + (1ULL << 32),
				.format = PERF_USER_DATA_STRING)),
	};

	run_workload(variant->program, &attr, &self->ring);
	ring_find(&self->ring, (void *)WORKLOAD_FAULT, &self->s);

	EXPECT_STREQ(variant->word == 4 ? WORKLOAD_TEXT : "", field_of(&self->s, 0).data);
}

TEST_HARNESS_MAIN
