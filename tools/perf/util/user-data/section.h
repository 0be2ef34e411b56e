/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_SECTION_H
#define __PERF_USER_DATA_SECTION_H

/*
 * Reading and writing the bytes of HEADER_USER_DATA, whose integers are little-endian.
 * After a failure these functions do nothing, so a caller checks only once, at the end.
 */
#include <stdbool.h>
#include <linux/types.h>

#include "util/strbuf.h"

#define USER_DATA_MAGIC		"PERFUDAT"
#define USER_DATA_MAGIC_SIZE	8
#define USER_DATA_VERSION	6

struct section_reader {
	const u8	*pos, *end;
	bool		bad;
};

struct section_writer {
	struct strbuf	*sb;
	int		err;
};

/* Returns NULL if there are not that many. */
static inline const u8 *section__get_bytes(struct section_reader *r, size_t size)
{
	r->bad |= size > (size_t)(r->end - r->pos);
	if (r->bad)
		return NULL;

	r->pos += size;
	return r->pos - size;
}

static inline u64 section__get_int(struct section_reader *r, size_t size)
{
	const u8 *bytes = section__get_bytes(r, size);
	u64 num = 0;

	while (bytes && size--)
		num = num << 8 | bytes[size];
	return num;
}

/* A block is a u32 and that many bytes. Returns a reader of those. */
static inline struct section_reader section__get_block(struct section_reader *r)
{
	u32 size = section__get_int(r, 4);
	const u8 *start = section__get_bytes(r, size);

	return (struct section_reader) { start, start ? start + size : NULL, r->bad };
}

static inline void section__put_bytes(struct section_writer *w, const void *data, size_t size)
{
	if (!w->err && size)
		w->err = strbuf_add(w->sb, data, size);
}

static inline void section__put_int(struct section_writer *w, u64 num, size_t size)
{
	for (; size; size--, num >>= 8)
		section__put_bytes(w, &(u8){ num }, 1);
}

static inline void section__put_block(struct section_writer *w, const void *data, size_t size)
{
	section__put_int(w, size, 4);
	section__put_bytes(w, data, size);
}

#endif /* __PERF_USER_DATA_SECTION_H */
