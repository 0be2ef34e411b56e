/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_LABELS_H
#define __PERF_USER_DATA_REPORT_LABELS_H

#include <stdbool.h>
#include <userdata.h>

struct evlist;
struct perf_data;

/* Can @file, which has @evlist, be read ahead? A pipe cannot, and nor can a NULL @file. */
bool user_data_labels__can_look_ahead(struct evlist *evlist, const struct perf_data *file);
/* Call @cb with each value of each sample of @file, until @cb sets *@done. */
int user_data_labels__look_ahead(const struct perf_data *file, userdata_value_fn cb, void *arg,
				 const bool *done);

#endif /* __PERF_USER_DATA_REPORT_LABELS_H */
