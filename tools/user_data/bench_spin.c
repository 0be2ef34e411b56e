// SPDX-License-Identifier: GPL-2.0
/*
 * This program does a fixed amount of work, for timing a profiler. It keeps 32 bytes
 * behind a thread-local pointer. With an argument, it only prints the offset of that
 * pointer from the thread pointer.
 */

#include <stdio.h>

struct request {
	char id[32];
};

static struct request only = { "0af7651916cd43dd8448eb211c80319" };
__thread struct request *request = &only;

int main(int argc, char **argv __attribute__((unused)))
{
	if (argc > 1)
		return printf("%+td\n", (void *)&request - __builtin_thread_pointer()) < 0;

	for (long i = 0; i < 200000000; i++)
		__atomic_load_n(&request->id[0], __ATOMIC_RELAXED);

	return 0;
}
