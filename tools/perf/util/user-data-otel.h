/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_OTEL_H
#define __PERF_USER_DATA_OTEL_H

#include "user-data-value.h"

struct user_data_raw;

enum user_data_state user_data_otel__state(const struct user_data_raw *raw);
void user_data_otel__emit_ids(const struct user_data_raw *raw, enum user_data_state state,
			      user_data_item_cb cb, void *arg);
void user_data_otel__emit_attributes(const struct user_data_value *value,
				     const struct user_data_raw *raw, bool swapped,
				     user_data_item_cb cb, void *arg);
bool user_data_otel__is_id(const char *name, size_t len);

#endif /* __PERF_USER_DATA_OTEL_H */
