// SPDX-License-Identifier: GPL-2.0
/* Calls Go, and then takes one sample in C. */
#include "mark.h"

void Marks(void);

int main(void)
{
	Marks();
	mark();
	return 0;
}
