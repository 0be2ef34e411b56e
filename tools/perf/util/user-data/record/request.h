/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_RECORD_REQUEST_H
#define __PERF_USER_DATA_RECORD_REQUEST_H

#include <stdbool.h>
#include <stdio.h>
#include <subcmd/parse-options.h>

#include "user-data/record/wait.h"

struct evlist;
struct perf_session;
struct record_opts;
struct strlist;
struct userdata_session;

/**
 * struct user_data_request - the --user-data options of a command
 * @is_reserved: from the command: returns whether a value may not be called @name
 * @nr_exprs: entries in @exprs
 * @exprs: from --user-data, and then %NULL
 * @names_symbols: one of those is a variable or a preset
 * @exes: from --user-data-exe
 * @events: from --user-data-event
 * @off_cpu: from --off-cpu
 * @waits: records those waits. This and the rest are set by user_data_request__apply().
 * @session: finds the values, and binds the processes
 * @has_command: the workload is profiled, and does not only set the time
 * @pid_list: what the target's list of processes has been replaced with, or %NULL
 */
struct user_data_request {
	bool			(*is_reserved)(const char *name);
	unsigned int		nr_exprs;
	const char		**exprs;
	bool			names_symbols;
	struct strlist		*exes;
	struct strlist		*events;
	bool			off_cpu;
	struct user_data_waits	*waits;
	struct userdata_session	*session;
	bool			has_command;
	char			*pid_list;
};

#define OPT_USER_DATA(request)							\
	OPT_CALLBACK(0, "user-data", request, "[NAME=]EXPR[:TYPE]",		\
		     "sample a variable or other memory of the program",	\
		     user_data_request__parse)
#define OPT_USER_DATA_EXE(request)						\
	OPT_CALLBACK(0, "user-data-exe", &(request)->exes, "path",		\
		     "program to look up --user-data in, with -a or a wrapper",	\
		     user_data_request__parse_list)
#define OPT_USER_DATA_EVENT(request)						\
	OPT_CALLBACK(0, "user-data-event", &(request)->events, "event",		\
		     "sample --user-data with this event only",			\
		     user_data_request__parse_list)

/* Takes over --off-cpu if there is user data. Returns whether it is left to BPF. */
static inline bool user_data_request__off_cpu(struct user_data_request *request, bool off_cpu)
{
	request->off_cpu = off_cpu && request->nr_exprs;
	if (!off_cpu || request->off_cpu)
		return false;
#ifdef HAVE_BPF_SKEL
	return true;
#else
	fputs(" Warning: option `off-cpu' is being ignored because no BUILD_BPF_SKEL=1 ", stderr);
	return false;
#endif
}

int user_data_request__parse(const struct option *opt, const char *arg, int unset);
int user_data_request__parse_list(const struct option *opt, const char *arg, int unset);

/*
 * Check the request and add it to the events of @evlist, whose maps must not exist
 * yet. @argv is the workload, if any. This may add processes to opts->target.
 */
int user_data_request__apply(struct user_data_request *request, struct evlist *evlist,
			     struct record_opts *opts, const char **argv);

/* Call this after evlist__config(), and before the header is written. */
void user_data_request__config(struct user_data_request *request, struct perf_session *session,
			       const struct record_opts *opts,
			       const struct user_data_output *output);
/* Note the time of day again for a new file, since the clock of the samples drifts from it. */
void user_data_request__date(struct user_data_request *request, struct perf_session *session,
			     const struct record_opts *opts);

/*
 * Returns for how many milliseconds perf may wait for a ring to fill, or -1. At a low frequency
 * that takes minutes, and a perf that is killed loses what it has not read.
 */
static inline int user_data_request__timeout(const struct user_data_request *request)
{
	return request->session ? 1000 : -1;
}

/* Start binding processes. Call this before the events are enabled or the workload is let go. */
int user_data_request__start(struct user_data_request *request, struct evlist *evlist);
/* No layout or key is added after this. */
void user_data_request__stop(struct user_data_request *request);
/* Say which values could not be had, and fail if that has made the recording pointless. */
int user_data_request__exit(struct user_data_request *request);

#endif /* __PERF_USER_DATA_RECORD_REQUEST_H */
