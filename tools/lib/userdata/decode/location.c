// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Where a value is in a sample. */
#include <errno.h>

#include "decode/location.h"

/* The part of a location before its lists. The padding in it is always zero. */
#define PLAIN_SIZE	offsetof(struct location, names)

void location__exit(struct location *location)
{
	while (location->nr_keys)
		free(location->keys[--location->nr_keys]);
	free(location->keys);
	location->keys = NULL;
	enum__exit(&location->names);
}

int location__add_key(struct location *location, const char *key)
{
	if (location->nr_keys == MAX_KEYS)
		return -E2BIG;

	/* The array never moves, since other threads can be reading it. */
	if (!location->keys)
		location->keys = calloc(MAX_KEYS, sizeof(*location->keys));
	if (!location->keys)
		return -ENOMEM;

	location->keys[location->nr_keys] = strndup(key, USERDATA_MAX_NAME);
	if (!location->keys[location->nr_keys])
		return -ENOMEM;

	__atomic_store_n(&location->nr_keys, location->nr_keys + 1, __ATOMIC_RELEASE);
	return 0;
}

int location__add_new_keys(struct location *to, const struct location *from)
{
	int err = 0;

	while (!err && to->nr_keys < from->nr_keys)
		err = location__add_key(to, from->keys[to->nr_keys]);
	return err;
}

int location__copy(struct location *to, const struct location *from)
{
	memcpy(to, from, PLAIN_SIZE);
	return enum__copy(&to->names, &from->names) ?: location__add_new_keys(to, from);
}

bool location__extends(const struct location *longer, const struct location *shorter)
{
	if (memcmp(longer, shorter, PLAIN_SIZE) || longer->nr_keys < shorter->nr_keys ||
	    !enum__equal(&longer->names, &shorter->names))
		return false;

	for (u32 i = 0; i < shorter->nr_keys; i++) {
		if (strcmp(longer->keys[i], shorter->keys[i]))
			return false;
	}
	return true;
}

static bool form_fits(const struct location *l)
{
	if (l->type == USERDATA_TYPE_STACK && !location__is_decoded(l))
		return false;
	if (l->form == FORM_PLAIN || l->form == FORM_LABEL)
		return true;
	if (l->form >= FORM_MAX || l->source != SOURCE_ITEM)
		return false;
	if (l->form == FORM_CHOICE)
		return userdata_type__is_integer(l->type);
	return location__is_decoded(l) || l->type == USERDATA_TYPE_SLICE;
}

static bool number_fits(const struct location *l)
{
	return is_integer_size(l->size) && l->bit_offset + (l->bit_size ?: 1) <= l->size * 8 &&
	       (l->type != USERDATA_TYPE_FLOAT || l->size >= sizeof(float));
}

bool location__fits(const struct location *l, const struct perf_event_attr *attr)
{
	const struct perf_user_data_field *fields = attr->sample_user_data;
	unsigned int nr_fields = userdata_attr__nr_fields(attr);
	bool number = userdata_type__is_number(l->type);

	if (l->type >= USERDATA_TYPE_MAX || l->source >= SOURCE_MAX)
		return false;
	if (location__is_placed(l) && (!form_fits(l) || (number && !number_fits(l))))
		return false;

	/* Only a sample can tell whether it has an item. */
	if (l->source != SOURCE_FIELD && l->source != SOURCE_REG)
		return userdata_attr__has_bindings(attr);

	if (l->form == FORM_LABEL && l->form_node >= nr_fields)
		return false;

	for (const struct guard *guard = l->guards; guard < l->guards + l->nr_guards; guard++) {
		if (guard->node >= nr_fields || !is_integer_size(fields[guard->node].size))
			return false;
	}

	if (l->source == SOURCE_REG)
		return number && l->index < 64;
	return l->index < nr_fields && (!number || l->offset + l->size <= fields[l->index].size);
}

bool location__can_hide(const struct location *l)
{
	/* Only a guard that finds its library gone has read something that it should not. */
	if (l->source == SOURCE_ITEM && l->form == FORM_KEYED) {
		for (unsigned int i = 0; i < l->nr_guards; i++) {
			if (!l->guards[i].is_range)
				return true;
		}
		return false;
	}

	if (l->source == SOURCE_ITEM)
		return !userdata_type__is_number(l->type) || l->nr_guards || l->bit_size ||
		       l->form == FORM_DECODED;

	/* Other fields keep their bytes even after a fault: a caller may read memory from them. */
	return l->source == SOURCE_FIELD &&
	       (type__is_text(l->type) || l->type == USERDATA_TYPE_OTEL);
}
