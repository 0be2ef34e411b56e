// SPDX-License-Identifier: GPL-2.0
#include <linux/mempolicy.h>
#include <linux/mman.h>
#include <pthread.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
#include <asm/hwcap2.h>
#include <asm/prctl.h>
#endif

#include "bind.h"
#include "churn.h"
#include "mthp.h"
#include "random_attr.h"
#include "util.h"

#define THREADS		2
#define HUGE		(2UL << 20)

static __thread struct planted {
	__u64	id;
	/* To another copy, in memory that comes and goes. */
	__u64	*copy;
} planted;

static __u64 process_id;

/* A fork must see process_id cleared, so one thread forks at a time. */
static pthread_mutex_t fork_lock = PTHREAD_MUTEX_INITIALIZER;

static void set(__u64 *where, __u64 value)
{
	__atomic_store_n(where, value, __ATOMIC_SEQ_CST);
}

void churn_fields(struct perf_user_data_field *fields, bool use_gs)
{
	const struct perf_user_data_field ours[] = {
		FIELD(TLS, 8, .offset = tls_offset(&planted.id)),
		FIELD(TLS, 8, .offset = tls_offset(&planted.copy), .nr_loads = 1),
		FIELD(EXE, 8, .offset = exe_offset(&process_id)),
	};

	memcpy(fields, ours, sizeof(ours));
#ifdef __x86_64__
	if (use_gs)
		fields[0] = (struct perf_user_data_field)FIELD(X86_GS, 8);
#endif
}

unsigned int churn_nodes(struct perf_user_data_node *nodes)
{
	const struct perf_user_data_node ours[] = {
		{ FROM(TLS), .offset = tls_offset(&planted.id), BYTES(8) },
		{ .parent = 1, .offset = offsetof(struct planted, copy) },
		{ .parent = 2, .load = 8, BYTES(8) },
		{ FROM(EXE), .offset = exe_offset(&process_id), BYTES(8) },
	};

	memcpy(nodes, ours, sizeof(ours));
	return ARRAY_SIZE(ours);
}

static inline void set_thread_pointer(void *pointer, bool by_instruction)
{
#ifdef __x86_64__
	long nr = __NR_arch_prctl;

	if (by_instruction)
		asm volatile("wrfsbase %0" : : "r" (pointer) : "memory");
	else
		asm volatile("syscall" : "+a" (nr) : "D" (ARCH_SET_FS), "S" (pointer)
			     : "rcx", "r11", "memory");
#else
	asm volatile("msr tpidr_el0, %0" : : "r" (pointer) : "memory");
#endif
}

static void set_gs(void *pointer)
{
#ifdef __x86_64__
	if (getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE && pick(2))
		asm volatile("wrgsbase %0" : : "r" (pointer) : "memory");
	else
		check(!syscall(__NR_arch_prctl, ARCH_SET_GS, pointer));
#endif
}

/* Take a fault on a borrowed thread pointer, without using the C library. */
static void borrow_thread_pointer(void)
{
	struct planted other = planted;
	void *own = __builtin_thread_pointer(), *borrowed = (void *)&other - tls_offset(&planted);
	bool by_instruction = false;
	char *page = absent_page();

#ifdef __x86_64__
	by_instruction = getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE && pick(2);
#endif
	set_thread_pointer(borrowed, by_instruction);
	touch(page);
	set_thread_pointer(own, by_instruction);
}

/* A new task starts with what its creator had planted, so take that away. */
static void hide(void)
{
	set_gs(NULL);
	set(&planted.id, 0);
	set(planted.copy, 0);
}

static void show(void)
{
	set(&planted.id, CHURN_ID(gettid()));
	set(planted.copy, planted.id);
	set_gs(&planted.id);
}

int churn_after_exec(void)
{
	static __u64 copy;

	planted.copy = &copy;
	set(&process_id, CHURN_ID(getpid()));
	show();
	for (int i = 0; i < 10; i++)
		borrow_thread_pointer();

	return 0;
}

static void fork_and_exec(void)
{
	bool exec = pick(2);
	pid_t child;

	hide();
	pthread_mutex_lock(&fork_lock);
	set(&process_id, 0);
	child = fork_child();
	if (!child) {
		churn_after_exec();
		if (exec)
			execl("/proc/self/exe", "churn", "again", NULL);
		_exit(exec);
	}
	set(&process_id, CHURN_ID(getpid()));
	pthread_mutex_unlock(&fork_lock);

	show();
	finish_child(child);
}

/* The room for a large folio that has the thread's copy in it. */
static char *own_folio(void)
{
	return (char *)((unsigned long)planted.copy & -MTHP_SIZE);
}

/* Move it to one of two nodes, where the machine has them. */
static void migrate(void)
{
	void *page = planted.copy;
	int node = pick(2), status;

	syscall(__NR_move_pages, 0, 1, &page, &node, &status, MPOL_MF_MOVE);
}

/* On arm64, changing its last page unfolds a contiguous range, and changing that back folds it. */
static void unfold_and_fold(void)
{
	char *page = own_folio() + MTHP_SIZE - getpagesize();

	check(!mprotect(page, getpagesize(), PROT_READ));
	check(!mprotect(page, getpagesize(), PROT_READ | PROT_WRITE));
}

static void step(char *mem)
{
	const int rw = PROT_READ | PROT_WRITE;
	char *page = absent_page();

	switch (pick(12)) {
	case 0:
		/* Takes the page table away too, but keeps the range ours. */
		check(mmap(mem, HUGE, rw, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == mem);
		touch(page);
		break;
	case 1:
		check(!mprotect(mem, pick(2) ? HUGE : HUGE / 2, PROT_NONE));
		touch(page);
		check(!mprotect(mem, HUGE, rw));
		break;
	case 2:
		if (!pick(16))
			madvise(mem, HUGE, MADV_COLLAPSE);
		break;
	case 3:
		borrow_thread_pointer();
		break;
	case 4:
		if (!pick(32))
			fork_and_exec();
		break;
	case 5:
		sched_yield();
		break;
	case 6:
		mthp_map(own_folio(), pick(4) ? MAP_PRIVATE : MAP_SHARED);
		break;
	case 7:
		unfold_and_fold();
		break;
	case 8:
		migrate();
		break;
	default:
		for (int i = 0; i < 16; i++)
			touch(absent_page());
	}

	show();
}

static void *churn_thread(void *mem)
{
	planted.copy = mem + 8 * pick(HUGE / 8);
	show();

	for (int steps = pick(200); steps; steps--)
		step(mem);

	hide();
	munmap(absent_page(), getpagesize());
	return NULL;
}

pid_t churn_start(unsigned int seed, bool secret)
{
	pid_t pid = fork_child();
	pthread_t thread[THREADS];
	char *mem;

	if (pid)
		return pid;

	if (secret)
		map_secret(NULL);

	srandom(seed);
	set(&process_id, CHURN_ID(getpid()));
	mem = map_pages((THREADS + 1) * HUGE / getpagesize());
	mem += -(unsigned long)mem % HUGE;

	for (unsigned long n = 0; ; n++) {
		int i = n % THREADS;

		/* Meanwhile, take pages from under a thread that may be sampled. */
		while (n >= THREADS && pthread_tryjoin_np(thread[i], NULL)) {
			check(!madvise(mem + pick(THREADS) * HUGE, HUGE, MADV_DONTNEED));
			usleep(20000);
		}
		check(!pthread_create(&thread[i], NULL, churn_thread, mem + i * HUGE));
	}
}
