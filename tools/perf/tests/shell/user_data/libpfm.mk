# SPDX-License-Identifier: GPL-2.0
# A client that adds user data to the events that libpfm4 encodes

ifneq ($(call can-link,$(CC) -include perfmon/pfmlib.h -lpfm),)
PROGS += $(O)/libpfm
endif

$(O)/libpfm: libpfm.c
	$(CC) -O2 -g -Wall -I../../../../include/uapi -o $@ $< -lpfm
