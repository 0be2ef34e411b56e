// SPDX-License-Identifier: GPL-2.0
/* Takes a page fault in main() before it has made any system call. */
char untouched[1 << 20];

int main(void)
{
	untouched[1 << 19] = 1;
	return 0;
}
