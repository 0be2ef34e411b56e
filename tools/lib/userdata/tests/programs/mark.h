/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The C programs stop at a known place with this function; see images.sh. */
#ifndef __USERDATA_TESTS_MARK_H
#define __USERDATA_TESTS_MARK_H

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/syscall.h>

/* Say through the FIFO @fifo that this thread has @values, and wait there with errno at @error. */
static void mark(const char *fifo, const char *values, int error)
{
	const size_t size = 2 << 20;
	char *text = calloc(1, size);
	int fd = open(fifo, O_WRONLY);

	sprintf(text, "%ld %s\n", syscall(SYS_gettid), values);
	errno = error;
	exit(write(fd, text, size) < 0);
}

#endif /* __USERDATA_TESTS_MARK_H */
