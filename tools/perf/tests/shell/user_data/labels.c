// SPDX-License-Identifier: GPL-2.0
/*
 * labels ROUNDS [PROGRAM ARGS...]
 *
 * In each round, fault on one page three times under a long label and once
 * under a short one, from the same stack. Then do as much in a child, which
 * goes on to run PROGRAM. Negative ROUNDS go on for ever.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define PAGE	((char *)0x20000000)

__thread char label[128];

static void work(long rounds)
{
	for (long i = 0; i != 4 * rounds; i++) {
		/* The short one leaves the tail of the long one behind its NUL. */
		strcpy(label, i % 4 < 3 ? "a long label with a tail" : "short");
		madvise(PAGE, 1, MADV_DONTNEED);
		*PAGE = 1;
		usleep(1000);
	}
}

int main(int argc, char **argv)
{
	if (argc < 2 ||
	    mmap(PAGE, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != PAGE)
		return 1;

	puts("ready");
	fflush(stdout);
	work(atol(argv[1]));

	if (argc > 2 && !fork()) {
		work(atol(argv[1]));
		execv(argv[2], argv + 2);
		return 1;
	}
	wait(NULL);
	return 0;
}
