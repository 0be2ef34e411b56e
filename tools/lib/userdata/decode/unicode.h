/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_DECODE_UNICODE_H
#define __USERDATA_DECODE_UNICODE_H

#include "decode/items.h"

/*
 * Convert @wide, which is from @items, to UTF-8 in @buf. A @width of 1, 2 or 4 says that it
 * has Latin-1, UTF-16 or UTF-32. A lone surrogate keeps its number, so it is shown as bytes.
 */
struct bytes items__unicode(const struct items *items, struct bytes wide, size_t width, u8 *buf,
			    size_t size);

#endif /* __USERDATA_DECODE_UNICODE_H */
