// SPDX-License-Identifier: GPL-2.0

// Like fleet.c without children, but the number is in the pprof label "number".
package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"runtime/pprof"
	"syscall"
)

func main() {
	labels := pprof.Labels("number", os.Args[1], "container", "of the program")
	pprof.Do(context.Background(), labels, func(context.Context) {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			syscall.Getppid()
			fmt.Println()
		}
	})
}
