/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_SYMBOL_FILE_H
#define __PERF_USER_DATA_REPORT_SYMBOL_FILE_H

#include <stdio.h>
#include <linux/types.h>

#include "util/build-id.h"
#include "user-data/report/table.h"

/**
 * struct symbol_file - an ELF file that has names of functions, and no code
 * @path: its absolute path
 * @build_id: a random ID, so that no reader takes the names from another file of that path
 * @out: the open file
 * @names: the names, each with its NUL
 */
struct symbol_file {
	char			*path;
	struct build_id		build_id;
	FILE			*out;
	struct user_data_table	names;
};

/* Create the file for a zeroed @file. It stays empty until symbol_file__write(). */
int symbol_file__create(struct symbol_file *file, const char *path);
/* Returns an offset within the function @name, which is added if it is new. */
u64 symbol_file__offset(struct symbol_file *file, const char *name);
int symbol_file__write(struct symbol_file *file);
void symbol_file__exit(struct symbol_file *file);

#endif /* __PERF_USER_DATA_REPORT_SYMBOL_FILE_H */
