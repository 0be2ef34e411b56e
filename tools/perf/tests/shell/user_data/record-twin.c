// SPDX-License-Identifier: GPL-2.0
static volatile int twin;

int get_twin(void)
{
	return twin;
}
