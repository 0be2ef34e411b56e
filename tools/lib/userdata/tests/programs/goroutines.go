// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)

// One goroutine has two labels, and another goroutine has none.
package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"strings"
	"syscall"
)

func mark(fifo, labels string) {
	runtime.LockOSThread()
	text := make([]byte, 2<<20)
	id := strings.Fields(string(text[:runtime.Stack(text[:64], false)]))[1]
	fd, _ := syscall.Open(fifo, syscall.O_WRONLY, 0)

	copy(text, fmt.Sprintf("%d goroutine=%s%s\n", syscall.Gettid(), id, labels))
	// A signal can end a write early.
	for {
		syscall.Write(fd, text)
	}
}

func main() {
	go pprof.Do(context.Background(), pprof.Labels("route", "/cart", "tenant", "acme"),
		func(context.Context) { mark("2", " route=/cart tenant=acme") })
	mark("1", "")
}
