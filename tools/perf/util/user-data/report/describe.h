/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_DESCRIBE_H
#define __PERF_USER_DATA_REPORT_DESCRIBE_H

#include <stdio.h>

struct evlist;

void evlist__fprintf_user_data(struct evlist *evlist, FILE *fp);

#endif /* __PERF_USER_DATA_REPORT_DESCRIBE_H */
