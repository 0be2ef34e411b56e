/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The preset php gives the function and the file that PHP is running, or all its frames. */
#ifndef __USERDATA_RUNTIMES_PHP_PHP_H
#define __USERDATA_RUNTIMES_PHP_PHP_H

#include "runtimes/frames.h"

/* These are the types of a function. */
#define PHP_BUILTIN	1
#define PHP_USER	2
#define PHP_EVAL	4

/* The numbers of these three enums are in stored schemas. */
enum php_text_slot {
	PHP_TEXT_LENGTH,
	PHP_TEXT_BYTES,
	PHP_TEXT_SLOTS,
};

/* A frame has the first two in the sample, and the others in the block of its key. */
enum php_frame_slot {
	PHP_LINE,
	PHP_KEY,
	PHP_TYPE,
	PHP_FIRST_LINE,
	PHP_NAME,
	PHP_CLASS	= PHP_NAME + PHP_TEXT_SLOTS,
	PHP_FILE	= PHP_CLASS + PHP_TEXT_SLOTS,
	PHP_FRAME_SLOTS	= PHP_FILE + PHP_TEXT_SLOTS,
};

enum php_slot {
	/* Both the executor and the VM's stack itself say where that stack ends. */
	PHP_STACK_END,
	PHP_PAGE_END,
	PHP_LIST,
	/* This has an item only if a frame's function cannot be read. */
	PHP_IS_USER,
	/* Native code has called the frame. For a generator, this has 32 bits of its address. */
	PHP_ENTRY,
	/*
	 * The nodes after the first of these, up to the third, find the generators that delegate.
	 * Their only item is the end of the list, unless something cannot be read.
	 */
	PHP_NO_FUNCTION,
	PHP_GENERATORS,
	PHP_DELEGATES,
	/* The low half of the address of such a generator */
	PHP_GENERATOR,
	/* The slots of a frame in PHP_LIST, and those of a frame in PHP_GENERATORS */
	PHP_CALLED,
	PHP_DELEGATING	= PHP_CALLED + PHP_FRAME_SLOTS,
};

/* For one minor version, this says where executor_globals has its frame, and code its file. */
struct php_offsets {
	u16	current, file;
};

/* Add the nodes for the frames. The node @current is at the pointer to the innermost. */
void php__add_frames(struct preset *preset, const struct php_offsets *at, u8 current);

extern const struct entry php_entries[];
extern const struct decoder php_decoder, php_inline_decoder;

#endif /* __USERDATA_RUNTIMES_PHP_PHP_H */
