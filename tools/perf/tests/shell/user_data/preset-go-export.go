// SPDX-License-Identifier: GPL-2.0

// Makes preset-go.go a library for preset-go-host.c.
package main

import "C"

//export Marks
func Marks() {
	marks()
}
