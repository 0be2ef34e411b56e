// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Two threads have different values in errno. */
#include <pthread.h>

#include "mark.h"

static void *second(void *unused)
{
	mark("2", "errno=-7", -7);
	return unused;
}

int main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, second, NULL);
	mark("1", "errno=42", 42);
}
