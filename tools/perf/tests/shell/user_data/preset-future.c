// SPDX-License-Identifier: GPL-2.0
/* Looks like versions of Python and PostgreSQL that are yet to come. */
#include <stdio.h>

char _PyRuntime[4096];
const unsigned long Py_Version = 0x036300f0;
const char *debug_query_string;

int main(int argc, char **argv)
{
	if (argc > 1) {
		fputs("ready\n", stderr);
		getchar();
	}

	return puts("postgres (PostgreSQL) 99.1") < 0;
}
