/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The preset ruby gives the method and the file that a Ruby thread runs, or all its frames. */
#ifndef __USERDATA_RUNTIMES_RUBY_RUBY_H
#define __USERDATA_RUNTIMES_RUBY_RUBY_H

#include "runtimes/frames.h"

struct module;
struct program;

/* Each object starts with flags, which have its type. */
#define RUBY_TYPE_MASK		0x1f
#define RUBY_T_STRING		0x05
#define RUBY_T_ARRAY		0x07
/* This flag is set if a string has its text elsewhere, or if an array embeds its elements. */
#define RUBY_FL_USER1		0x2000

#define RUBY_STRING_POINTER	24
#define RUBY_ARRAY_EMBEDDED	16

/* The following enums are in stored schemas. Each string has these slots. */
enum {
	RUBY_TEXT_FLAGS,
	RUBY_TEXT_EMBEDDED,
	RUBY_TEXT_APART,
	RUBY_TEXT_SLOTS,
};

enum ruby_slot {
	/* An execution context starts with its stack, the stack's size, and its frame. */
	RUBY_CONTEXT,
	RUBY_FRAMES,
	/* Each frame has the rest. */
	RUBY_FLAGS,
	RUBY_METHOD_ID,
	RUBY_LABEL,
	/* The path is a string, or an array that starts with the string. */
	RUBY_PATH = RUBY_LABEL + RUBY_TEXT_SLOTS,
	RUBY_FIRST_PATH = RUBY_PATH + RUBY_TEXT_SLOTS,
};

enum ruby_param {
	RUBY_FRAME_SIZE,
};

/**
 * struct ruby_version - what differs between versions, on a 64-bit machine
 * @major: the first number of the version
 * @minor: the second number
 * @frame_size: the size of an rb_control_frame_t
 * @embedded: where a short string has its text
 */
struct ruby_version {
	u8	major, minor;
	u8	frame_size;
	u8	embedded;
};

/* Find the table of symbols of the Ruby in @module, which also shows that @version is right. */
int ruby__find_symbols(struct program *program, struct module *module,
		       const struct ruby_version *version, u64 *table);
/* Add to @names each ID in @table that a C method can have. */
int ruby__name_methods(struct program *program, struct module *module,
		       const struct ruby_version *version, u64 table, struct userdata_enum *names);

extern const struct decoder ruby_decoder;

#endif /* __USERDATA_RUNTIMES_RUBY_RUBY_H */
