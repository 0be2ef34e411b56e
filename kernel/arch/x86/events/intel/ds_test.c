// SPDX-License-Identifier: GPL-2.0
/*
 * KUnit tests that feed made-up PEBS records through the driver and the core's
 * sample output, and decode the bytes. No PMU is needed. Included by ds.c.
 *
 * Records are built as arrays of words, in the order that the SDM gives, and
 * not with the structures that the driver reads them with.
 */

#include <kunit/test.h>
#include <linux/mman.h>
#include <linux/sched/task.h>
#include <linux/sched/task_stack.h>

/* The general registers and the IP, without the flags. */
#define TEST_REGS	(PEBS_GP_REGS & ~BIT_ULL(PERF_REG_X86_FLAGS))
#define TEST_WORD_MEMBERS \
	(PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC)
#define TEST_USER_IP	0x401000UL
#define TEST_ADDR	0x7654321000UL
#define TEST_LATENCY	77
#define TEST_DSE_L2_HIT	3
#define TEST_XMM(i)	(0x9000 + (i))

/*
 * Each register has its own value in each place where a sample could take it
 * from. All are user addresses, of a word that holds the same value.
 */
enum pebs_test_source { FROM_RECORD, FROM_INTERRUPT, FROM_ENTRY, NR_SOURCES };

#define TEST_MEM		((unsigned long)SZ_256M)
#define TEST_REG(source, reg)	(TEST_MEM + ((source) * 32 + (reg)) * sizeof(u64))

struct pebs_test;

struct pebs_test_format {
	/* What x86_pmu.intel_cap.pebs_format is. */
	int		version;
	bool		has_xmm;
	setup_fn	setup;
	/* Build the record that the hardware would for t->event. */
	void		(*build)(struct pebs_test *t);
};

struct pebs_test {
	struct kunit			*test;
	const struct pebs_test_format	*format;
	struct perf_event		*event;
	struct completion		done;
	/* If set, this finishes the event before each sample. */
	void				(*prepare)(struct perf_event *event);

	/* Where the record was taken. The interrupt is always in the kernel. */
	unsigned long			ip;
	/* The data address that it has. */
	unsigned long			addr;
	u64				record[96];
	unsigned int			record_words;

	u64				sample[128];
	unsigned int			sample_words, next_word;
};

static void record_put(struct pebs_test *t, u64 word)
{
	t->record[t->record_words++] = word;
}

/* Does the driver's idea of what has been put since @start have the same size? */
#define RECORD_EXPECT(t, start, type) \
	KUNIT_EXPECT_EQ((t)->test, ((t)->record_words - (start)) * sizeof(u64), sizeof(type))

static void record_put_regs(struct pebs_test *t, const u8 *legacy_order)
{
	record_put(t, X86_EFLAGS_FIXED | X86_EFLAGS_IF);
	/* The instruction after the one that caused the event. */
	record_put(t, t->format->version < 2 ? t->ip : t->ip + 1);

	for (int i = 0; i < 8; i++)
		record_put(t, TEST_REG(FROM_RECORD, legacy_order[i]));
	for (int reg = PERF_REG_X86_R8; reg <= PERF_REG_X86_R15; reg++)
		record_put(t, TEST_REG(FROM_RECORD, reg));
}

static void build_fixed(struct pebs_test *t)
{
	static const u8 order[] = {
		PERF_REG_X86_AX, PERF_REG_X86_BX, PERF_REG_X86_CX, PERF_REG_X86_DX,
		PERF_REG_X86_SI, PERF_REG_X86_DI, PERF_REG_X86_BP, PERF_REG_X86_SP,
	};

	record_put_regs(t, order);
	RECORD_EXPECT(t, 0, struct pebs_record_core);
	if (t->format->version == 0)
		return;

	record_put(t, 1);		/* status */
	record_put(t, t->addr);
	record_put(t, TEST_DSE_L2_HIT);
	record_put(t, TEST_LATENCY);
	RECORD_EXPECT(t, 0, struct pebs_record_nhm);
	if (t->format->version == 1)
		return;

	record_put(t, t->ip);
	record_put(t, 0);		/* TSX */
	RECORD_EXPECT(t, 0, struct pebs_record_hsw);
	if (t->format->version == 2)
		return;

	record_put(t, 0);		/* TSC */
	RECORD_EXPECT(t, 0, struct pebs_record_skl);
}

static void record_put_gpr_group(struct pebs_test *t)
{
	static const u8 order[] = {
		PERF_REG_X86_AX, PERF_REG_X86_CX, PERF_REG_X86_DX, PERF_REG_X86_BX,
		PERF_REG_X86_SP, PERF_REG_X86_BP, PERF_REG_X86_SI, PERF_REG_X86_DI,
	};
	unsigned int start = t->record_words;

	record_put_regs(t, order);
	RECORD_EXPECT(t, start, struct pebs_gprs);
}

static void record_put_xmm_group(struct pebs_test *t)
{
	unsigned int start = t->record_words;

	for (int i = 0; i < 32; i++)
		record_put(t, TEST_XMM(i));
	RECORD_EXPECT(t, start, struct pebs_xmm);
}

/* It has only the groups that the driver asks the hardware for. */
static void build_adaptive(struct pebs_test *t)
{
	u64 groups = pebs_update_adaptive_cfg(t->event);

	record_put(t, groups);
	record_put(t, t->ip);
	record_put(t, 1);		/* counters */
	record_put(t, 0);		/* TSC */
	RECORD_EXPECT(t, 0, struct pebs_basic);

	if (groups & PEBS_DATACFG_MEMINFO) {
		record_put(t, t->addr);
		record_put(t, TEST_DSE_L2_HIT);
		record_put(t, TEST_LATENCY);
		record_put(t, 0);	/* TSX */
		RECORD_EXPECT(t, 4, struct pebs_meminfo);
	}
	if (groups & PEBS_DATACFG_GP)
		record_put_gpr_group(t);
	if (groups & PEBS_DATACFG_XMMS)
		record_put_xmm_group(t);

	t->record[0] |= (u64)(t->record_words * sizeof(u64)) << 48;
}

static void fill_regs(struct pt_regs *regs, enum pebs_test_source source)
{
#define REG(name)	TEST_REG(source, PERF_REG_X86_##name)
	*regs = (struct pt_regs){
		.ax = REG(AX), .bx = REG(BX), .cx = REG(CX), .dx = REG(DX),
		.si = REG(SI), .di = REG(DI), .bp = REG(BP), .sp = REG(SP),
		.r8 = REG(R8), .r9 = REG(R9), .r10 = REG(R10), .r11 = REG(R11),
		.r12 = REG(R12), .r13 = REG(R13), .r14 = REG(R14), .r15 = REG(R15),
		.ip = source == FROM_ENTRY ? TEST_USER_IP : _THIS_IP_,
		.cs = source == FROM_ENTRY ? __USER_CS : __KERNEL_CS,
	};
#undef REG
}

/* Runs as a user task: a kernel thread has no user registers or memory. */
static int take_sample(void *arg)
{
	struct pebs_test *t = arg;
	/* With room to spare, a handle never looks at its ring. */
	struct perf_output_handle handle = { .addr = t->sample, .size = sizeof(t->sample) };
	union perf_capabilities cap = x86_pmu.intel_cap;
	unsigned int flags = x86_pmu.flags;
	struct x86_perf_regs regs = { };
	struct perf_event_header header;
	struct perf_sample_data data;
	struct pt_regs iregs;

	fill_regs(task_pt_regs(current), FROM_ENTRY);
	fill_regs(&iregs, FROM_INTERRUPT);

	scoped_guard(irqsave) {
		guard(rcu)();

		x86_pmu.intel_cap.pebs_format = t->format->version;
		x86_pmu.flags &= ~PMU_FL_INSTR_LATENCY;
		t->format->setup(t->event, &iregs, t->record, &data, &regs.regs);
		x86_pmu.intel_cap = cap;
		x86_pmu.flags = flags;

		perf_prepare_sample(&data, t->event, &regs.regs);
		perf_prepare_header(&header, &data, t->event, &regs.regs);
		perf_output_sample(&handle, &header, &data, t->event);
	}

	t->sample_words = (u64 *)handle.addr - t->sample;
	complete(&t->done);
	do_exit(0);
}

static u64 sample_next(struct pebs_test *t)
{
	KUNIT_ASSERT_LT(t->test, t->next_word, t->sample_words);
	return t->sample[t->next_word++];
}

/* Sample a record from @ip, and decode as far as PERF_SAMPLE_IP. */
static void sample_record(struct pebs_test *t, struct perf_event_attr *attr, unsigned long ip)
{
	struct perf_event_header *header = (void *)t->sample;
	u64 regs_intr = attr->sample_regs_intr;
	struct perf_event *event;

	/* A software event stands in. Its PMU would refuse XMM registers. */
	attr->size = sizeof(*attr);
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_DUMMY;
	attr->precise_ip = t->format->version < 2 ? 1 : 2;
	attr->sample_type |= PERF_SAMPLE_IP;
	attr->sample_regs_intr &= ~PERF_REG_EXTENDED_MASK;

	event = perf_event_create_kernel_counter(attr, raw_smp_processor_id(), NULL, NULL, NULL);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(t->test, event);
	event->attr.sample_regs_intr = regs_intr;
	if (attr->sample_type & PERF_SAMPLE_DATA_SRC)
		event->hw.flags |= PERF_X86_EVENT_PEBS_LDLAT;

	/* Only perf_event_open() adds up the members whose size is constant. */
	event->header_size = sizeof(u64) * hweight64(attr->sample_type & TEST_WORD_MEMBERS);
	if (t->prepare)
		t->prepare(event);

	t->event = event;
	t->ip = ip;
	t->record_words = 0;
	t->sample_words = 0;
	t->format->build(t);

	init_completion(&t->done);
	if (user_mode_thread(take_sample, t, CLONE_VM | SIGCHLD) > 0)
		wait_for_completion(&t->done);
	perf_event_release_kernel(event);

	KUNIT_ASSERT_EQ(t->test, header->size, t->sample_words * sizeof(u64));
	t->next_word = 1;
	KUNIT_EXPECT_EQ(t->test, sample_next(t), attr->exclude_kernel && kernel_ip(ip) ? 0 : ip);
}

static void expect_regs(struct pebs_test *t, enum pebs_test_source source)
{
	unsigned long mask = TEST_REGS, ip = source == FROM_ENTRY ? TEST_USER_IP : t->ip;
	int reg;

	KUNIT_ASSERT_EQ(t->test, sample_next(t), PERF_SAMPLE_REGS_ABI_64);
	for_each_set_bit(reg, &mask, PERF_REG_X86_64_MAX)
		KUNIT_EXPECT_EQ_MSG(t->test, sample_next(t),
				    reg == PERF_REG_X86_IP ? ip : TEST_REG(source, reg),
				    "register %d", reg);
}

static void test_regs_intr(struct kunit *test)
{
	struct pebs_test *t = test->priv;
	struct perf_event_attr attr = {
		.sample_type		= PERF_SAMPLE_REGS_INTR,
		.sample_regs_intr	= TEST_REGS,
		.exclude_kernel		= 1,
	};

	if (t->format->has_xmm)
		attr.sample_regs_intr |= PERF_REG_EXTENDED_MASK;

	sample_record(t, &attr, TEST_USER_IP);
	expect_regs(t, FROM_RECORD);
	for (int i = 0; t->format->has_xmm && i < 32; i++)
		KUNIT_EXPECT_EQ(test, sample_next(t), TEST_XMM(i));
	KUNIT_EXPECT_EQ(test, t->next_word, t->sample_words);
}

static void test_regs_user(struct kunit *test)
{
	struct pebs_test *t = test->priv;
	struct perf_event_attr attr = {
		.sample_type		= PERF_SAMPLE_REGS_USER,
		.sample_regs_user	= TEST_REGS,
		.exclude_kernel		= 1,
	};

	sample_record(t, &attr, TEST_USER_IP);
	expect_regs(t, FROM_RECORD);
	KUNIT_EXPECT_EQ(test, t->next_word, t->sample_words);
}

/* With exclude_kernel, such a record is due to skid. */
static void test_kernel_mode_record(struct kunit *test)
{
	struct pebs_test *t = test->priv;
	struct perf_event_attr attr = {
		.sample_type		= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR,
		.sample_regs_user	= TEST_REGS,
		.sample_regs_intr	= TEST_REGS,
	};

	for (int exclude = 0; exclude < 2; exclude++) {
		attr.exclude_kernel = exclude;
		sample_record(t, &attr, _THIS_IP_);

		expect_regs(t, FROM_ENTRY);
		if (exclude)
			KUNIT_EXPECT_EQ(test, sample_next(t), PERF_SAMPLE_REGS_ABI_NONE);
		else
			expect_regs(t, FROM_RECORD);
		KUNIT_EXPECT_EQ(test, t->next_word, t->sample_words);
	}
}

/* No record has these, and the interrupt's are the kernel's. */
static void test_segments(struct kunit *test)
{
	struct pebs_test *t = test->priv;
	struct perf_event_attr attr = {
		.sample_type		= PERF_SAMPLE_REGS_INTR,
		.sample_regs_intr	= BIT(PERF_REG_X86_CS) | BIT(PERF_REG_X86_SS),
		.exclude_kernel		= 1,
	};

	sample_record(t, &attr, TEST_USER_IP);

	KUNIT_EXPECT_EQ(test, sample_next(t), PERF_SAMPLE_REGS_ABI_64);
	KUNIT_EXPECT_EQ(test, sample_next(t), __USER_CS);
	KUNIT_EXPECT_EQ(test, sample_next(t), __USER_DS);
}

/* The call chain is always that of the interrupt. */
static void test_no_kernel_callchain(struct kunit *test)
{
	struct pebs_test *t = test->priv;
	struct perf_event_attr attr = {
		.sample_type		= PERF_SAMPLE_CALLCHAIN,
		.sample_max_stack	= 8,
		.exclude_kernel		= 1,
	};

	sample_record(t, &attr, TEST_USER_IP);

	KUNIT_EXPECT_GE(test, sample_next(t), 2);
	KUNIT_EXPECT_EQ(test, sample_next(t), PERF_CONTEXT_USER);
	KUNIT_EXPECT_EQ(test, sample_next(t), TEST_USER_IP);
}

static void test_no_kernel_address(struct kunit *test)
{
	struct perf_event_attr attr = { .sample_type = PERF_SAMPLE_ADDR };
	struct pebs_test *t = test->priv;

	t->addr = (unsigned long)t;
	for (int exclude = 0; exclude < 2; exclude++) {
		attr.exclude_kernel = exclude;
		sample_record(t, &attr, _THIS_IP_);
		KUNIT_EXPECT_EQ(test, sample_next(t), exclude ? 0 : t->addr);
	}
}

static void test_load_latency(struct kunit *test)
{
	struct pebs_test *t = test->priv;
	union perf_mem_data_src source;
	struct perf_event_attr attr = {
		.sample_type		= PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT |
					  PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_REGS_INTR,
		.sample_regs_intr	= TEST_REGS,
	};

	if (is_hybrid())
		kunit_skip(test, "a hybrid CPU keeps its data sources in the event's PMU");

	sample_record(t, &attr, TEST_USER_IP);

	KUNIT_EXPECT_EQ(test, sample_next(t), TEST_ADDR);
	KUNIT_EXPECT_EQ(test, sample_next(t), TEST_LATENCY);
	source.val = sample_next(t);
	KUNIT_EXPECT_EQ(test, (u64)source.mem_op, PERF_MEM_OP_LOAD);
	KUNIT_EXPECT_EQ(test, (u64)source.mem_lvl, PERF_MEM_LVL_HIT | PERF_MEM_LVL_L2);
	expect_regs(t, FROM_RECORD);
}

static int pebs_test_init(struct kunit *test, const struct pebs_test_format *format)
{
	struct pebs_test *t = kunit_kzalloc(test, sizeof(*t), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, t);
	t->test = test;
	t->format = format;
	t->addr = TEST_ADDR;
	test->priv = t;

	KUNIT_ASSERT_EQ(test, TEST_MEM,
			kunit_vm_mmap(test, NULL, TEST_MEM, PAGE_SIZE, PROT_READ | PROT_WRITE,
				      MAP_ANONYMOUS | MAP_PRIVATE | MAP_FIXED, 0));
	for (u64 addr = TEST_MEM; addr < TEST_REG(NR_SOURCES, 0); addr += sizeof(u64))
		KUNIT_ASSERT_EQ(test, put_user(addr, (u64 __user *)addr), 0);

	return 0;
}

/* A suite for one format. The arguments are the tests to add to these four. */
#define PEBS_TEST_SUITE(_name, _version, _setup, _build, ...)			\
static int _name##_init(struct kunit *test)					\
{										\
	static const struct pebs_test_format format = {				\
		.version	= (_version),					\
		.has_xmm	= (_version) >= 4,				\
		.setup		= (_setup),					\
		.build		= (_build),					\
	};									\
										\
	return pebs_test_init(test, &format);					\
}										\
										\
static struct kunit_suite _name = {						\
	.name		= #_name,						\
	.init		= _name##_init,						\
	.test_cases	= (struct kunit_case[]){				\
		KUNIT_CASE(test_regs_intr),					\
		KUNIT_CASE(test_regs_user),					\
		KUNIT_CASE(test_segments),					\
		KUNIT_CASE(test_no_kernel_callchain),				\
		__VA_ARGS__,							\
		{ }								\
	},									\
};										\
kunit_test_suite(_name)

PEBS_TEST_SUITE(perf_pebs_core, 0, setup_pebs_fixed_sample_data, build_fixed,
		KUNIT_CASE(test_kernel_mode_record));
PEBS_TEST_SUITE(perf_pebs_nehalem, 1, setup_pebs_fixed_sample_data, build_fixed,
		KUNIT_CASE(test_kernel_mode_record), KUNIT_CASE(test_load_latency),
		KUNIT_CASE(test_no_kernel_address));
PEBS_TEST_SUITE(perf_pebs_haswell, 2, setup_pebs_fixed_sample_data, build_fixed,
		KUNIT_CASE(test_kernel_mode_record), KUNIT_CASE(test_load_latency),
		KUNIT_CASE(test_no_kernel_address));
PEBS_TEST_SUITE(perf_pebs_skylake, 3, setup_pebs_fixed_sample_data, build_fixed,
		KUNIT_CASE(test_kernel_mode_record), KUNIT_CASE(test_load_latency),
		KUNIT_CASE(test_no_kernel_address));
PEBS_TEST_SUITE(perf_pebs_adaptive, 4, setup_pebs_adaptive_sample_data, build_adaptive,
		KUNIT_CASE(test_kernel_mode_record), KUNIT_CASE(test_load_latency),
		KUNIT_CASE(test_no_kernel_address));
