/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RUNTIMES_RUBY_RUBY_H
#define __PERF_USER_DATA_RUNTIMES_RUBY_RUBY_H

#include "user-data/runtimes/frames.h"

struct user_data_module;

/* In the flags with which each object starts. */
#define RUBY_TYPE_MASK		0x1f
#define RUBY_T_STRING		0x05
#define RUBY_T_ARRAY		0x07
/* Set for a string whose text is elsewhere, and for an array whose elements are not. */
#define RUBY_FL_USER1		0x2000

#define RUBY_STRING_POINTER	24
#define RUBY_ARRAY_EMBEDDED	16

/* The enums from here to the layout are stored in perf.data. These are the slots of a string. */
enum {
	RUBY_TEXT_FLAGS,
	RUBY_TEXT_EMBEDDED,
	RUBY_TEXT_APART,
	RUBY_TEXT_SLOTS,
};

enum ruby_slot {
	/* The start of the execution context: its stack, the size of that, and its frame. */
	RUBY_CONTEXT,
	RUBY_FRAMES,
	/* Of each frame. */
	RUBY_FLAGS,
	RUBY_METHOD_ID,
	RUBY_LABEL,
	/* That is a string, or an array that starts with the string. */
	RUBY_PATH = RUBY_LABEL + RUBY_TEXT_SLOTS,
	RUBY_FIRST_PATH = RUBY_PATH + RUBY_TEXT_SLOTS,
};

enum ruby_param {
	RUBY_FRAME_SIZE,
};

/**
 * struct ruby_layout - what differs between versions, on a 64-bit machine
 * @major: the version
 * @minor: and the rest of that
 * @frame_size: the size of an rb_control_frame_t
 * @embedded: where a short string has its text
 */
struct ruby_layout {
	u8	major, minor;
	u8	frame_size;
	u8	embedded;
};

/* Find the table of symbols of the Ruby in @module, which checks @layout against it. */
int ruby__find_symbols(struct user_data_target *target, struct user_data_module *module,
		       const struct ruby_layout *layout, u64 *table);
/* Give @names each ID that a C method can have. */
int ruby__name_methods(struct user_data_target *target, struct user_data_module *module,
		       const struct ruby_layout *layout, u64 table, struct user_data_enum *names);

int ruby__add(struct user_data_plan *plan, struct user_data_target *target,
	      const struct user_data_expr *expr);

#endif /* __PERF_USER_DATA_RUNTIMES_RUBY_RUBY_H */
