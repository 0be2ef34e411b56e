/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * This header lists what the preset knows of CPython's structures on a 64-bit machine.
 * generate.c includes it next to CPython's own headers, so it must include nothing.
 */
#ifndef __USERDATA_RUNTIMES_PYTHON_MEMBERS_H
#define __USERDATA_RUNTIMES_PYTHON_MEMBERS_H

/* From Python 3.13 on, _PyRuntime starts with a _Py_DebugOffsets that has most offsets. */
#define PYTHON_FIRST_DESCRIBED	13

/* These offsets differ between versions, and offsets.h has them in this order. */
enum python_member {
	RUNTIME_INTERPRETERS,
	INTERPRETER_NEXT,
	INTERPRETER_THREADS,
	THREAD_NEXT,
	THREAD_ID,
	/* Only from 3.12 on are these four used, and the next only from 3.13 on. */
	THREAD_STATUS,
	THREAD_INTERPRETER,
	INTERPRETER_ID,
	INTERPRETER_GIL,
	INTERPRETER_BUILTINS,
	/* Before 3.13, the frame is in the _PyCFrame that THREAD_CFRAME points to. */
	THREAD_FRAME,
	FRAME_PREVIOUS,
	FRAME_CODE,
	FRAME_INSTRUCTION,
	FRAME_OWNER,
	CODE_FILE,
	CODE_QUALNAME,
	CODE_LINES,
	CODE_FIRST_LINE,
	CODE_BYTECODE,
	TEXT_STATE,
	TEXT_ASCII,
	BYTES_DATA,
	NR_DESCRIBED_MEMBERS,
	/* A string that is not ASCII has its characters this far after TEXT_ASCII. */
	TEXT_WIDE = NR_DESCRIBED_MEMBERS,
	/* From 3.12 on, an interpreter gives each code object that it makes the next number. */
	CODE_VERSION,
	/* The following are 0 from 3.13 on. The limit of a thread's frames follows their top. */
	THREAD_CFRAME,
	THREAD_STACK_TOP,
	CFRAME_PREVIOUS,
	/* Only 3.11 needs these. The second counts interpreters, and the third has the GIL. */
	FRAME_IS_ENTRY,
	RUNTIME_NEXT_ID,
	RUNTIME_CURRENT,
	FRAME_FUNCTION,
	FUNCTION_VERSION,
	/* In 3.11, the GIL itself is here. Later, an interpreter has a pointer to it. */
	RUNTIME_GIL,
	NR_PYTHON_MEMBERS,
};

/* The rest is the same in all versions, which generate.c checks. */
#define PYTHON_OB_TYPE		8
#define PYTHON_OB_SIZE		16
#define PYTHON_TYPE_BASIC_SIZE	32
#define PYTHON_TYPE_MEMBERS	240
/* Before 3.15, the pthread key of the thread states is within this many bytes of _PyRuntime. */
#define PYTHON_RUNTIME_HEAD	4096

/* These bits of a string's state give its width, whether it is compact, and whether ASCII. */
#define PYTHON_STATE_LOW	2
#define PYTHON_STATE_BITS	5
#define PYTHON_WIDTH		0x07
#define PYTHON_COMPACT		0x08
#define PYTHON_ASCII		(0x10 | PYTHON_COMPACT | 1)

/* A thread has this bit in its status from when it has taken the GIL until it gives that up. */
#define PYTHON_ACTIVE		0x10
/* The futexes of the GIL are all within this many bytes of its start. */
#define PYTHON_GIL_SIZE		208

/* The owner of a frame. From the second number on, the frame only marks an entry from C. */
#define PYTHON_OWNED_BY_THREAD	0
#define PYTHON_OWNED_BY_C	3

/* A frame's pointer to its code can have a tag in this many low bits. */
#define PYTHON_TAG_BITS		2

#endif /* __USERDATA_RUNTIMES_PYTHON_MEMBERS_H */
