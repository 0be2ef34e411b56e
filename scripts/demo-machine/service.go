// SPDX-License-Identifier: GPL-2.0

// Two goroutines do the same work, one for longer. Each prints its id and its CPU time.
package main

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
)

var state uint64

func threadSeconds() float64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_THREAD, &usage)
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

func serve(seconds float64, done chan bool) {
	runtime.LockOSThread()
	stack := make([]byte, 64)
	runtime.Stack(stack, false)

	start := threadSeconds()
	for threadSeconds() < start+seconds {
		for i := uint64(0); i < 1000000; i++ {
			state = state*31 + i
		}
	}
	fmt.Printf("Go\t%s\t%f\n", strings.Fields(string(stack))[1], threadSeconds()-start)
	done <- true
}

func main() {
	done := make(chan bool)
	go serve(1.6, done)
	go serve(0.4, done)
	<-done
	<-done
}
