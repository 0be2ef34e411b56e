/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_SHOW_H
#define __PERF_USER_DATA_PLAN_SHOW_H

#include <linux/types.h>

struct user_data_expr;
struct user_data_object;
struct user_data_place;

/* Make @place the value of @o, as the TYPE of @expr asks, or else as people would read it. */
int object__show(struct user_data_object *o, const struct user_data_expr *expr,
		 struct user_data_place *place);
/* Make it the first @size bytes of @o, whatever they are. */
int object__place(struct user_data_object *o, u64 size, struct user_data_place *place);

#endif /* __PERF_USER_DATA_PLAN_SHOW_H */
