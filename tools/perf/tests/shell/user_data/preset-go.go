// SPDX-License-Identifier: GPL-2.0

// Prints the ids of three goroutines: one that takes 30 samples with a label,
// one that takes 10 with an empty set of labels, and one that allocates.
package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"syscall"
	"unsafe"
)

const markAddress = 0x20000000

var kept [][]byte

func mark(count int) {
	for ; count > 0; count-- {
		syscall.RawSyscall(syscall.SYS_MADVISE, markAddress, 1, syscall.MADV_DONTNEED)
		*(*byte)(unsafe.Pointer(uintptr(markAddress))) = 1
	}
}

func run(work func(), labels ...string) {
	done := make(chan bool)
	// A copy is in memory, which a constant that was never read may not be.
	for i := range labels {
		labels[i] = string([]byte(labels[i]))
	}
	go pprof.Do(context.Background(), pprof.Labels(labels...), func(context.Context) {
		stack := make([]byte, 64)
		runtime.Stack(stack, false)
		fmt.Print(strings.Fields(string(stack))[1], " ")
		work()
		done <- true
	})
	<-done
}

func main() {
	debug.SetGCPercent(-1)
	syscall.RawSyscall6(syscall.SYS_MMAP, markAddress, 1, syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_PRIVATE|syscall.MAP_ANONYMOUS, ^uintptr(0), 0)

	run(func() { mark(30) }, "tenant", "acme", "handler", "checkout")
	run(func() { mark(10) })
	run(func() {
		for i := 0; i < 1000; i++ {
			kept = append(kept, make([]byte, 40000))
		}
	})
	fmt.Println()
}
