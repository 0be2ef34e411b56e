// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "bench_shape.h"

__thread void *pointer;
static __thread char inline_bytes[MAX_BYTES];

static char *planted[MAX_FRAMES];

/* On a page of its own, which is not near the thread pointer. */
static void *new_page(void)
{
	void *page = aligned_alloc(MAX_BYTES, MAX_BYTES);

	if (!page)
		err(1, "aligned_alloc");

	return page;
}

/* Returns the first of shape->loads pointers that lead to the bytes of @frame. */
static void *plant_chain(const struct shape *shape, unsigned int frame)
{
	char *bytes = shape->loads ? new_page() : inline_bytes;
	void *next = bytes;

	for (int i = 0; i < MAX_BYTES; i++)
		bytes[i] = 1 + (frame + i) % 251;
	if (shape->text)
		bytes[shape->text] = 0;
	planted[frame] = bytes;

	for (unsigned int i = 1; i < shape->loads; i++) {
		void **link = new_page();

		*link = next;
		next = link;
	}

	return next;
}

void shape_plant(const struct shape *shape)
{
	pointer = shape->frames ? NULL : plant_chain(shape, 0);

	for (unsigned int i = shape->frames; i--;) {
		struct frame *frame = new_page();

		*frame = (struct frame){ .caller = pointer, .code = plant_chain(shape, i) };
		pointer = frame;
	}
}

bool shape_matches(const struct shape *shape, unsigned int frame, const void *bytes, size_t size)
{
	return size == (shape->text ?: shape->size) && !memcmp(bytes, planted[frame], size);
}

struct perf_user_data_field shape_field(const struct shape *shape)
{
	void *start = shape->loads ? (void *)&pointer : inline_bytes;

	return (struct perf_user_data_field){
		.base		= PERF_USER_DATA_BASE_TLS,
		.offset		= start - __builtin_thread_pointer(),
		.nr_loads	= shape->loads,
		.format		= shape->text ? PERF_USER_DATA_STRING : PERF_USER_DATA_BYTES,
		.size		= shape->size,
	};
}

void shape_bind(const struct shape *shape, int event, int target, const char *path)
{
	struct perf_user_data_node nodes[PERF_USER_DATA_MAX_NODES] = { {
		.base	= PERF_USER_DATA_BASE_TLS,
		.offset	= (void *)&pointer - __builtin_thread_pointer(),
	} };
	struct perf_user_data_bind bind = {
		.target	= target,
		.fd	= open(path, O_RDONLY),
		.id	= 1,
		.nodes	= (unsigned long)nodes,
	};
	unsigned int nr = 1;

	if (shape->frames) {
		nodes[nr++] = (struct perf_user_data_node){
			.parent	= 1,
			.load	= sizeof(pointer),
			.action	= PERF_USER_DATA_REPEAT_LIST,
			.max	= MAX_FRAMES,
			.step	= offsetof(struct frame, caller),
		};
		nodes[nr++] = (struct perf_user_data_node){
			.parent	= 2,
			.offset	= offsetof(struct frame, code),
		};
	}

	for (unsigned int i = 0; i < shape->loads; i++, nr++)
		nodes[nr] = (struct perf_user_data_node){ .parent = nr, .load = sizeof(pointer) };

	nodes[nr - 1].action = shape->text ? PERF_USER_DATA_COPY_STRING : PERF_USER_DATA_COPY_BYTES;
	nodes[nr - 1].max = shape->size;

	bind.nr_nodes = nr;
	if (ioctl(event, PERF_EVENT_IOC_BIND_USER_DATA, &bind))
		err(1, "cannot bind %s", path);
	close(bind.fd);
}
