// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "plant.h"
#include "util.h"

void plant_init(struct plant *plant)
{
	for (int i = 0; i < ARRAY_SIZE(plant->reg); i++)
		plant->reg[i] = 0x0101010101010101 * (i + 1);
}

void plant_check(const struct plant *plant, const __u64 *reg, __u64 mask)
{
	for (int i = 0; i < ARRAY_SIZE(plant->reg); i++) {
		if (mask & REG_BIT(i) && reg[i] != plant->reg[i])
			fail("register %d is %#llx, not %#llx", i, reg[i], plant->reg[i]);
	}
}

#ifdef __x86_64__
#define COUNT_ENTRIES(enter, nr)						\
	asm volatile("xor %%edx, %%edx; push %%rdx;"				\
		     "1: inc %%rdx; mov %%rdx, (%%rsp); mov %0, %%eax;"		\
		     enter "; jmp 1b" : : "i" (nr))

#define NR_I386_GETPID	20

pid_t fork_counting(bool interrupt)
{
	int ready[2];
	pid_t child;
	char byte;

	check(!pipe(ready));
	child = fork_child();
	if (!child) {
		pin_to_cpu(0);
		check(write(ready[1], "", 1) == 1);
		if (interrupt)
			COUNT_ENTRIES("int $0x80", NR_I386_GETPID);
		COUNT_ENTRIES("syscall", __NR_getpid);
	}

	check(read(ready[0], &byte, 1) == 1);
	usleep(100000);
	return child;
}

pid_t fork_entering(struct plant *plant, bool interrupt)
{
	__u64 *turns = mmap(NULL, sizeof(*turns), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child;

	plant_init(plant);
	plant->reg[PERF_REG_X86_BX] = interrupt ? NR_I386_GETPID : __NR_getpid;
	plant->reg[PERF_REG_X86_R12] = (unsigned long)turns;

	child = fork_child();
	if (!child && interrupt)
		plant_interrupts(plant);
	if (!child)
		plant_syscalls(plant);

	/* From its second turn on, the kernel has saved the planted registers too. */
	while (__atomic_load_n(turns, __ATOMIC_RELAXED) < 2) {
		if (waitpid(child, NULL, WNOHANG))
			skip("this way into the kernel is closed");
		usleep(1000);
	}

	return child;
}
#endif
