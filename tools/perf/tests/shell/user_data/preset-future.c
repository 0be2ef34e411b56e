// SPDX-License-Identifier: GPL-2.0
/* Looks like versions of runtimes that are yet to come. */
#include <stdio.h>

char _PyRuntime[4096];
const unsigned long Py_Version = 0x036300f0;
const char *debug_query_string;
char executor_globals[4096];
const char *php_header = "X-Powered-By: PHP/9.9.0";
const int ruby_api_version[] = { 9, 9, 0 };
void *gHotSpotVMStructs;

int main(int argc, char **argv)
{
	if (argc > 1) {
		fputs("ready\n", stderr);
		getchar();
	}

	return puts("postgres (PostgreSQL) 99.1") < 0;
}
