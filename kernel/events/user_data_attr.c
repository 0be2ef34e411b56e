// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_SAMPLE_USER_DATA: checking the fields of an attr when an event is opened.
 */

#include <linux/build_bug.h>
#include <linux/perf_event.h>
#include <linux/string.h>

#include "user_data_arch.h"
#include "user_data_attr.h"

/* The structures of the ABI keep their sizes, and their members leave no holes. */
static void build_check_abi(void)
{
	struct perf_user_data_result result;
	struct perf_user_data_field field;

	BUILD_BUG_ON(sizeof(field) != 48);
	BUILD_BUG_ON(sizeof(field) !=
		     sizeof(field.base) + sizeof(field.reg) + sizeof(field.nr_loads) +
		     sizeof(field.format) + sizeof(field.size) + sizeof(field.__reserved) +
		     sizeof(field.offset) + sizeof(field.load_offset));

	BUILD_BUG_ON(sizeof(result) != 16);
	BUILD_BUG_ON(sizeof(result) !=
		     sizeof(result.addr) + sizeof(result.copied) + sizeof(result.status) +
		     sizeof(result.loads) + sizeof(result.__reserved));

	BUILD_BUG_ON(offsetof(struct perf_event_attr, sample_user_data) != PERF_ATTR_SIZE_VER10);
	BUILD_BUG_ON(offsetofend(struct perf_event_attr, sample_user_data) != PERF_ATTR_SIZE_VER11);
}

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
	if (!perf_user_data_base_is_valid(field->base, field->reg) || field->__reserved)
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

/**
 * perf_user_data_validate - check the fields of an attr
 * @attr: an attr with %PERF_SAMPLE_USER_DATA
 * @used: how many entries of sample_user_data are in use. The caller has checked
 *	those that for_each_user_data_field() does not visit.
 *
 * Return: 0, -EINVAL, or -EOVERFLOW if the fields have too many bytes.
 */
int perf_user_data_validate(const struct perf_event_attr *attr, unsigned int used)
{
	unsigned int total = 0;

	build_check_abi();

	for_each_user_data_field(field, attr) {
		if (!field_is_valid(field))
			return -EINVAL;

		total += field->size;
	}

	if (!used ||
	    !mem_is_zero(attr->sample_user_data + used,
			 (PERF_USER_DATA_MAX_FIELDS - used) *
			 sizeof(struct perf_user_data_field)))
		return -EINVAL;

	/* Not E2BIG: that is how a kernel without the feature answers. */
	return total > PERF_USER_DATA_MAX_SIZE ? -EOVERFLOW : 0;
}

bool perf_user_data_has_reg(const struct perf_event_attr *attr)
{
	for_each_user_data_field(field, attr) {
		if (field->base == PERF_USER_DATA_BASE_REG)
			return true;
	}

	return false;
}

/* Returns the space that the fields of a valid @attr take in every sample. */
u16 perf_user_data_size(const struct perf_event_attr *attr)
{
	u16 size = 0;

	for_each_user_data_field(field, attr) {
		size += ALIGN(field->size, sizeof(u64));
		size += sizeof(struct perf_user_data_result);
	}

	return size;
}
