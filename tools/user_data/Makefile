# SPDX-License-Identifier: GPL-2.0
#
# The programs need the kernel's own headers: run "make headers" at the top of
# the tree first, or point KHDR_INCLUDES at them.

O		?= .
KHDR_INCLUDES	?= -isystem ../../usr/include

CC		:= $(CROSS_COMPILE)$(if $(CROSS_COMPILE),gcc,$(CC))
CFLAGS		+= -O2 -g -Wall -Wextra -Wno-missing-field-initializers -D_GNU_SOURCE
CFLAGS		+= $(KHDR_INCLUDES) -idirafter ../include
LDLIBS		+= -pthread

PROGS		:= $(addprefix $(O)/,count-by-tls demo-memory demo-server)
PROGS		+= $(O)/bind-string
PROGS		+= $(addprefix $(O)/,user-data-bench-call user-data-bench-fork)
PROGS		+= $(addprefix $(O)/,user-data-bench-spin user-data-bench-stall)
PROGS		+= $(O)/user-data-bench
PROGS		+= $(O)/user-data-bench-offcputime

all: $(PROGS)

$(O)/bind-string: bind_string.c
$(O)/count-by-tls: count_by_tls.c
$(O)/demo-memory: demo_memory.c
$(O)/demo-server: demo_server.c
$(O)/user-data-bench: bench.c bench_bpf.c bench_bpf.h bench_load.h bench_shape.c bench_shape.h
$(O)/user-data-bench-call: bench_call.c
$(O)/user-data-bench-fork: bench_fork.c bench_shape.c bench_shape.h
$(O)/user-data-bench-offcputime: bench_offcputime.c bench_load.h
$(O)/user-data-bench-spin: bench_spin.c
$(O)/user-data-bench-stall: bench_stall.c

# It times an exec of itself, which must not wait for libraries on a slow file system.
$(O)/user-data-bench-fork: LDLIBS += -static

$(PROGS):
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.c,$^) $(LDLIBS) -o $@

clean:
	$(RM) $(PROGS)

.PHONY: all clean
