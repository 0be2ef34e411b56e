// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "transcript.h"
#include "util.h"

#define MAX_PIECES	1000

static const struct tree *current_tree;
static char text[1 << 20], *end;
static struct items items;

int open_on_call(struct perf_event_attr *attr, int set, long nr)
{
	char filter[32];
	int fd;

	need_root();
	attr->sample_type = PERF_SAMPLE_USER_DATA;
	attr->sample_user_data[0] = (struct perf_user_data_field)BOUND(set);
	use_tracepoint(attr, "raw_syscalls/sys_enter");
	snprintf(filter, sizeof(filter), "id == %ld", nr);

	fd = event_open(attr, 0, attr->inherit ? 0 : -1, 0);
	check(fd >= 0 && !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter));
	return fd;
}

void open_ring(struct ring *ring, int set, size_t pages)
{
	struct perf_event_attr attr = { };

	ring_map(ring, open_on_call(&attr, set, __NR_getppid), &attr, pages);
}

/* @table is the number of a table's node, if @key is that of a piece. */
static void print_key(__u64 key, unsigned int table)
{
	static __u64 keys[26];
	static int nr_keys;
	int i;

	key -= PERF_USER_DATA_PIECE_KEY(0, table, 0);
	for (i = 0; i < nr_keys && key - keys[i] >= (table ? MAX_PIECES : 1); i++)
		;
	if (i == nr_keys) {
		check(nr_keys < ARRAY_SIZE(keys));
		keys[nr_keys++] = key;
	}

	end += sprintf(end, table ? "%c.%llu" : "%c", 'A' + i, key - keys[i]);
}

static int action_of(unsigned int nr)
{
	return nr ? current_tree->node[nr - 1].action : PERF_USER_DATA_ONCE;
}

static void print_items(void)
{
	for (unsigned int i = 0; i < items.nr; i++) {
		const struct perf_user_data_item *item = items.item[i];
		__u64 key;

		check(end + 2 * item->size + 64 < text + sizeof(text));
		end = stpcpy(end, i ? " " : "");
		if (action_of(item->node) == PERF_USER_DATA_ONCE && item->size) {
			memcpy(&key, item->data, sizeof(key));
			end += sprintf(end, "%u=", item->node);
			print_key(key, 0);
		} else {
			end = print_item(end, item);
		}
	}
}

static void print_record(struct ring *ring, const void *record)
{
	const struct perf_user_data_record *head = take_record(record, current_tree, &items);

	print_key(head->key, action_of(head->node) == PERF_USER_DATA_COPY_TABLE ? head->node : 0);
	if (head->status)
		end += sprintf(end, ":%s", status_name(head->status));

	end = stpcpy(end, "{");
	print_items();
	end = stpcpy(end, "} ");
}

const char *transcript(struct ring *ring, const struct tree *tree)
{
	struct sample s;

	current_tree = tree;
	ring->other = print_record;
	end = text;

	while (ring_next(ring, &s)) {
		struct perf_user_data_bound head = bound_of(&s).head;

		end = stpcpy(end, "[");
		if (head.status) {
			end = stpcpy(end, status_name(head.status));
		} else if (head.id) {
			take_items(&s, tree, &items);
			print_items();
		}
		end = stpcpy(end, "] ");
	}

	end[end > text ? -1 : 0] = '\0';
	return text;
}

const char *sample_once(struct ring *ring, const struct tree *tree)
{
	syscall(__NR_getppid);
	return transcript(ring, tree);
}
