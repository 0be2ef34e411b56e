// SPDX-License-Identifier: GPL-2.0
#include "types.h"

struct hidden { long before, id; };
/* Of the same size as its namesake. */
struct twin { int b, a; };

void *either;

static KEPT int count = 2;
static KEPT int total = 20;

void other(void)
{
	static struct hidden one = { 1, 2 };
	static struct twin two = { .a = 3, .b = 4 };
	static KEPT short calls;

	calls = count + total;
	hidden = &one;
	either = &two;
}
