/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* An interpreter uses these functions to add its frames and its values to a plan. */
#ifndef __USERDATA_RUNTIMES_FRAMES_H
#define __USERDATA_RUNTIMES_FRAMES_H

#include <stdint.h>

#include "decode/decoder.h"

struct preset;

/* The most bytes of a function's name as a value, of such a name in a stack, and of a file. */
#define FRAMES_FUNCTION_SIZE	128
#define FRAMES_STACK_SIZE	256
#define FRAMES_FILE_SIZE	512

/* Returns the most bytes of a function's name. */
u16 frames__name_size(const struct preset *preset);

/*
 * These initialize the list or the array of frames, which has all the room that other values
 * leave. Without a stack, the nodes have to break off after the frame that they look for.
 */
#define NODE_FRAMES(how, distance) \
	.action = PERF_USER_DATA_REPEAT_##how, .step = (distance), .max = UINT16_MAX, \
	.budget = PERF_USER_DATA_MAX_ITEMS_SIZE

/* Does the user want the whole stack with its lines, and not only the innermost function? */
bool frames__are_stack(const struct preset *preset);

/* Give the plan its function, file, line and stack. */
int frames__give(struct preset *preset);

#endif /* __USERDATA_RUNTIMES_FRAMES_H */
