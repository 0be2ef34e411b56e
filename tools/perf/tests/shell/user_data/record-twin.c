// SPDX-License-Identifier: GPL-2.0
static int twin __attribute__((used));

int get_twin(void)
{
	return twin;
}
