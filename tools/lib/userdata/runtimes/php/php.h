/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The preset php gives the function and the file that PHP is running, or all its frames. */
#ifndef __USERDATA_RUNTIMES_PHP_PHP_H
#define __USERDATA_RUNTIMES_PHP_PHP_H

#include "runtimes/frames.h"

/* These numbers are in stored schemas. */
enum php_slot {
	PHP_LIST,
	/* Each frame has these. The first is the type of its function. */
	PHP_TYPE,
	PHP_NAME,
	PHP_CLASS,
	PHP_FILE,
	/* This shows whether PHP_FILE comes from a string at all. */
	PHP_FILE_TYPE,
	/* Both the executor and the VM's stack itself say where that stack ends. */
	PHP_STACK_END,
	PHP_PAGE_END,
};

extern const struct decoder php_decoder;

#endif /* __USERDATA_RUNTIMES_PHP_PHP_H */
