/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The preset python gives the function that CPython runs, or all its frames. */
#ifndef __USERDATA_RUNTIMES_PYTHON_PYTHON_H
#define __USERDATA_RUNTIMES_PYTHON_PYTHON_H

#include "runtimes/frames.h"
#include "runtimes/python/members.h"

struct chain;
struct preset;
struct program;

/* If an ASCII string shows @size bytes, any other string shows this many. */
#define PYTHON_WIDE_SIZE(size)	round_up(min_t(u64, size, FRAMES_FILE_SIZE), sizeof(u32))
/* A character of Latin-1 takes two bytes in UTF-8. */
#define PYTHON_UTF8_SIZE	(2 * FRAMES_FILE_SIZE + 4)
#define PYTHON_CODE_UNIT	2

/* The following enums are in stored schemas. Each string has these slots. */
enum {
	/* Its length; or for inline.c, its state. */
	PYTHON_TEXT_HEAD,
	PYTHON_TEXT_ASCII,
	/* Three slots have the text for characters of 1, 2 and 4 bytes. */
	PYTHON_TEXT_WIDE,
	PYTHON_TEXT_SLOTS = PYTHON_TEXT_WIDE + 3,
};

/* Each table of lines has these slots. */
enum {
	PYTHON_LINES_FIRST,
	PYTHON_LINES_SIZE,
	PYTHON_LINES_TABLE,
	PYTHON_LINES_SLOTS,
};

enum python_slot {
	PYTHON_LIST,
	/* A frame's pointer to its code. */
	PYTHON_CODE,
	/* The bytes of the first frame that have its owner. For inline.c, each frame has them. */
	PYTHON_FRAME,
	/* The size of the code object. For inline.c, its type comes first. */
	PYTHON_HEAD,
	PYTHON_NAME,
	PYTHON_FILE = PYTHON_NAME + PYTHON_TEXT_SLOTS,
	/* For inline.c, the first frame has a table of lines, and so has the second. */
	PYTHON_LINES = PYTHON_FILE + PYTHON_TEXT_SLOTS,
	/*
	 * Before 3.13, these have the addresses of the first frame, of its caller, of the frame
	 * of the outer _PyCFrame, and of the free part of the thread's stack of frames.
	 */
	PYTHON_FIRST = PYTHON_LINES + 2 * PYTHON_LINES_SLOTS,
	PYTHON_SECOND,
	PYTHON_OUTER,
	PYTHON_FREE,
	/* Each frame has these two, and the item of the third if C has called it. */
	PYTHON_POSITION,
	PYTHON_KEY,
	PYTHON_ENTRY,
	PYTHON_VERSION,
	/* The status of the thread; or in 3.11, its state and that of the holder of the GIL. */
	PYTHON_STATUS,
	PYTHON_HOLDER,
	/* From 3.12 on, the address of the GIL. */
	PYTHON_LOCK,
};

enum python_param {
	/* For inline.c, the address of PyCode_Type. */
	PYTHON_CODE_TYPE,
	/* Where a code object has its instructions. */
	PYTHON_BYTECODE,
	/* Where PYTHON_FRAME has the owner, and in 3.11, is_entry. */
	PYTHON_OWNER,
	PYTHON_IS_ENTRY,
	/* In 3.11, the address of the GIL. */
	PYTHON_LOCK_ADDRESS,
};

#define PYTHON_GIL	FRAMES_OWN

/**
 * struct python - the CPython of one process
 * @program: that process
 * @minor: the version is 3.@minor
 * @is_known: the version is in offsets.h, and is no alpha or beta
 * @runtime: the address of _PyRuntime
 * @code_type: the address of PyCode_Type
 * @at: the offset of each &enum python_member
 */
struct python {
	struct program	*program;
	u8		minor;
	bool		is_known;
	u64		runtime, code_type;
	u64		at[NR_PYTHON_MEMBERS];
};

typedef bool (*python_thread_fn)(const struct python *python, u64 state, void *arg);

/* Call @visit for each thread state until it returns true. Returns whether it has. */
bool python__any_thread(const struct python *python, python_thread_fn visit, void *arg);

/* Fill in the rest of @python, which has its program and its runtime. */
int python__identify(struct python *python);
/* Lead @chain to the pointer to the sampled thread's state. */
int python__find_state(const struct python *python, struct chain *chain);

/* Add the nodes that read the frames, from the pointer at @current to the first. */
void python__add_frames(struct preset *preset, const struct python *python, u8 current);

/* Does the thread's pointer to its first frame lead to a frame that has ended? */
bool python__first_is_stale(const struct reading *r, const struct items *items);
/* Is this the frame that is between a call of a class and its real __init__? */
bool python__is_shim(struct bytes function, struct bytes file);
/*
 * Read the entry at *@pos of a table of lines, and move past it. Add its number of instructions
 * to *@unit and update *@line. Returns whether those instructions have that line.
 */
bool python__next_line(const u8 **pos, const u8 *end, s64 *unit, u64 *line);

extern const struct decoder python_decoder, python_inline_decoder;
extern const struct entry python_entries[];

#endif /* __USERDATA_RUNTIMES_PYTHON_PYTHON_H */
