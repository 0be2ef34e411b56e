// SPDX-License-Identifier: GPL-2.0
#include "plant.h"
#include "util.h"

void plant_init(struct plant *plant)
{
	for (int i = 0; i < ARRAY_SIZE(plant->reg); i++)
		plant->reg[i] = 0x0101010101010101 * (i + 1);
}

void plant_check(const struct plant *plant, const __u64 *reg, __u64 mask)
{
	for (int i = 0; i < ARRAY_SIZE(plant->reg); i++) {
		if (mask & REG_BIT(i) && reg[i] != plant->reg[i])
			fail("register %d is %#llx, not %#llx", i, reg[i], plant->reg[i]);
	}
}
