/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The preset go gives the id of the goroutine that a thread works for, and its pprof labels. */
#ifndef __USERDATA_RUNTIMES_GO_GO_H
#define __USERDATA_RUNTIMES_GO_GO_H

#include "decode/decoder.h"

struct module;

#define GO_STRING_SIZE	16

/* These numbers are in stored schemas. */
enum go_slot {
	GO_LABELS,
	/* Before 1.24, a map has the logarithm of its number of buckets, and their hashes. */
	GO_BUCKETS,
	GO_HASHES,
	/* Each label has these. */
	GO_KEY_SIZE,
	GO_KEY,
	GO_VALUE_SIZE,
	GO_VALUE,
};

/*
 * An image shows a 64-bit ELF file as it would be if it were loaded where it was linked. A Go
 * program can be larger than all the memory that a profiler should take, so it is read in pieces.
 */
struct go_image {
	struct module		*module;
	size_t			nr_relocations;
	struct go_relocation	*relocations;
};

/* Returns whether the file can be read. Either way, @image needs go_image__exit(). */
bool go_image__init(struct go_image *image, struct module *module);
void go_image__exit(struct go_image *image);
/* Get the @size bytes at @addr as they are before relocation. Returns whether there are any. */
bool go_image__read(const struct go_image *image, u64 addr, void *buf, size_t size);
/* Returns the word at @addr after relocation, which is an address or a TLS offset; or 0. */
u64 go_image__word(const struct go_image *image, u64 addr);

/**
 * struct go_types - the offsets of members in the runtime's structures
 * @g_m: where a goroutine points to its thread
 * @g_id: where it has its id
 * @g_status: where it has its status
 * @g_labels: where it points to its pprof labels
 * @m_curg: where a thread points to its goroutine
 * @m_in_c: from 1.21 on, where a thread says that it belongs to C and has left Go; or 0
 * @has_label_list: the program has a slice of keys and values, as the labels of 1.24 are
 */
struct go_types {
	u64	g_m, g_id, g_status, g_labels, m_curg, m_in_c;
	bool	has_label_list;
};

/* Returns whether the program describes exactly one runtime.g with all of those members. */
bool go_types__read(struct go_types *types, const struct go_image *image);

extern const struct decoder go_decoder;

#endif /* __USERDATA_RUNTIMES_GO_GO_H */
