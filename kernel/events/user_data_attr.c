// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: what may be asked for.
 */

#include <linux/build_bug.h>
#include <linux/perf_event.h>
#include <linux/string.h>

#include "user_data.h"

static_assert(sizeof(struct perf_user_data_field) == 48);
static_assert(sizeof(struct perf_user_data_result) == 16);
static_assert(offsetof(struct perf_event_attr, sample_user_data) ==
	      PERF_ATTR_SIZE_VER10);
static_assert(offsetofend(struct perf_event_attr, sample_user_data) ==
	      PERF_ATTR_SIZE_VER11);

static bool base_is_valid(const struct perf_user_data_field *field)
{
	if (field->base == PERF_USER_DATA_BASE_REG)
		return arch_perf_user_data_has_reg(field->reg);

	if (field->reg)
		return false;

	switch (field->base) {
	case PERF_USER_DATA_BASE_TLS:
	case PERF_USER_DATA_BASE_EXE:
	case PERF_USER_DATA_BASE_ABS:
		return true;
	case PERF_USER_DATA_BASE_X86_FS:
	case PERF_USER_DATA_BASE_X86_GS:
		return IS_ENABLED(CONFIG_X86);
	default:
		return false;
	}
}

static bool field_is_valid(const struct perf_user_data_field *field)
{
	if (!base_is_valid(field) || !field->size || field->__reserved)
		return false;

	if (field->nr_loads > PERF_USER_DATA_MAX_LOADS)
		return false;

	for (int i = field->nr_loads; i < PERF_USER_DATA_MAX_LOADS; i++) {
		if (field->load_offset[i])
			return false;
	}

	switch (field->format) {
	case PERF_USER_DATA_BYTES:
	case PERF_USER_DATA_STRING:
		return true;
	case PERF_USER_DATA_SLICE:
		/* The length is found next to the last pointer. */
		return field->nr_loads;
	default:
		return false;
	}
}

int perf_user_data_validate(const struct perf_event_attr *attr)
{
	unsigned int used = 0, total = 0;

	for_each_user_data_field(field, attr) {
		if (!field_is_valid(field))
			return -EINVAL;

		total += field->size;
		used++;
	}

	if (!used ||
	    !mem_is_zero(attr->sample_user_data + used,
			 (PERF_USER_DATA_MAX_FIELDS - used) *
			 sizeof(struct perf_user_data_field)))
		return -EINVAL;

	/* Not E2BIG: that is how a kernel without the feature answers. */
	return total > PERF_USER_DATA_MAX_SIZE ? -EOVERFLOW : 0;
}

/* The space in every sample of a valid @attr, whatever could be read. */
u16 perf_user_data_size(const struct perf_event_attr *attr)
{
	u16 size = 0;

	for_each_user_data_field(field, attr) {
		size += ALIGN(field->size, sizeof(u64));
		size += sizeof(struct perf_user_data_result);
	}

	return size;
}
