// SPDX-License-Identifier: GPL-2.0

// Names and types of Go, with one sample when all are set.
package main

import (
	"os"
	"strings"
	"syscall"
	"unsafe"

	store "example.com/my-shop/store.v2"
)

type tenant string

var (
	route, empty string
	owner        tenant
	config       struct{ host, port int16 }
	sizes        []uint16
	body         []byte
)

func main() {
	line := strings.ToLower("/PAY") + " SECRET"

	route, empty, owner = line[:4], os.Getenv("UNSET"), tenant(line[1:2])
	config.port = -80
	sizes = append(sizes, 1, 2, 3)[:2]
	body = []byte(line)[:3]
	store.Current = &store.Order{Item: line[1:4], Price: 2.5}
	store.Latest.Store(store.Current)
	store.Open.Store(-4)

	// As in mark.h.
	page, _, _ := syscall.RawSyscall6(syscall.SYS_MMAP, 0x20000000, 1, 3, 0x22, ^uintptr(0), 0)
	*(*byte)(unsafe.Pointer(page)) = 1
}
