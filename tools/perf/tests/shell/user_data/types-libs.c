// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "mark.h"
#include "types.h"

int main(void)
{
	static char *list[2];

	list[0] = strdup("A=b");
	environ = list;
	set_one();
	set_two();
	mark_init();
	mark();
	return 0;
}
