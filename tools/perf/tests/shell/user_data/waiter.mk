# SPDX-License-Identifier: GPL-2.0
# For the tests of --off-cpu.

PROGS += $(O)/waiter
$(O)/waiter: waiter.c
	$(CC) -O1 -g -Wall -fno-omit-frame-pointer -pthread -o $@ $<

PROGS += $(O)/ping-pong
$(O)/ping-pong: ping-pong.c
	$(CC) -O1 -g -Wall -fno-omit-frame-pointer -o $@ $<

ifneq ($(shell command -v go),)
PROGS += $(O)/parked
$(O)/parked: parked.go
	GOARCH=$(if $(filter aarch64,$(MACHINE)),arm64,amd64) GOCACHE=$(O)/.go CGO_ENABLED=0 \
		go build -o $@ $<
endif
