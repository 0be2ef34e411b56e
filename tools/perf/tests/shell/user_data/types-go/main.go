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

type peer struct{ id, port int }
type link struct{ peer }
type user struct {
	*user
	id, name int
}
type session struct {
	link
	*user
	name int
}
type transfer struct {
	peer
	user
}

var (
	route, empty string
	owner        tenant
	config       struct{ host, port int16 }
	sizes        []uint16
	body         []byte
	current      session
	pending      transfer
	ports        map[int]int
)

func main() {
	line := strings.ToLower("/PAY") + " SECRET"

	route, empty, owner = line[:4], os.Getenv("UNSET"), tenant(line[1:2])
	config.port = -80
	sizes = append(sizes, 1, 2, 3)[:2]
	body = []byte(line)[:3]
	current = session{link{peer{1, 2}}, &user{nil, 3, 4}, 5}
	pending.port = 6
	ports = map[int]int{0: 7}
	store.Current = &store.Order{Item: line[1:4], Price: 2.5}
	store.Latest.Store(store.Current)
	store.Open.Store(-4)

	// As in mark.h.
	page, _, _ := syscall.RawSyscall6(syscall.SYS_MMAP, 0x20000000, 1, 3, 0x22, ^uintptr(0), 0)
	*(*byte)(unsafe.Pointer(page)) = 1
}
