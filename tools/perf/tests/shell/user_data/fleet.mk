# SPDX-License-Identifier: GPL-2.0
# For user_data_long_*.sh. The two versions have one size, but their variables have changed places.

PROGS += $(O)/fleet-0 $(O)/fleet-1
$(O)/fleet-0 $(O)/fleet-1: $(O)/fleet-%: fleet.c
	$(CC) -O1 -g -Wall -static -Wl,--build-id -DVERSION=$* -o $@ $<
	truncate -s 1500K $@

ifneq ($(shell command -v go),)
PROGS += $(O)/fleet-go
$(O)/fleet-go: fleet.go
	GOARCH=$(if $(filter aarch64,$(MACHINE)),arm64,amd64) GOCACHE=$(O)/.go CGO_ENABLED=0 \
		go build -o $@ $<
endif
