// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* The fields of PERF_SAMPLE_USER_DATA in an attr. */
#include <inttypes.h>

#include "decode/attr.h"

unsigned int userdata_attr__nr_fields(const struct perf_event_attr *attr)
{
	unsigned int nr = 0;

	if (!(attr->sample_type & PERF_SAMPLE_USER_DATA))
		return 0;

	while (nr < PERF_USER_DATA_MAX_FIELDS && attr->sample_user_data[nr].base &&
	       attr->sample_user_data[nr].base != PERF_USER_DATA_BASE_BOUND)
		nr++;
	return nr;
}

bool userdata_attr__has_bindings(const struct perf_event_attr *attr)
{
	unsigned int nr = userdata_attr__nr_fields(attr);

	return (attr->sample_type & PERF_SAMPLE_USER_DATA) && nr < PERF_USER_DATA_MAX_FIELDS &&
	       attr->sample_user_data[nr].base;
}

size_t userdata_attr__fields_size(const struct perf_event_attr *attr, unsigned int nr)
{
	size_t size = nr * sizeof(struct perf_user_data_result);

	while (nr--)
		size += PERF_ALIGN((size_t)attr->sample_user_data[nr].size, sizeof(u64));
	return size;
}

static int scnprintf_enum(char *buf, size_t size, const char * const *names, size_t nr,
			  unsigned int val)
{
	if (val < nr && names[val])
		return scnprintf(buf, size, "%s", names[val]);
	return scnprintf(buf, size, "%u", val);
}

int scnprintf_offset(s64 offset, char *buf, size_t size)
{
	return scnprintf(buf, size, "%c0x%" PRIx64, offset < 0 ? '-' : '+',
			 offset < 0 ? -(u64)offset : (u64)offset);
}

int scnprintf_base(u8 base, u8 reg, char *buf, size_t size)
{
	static const char * const bases[] = {
		[PERF_USER_DATA_BASE_REG]	= "REG",
		[PERF_USER_DATA_BASE_TLS]	= "TLS",
		[PERF_USER_DATA_BASE_X86_FS]	= "X86_FS",
		[PERF_USER_DATA_BASE_X86_GS]	= "X86_GS",
		[PERF_USER_DATA_BASE_EXE]	= "EXE",
		[PERF_USER_DATA_BASE_ABS]	= "ABS",
		[PERF_USER_DATA_BASE_BOUND]	= "BOUND",
	};
	int n = scnprintf_enum(buf, size, bases, ARRAY_SIZE(bases), base);

	if (base == PERF_USER_DATA_BASE_REG)
		n += scnprintf(buf + n, size - n, "%u", reg);
	return n;
}

void userdata_field__text(const struct perf_user_data_field *field, char *buf, size_t size)
{
	static const char * const formats[] = {
		[PERF_USER_DATA_BYTES]		= "BYTES",
		[PERF_USER_DATA_STRING]		= "STRING",
		[PERF_USER_DATA_SLICE]		= "SLICE",
	};
	int n = scnprintf_base(field->base, field->reg, buf, size);

	if (field->base == PERF_USER_DATA_BASE_BOUND)
		return;

	n += scnprintf_offset(field->offset, buf + n, size - n);
	for (int i = 0; i < field->nr_loads && i < PERF_USER_DATA_MAX_LOADS; i++) {
		n += scnprintf(buf + n, size - n, " -> ");
		n += scnprintf_offset(field->load_offset[i], buf + n, size - n);
	}

	n += scnprintf(buf + n, size - n, " ");
	n += scnprintf_enum(buf + n, size - n, formats, ARRAY_SIZE(formats), field->format);
	scnprintf(buf + n, size - n, "[%u]", field->size);
}
