// SPDX-License-Identifier: GPL-2.0
/*
 * A program for the permission tests to execute. It takes a page fault at
 * RELAY_FAULT, and so does its child. The child then executes a copy of the program
 * that has no privilege of its own, and that copy takes a third page fault.
 *
 * With the argument "hide", it instead stops being dumpable, waits for SIGCONT,
 * and takes one fault.
 */

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>

#include "rights.h"
#include "util.h"

static void fault(void)
{
	char *page = mmap((void *)RELAY_FAULT, 1, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);

	check(page != MAP_FAILED);
	/* For a field at the start of the code. A fork does not copy its PTEs. */
	__atomic_load_n((char *)proc_stat(getpid(), 26), __ATOMIC_SEQ_CST);
	touch(page);
}

int main(int argc, char **argv)
{
	pid_t child;
	int copy;

	if (argc > 1) {
		if (!strcmp(argv[1], "hide"))
			check(!prctl(PR_SET_DUMPABLE, 0) && !raise(SIGSTOP));
		fault();
		return 0;
	}

	fault();
	child = fork_child();
	if (!child) {
		fault();
		copy = memfd_create("relay", 0);
		check(sendfile(copy, open(argv[0], O_RDONLY), NULL, 1 << 24) > 0);
		/* So that the second exec neither gains nor keeps anything. */
		check(!setgid(getgid()) && !setuid(getuid()));
		fexecve(copy, (char *[]){ "relay", "last", NULL }, environ);
		_exit(1);
	}
	finish_child(child);

	return 0;
}
