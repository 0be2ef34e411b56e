/* SPDX-License-Identifier: GPL-2.0 */
/* What the benchmark samples: memory behind a thread-local pointer. */
#ifndef _USER_DATA_BENCH_SHAPE_H
#define _USER_DATA_BENCH_SHAPE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

#define MAX_BYTES	4096
/* Each frame is a struct frame, and its code starts with the pointer to its name. */
#define MAX_FRAMES	64

struct frame {
	struct frame	*caller;
	void		*code;
};

struct shape {
	/* The most bytes to copy, from each frame if there are any. */
	unsigned int	size;
	/* Pointers to follow to them, from the thread-local one or from a frame's code. */
	unsigned int	loads;
	/* If not 0, they are a string of this length. */
	unsigned int	text;
	/* If not 0, the thread-local pointer leads to a list of this many frames. */
	unsigned int	frames;
};

extern __thread void *pointer;

/* Lay @shape out in memory. */
void shape_plant(const struct shape *shape);

/* Are these the bytes that were planted, for @frame? */
bool shape_matches(const struct shape *shape, unsigned int frame, const void *bytes, size_t size);

/* The two ways to ask for it. Only a field can do without loads, and it has no frames. */
struct perf_user_data_field shape_field(const struct shape *shape);
void shape_bind(const struct shape *shape, int event, int target, const char *path);

#endif /* _USER_DATA_BENCH_SHAPE_H */
