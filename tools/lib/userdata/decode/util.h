/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_DECODE_UTIL_H
#define __USERDATA_DECODE_UTIL_H

/* What every file of the library may need. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/types.h>
#include <linux/zalloc.h>
#include <userdata.h>

/*
 * Fill in the @size bytes at @to from the caller's structure @from, which starts with its own
 * size. Returns false if it is smaller than @least, or uses members that this version lacks.
 */
bool copy_sized(void *to, size_t size, const void *from, size_t least);

/* This is FNV-1a. */
static inline u64 hash_bytes(const void *data, size_t size)
{
	u64 hash = 0xcbf29ce484222325ULL;

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ ((const u8 *)data)[i]) * 0x100000001b3ULL;
	return hash;
}

/* Of <ctype.h>, only isascii(), isdigit() and isxdigit() do not depend on the locale. */
static inline bool is_lower(char c)
{
	return c >= 'a' && c <= 'z';
}

static inline char to_lower(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static inline bool is_alpha(char c)
{
	return is_lower(to_lower(c));
}

static inline bool is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

#endif /* __USERDATA_DECODE_UTIL_H */
