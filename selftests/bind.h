/* SPDX-License-Identifier: GPL-2.0 */
/* Binding a description to a process or a file, and decoding the items in a sample. */
#ifndef _PERF_EVENTS_BIND_H
#define _PERF_EVENTS_BIND_H

#include "fields.h"

struct tree {
	unsigned int			nr;
	/* One too many, to be refused. */
	struct perf_user_data_node	node[PERF_USER_DATA_MAX_NODES + 1];
	__u64				flags;
};

#define TREE(...) {									\
	sizeof((struct perf_user_data_node[]){ __VA_ARGS__ }) /				\
		sizeof(struct perf_user_data_node),					\
	{ __VA_ARGS__ }									\
}

/* Initializers for a node. */
#define FROM(name)	.base = PERF_USER_DATA_BASE_##name
#define AT(addr)	FROM(ABS), .offset = (long)(addr)
#define BYTES(n)	.action = PERF_USER_DATA_COPY_BYTES, .max = (n)
#define STRING(n)	.action = PERF_USER_DATA_COPY_STRING, .max = (n)
#define LIST(n)		.action = PERF_USER_DATA_REPEAT_LIST, .max = (n)
#define ARRAY(n)	.action = PERF_USER_DATA_REPEAT_ARRAY, .max = (n)
#define VECTOR(n)	.action = PERF_USER_DATA_REPEAT_VECTOR, .max = (n)
#define IF(how, n)	.action = PERF_USER_DATA_IF_##how, .value = (n)
#define ELSE(nr)	.action = PERF_USER_DATA_ELSE, .parent = (nr)
#define BREAK		.action = PERF_USER_DATA_BREAK
#define REPLACE(nr)	.action = PERF_USER_DATA_REPLACE, .target = (nr)
#define KEY(n)		.action = PERF_USER_DATA_KEY, .max = (n)
#define ONCE(n)		.action = PERF_USER_DATA_ONCE, .block = (n)
#define TABLE(n)	.action = PERF_USER_DATA_COPY_TABLE, .max = (n)

static inline bool is_repeat(const struct perf_user_data_node *node)
{
	return node->action >= PERF_USER_DATA_REPEAT_LIST &&
	       node->action <= PERF_USER_DATA_REPEAT_VECTOR;
}

static inline bool is_comparison(const struct perf_user_data_node *node)
{
	return node->action >= PERF_USER_DATA_IF_EQUAL &&
	       node->action <= PERF_USER_DATA_IF_NOT_BELOW;
}

/* The field that asks for the set of the event @fd, or for a NEW_SET. */
#define BOUND(fd)	FIELD(BOUND, 0, .offset = (fd))
#define NEW_SET		(-1)

/* Each returns 0 or an errno. Without a @tree, it removes the binding. */
int bind_fd(int event, int target, int fd, __u32 id, const struct tree *tree);
int bind_pid(int event, pid_t pid, __u32 id, const struct tree *tree);
int bind_path(int event, const char *path, __u32 id, const struct tree *tree);

int open_mem(pid_t pid);

struct sample_bound {
	struct perf_user_data_bound	head;
	/* This is NULL if the event has no set of bindings. */
	const char			*items;
};

/* Decode and check all user data of a sample, and return the part for its binding. */
struct sample_bound bound_of(const struct sample *s);

struct items {
	unsigned int				nr;
	const struct perf_user_data_item	*item[PERF_USER_DATA_MAX_ITEMS_SIZE / 4];
};

/*
 * Split a sample's items, and end the test unless @tree can give just those. Their order is
 * checked only if @tree does no more than copy and repeat, with no repeat within another.
 */
void take_items(const struct sample *s, const struct tree *tree, struct items *items);
/* The same for a PERF_RECORD_USER_DATA, in any order. This returns its head. */
const struct perf_user_data_record *take_record(const void *record, const struct tree *tree,
						struct items *items);

/* For the member @other of a ring. */
static inline void ignore_record(struct ring *ring, const void *record)
{
}

/* For instance "2=abc 3:null 4:ok", with any byte that is not a letter or a digit in hex. */
const char *items_text(const struct sample *s, const struct tree *tree);
/* Write one item in that form, and return the end of the text. */
char *print_item(char *at, const struct perf_user_data_item *item);
const char *status_name(int status);

#endif /* _PERF_EVENTS_BIND_H */
