/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RUNTIMES_GO_GO_H
#define __PERF_USER_DATA_RUNTIMES_GO_GO_H

#include "user-data/runtimes/runtime.h"

struct user_data_module;

/* Stored in perf.data. */
enum go_slot {
	GO_LABELS,
	/* Before 1.24, the logarithm of the number of buckets, and the hashes of the first. */
	GO_BUCKETS,
	GO_HASHES,
	/* Of each label. */
	GO_KEY_SIZE,
	GO_KEY,
	GO_VALUE_SIZE,
	GO_VALUE,
};

/* A 64-bit ELF file, as it is once it is loaded where it was linked. */
struct go_image {
	struct user_data_module	*module;
	const u8		*bytes;
	size_t			size;
	size_t			nr_relocations;
	struct go_relocation	*relocations;
};

/* Fails if the file cannot be read. Either way, @image needs __exit(). */
bool go_image__init(struct go_image *image, struct user_data_module *module);
void go_image__exit(struct go_image *image);
/* The @size bytes at @addr, before relocation; or NULL. */
const u8 *go_image__bytes(const struct go_image *image, u64 addr, u64 size);
/* The address or the offset of a thread-local variable that is put at @addr; or 0. */
u64 go_image__word(const struct go_image *image, u64 addr);

/**
 * struct go_types - the offsets of members in the runtime's structures
 * @g_m: a goroutine's thread
 * @g_id: its id
 * @g_status: what it is doing
 * @g_labels: its pprof labels
 * @m_curg: a thread's goroutine
 * @m_in_c: from 1.21 on, whether it is a thread of C that has left Go; or 0
 * @has_label_list: a set of labels is a slice of keys and values, as in 1.24
 */
struct go_types {
	u64	g_m, g_id, g_status, g_labels, m_curg, m_in_c;
	bool	has_label_list;
};

/* Fails unless the program describes just one runtime.g, and that has what it should. */
bool go_types__read(struct go_types *types, const struct go_image *image);

int go__add(struct user_data_plan *plan, struct user_data_target *target,
	    const struct user_data_expr *expr);

#endif /* __PERF_USER_DATA_RUNTIMES_GO_GO_H */
