# SPDX-License-Identifier: GPL-2.0
# For user_data_live.sh. The two programs differ in their build id alone.

PROGS += $(O)/labels $(O)/labels-twin

$(O)/labels: labels.c
	$(CC) -O1 -g -Wall -Wl,--build-id=0x1111111111111111 -o $@ $<
$(O)/labels-twin: labels.c
	$(CC) -O1 -g -Wall -Wl,--build-id=0x2222222222222222 -o $@ $<
