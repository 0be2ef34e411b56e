// SPDX-License-Identifier: GPL-2.0

// One labelled goroutine parks, and then one waits in a system call.
package main

import (
	"context"
	"runtime/pprof"
	"syscall"
	"time"
)

func main() {
	pprof.Do(context.Background(), pprof.Labels("how", "parked"), func(context.Context) {
		time.Sleep(2 * time.Second)
	})
	pprof.Do(context.Background(), pprof.Labels("how", "call"), func(context.Context) {
		left := syscall.Timespec{Sec: 1}
		for syscall.Nanosleep(&left, &left) != nil {
		}
	})
}
