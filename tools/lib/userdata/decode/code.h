/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_DECODE_CODE_H
#define __USERDATA_DECODE_CODE_H

#include "decode/definitions.h"
#include "decode/items.h"
#include "decode/location.h"

/* The name of a frame shows at most this many bytes. */
#define MAX_FRAME_NAME	1024
#define FRAME_NAME_SIZE	USERDATA_ESCAPED_SIZE(MAX_FRAME_NAME)

/**
 * struct code - a function of an interpreter, as a decoder has made it of the block of a key
 * @state: why the block is not that of a function at all. A stack ends there.
 * @function: its name; see code__name()
 * @file: its source file
 * @builtin: as in &struct frame
 * @hidden: for the decoder: its frames are not shown
 * @first_line: the line at which it starts, or 0
 * @start: for the decoder: the position of its first instruction
 * @size: for the decoder: how many instructions it has
 * @lines_state: why a position after those of @lines has no line
 * @nr_lines: entries in @lines
 * @lines: each has the line, or 0, of the positions up to before its end
 * @last: the entry of @lines that was found last
 * @names: @function and @file as &struct userdata_frame has them
 * @cookie: for &struct userdata_frame
 * @key: the key
 * @changes: 0 if the block was whole. Otherwise it is made anew once more has been learnt.
 * @failed: an allocation has failed
 */
struct code {
	enum userdata_state	state;
	struct bytes		function, file;
	bool			builtin, hidden;
	u32			first_line;
	u64			start, size;
	enum userdata_state	lines_state;
	u32			nr_lines, last;
	struct {
		u32		end, line;
	}			*lines;
	char			*names[2];
	void			*cookie;
	u64			key, changes;
	bool			failed;
};

/* Fill in @code, which starts as zeros, from the items of its @block. */
typedef void (*code_fn)(const struct location *location, struct items *block, struct code *code);

struct code *items__make_code(struct items *items, const struct location *location,
			      const struct perf_user_data_item *key, code_fn make);

/*
 * Returns the code for the item of a PERF_USER_DATA_ONCE, which @make makes the first time.
 * If there is none, the result only has a state. It lasts until the next call.
 */
static inline struct code *items__code(struct items *items, const struct location *location,
				       const struct perf_user_data_item *key, code_fn make)
{
	const struct definition *definition = NULL;
	struct code *code;

	if (key->size == sizeof(u64))
		definition = definitions__find(items->definitions,
					       items__load(items, key->data, sizeof(u64)));

	code = definition ? definition->made : NULL;
	return code && !code->changes && definition->id == items->id ? code :
	       items__make_code(items, location, key, make);
}

/* The following three are for a code_fn. This gives @code copies of its names. */
void code__name(struct code *code, struct bytes function, struct bytes file);
/* Say that the positions from the last @end on, and before this @end, have @line, or none for 0. */
void code__add_line(struct code *code, u32 end, u32 line);
/*
 * Returns the table that the PERF_USER_DATA_COPY_TABLE @node has copied, in memory for free().
 * It should have @size bytes. If it is cut, this also sets @code->lines_state.
 */
struct bytes code__table(struct code *code, const struct items *block, u8 node, u64 size);

/* Find the line of @position in @code. Returns why it has none. */
enum userdata_state code__line(struct code *code, u64 position, u64 *line);
void code__delete(void *code);

/* Returns @text, or the name of its state, as the name of a frame. That may be in @name. */
const char *bytes__frame_name(struct bytes text, char name[FRAME_NAME_SIZE]);

#endif /* __USERDATA_DECODE_CODE_H */
