/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* A test program prints its results with these functions, in the Test Anything Protocol. */
#ifndef __USERDATA_TESTS_TAP_H
#define __USERDATA_TESTS_TAP_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <linux/compiler.h>

static unsigned int tap_count, tap_failures;

static void __attribute__((constructor)) tap__start(void)
{
	puts("TAP version 13");
}

/* Print the result of one check, whose name is given as for printf(). Returns @ok. */
static inline __printf(2, 3) bool tap__check(bool ok, const char *fmt, ...)
{
	va_list args;

	tap_failures += !ok;
	printf("%sok %u ", ok ? "" : "not ", ++tap_count);
	va_start(args, fmt);
	vprintf(fmt, args);
	va_end(args);
	putchar('\n');
	fflush(stdout);
	return ok;
}

/* Returns the exit status for main(). */
static inline int tap__finish(void)
{
	printf("1..%u\n", tap_count);
	return !!tap_failures;
}

#endif /* __USERDATA_TESTS_TAP_H */
