// SPDX-License-Identifier: GPL-2.0
/* mark.h for Python's ctypes. */
#include "mark.h"

void setup(void)
{
	mark_init();
}

void sample(void)
{
	mark();
}
