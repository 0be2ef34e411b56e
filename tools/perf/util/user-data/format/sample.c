// SPDX-License-Identifier: GPL-2.0
/*
 * The layout of PERF_SAMPLE_USER_DATA in attrs and samples.
 */
#include <byteswap.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>

#include "util/memswap.h"
#include "util/sample.h"
#include "user-data/format/sample.h"

unsigned int perf_event_attr__nr_user_data(const struct perf_event_attr *attr)
{
	unsigned int nr = 0;

	if (!(attr->sample_type & PERF_SAMPLE_USER_DATA))
		return 0;

	while (nr < PERF_USER_DATA_MAX_FIELDS && attr->sample_user_data[nr].base)
		nr++;
	return nr;
}

static size_t field_offset(const struct perf_event_attr *attr, unsigned int index)
{
	size_t offset = 0;

	for (unsigned int i = 0; i < index; i++) {
		offset += PERF_ALIGN((size_t)attr->sample_user_data[i].size, sizeof(u64));
		offset += sizeof(struct perf_user_data_result);
	}
	return offset;
}

/* The bytes at the end of each sample, which depend on the attr alone. */
size_t perf_event_attr__user_data_size(const struct perf_event_attr *attr)
{
	return field_offset(attr, perf_event_attr__nr_user_data(attr));
}

void perf_event_attr__swap_user_data(struct perf_event_attr *attr)
{
	for (int i = 0; i < PERF_USER_DATA_MAX_FIELDS; i++) {
		struct perf_user_data_field *field = &attr->sample_user_data[i];

		field->size = bswap_16(field->size);
		field->offset = bswap_64(field->offset);
		mem_bswap_32(field->load_offset, sizeof(field->load_offset));
	}
}

static int scnprintf_enum(char *buf, size_t size, const char * const *names, size_t nr,
			  unsigned int val)
{
	if (val < nr && names[val])
		return scnprintf(buf, size, "%s", names[val]);
	return scnprintf(buf, size, "%u", val);
}

static int scnprintf_offset(char *buf, size_t size, s64 offset)
{
	return scnprintf(buf, size, "%c0x%" PRIx64, offset < 0 ? '-' : '+',
			 offset < 0 ? -(u64)offset : (u64)offset);
}

/* For instance "TLS-0x8 -> +0x10 STRING[64]", with an arrow for each load. */
void user_data_field__scnprintf(const struct perf_user_data_field *field, char *buf, size_t size)
{
	static const char * const bases[] = {
		[PERF_USER_DATA_BASE_REG]	= "REG",
		[PERF_USER_DATA_BASE_TLS]	= "TLS",
		[PERF_USER_DATA_BASE_X86_FS]	= "X86_FS",
		[PERF_USER_DATA_BASE_X86_GS]	= "X86_GS",
		[PERF_USER_DATA_BASE_EXE]	= "EXE",
		[PERF_USER_DATA_BASE_ABS]	= "ABS",
	};
	static const char * const formats[] = {
		[PERF_USER_DATA_BYTES]		= "BYTES",
		[PERF_USER_DATA_STRING]		= "STRING",
		[PERF_USER_DATA_SLICE]		= "SLICE",
	};
	int n = scnprintf_enum(buf, size, bases, ARRAY_SIZE(bases), field->base);

	if (field->base == PERF_USER_DATA_BASE_REG)
		n += scnprintf(buf + n, size - n, "%u", field->reg);
	n += scnprintf_offset(buf + n, size - n, field->offset);

	for (int i = 0; i < field->nr_loads && i < PERF_USER_DATA_MAX_LOADS; i++) {
		n += scnprintf(buf + n, size - n, " -> ");
		n += scnprintf_offset(buf + n, size - n, field->load_offset[i]);
	}

	n += scnprintf(buf + n, size - n, " ");
	n += scnprintf_enum(buf + n, size - n, formats, ARRAY_SIZE(formats), field->format);
	scnprintf(buf + n, size - n, "[%u]", field->size);
}

/*
 * Get field @index of @sample. Returns false if it has none, which is so for
 * samples that perf made up itself.
 *
 * A sample from a machine of the other byte order has been @swapped as if it
 * were all u64s. That is undone in a copy, since a sample can be parsed twice.
 */
bool perf_sample__user_data_raw(const struct perf_sample *sample,
				const struct perf_event_attr *attr, bool swapped,
				unsigned int index, struct user_data_raw *raw)
{
	size_t offset, size, padded;

	if (index >= perf_event_attr__nr_user_data(attr))
		return false;

	offset = field_offset(attr, index);
	size = attr->sample_user_data[index].size;
	padded = PERF_ALIGN(size, sizeof(u64));
	if (size > PERF_USER_DATA_MAX_SIZE ||
	    offset + padded + sizeof(raw->result) > sample->user_data.size)
		return false;

	raw->data = sample->user_data.data + offset;
	memcpy(&raw->result, raw->data + padded, sizeof(raw->result));

	if (swapped) {
		u64 words[2];

		memcpy(words, &raw->result, sizeof(words));
		words[1] = bswap_64(words[1]);
		memcpy(&raw->result, words, sizeof(words));
		raw->result.copied = bswap_16(raw->result.copied);

		memcpy(raw->unswapped, raw->data, padded);
		mem_bswap_64(raw->unswapped, padded);
		raw->data = (const u8 *)raw->unswapped;
	}

	/* Only in a damaged file. */
	if (raw->result.copied > size) {
		raw->result.copied = 0;
		raw->result.status = PERF_USER_DATA_FAULT;
	}
	return true;
}

void perf_sample__dump_user_data(const struct perf_sample *sample,
				 const struct perf_event_attr *attr, bool swapped)
{
	static const char * const statuses[] = {
		[PERF_USER_DATA_OK]		= "OK",
		[PERF_USER_DATA_NO_USER]	= "NO_USER",
		[PERF_USER_DATA_DENIED]		= "DENIED",
		[PERF_USER_DATA_NULL]		= "NULL",
		[PERF_USER_DATA_FAULT]		= "FAULT",
	};
	struct user_data_raw raw;
	char status[16];

	for (unsigned int i = 0; perf_sample__user_data_raw(sample, attr, swapped, i, &raw); i++) {
		scnprintf_enum(status, sizeof(status), statuses, ARRAY_SIZE(statuses),
			       raw.result.status);
		printf("... user data %u: status %s, loads %u, addr %#" PRIx64 ", copied %u\n",
		       i, status, raw.result.loads, (u64)raw.result.addr, raw.result.copied);

		for (unsigned int b = 0; b < raw.result.copied; b++) {
			printf("%s %02x%s", b % 16 ? "" : ".....", raw.data[b],
			       b % 16 == 15 || b + 1 == raw.result.copied ? "\n" : "");
		}
	}
}
