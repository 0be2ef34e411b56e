/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RUNTIMES_RUNTIME_H
#define __PERF_USER_DATA_RUNTIMES_RUNTIME_H

#include <stdbool.h>

#include "user-data/format/codec.h"

struct evlist;
struct target;
struct user_data_expr;
struct user_data_plan;
struct user_data_target;

/**
 * struct user_data_watcher - learns from running programs what samples do not say
 * @start: called once the events are open, with whom they are for. Returns the
 *	state for the other two, or %NULL if no event needs them.
 * @update: gives the events' descriptions what has been learnt so far, and
 *	returns whether any of it is new
 * @stop: takes a last look, updates the events and frees the state
 */
struct user_data_watcher {
	void	*(*start)(struct evlist *evlist, const struct target *target);
	bool	(*update)(void *state);
	void	(*stop)(void *state);
};

/**
 * struct user_data_runtime - all that perf knows of a runtime or a program
 * @name: its preset, the word that stands for its context after --user-data
 * @program: optional; what the names of its executables start with
 * @forks_workers: whether -p should take in the children that there are already
 * @add: adds its values to a plan; errors are as for &struct user_data_target
 * @add_extras: optional; may use the fields that all expressions have left over
 * @codec: optional; a type of its own
 * @watcher: optional
 */
struct user_data_runtime {
	const char			*name;
	const char			*program;
	bool				forks_workers;
	int				(*add)(struct user_data_plan *plan,
					       struct user_data_target *target,
					       const struct user_data_expr *expr);
	int				(*add_extras)(struct user_data_plan *plan,
						      struct user_data_target *target);
	const struct user_data_codec	*codec;
	const struct user_data_watcher	*watcher;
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
/* NULL unless @type is a record. */
const struct user_data_codec *user_data_runtime__codec_of(enum user_data_type type);

#endif /* __PERF_USER_DATA_RUNTIMES_RUNTIME_H */
