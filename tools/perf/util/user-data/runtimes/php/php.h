/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RUNTIMES_PHP_PHP_H
#define __PERF_USER_DATA_RUNTIMES_PHP_PHP_H

#include "user-data/runtimes/frames.h"

/* Stored in perf.data. */
enum php_slot {
	PHP_LIST,
	/* Of each frame: the type of its function, and that of what should be its file's name. */
	PHP_TYPE,
	PHP_NAME,
	PHP_CLASS,
	PHP_FILE,
	PHP_FILE_TYPE,
	/* The end of the VM's stack, as the executor has it and as that stack does. */
	PHP_STACK_END,
	PHP_PAGE_END,
};

int php__add(struct user_data_plan *plan, struct user_data_target *target,
	     const struct user_data_expr *expr);

#endif /* __PERF_USER_DATA_RUNTIMES_PHP_PHP_H */
