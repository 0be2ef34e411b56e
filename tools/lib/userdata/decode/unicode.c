// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Converting the strings of runtimes that do not use UTF-8. They need not be well-formed,
 * and a static program has no converters, so iconv() will not do.
 */
#include "decode/unicode.h"

#define SURROGATE_MASK	0xfffffc00
#define HIGH_SURROGATE	0xd800
#define LOW_SURROGATE	0xdc00
#define MAX_UTF8	4

static size_t put_utf8(u8 *out, u32 code)
{
	size_t len = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : MAX_UTF8;

	for (size_t i = len - 1; i; i--, code >>= 6)
		out[i] = 0x80 | (code & 0x3f);
	out[0] = len == 1 ? code : 0xff00 >> len | code;
	return len;
}

struct bytes items__unicode(const struct items *items, struct bytes wide, size_t width, u8 *buf,
			    size_t size)
{
	struct bytes text = { .state = wide.state, .cut = wide.cut, .data = buf };
	const u8 *at = wide.data, *end = at + wide.size - wide.size % width;

	while (at < end && text.size + MAX_UTF8 <= size) {
		u32 code = items__load(items, at, width), next;

		at += width;
		if (width == sizeof(u16) && (code & SURROGATE_MASK) == HIGH_SURROGATE) {
			if (at == end && wide.cut)
				break;

			next = at < end ? items__load(items, at, width) : 0;
			if ((next & SURROGATE_MASK) == LOW_SURROGATE) {
				code = 0x10000 + ((code - HIGH_SURROGATE) << 10) + next -
				       LOW_SURROGATE;
				at += width;
			}
		}
		text.size += put_utf8(buf + text.size, code);
	}

	text.cut |= at < end;
	return text;
}
