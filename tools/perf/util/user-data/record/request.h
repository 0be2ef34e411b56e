/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_REQUEST_H
#define __PERF_USER_DATA_RECORD_REQUEST_H

#include <errno.h>
#include <stdbool.h>
#include <sys/types.h>
#include <linux/compiler.h>
#include <subcmd/parse-options.h>

#include "util/debug.h"

struct evlist;
struct record_opts;
struct strlist;
struct user_data_expr;

/**
 * struct user_data_request - the --user-data options of a command
 * @is_reserved: from the command; whether a value may not be called this
 * @nr_exprs: entries in @exprs
 * @exprs: from --user-data
 * @exe: from --user-data-exe
 * @events: from --user-data-event
 * @started: the workload had to be started to resolve them, and is attached to
 * @held: a process of it that waits for user_data_request__release()
 * @pids: what the target's list of processes has been replaced with
 */
struct user_data_request {
	bool			(*is_reserved)(const char *name);
	unsigned int		nr_exprs;
	struct user_data_expr	*exprs;
	const char		*exe;
	struct strlist		*events;
	bool			started;
	pid_t			held;
	char			*pids;
};

#define OPT_USER_DATA(request)							\
	OPT_CALLBACK(0, "user-data", request, "[NAME=]EXPR[:TYPE]",		\
		     "sample a variable or other memory of the program",	\
		     user_data_request__parse)
#define OPT_USER_DATA_EXE(request)						\
	OPT_STRING(0, "user-data-exe", &(request)->exe, "path",			\
		   "program to look up --user-data in, with -a or a wrapper")
#define OPT_USER_DATA_EVENT(request)						\
	OPT_CALLBACK(0, "user-data-event", request, "event",			\
		     "sample --user-data with this event only",			\
		     user_data_request__parse_event)

#ifdef HAVE_LIBELF_SUPPORT

int user_data_request__parse(const struct option *opt, const char *arg, int unset);
int user_data_request__parse_event(const struct option *opt, const char *arg, int unset);

/*
 * Resolve the request and add it to the events of @evlist, whose maps must not
 * exist yet. @argv is the workload, if any, and @output the file to record to.
 * This may start the workload and change opts->target to attach to it.
 */
int user_data_request__apply(struct user_data_request *request, struct evlist *evlist,
			     struct record_opts *opts, const char **argv, const char *output);

/* Let the workload go on, once the events are enabled or perf has given up. */
void user_data_request__release(struct user_data_request *request, bool failed);
void user_data_request__exit(struct user_data_request *request);

#else

static inline int user_data_request__parse(const struct option *opt __maybe_unused,
					   const char *arg __maybe_unused,
					   int unset __maybe_unused)
{
	pr_err("--user-data: perf was built without libelf\n");
	return -EINVAL;
}

#define user_data_request__parse_event user_data_request__parse

static inline int user_data_request__apply(struct user_data_request *request __maybe_unused,
					   struct evlist *evlist __maybe_unused,
					   struct record_opts *opts __maybe_unused,
					   const char **argv __maybe_unused,
					   const char *output __maybe_unused)
{
	return 0;
}

static inline void user_data_request__release(struct user_data_request *request __maybe_unused,
					      bool failed __maybe_unused)
{
}

static inline void user_data_request__exit(struct user_data_request *request __maybe_unused)
{
}

#endif /* HAVE_LIBELF_SUPPORT */

#endif /* __PERF_USER_DATA_RECORD_REQUEST_H */
