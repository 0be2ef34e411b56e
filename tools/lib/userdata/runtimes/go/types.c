// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file finds the offsets in Go's runtime. It uses the type descriptors that a program has
 * for reflection and for its collector, which no option of the linker leaves out. Nothing lists
 * the descriptors, so we search the file and recognize them by what they say of each other.
 */
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "resolve/module.h"
#include "runtimes/go/go.h"

/* These are offsets in a type descriptor. */
#define TYPE_SIZE	0
#define TYPE_ALIGN	21
#define TYPE_KIND	23
#define TYPE_ELEMENT	48
#define TYPE_FIELDS	56
#define TYPE_NR_FIELDS	64
#define TYPE_CAPACITY	72
#define STRUCT_BYTES	80
#define SLICE_BYTES	24

#define KIND_MASK	0x1f
#define KIND_POINTER	22
#define KIND_SLICE	23
#define KIND_STRING	24
#define KIND_STRUCT	25

/* A field is its name, its type and its offset. */
#define FIELD_TYPE	8
#define FIELD_OFFSET	16
#define FIELD_BYTES	24
#define MAX_FIELDS	256
/* runtime.g has had some fifty fields since Go 1.19, and few other structures have. */
#define LEAST_G_FIELDS	32

#define SEARCH_STEP	(64 * 1024)

static bool is_kind(const struct go_image *image, u64 type, u8 kind)
{
	u8 byte;

	return go_image__read(image, type + TYPE_KIND, &byte, 1) && (byte & KIND_MASK) == kind;
}

/* A name is flags, a length and the text. */
static bool is_named(const struct go_image *image, u64 field, const char *name)
{
	size_t len = strlen(name);
	char bytes[32];

	return go_image__read(image, go_image__word(image, field), bytes, 2 + len) &&
	       (u8)bytes[1] == len && !strncasecmp(bytes + 2, name, len);
}

/* Returns the type of the field @name of @structure, with its offset in @offset; or 0. */
static u64 find_field(const struct go_image *image, u64 structure, const char *name, u64 *offset)
{
	u64 field = go_image__word(image, structure + TYPE_FIELDS);
	u64 nr = go_image__word(image, structure + TYPE_NR_FIELDS);

	if (!is_kind(image, structure, KIND_STRUCT) || nr > MAX_FIELDS)
		return 0;

	for (; nr--; field += FIELD_BYTES) {
		if (is_named(image, field, name)) {
			*offset = go_image__word(image, field + FIELD_OFFSET);
			return go_image__word(image, field + FIELD_TYPE);
		}
	}
	return 0;
}

static u64 element_of(const struct go_image *image, u64 type, u8 kind)
{
	return is_kind(image, type, kind) ? go_image__word(image, type + TYPE_ELEMENT) : 0;
}

static bool has_sized_field(const struct go_image *image, u64 structure, const char *name,
			    u64 size, u64 *offset)
{
	u64 type = find_field(image, structure, name, offset);

	return type && go_image__word(image, type + TYPE_SIZE) == size;
}

/* Some packages copy the type runtime.g to get at the id, but g.m.curg leads only to the real g. */
static bool is_g(const struct go_image *image, u64 g, struct go_types *types)
{
	u64 m, unused;

	if (!has_sized_field(image, g, "goid", sizeof(u64), &types->g_id))
		return false;

	m = element_of(image, find_field(image, g, "m", &types->g_m), KIND_POINTER);
	if (!has_sized_field(image, m, "isExtraInC", 1, &types->m_in_c))
		types->m_in_c = 0;

	return element_of(image, find_field(image, m, "curg", &types->m_curg), KIND_POINTER) == g &&
	       find_field(image, m, "cgoCallers", &unused) &&
	       has_sized_field(image, g, "atomicstatus", sizeof(u32), &types->g_status) &&
	       has_sized_field(image, g, "labels", sizeof(u64), &types->g_labels);
}

static bool is_label_list(const struct go_image *image, u64 set)
{
	u64 at = 0, key = 0, value = 0;
	u64 label = element_of(image, find_field(image, set, "list", &at), KIND_SLICE);

	return label && !at && go_image__word(image, label + TYPE_SIZE) == 2 * GO_STRING_SIZE &&
	       is_kind(image, find_field(image, label, "key", &key), KIND_STRING) && !key &&
	       is_kind(image, find_field(image, label, "value", &value), KIND_STRING);
}

/* Look at each descriptor that starts in the first step of @bytes. Returns how many are g. */
static unsigned int search(struct go_types *types, const struct go_image *image, u64 addr,
			   const u8 *bytes, size_t size)
{
	struct go_types candidate;
	unsigned int found = 0;

	for (size_t at = 0; at < SEARCH_STEP && at + STRUCT_BYTES <= size; at += sizeof(u64)) {
		const u8 *type = bytes + at;
		u64 nr = get_unaligned_le64(type + TYPE_NR_FIELDS);

		if ((type[TYPE_KIND] & KIND_MASK) != KIND_STRUCT ||
		    type[TYPE_ALIGN] != sizeof(u64) ||
		    nr != get_unaligned_le64(type + TYPE_CAPACITY))
			continue;

		if (nr == 1 && get_unaligned_le64(type + TYPE_SIZE) == SLICE_BYTES)
			types->has_label_list |= is_label_list(image, addr + at);

		if (nr >= LEAST_G_FIELDS && is_g(image, addr + at, &candidate)) {
			candidate.has_label_list = types->has_label_list;
			*types = candidate;
			found++;
		}
	}
	return found;
}

bool go_types__read(struct go_types *types, const struct go_image *image)
{
	const struct elf_file *file = image->module->file;
	u8 *bytes = malloc(SEARCH_STEP + STRUCT_BYTES);
	unsigned int found = 0;

	types->has_label_list = false;
	for (size_t i = 0; bytes && i < file->nr_segments; i++) {
		const GElf_Phdr *phdr = &file->segments[i];

		for (u64 at = -phdr->p_vaddr % sizeof(u64);
		     phdr->p_type == PT_LOAD && at < phdr->p_filesz; at += SEARCH_STEP) {
			size_t size = min_t(u64, phdr->p_filesz - at, SEARCH_STEP + STRUCT_BYTES);

			if (!go_image__read(image, phdr->p_vaddr + at, bytes, size))
				break;
			found += search(types, image, phdr->p_vaddr + at, bytes, size);
		}
	}

	free(bytes);
	return found == 1;
}
