// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include "bind.h"
#include "util.h"

int bind_fd(int event, int target, int fd, __u32 id, const struct tree *tree)
{
	struct perf_user_data_bind bind = {
		.target		= target,
		.fd		= fd,
		.id		= id,
		.nr_nodes	= tree ? tree->nr : 0,
		.nodes		= tree ? (unsigned long)tree->node : 0,
		.flags		= tree ? tree->flags : 0,
	};

	return ioctl(event, PERF_EVENT_IOC_BIND_USER_DATA, &bind) ? errno : 0;
}

static int bind_and_close(int event, int target, int fd, __u32 id, const struct tree *tree)
{
	int err = fd < 0 ? errno : bind_fd(event, target, fd, id, tree);

	close(fd);
	return err;
}

int open_mem(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/mem", pid ?: getpid());
	return open(path, O_RDONLY | O_CLOEXEC);
}

int bind_pid(int event, pid_t pid, __u32 id, const struct tree *tree)
{
	return bind_and_close(event, PERF_USER_DATA_TARGET_MM, open_mem(pid), id, tree);
}

int bind_path(int event, const char *path, __u32 id, const struct tree *tree)
{
	return bind_and_close(event, PERF_USER_DATA_TARGET_EXE, open(path, O_RDONLY), id, tree);
}

/* The last node in the subtree of the repeat @nr, in a tree without blocks. */
static unsigned int tree_last(const struct tree *tree, unsigned int nr)
{
	unsigned int last = nr;

	while (last < tree->nr && tree->node[last].parent >= nr)
		last++;
	return last;
}

static void take_bound(struct cursor *c, struct sample_bound *bound)
{
	const struct perf_user_data_bound *head = &bound->head;

	memcpy(&bound->head, take(c, sizeof(*head)), sizeof(*head));
	bound->items = take(c, (head->size + 7) & ~7);

	check(head->status <= PERF_USER_DATA_DENIED ||
	      (head->status == PERF_USER_DATA_SKIPPED && head->id));
	check(!head->__reserved);
	check(head->size % 4 == 0 && head->size <= PERF_USER_DATA_MAX_ITEMS_SIZE);
	check(head->size % 8 == 0 || !*(const __u32 *)(bound->items + head->size));
	check(!head->size || (head->id && head->status == PERF_USER_DATA_OK));
	check(head->id ? head->status != PERF_USER_DATA_NO_USER :
			 head->status != PERF_USER_DATA_DENIED);
}

struct sample_bound bound_of(const struct sample *s)
{
	struct sample_field fields[PERF_USER_DATA_MAX_FIELDS];
	struct cursor c = take_fields(s, fields);
	struct sample_bound bound = { };

	for (int i = 0; i < PERF_USER_DATA_MAX_FIELDS; i++) {
		if (s->attr.sample_user_data[i].base == PERF_USER_DATA_BASE_BOUND)
			take_bound(&c, &bound);
	}

	take_end(&c);
	return bound;
}

struct item_cursor {
	const char	*at, *end;
	struct items	*items;
};

static unsigned int next_node(const struct item_cursor *c)
{
	check(c->at < c->end);
	return ((const struct perf_user_data_item *)c->at)->node;
}

static const struct perf_user_data_item *take_item(struct item_cursor *c, unsigned int nr)
{
	const struct perf_user_data_item *item = (const void *)c->at;
	size_t padded;

	check(next_node(c) == nr && c->items->nr < ARRAY_SIZE(c->items->item));
	padded = (item->size + 3) & ~3;
	c->at += sizeof(*item) + padded;
	check(c->at <= c->end);
	for (size_t i = item->size; i < padded; i++)
		check(!item->data[i]);

	c->items->item[c->items->nr++] = item;
	return item;
}

static void take_copy(struct item_cursor *c, const struct tree *tree, unsigned int nr)
{
	const struct perf_user_data_node *node = &tree->node[nr - 1];
	const struct perf_user_data_item *item;

	if (node->action == PERF_USER_DATA_PASS)
		return;

	item = take_item(c, nr);
	check(item->size <= node->max);
	check(item->status <= PERF_USER_DATA_FAULT && item->status != PERF_USER_DATA_DENIED);

	if (node->action == PERF_USER_DATA_COPY_STRING)
		check(node->step || !memchr(item->data, 0, item->size));
	else if (item->status == PERF_USER_DATA_OK && !node->count)
		check(item->size == node->max);

	if (item->status != PERF_USER_DATA_OK)
		check(item->status == PERF_USER_DATA_FAULT ? item->size < node->max : !item->size);
}

static void take_repeat(struct item_cursor *c, const struct tree *tree, unsigned int nr)
{
	const struct perf_user_data_item *item;
	unsigned int rounds, before;

	for (rounds = 0; next_node(c) != nr; rounds++) {
		before = c->items->nr;
		for (unsigned int child = nr + 1; child <= tree_last(tree, nr); child++)
			take_copy(c, tree, child);
		check(c->items->nr > before && rounds < tree->node[nr - 1].max);
	}

	item = take_item(c, nr);
	check(!item->size && item->status <= PERF_USER_DATA_CUT);
	if (rounds && item->status == PERF_USER_DATA_CUT && !tree->node[nr - 1].budget)
		check(rounds == tree->node[nr - 1].max);
}

static bool is_flat(const struct tree *tree)
{
	unsigned int last = 0;

	for (unsigned int nr = 1; nr <= tree->nr; nr++) {
		if (tree->node[nr - 1].action > PERF_USER_DATA_REPEAT_VECTOR)
			return false;
		if (!is_repeat(&tree->node[nr - 1]))
			continue;
		if (nr <= last)
			return false;
		last = tree_last(tree, nr);
	}

	return !tree->flags;
}

static void take_any_item(struct item_cursor *c, const struct tree *tree)
{
	const struct perf_user_data_node *node;
	const struct perf_user_data_item *item;
	unsigned int nr = next_node(c);

	if (!nr) {
		item = take_item(c, nr);
		check(tree->flags && c->at == c->end && item->size == 8 && !item->status);
		return;
	}

	check(nr <= tree->nr);
	node = &tree->node[nr - 1];
	if (node->action == PERF_USER_DATA_COPY_BYTES ||
	    node->action == PERF_USER_DATA_COPY_STRING) {
		take_copy(c, tree, nr);
		return;
	}

	item = take_item(c, nr);
	check(item->status <= PERF_USER_DATA_CUT);
	if (node->action == PERF_USER_DATA_ONCE)
		check(item->size == (item->status ? 0 : 8));
	else if (node->action == PERF_USER_DATA_COPY_TABLE)
		check(item->size <= (item->status ? 0 : node->max));
	else
		check(!item->size && (is_repeat(node) || (is_comparison(node) && item->status)));
}

void take_items(const struct sample *s, const struct tree *tree, struct items *items)
{
	struct sample_bound bound = bound_of(s);
	struct item_cursor c = { bound.items, bound.items + bound.head.size, items };

	items->nr = 0;
	if (!is_flat(tree)) {
		while (c.at < c.end)
			take_any_item(&c, tree);
		return;
	}

	for (unsigned int nr = 1; nr <= tree->nr; nr++) {
		if (is_repeat(&tree->node[nr - 1])) {
			take_repeat(&c, tree, nr);
			nr = tree_last(tree, nr);
		} else {
			take_copy(&c, tree, nr);
		}
	}
	check(c.at == c.end);
}

const struct perf_user_data_record *take_record(const void *record, const struct tree *tree,
						struct items *items)
{
	const struct perf_event_header *header = record;
	const struct perf_user_data_record *head = record + sizeof(*header);
	struct item_cursor c = { (char *)(head + 1), (char *)(head + 1) + head->size, items };

	check(header->type == PERF_RECORD_USER_DATA && head->id && head->node <= tree->nr);
	check(header->size == sizeof(*header) + sizeof(*head) + ((head->size + 7) & ~7));
	check(head->size % 8 == 0 || !*(const __u32 *)c.end);

	for (items->nr = 0; c.at < c.end;)
		take_any_item(&c, tree);
	return head;
}

const char *status_name(int status)
{
	static const char * const names[] = {
		"ok", "no-user", "denied", "null", "fault", "cut", "skipped",
	};

	return names[status];
}

char *print_item(char *at, const struct perf_user_data_item *item)
{
	at += sprintf(at, "%u%s", item->node, item->size ? "=" : "");
	for (unsigned int b = 0; b < item->size; b++)
		at += sprintf(at, isalnum(item->data[b]) ? "%c" : "%02x", item->data[b]);
	if (item->status || !item->size)
		at += sprintf(at, ":%s", status_name(item->status));
	return at;
}

const char *items_text(const struct sample *s, const struct tree *tree)
{
	static char text[4 * PERF_USER_DATA_MAX_ITEMS_SIZE];
	struct items items;
	char *at = text;

	*at = '\0';
	take_items(s, tree, &items);

	for (unsigned int i = 0; i < items.nr; i++)
		at = print_item(stpcpy(at, i ? " " : ""), items.item[i]);
	return text;
}
