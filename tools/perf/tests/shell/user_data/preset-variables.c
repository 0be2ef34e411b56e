// SPDX-License-Identifier: GPL-2.0
/* Has variables that are called as presets and their values are. */
#include "mark.h"

int java, php = 1, ruby = 2, file = 3;

int main(void)
{
	/* A sample cannot page them in. */
	java++, php++, ruby++, file++;
	mark_init();
	mark();
	return 0;
}
