// SPDX-License-Identifier: GPL-2.0
/*
 * The layouts of a description, by id. The table never moves and only grows, so
 * that a header can be written, or a sample shown, while programs are being found.
 */
#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "user-data/format/layout.h"

struct user_data_layout *user_data_layout__new(const struct user_data_desc *desc, u32 id,
					       const char *program)
{
	struct user_data_layout *layout;

	layout = zalloc(sizeof(*layout) + desc->nr_values * sizeof(*layout->values));
	if (!layout)
		return NULL;

	layout->id = id;
	layout->program = strdup(program);
	if (!layout->program) {
		free(layout);
		return NULL;
	}

	for (u32 i = 0; i < desc->nr_values; i++) {
		layout->values[i].name = desc->values[i].name;
		layout->values[i].expr = desc->values[i].expr;
		layout->values[i].source = USER_DATA_SOURCE_LAYOUT;
	}
	return layout;
}

void user_data_layout__delete(struct user_data_layout *layout, const struct user_data_desc *desc)
{
	if (!layout)
		return;

	for (u32 i = 0; i < desc->nr_values; i++)
		user_data_value__exit(&layout->values[i]);
	free(layout->program);
	free(layout);
}

static int add_new_keys(struct user_data_value *old, const struct user_data_value *new)
{
	int err = 0;

	while (!err && old->nr_keys < new->nr_keys)
		err = user_data_value__add_key(old, new->keys[old->nr_keys]);
	return err;
}

/* The part of a value before its lists. Its padding is always zero. */
#define PLAIN_SIZE	offsetof(struct user_data_value, names)

int user_data_layout__copy(struct user_data_layout *to, const struct user_data_layout *from,
			   const struct user_data_desc *desc)
{
	int err = 0;

	for (u32 i = 0; !err && i < desc->nr_values; i++) {
		memcpy(&to->values[i], &from->values[i], PLAIN_SIZE);
		err = user_data_enum__copy(&to->values[i].names, &from->values[i].names) ?:
		      add_new_keys(&to->values[i], &from->values[i]);
	}
	return err;
}

bool user_data_layout__extends(const struct user_data_layout *longer,
			       const struct user_data_layout *shorter,
			       const struct user_data_desc *desc)
{
	for (u32 i = 0; i < desc->nr_values; i++) {
		const struct user_data_value *a = &longer->values[i], *b = &shorter->values[i];

		if (memcmp(a, b, PLAIN_SIZE) || a->nr_keys < b->nr_keys ||
		    !user_data_enum__equal(&a->names, &b->names))
			return false;

		for (u32 k = 0; k < b->nr_keys; k++) {
			if (strcmp(a->keys[k], b->keys[k]))
				return false;
		}
	}
	return true;
}

bool user_data_layout__is_empty(const struct user_data_layout *layout,
				const struct user_data_desc *desc)
{
	for (u32 i = 0; i < desc->nr_values; i++) {
		if (layout->values[i].source != USER_DATA_SOURCE_LAYOUT)
			return false;
	}
	return true;
}

static u32 last_id(const struct user_data_desc *desc)
{
	return __atomic_load_n(&desc->last_id, __ATOMIC_ACQUIRE);
}

struct user_data_layout *user_data_desc__layout(const struct user_data_desc *desc, u32 id)
{
	return id && id <= last_id(desc) ? desc->layouts[id] : NULL;
}

struct user_data_layout *user_data_desc__next_layout(const struct user_data_desc *desc, u32 id)
{
	while (id++ < last_id(desc)) {
		if (desc->layouts[id])
			return desc->layouts[id];
	}
	return NULL;
}

int user_data_desc__add_layout(struct user_data_desc *desc, struct user_data_layout *layout)
{
	struct user_data_layout *old = user_data_desc__layout(desc, layout->id);
	int err = 0;

	if (!desc->layouts)
		desc->layouts = calloc(USER_DATA_MAX_ID + 1, sizeof(*desc->layouts));

	if (!desc->layouts) {
		err = -ENOMEM;
	} else if (!layout->id || layout->id > USER_DATA_MAX_ID) {
		err = -ENOSPC;
	} else if (old) {
		for (u32 i = 0; !err && i < desc->nr_values; i++)
			err = add_new_keys(&old->values[i], &layout->values[i]);
	} else {
		desc->layouts[layout->id] = layout;
		if (layout->id > desc->last_id)
			__atomic_store_n(&desc->last_id, layout->id, __ATOMIC_RELEASE);
		layout = NULL;
	}

	user_data_layout__delete(layout, desc);
	__atomic_add_fetch(&desc->changes, 1, __ATOMIC_RELEASE);
	return err;
}

void user_data_desc__drop_layouts(struct user_data_desc *desc)
{
	while (desc->last_id)
		user_data_layout__delete(desc->layouts[desc->last_id--], desc);
	zfree(&desc->layouts);
}
