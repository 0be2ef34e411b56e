// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "pebs.h"
#include "plant.h"
#include "turns.h"
#include "util.h"

#define SAMPLES		200
#define CGROUP		"/sys/fs/cgroup/pebs_switch"

asm(".pushsection .text\n"
	".globl turn0, turn1, turns_end\n"
	".irp name, turn0, turn1\n"
	"\\name:\n"
	"	push	%r15\n"
	"	push	%rdi\n"
	"	mov	%rdi, %r15\n"
	"1:	cmp	(%rsp), %rdi\n"
	"	dec	%rsi\n"
	"	jnz	1b\n"
	"	mov	%edx, %eax\n"
	"	syscall\n"
	"	pop	%rdi\n"
	"	pop	%r15\n"
	"	ret\n"
	".endr\n"
	"turns_end:\n"
	".popsection");

static turn_fn * const turn[] = { turn0, turn1, turns_end };
__thread __u64 tls_mark;
__u64 global_mark;
pid_t *task_tid;

bool in_turn(__u64 ip, int task)
{
	return is_within(ip, turn[task], turn[task + 1]);
}

void need_turns(void)
{
	need_root();
	need_pebs();
	task_tid = mmap(NULL, 2 * sizeof(*task_tid), PROT_READ | PROT_WRITE,
			MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

void start_task(int task, void (*each_turn)(int task))
{
	if (!fork_child()) {
		task_tid[task] = gettid();
		tls_mark = MARK(task);
		global_mark = MARK(task);
		for (;;)
			each_turn(task);
	}

	while (!__atomic_load_n(&task_tid[task], __ATOMIC_RELAXED))
		usleep(1000);
}

void check_owner(const struct sample *s, int task)
{
	if (s->tid != task_tid[task])
		fail("a record of thread %d became a sample of %d", task_tid[task], s->tid);

	check(s->user.reg[PERF_REG_X86_R15] != MARK(!task));
	for (int i = 0; i < s->callchain_nr; i++)
		check(!in_turn(s->callchain[i], !task));
	for (int i = 0; i < s->stack_size / sizeof(__u64); i++)
		check(((const __u64 *)s->stack)[i] != MARK(!task));
}

/* Check what is in @ring, and add to the number of samples that each task has had. */
static void check_ring(struct ring *ring, int *samples, check_fn *check_one)
{
	__u64 head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	pid_t self = gettid();
	struct sample s;

	while (ring->page->data_tail < head && ring_next(ring, &s)) {
		for (int task = 0; task < 2; task++) {
			/*
			 * The kernel has the user's r15 for a while after an entry. But this
			 * process can have a mark in r15 too, as it compares them here.
			 */
			if (in_turn(s.ip, task) ||
			    (s.intr.reg[PERF_REG_X86_R15] == MARK(task) && s.tid != self)) {
				check_one(&s, task);
				samples[task]++;
			}
		}
	}
}

void check_rings(struct ring *rings, int nr, check_fn *check_one)
{
	int samples[2] = { };

	while (MIN(samples[0], samples[1]) < SAMPLES) {
		usleep(1000);
		for (int i = 0; i < nr; i++)
			check_ring(&rings[i], samples, check_one);
	}
}

void spin_and_yield(int task)
{
	turn[task](MARK(task), 200, __NR_sched_yield);
}

void sample_switches(struct perf_event_attr *attr, enum scope scope, check_fn *check_one)
{
	struct ring rings[2];

	attr->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	attr->inherit = scope == INHERITED;
	if (attr->inherit)
		ring_open(rings, attr, 0, 0);

	for (int task = 0; task < 2; task++)
		start_task(task, spin_and_yield);

	if (scope == CPU)
		ring_open(rings, attr, -1, 0);

	for (int task = 0; scope == EACH_TASK && task < 2; task++)
		ring_open(&rings[task], attr, task_tid[task], -1);

	if (scope == IN_CGROUP) {
		if (mkdir(CGROUP, 0755) && errno != EEXIST)
			skip("%s: %m", CGROUP);
		for (int task = 0; task < 2; task++)
			write_number(CGROUP "/cgroup.procs", task_tid[task]);
		ring_map(rings, event_open(attr, open(CGROUP, O_RDONLY), 0, PERF_FLAG_PID_CGROUP),
			 attr, 64);
	}

	check_rings(rings, scope == EACH_TASK ? 2 : 1, check_one);
}

void leave_scope(enum scope scope)
{
	/* The tasks in the cgroup die with the test. */
	while (scope == IN_CGROUP && rmdir(CGROUP) && errno == EBUSY)
		usleep(1000);
}
