// SPDX-License-Identifier: GPL-2.0

// Prints the ids of four goroutines: one that takes 30 samples with 8 labels, one that takes
// 10 with none, one that takes 5 with 20, and one that allocates. With an argument, it prints
// how long it has worked under each of two labels instead.
package main

import (
	"context"
	"fmt"
	"os"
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

func under(work func(), labels ...string) {
	done := make(chan bool)
	// A copy is in memory, which a constant that was never read may not be.
	for i := range labels {
		labels[i] = string([]byte(labels[i]))
	}
	go pprof.Do(context.Background(), pprof.Labels(labels...), func(context.Context) {
		work()
		done <- true
	})
	<-done
}

func run(work func(), labels ...string) {
	under(func() {
		stack := make([]byte, 64)
		runtime.Stack(stack, false)
		fmt.Print(strings.Fields(string(stack))[1], " ")
		work()
	}, labels...)
}

func now() int64 {
	var used syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	return used.Utime.Nano() + used.Stime.Nano()
}

func spin(route string, nanos int64) int64 {
	start := now()
	under(func() {
		for now() < start+nanos {
		}
	}, "app", "shop", "region", "north", "route", route, "zone", "b")
	return now() - start
}

func split() {
	var heavy, light int64
	for i := 0; i < 16; i++ {
		heavy += spin("/search", 75e6)
		light += spin("/cart", 25e6)
	}
	fmt.Println(heavy, light)
}

func marks() {
	var many []string
	for i := 10; i < 30; i++ {
		many = append(many, fmt.Sprint("key", i), fmt.Sprint(i))
	}

	debug.SetGCPercent(-1)
	syscall.RawSyscall6(syscall.SYS_MMAP, markAddress, 1, syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_PRIVATE|syscall.MAP_ANONYMOUS, ^uintptr(0), 0)

	run(func() { mark(30) }, "a", "1", "b", "", "c", "3", "d", "4", "handler", "checkout",
		"route", "/cart", "tenant", "acme", "user", "naïve")
	run(func() { mark(10) })
	run(func() { mark(5) }, many...)
	run(func() {
		for i := 0; i < 1000; i++ {
			kept = append(kept, make([]byte, 40000))
		}
	})
	fmt.Println()
}

func main() {
	if len(os.Args) > 1 {
		split()
	} else {
		marks()
	}
}
