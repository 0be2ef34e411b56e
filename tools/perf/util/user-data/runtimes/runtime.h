/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RUNTIMES_RUNTIME_H
#define __PERF_USER_DATA_RUNTIMES_RUNTIME_H

#include <stdbool.h>

#include "user-data/format/codec.h"

struct user_data_expr;
struct user_data_plan;
struct user_data_target;

/**
 * struct user_data_runtime - all that perf knows of a runtime or a program
 * @name: its preset, the word that stands for its context after --user-data
 * @value: what its value is called
 * @label: optional; what stands for a second value, which each sample names itself
 * @everywhere: it applies to nearly every process, so "auto" leaves it out
 * @add: adds its values to a plan; without this, there is no preset. It is called
 *	with each executable's file, and then with each process if that is not enough.
 *	%USER_DATA_ABSENT says that the program is not of this runtime;
 *	%USER_DATA_REFUSED, that it is, but cannot be read.
 * @codec: optional; a type of its own
 * @add_keys: optional; gives a value of that type the names that only the running
 *	program knows
 */
struct user_data_runtime {
	const char			*name;
	const char			*value;
	const char			*label;
	bool				everywhere;
	int				(*add)(struct user_data_plan *plan,
					       struct user_data_target *target,
					       const struct user_data_expr *expr);
	const struct user_data_codec	*codec;
	int				(*add_keys)(struct user_data_value *value,
						    struct user_data_target *target);
};

extern const struct user_data_runtime user_data_runtime__errno;
extern const struct user_data_runtime user_data_runtime__go;
extern const struct user_data_runtime user_data_runtime__otel;
extern const struct user_data_runtime user_data_runtime__postgres;
extern const struct user_data_runtime user_data_runtime__python;

/* Ends with NULL. */
extern const struct user_data_runtime * const user_data_runtimes[];

/* The runtime whose preset is all of @expr, or NULL. */
const struct user_data_runtime *user_data_runtime__find(const struct user_data_expr *expr);

/* A user_data_codec_list of the codecs of all runtimes. */
const struct user_data_codec *user_data_runtime__codec(unsigned int i);
/* Both return NULL unless @type is a record. */
const struct user_data_runtime *user_data_runtime__of(enum user_data_type type);
const struct user_data_codec *user_data_runtime__codec_of(enum user_data_type type);

#endif /* __PERF_USER_DATA_RUNTIMES_RUNTIME_H */
