// SPDX-License-Identifier: GPL-2.0
/* Three samples after ENOENT (2), and one in another thread after EBADF (9). */
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "mark.h"

static void *other(void *unused)
{
	close(-1);
	mark();
	return NULL;
}

int main(void)
{
	pthread_t thread;

	mark_init();
	if (pthread_create(&thread, NULL, other, NULL) || pthread_join(thread, NULL) ||
	    open("", O_RDONLY) >= 0)
		return 1;

	for (int i = 0; i < 3; i++)
		mark();
	return 0;
}
