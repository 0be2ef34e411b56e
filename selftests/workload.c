// SPDX-License-Identifier: GPL-2.0
/*
 * Plants what workload.h describes, takes two page faults and exits. It uses no
 * library or system header, so that it can be built for any ABI.
 */

#include "workload.h"

#if defined(__i386__)

#define NR_mmap		192
#define NR_exit		1
#define NR_read		3

static long sys(long nr, long a, long b, long c, long d)
{
	asm volatile("push %%ebp; xor %%ebp, %%ebp; int $0x80; pop %%ebp"
		     : "+a" (nr) : "b" (a), "c" (b), "d" (c), "S" (d), "D" (-1) : "memory");
	return nr;
}

static void set_thread_pointer(void)
{
	/* A struct user_desc for any free slot, and set_thread_area(). */
	unsigned int desc[] = { -1, WORKLOAD_TLS, 0xfffff, 0x51 };

	sys(243, (long)desc, 0, 0, 0);
	asm volatile("mov %0, %%gs" : : "r" (desc[0] << 3 | 3));
}

#define FAULTS	"push %%ebp; mov %0, %%ebp; movb $1, (%1); push %%ebp; movb $1, (%2);" \
		"pop %%ebp; pop %%ebp"

#elif defined(__x86_64__)

#ifdef __ILP32__
#define NR(nr)		(0x40000000 + (nr))
#else
#define NR(nr)		(nr)
#endif
#define NR_mmap		NR(9)
#define NR_exit		NR(60)
#define NR_read		NR(0)

static long sys(long long nr, long long a, long long b, long long c, long long d)
{
	asm volatile("mov %4, %%r10; mov $-1, %%r8; xor %%r9, %%r9; syscall"
		     : "+a" (nr) : "D" (a), "S" (b), "d" (c), "r" (d)
		     : "rcx", "r8", "r9", "r10", "r11", "memory");
	return nr;
}

static void set_thread_pointer(void)
{
	/* arch_prctl(ARCH_SET_FS) */
	sys(NR(158), 0x1002, WORKLOAD_TLS, 0, 0);
}

#define FAULTS	"push %%rbp; mov %k0, %%ebp; movb $1, (%1); movb $1, (%2); pop %%rbp"

#elif defined(__aarch64__)

#define NR_mmap		222
#define NR_exit		93
#define NR_read		63

static long sys(long nr, long a, long b, long c, long d)
{
	asm volatile("mov x8, %0; mov x0, %1; mov x1, %2; mov x2, %3; mov x3, %4;"
		     "mov x4, #-1; mov x5, #0; svc #0; mov %0, x0"
		     : "+r" (nr) : "r" (a), "r" (b), "r" (c), "r" (d)
		     : "x0", "x1", "x2", "x3", "x4", "x5", "x8", "memory");
	return nr;
}

static void set_thread_pointer(void)
{
	asm volatile("msr tpidr_el0, %0" : : "r" (WORKLOAD_TLS));
}

#define FAULTS	"str x29, [sp, #-16]!; mov x29, %0; strb wzr, [%1]; strb wzr, [%2];" \
		"ldr x29, [sp], #16"

#else /* __arm__ */

#define NR_mmap		192
#define NR_exit		1
#define NR_read		3

static long sys(long nr, long a, long b, long c, long d)
{
	long args[] = { a, b, c, d, -1, 0, nr };
	long *ret = args;

	asm volatile("ldm %0, {r0-r5, r7}; svc #0; mov %0, r0"
		     : "+r" (ret) : : "r0", "r1", "r2", "r3", "r4", "r5", "r7", "memory");
	return (long)ret;
}

static void set_thread_pointer(void)
{
	/* set_tls() */
	sys(0xf0005, WORKLOAD_TLS, 0, 0, 0);
}

#define FAULTS	"push {r11}; mov r11, %0; strb %0, [%1]; push {r11}; strb %0, [%2];" \
		"pop {r11}; pop {r11}"

#endif

/* PROT_READ | PROT_WRITE, and MAP_PRIVATE | MAP_FIXED | MAP_ANONYMOUS */
#define PROT	0x03
#define FLAGS	0x32

void _start(void)
{
	unsigned long *tls = (void *)WORKLOAD_TLS, *frame = (void *)WORKLOAD_FRAME;
	char *text = (void *)WORKLOAD_MEM;

	if (sys(NR_mmap, WORKLOAD_MEM, WORKLOAD_SIZE, PROT, FLAGS) != WORKLOAD_MEM)
		sys(NR_exit, 1, 0, 0, 0);

	for (int i = 0; WORKLOAD_TEXT[i]; i++)
		text[i] = WORKLOAD_TEXT[i];
	tls[0] = WORKLOAD_MEM;
	tls[1] = WORKLOAD_SLICE_LEN;
	tls[2] = -1;
	frame[0] = WORKLOAD_MEM + 1;
	frame[1] = -1;
	set_thread_pointer();

	asm volatile(FAULTS : : "r" (frame), "r" (WORKLOAD_FAULT), "r" (WORKLOAD_FAULT2)
		     : "memory");
	sys(NR_read, WORKLOAD_FD, WORKLOAD_FAULT, 1, 0);
	sys(NR_exit, 0, 0, 0, 0);
}
