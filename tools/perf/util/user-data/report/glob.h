/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_GLOB_H
#define __PERF_USER_DATA_REPORT_GLOB_H

#include <stdbool.h>

/* Like strglobmatch(), but '?' and a class take a whole character of UTF-8. */
bool user_data__glob(const char *text, const char *pattern);

#endif /* __PERF_USER_DATA_REPORT_GLOB_H */
