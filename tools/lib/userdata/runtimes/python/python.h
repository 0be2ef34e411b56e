/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The preset python gives the function, the file and the line of CPython, or all its frames. */
#ifndef __USERDATA_RUNTIMES_PYTHON_PYTHON_H
#define __USERDATA_RUNTIMES_PYTHON_PYTHON_H

#include "runtimes/frames.h"
#include "runtimes/python/members.h"

struct chain;
struct program;

/* If an ASCII string shows @size bytes, any other string shows this many. */
#define PYTHON_WIDE_SIZE(size)	round_up(min_t(u64, size, FRAMES_FILE_SIZE), sizeof(u32))

/* The following enums are in stored schemas. Each string has these slots. */
enum {
	PYTHON_TEXT_STATE,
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
	/* Each frame has a pointer to its code, and the bytes from its instruction to its owner. */
	PYTHON_CODE,
	PYTHON_FRAME,
	/* This has the type and the size of the frame's code object. */
	PYTHON_HEAD,
	PYTHON_NAME,
	PYTHON_FILE = PYTHON_NAME + PYTHON_TEXT_SLOTS,
	/* The first frame has a table of lines, and so has the second. */
	PYTHON_LINES = PYTHON_FILE + PYTHON_TEXT_SLOTS,
	/*
	 * Before 3.13, these have the addresses of the first frame, of its caller, of the frame
	 * of the outer _PyCFrame, and of the free part of the thread's stack of frames.
	 */
	PYTHON_FIRST = PYTHON_LINES + 2 * PYTHON_LINES_SLOTS,
	PYTHON_SECOND,
	PYTHON_OUTER,
	PYTHON_FREE,
};

enum python_param {
	/* The address of PyCode_Type. */
	PYTHON_CODE_TYPE,
	/* Where a code object has its instructions. */
	PYTHON_BYTECODE,
	/* Where PYTHON_FRAME has the owner, and in 3.11, is_entry. */
	PYTHON_OWNER,
	PYTHON_IS_ENTRY,
};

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

extern const struct decoder python_decoder;

#endif /* __USERDATA_RUNTIMES_PYTHON_PYTHON_H */
