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

bool perf_user_data_base_is_valid(u8 base, u8 reg)
{
	if (base == PERF_USER_DATA_BASE_REG)
		return arch_perf_user_data_has_reg(reg);

	if (reg)
		return false;

	switch (base) {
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
	if (!perf_user_data_base_is_valid(field->base, field->reg) ||
	    !field->size || field->__reserved)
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

/* The field that asks for bindings, or NULL. */
const struct perf_user_data_field *perf_user_data_bound_field(const struct perf_event_attr *attr)
{
	for (int i = 0; i < PERF_USER_DATA_MAX_FIELDS && attr->sample_user_data[i].base; i++) {
		if (attr->sample_user_data[i].base == PERF_USER_DATA_BASE_BOUND)
			return &attr->sample_user_data[i];
	}

	return NULL;
}

static bool bound_field_is_valid(const struct perf_user_data_field *field)
{
	struct perf_user_data_field bare = { .base = field->base, .offset = field->offset };

	return !memcmp(field, &bare, sizeof(bare)) &&
	       field->offset >= -1 && field->offset <= INT_MAX;
}

int perf_user_data_validate(const struct perf_event_attr *attr)
{
	const struct perf_user_data_field *bound = perf_user_data_bound_field(attr);
	unsigned int used = 0, total = 0;

	for_each_user_data_field(field, attr) {
		if (!field_is_valid(field))
			return -EINVAL;

		total += field->size;
		used++;
	}

	if (bound) {
		if (!bound_field_is_valid(bound))
			return -EINVAL;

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

bool perf_user_data_chain_has_reg(const struct perf_event_attr *attr)
{
	for_each_user_data_field(field, attr) {
		if (field->base == PERF_USER_DATA_BASE_REG)
			return true;
	}

	return false;
}

/* The space that a valid @attr takes in every sample. */
u16 perf_user_data_size(const struct perf_event_attr *attr)
{
	u16 size = 0;

	for_each_user_data_field(field, attr) {
		size += ALIGN(field->size, sizeof(u64));
		size += sizeof(struct perf_user_data_result);
	}

	if (perf_user_data_bound_field(attr))
		size += sizeof(struct perf_user_data_bound);

	return size;
}
