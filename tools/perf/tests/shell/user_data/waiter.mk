# SPDX-License-Identifier: GPL-2.0
# For user_data_off_cpu.sh.

PROGS += $(O)/waiter
$(O)/waiter: waiter.c
	$(CC) -O1 -g -Wall -fno-omit-frame-pointer -pthread -o $@ $<
