// SPDX-License-Identifier: GPL-2.0
/*
 * The names and types of the values that an event's samples carry. The attr
 * tells the kernel which bytes to copy; this tells perf what they mean.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/evsel.h"
#include "util/hashmap.h"
#include "user-data/format/desc.h"
#include "user-data/format/layout.h"
#include "user-data/format/sample.h"

struct user_data_desc *user_data_desc__new(void)
{
	struct user_data_desc *desc = zalloc(sizeof(*desc));

	if (desc)
		refcount_set(&desc->refcnt, 1);
	return desc;
}

void user_data_desc__put(struct user_data_desc *desc)
{
	if (!desc || !refcount_dec_and_test(&desc->refcnt))
		return;

	user_data_desc__drop_layouts(desc);
	for (u32 i = 0; i < desc->nr_values; i++) {
		struct user_data_value *value = &desc->values[i];

		user_data_value__exit(value);
		free(value->name);
		free(value->expr);
	}
	for (u32 i = 0; i < desc->nr_programs; i++) {
		free(desc->programs[i].path);
		free(desc->programs[i].pids);
		hashmap__free(desc->programs[i].processes);
	}
	free(desc);
}

struct user_data_value *user_data_desc__add_value(struct user_data_desc *desc,
						  const char *name, const char *expr)
{
	struct user_data_value *value = &desc->values[desc->nr_values];

	if (desc->nr_values == ARRAY_SIZE(desc->values))
		return NULL;

	value->name = strdup(name);
	value->expr = expr ? strdup(expr) : NULL;
	if (!value->name || (expr && !value->expr)) {
		zfree(&value->name);
		zfree(&value->expr);
		return NULL;
	}
	desc->nr_values++;
	return value;
}

struct user_data_program *user_data_desc__add_program(struct user_data_desc *desc,
						      const char *path)
{
	struct user_data_program *program = &desc->programs[desc->nr_programs];

	if (desc->nr_programs == ARRAY_SIZE(desc->programs))
		return NULL;

	program->path = strdup(path);
	if (!program->path)
		return NULL;

	desc->nr_programs++;
	return program;
}

int user_data_program__add_pid(struct user_data_program *program, pid_t pid)
{
	u32 *pids = realloc(program->pids, (program->nr_pids + 1) * sizeof(*pids));

	if (!pids)
		return -ENOMEM;

	pids[program->nr_pids++] = pid;
	program->pids = pids;
	return 0;
}

int user_data_value__add_key(struct user_data_value *value, const char *key)
{
	if (value->nr_keys == USER_DATA_MAX_KEYS)
		return -E2BIG;

	if (!value->keys) {
		value->keys = calloc(USER_DATA_MAX_KEYS, sizeof(*value->keys));
		if (!value->keys)
			return -ENOMEM;
	}

	value->keys[value->nr_keys] = strndup(key, USER_DATA_MAX_NAME);
	if (!value->keys[value->nr_keys])
		return -ENOMEM;

	__atomic_store_n(&value->nr_keys, value->nr_keys + 1, __ATOMIC_RELEASE);
	return 0;
}

void user_data_value__exit(struct user_data_value *value)
{
	while (value->nr_keys)
		free(value->keys[--value->nr_keys]);
	zfree(&value->keys);
	user_data_enum__exit(&value->names);
}

static bool form_fits(const struct user_data_value *value)
{
	if (!value->form)
		return true;
	if (value->form >= USER_DATA_FORM_MAX || value->source != USER_DATA_SOURCE_ITEM)
		return false;
	if (value->form == USER_DATA_FORM_DECODED)
		return true;

	return value->form == USER_DATA_FORM_CHOICE ? user_data_type__is_integer(value->type) :
						      value->type == USER_DATA_TYPE_SLICE;
}

/* Do the samples of an event with @attr hold everything that @value refers to? */
bool user_data_value__fits(const struct user_data_value *value,
			   const struct perf_event_attr *attr)
{
	const struct perf_user_data_field *fields = attr->sample_user_data;
	unsigned int nr_fields = perf_event_attr__nr_user_data(attr);
	bool number = user_data_type__is_number(value->type);

	if (value->type >= USER_DATA_TYPE_MAX || value->source >= USER_DATA_SOURCE_MAX ||
	    !form_fits(value))
		return false;

	if (value->source == USER_DATA_SOURCE_LAYOUT || value->source == USER_DATA_SOURCE_UNBOUND)
		return perf_event_attr__has_bindings(attr);

	if (value->type == USER_DATA_TYPE_STACK && value->form != USER_DATA_FORM_DECODED)
		return false;

	if (number && (!user_data__is_integer_size(value->size) ||
		       value->bit_offset + (value->bit_size ?: 1) > value->size * 8))
		return false;

	if (value->type == USER_DATA_TYPE_FLOAT && value->size < sizeof(float))
		return false;

	/* Only a sample can tell whether it has those. */
	if (value->source == USER_DATA_SOURCE_ITEM)
		return perf_event_attr__has_bindings(attr) && !value->count_min;

	if (value->has_name_field && value->name_field >= nr_fields)
		return false;

	if (value->count_min && (value->count_field >= nr_fields ||
				 !user_data__is_integer_size(fields[value->count_field].size)))
		return false;

	if (value->source == USER_DATA_SOURCE_REG)
		return number && value->index < 64;

	return value->index < nr_fields &&
	       (!number || value->offset + value->size <= fields[value->index].size);
}

void evsel__set_user_data(struct evsel *evsel, struct user_data_desc *desc)
{
	if (desc)
		refcount_inc(&desc->refcnt);
	user_data_desc__put(evsel->user_data);
	evsel->user_data = desc;
}
