/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_PACKAGE_H
#define __PERF_USER_DATA_PROGRAM_PACKAGE_H

struct user_data_module;

/* How to get the debug symbols of @module, to go on a sentence: "install foo-dbgsym, or ...". */
const char *user_data_module__debug_advice(struct user_data_module *module);

#endif /* __PERF_USER_DATA_PROGRAM_PACKAGE_H */
