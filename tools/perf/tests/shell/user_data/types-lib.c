// SPDX-License-Identifier: GPL-2.0
/* Built as library ONE and TWO, which have variables of the same names. */
#include "types.h"

#if NUMBER == 1
#define set set_one

/* Several, since their order in the table is up to the linker. */
int old_limit = 1, new_limit = 2;
asm(".symver old_limit, limit@OLD");
asm(".symver new_limit, limit@@NEW");
asm(".symver new_limit, quota@@NEW");
asm(".symver old_limit, quota@OLD");
asm(".symver old_limit, budget@OLD");
asm(".symver new_limit, budget@@NEW");
#else
#define set set_two

/* The C library exports one. */
static KEPT long timezone;
#endif

int shared;
static __thread KEPT int own;

void set(void)
{
#if NUMBER == 2
	timezone = 6;
#endif
	shared += NUMBER;
	own = 10 * NUMBER;
}
