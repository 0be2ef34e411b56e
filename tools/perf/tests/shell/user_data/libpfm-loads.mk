# SPDX-License-Identifier: GPL-2.0
# A client that samples slow loads with libpfm4's event

ifneq ($(call can-link,$(CC) -include perfmon/pfmlib.h -lpfm),)
PROGS += $(O)/libpfm-loads
endif

$(O)/libpfm-loads: libpfm-loads.c
	$(CC) -O2 -g -Wall -I../../../../include/uapi -o $@ $< -lpfm
