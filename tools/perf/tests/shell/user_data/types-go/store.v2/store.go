// SPDX-License-Identifier: GPL-2.0

// Package store has an import path with a dot and a dash in it.
package store

import "sync/atomic"

type Order struct {
	Item  string
	Price float64
}

var (
	Current *Order
	Latest  atomic.Pointer[Order]
	Open    atomic.Int32
)
