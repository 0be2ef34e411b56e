// SPDX-License-Identifier: GPL-2.0
/* Static variables that Clang shrinks, splits and removes. Two samples. */
#include "mark.h"

#define OPAQUE __attribute__((noinline))

static int level = 7;
static enum { OFF = -2, ON = 9 } power = OFF;
static struct { long unread; int id; short kind; } job;
static struct { const char *data; unsigned long len; } name;
static int state;
static struct { long unread, used; } half;
long sink;

OPAQUE void change(int id)
{
	level = -300;
	power = ON;
	job.unread = id;
	job.id = id;
	job.kind = -id;
	name.data = id > 100 ? "other" : getenv("NAME");
	name.len = id;
	state = id;
	half.used = id;
}

OPAQUE void use(void)
{
	sink = level + power + job.id + job.kind + (long)name.data + name.len + half.used;
	mark();
}

int main(int argc, char **argv)
{
	mark_init();
	use();
	change(argc + 2);
	use();
	return 0;
}
