/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* An interpreter uses these functions to add its frames and its values to a plan. */
#ifndef __USERDATA_RUNTIMES_FRAMES_H
#define __USERDATA_RUNTIMES_FRAMES_H

#include "decode/decoder.h"

struct preset;

/* How many frames a stack reads, including the frames that are not shown. */
#define FRAMES_DEPTH		160
/* The most bytes of a function's name as a value, of such a name in a stack, and of a file. */
#define FRAMES_FUNCTION_SIZE	128
#define FRAMES_STACK_SIZE	256
#define FRAMES_FILE_SIZE	512

/* Returns the most bytes of a function's name. The nodes have to copy one character more. */
u16 frames__name_size(const struct preset *preset);

/*
 * Add the list or the vector of frames, which starts @offset bytes after where the pointer at
 * @from leads. Unless the whole stack is asked for, it ends after @few frames.
 */
u8 frames__add(struct preset *preset, u8 action, u8 from, s64 offset, s32 step, u16 few);

/* Give the plan its function, file, line and stack. The two nodes are only for display. */
int frames__give(struct preset *preset, u8 function, u8 file);

#endif /* __USERDATA_RUNTIMES_FRAMES_H */
