// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* This file has helpers that libc lacks. Their namesakes in tools/lib have another licence. */
#include <stdarg.h>
#include <stdio.h>

#include "decode/util.h"

int scnprintf(char *buf, size_t size, const char *fmt, ...)
{
	va_list args;
	int len;

	va_start(args, fmt);
	len = vsnprintf(buf, size, fmt, args);
	va_end(args);
	return size && len > 0 ? min_t(size_t, len, size - 1) : 0;
}

bool copy_sized(void *to, size_t size, const void *from, size_t least)
{
	size_t given = *(const size_t *)from;

	for (size_t i = size; i < given; i++) {
		if (((const u8 *)from)[i])
			return false;
	}

	if (given < size)
		memset(to, 0, size);
	memcpy(to, from, min(given, size));
	return given >= least;
}
