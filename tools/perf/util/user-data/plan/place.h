/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PLAN_PLACE_H
#define __PERF_USER_DATA_PLAN_PLACE_H

#include <linux/types.h>

#include "user-data/format/desc.h"
#include "user-data/program/chain.h"

struct user_data_codec;
struct user_data_expr;
struct user_data_target;

/**
 * struct user_data_place - some memory, and how to show it
 * @chain: leads to it
 * @type: what it holds
 * @codec: if that is a record
 * @size: its bytes, or 0 if that is not known
 * @bit_offset: as in &struct user_data_value
 * @bit_size: as in &struct user_data_value
 */
struct user_data_place {
	struct user_data_chain	chain;
	enum user_data_type	type;
	const struct user_data_codec *codec;
	u64			size;
	u8			bit_offset;
	u8			bit_size;
};

int user_data_place__locate(struct user_data_place *place, struct user_data_target *target,
			    const struct user_data_expr *expr);
/* Give @value the type of @place. */
void user_data_place__describe(const struct user_data_place *place, struct user_data_value *value);

#endif /* __PERF_USER_DATA_PLAN_PLACE_H */
