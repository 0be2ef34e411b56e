// SPDX-License-Identifier: GPL-2.0
/*
 * ping-pong N [wait]: two processes send a byte to and fro N times. Prints the nanoseconds for
 * that. With "wait", it first prints a line and reads one.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <sys/wait.h>

__thread long request;

static long long now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1000000000LL + ts.tv_nsec;
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? atol(argv[1]) : 0;
	int there[2], back[2];
	long long start;
	char byte = 0;

	if (pipe(there) || pipe(back))
		return 1;

	if (!fork()) {
		close(there[1]);
		while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
			request++;
		return 0;
	}

	if (argc > 2 && (puts("ready") < 0 || fflush(stdout) || getchar() == EOF))
		return 1;

	start = now();
	for (request = 0; request < rounds; request++) {
		if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
			return 1;
	}
	printf("%lld\n", now() - start);

	close(there[1]);
	return wait(NULL) < 0;
}
