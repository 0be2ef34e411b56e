/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_FIELDS_H
#define __USERDATA_RESOLVE_FIELDS_H

#include "decode/schema.h"
#include "resolve/expr.h"
#include "resolve/program.h"

/**
 * struct fields - what the expressions that name no symbol come to
 * @nr: how many of @all have a chain
 * @all: for attr.sample_user_data
 * @regs: for attr.sample_regs_user
 */
struct fields {
	unsigned int			nr;
	struct perf_user_data_field	all[PERF_USER_DATA_MAX_FIELDS];
	u64				regs;
};

/*
 * Add @expr to @fields, which starts out zeroed, and fill in @location. @program need not be
 * open.
 */
int fields__add(struct fields *fields, struct program *program,
		const struct expression *expr, struct location *location);
/* Call this after the last fields__add(), whose locations must be those of @schema. */
void fields__finish(struct fields *fields, struct userdata_schema *schema);

#endif /* __USERDATA_RESOLVE_FIELDS_H */
