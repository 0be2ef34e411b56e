// SPDX-License-Identifier: GPL-2.0
/*
 * The --user-data options of perf record and perf top, from the command line to the end of
 * the recording. libuserdata finds the values and binds the processes. This file tells it what
 * perf's options mean, and the other files here do what concerns perf's events and output.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/build-id.h"
#include "util/callchain.h"
#include "util/dso.h"
#include "util/evlist.h"
#include "util/record.h"
#include "util/rlimit.h"
#include "util/session.h"
#include "util/strbuf.h"
#include "util/strlist.h"
#include "util/symbol.h"
#include "util/target.h"
#include "user-data/wait.h"
#include "user-data/record/clock.h"
#include "user-data/record/descriptors.h"
#include "user-data/record/events.h"
#include "user-data/record/message.h"
#include "user-data/record/request.h"
#include "user-data/record/unwanted.h"

int user_data_request__parse(const struct option *opt, const char *arg, int unset)
{
	struct user_data_request *request = opt->value;
	struct userdata_error error;
	const char **exprs;
	int ret;

	if (unset) {
		request->nr_exprs = 0;
		request->names_symbols = false;
		return 0;
	}

	ret = userdata_check_syntax(arg, &error);
	if (ret < 0) {
		user_data_error__print(&error, arg);
		return -1;
	}

	exprs = realloc(request->exprs, (request->nr_exprs + 2) * sizeof(*exprs));
	if (!exprs)
		return -1;

	exprs[request->nr_exprs++] = arg;
	exprs[request->nr_exprs] = NULL;
	request->exprs = exprs;
	request->names_symbols |= ret;
	return 0;
}

int user_data_request__parse_list(const struct option *opt, const char *arg, int unset)
{
	struct strlist **list = opt->value;

	if (unset) {
		strlist__delete(*list);
		*list = NULL;
		return 0;
	}

	if (!*list)
		*list = strlist__new(NULL, NULL);

	return !*list || strlist__add(*list, arg) == -ENOMEM ? -1 : 0;
}

static int refuse(const char *why)
{
	pr_refusal("--user-data: %s\n", why);
	return -EINVAL;
}

static void print_problem(const struct userdata_problem *problem, void *arg)
{
	const struct user_data_request *request = arg;
	int expr = problem->error->expr;

	if (problem->is_fatal)
		user_data_error__print(problem->error, expr < 0 ? NULL : request->exprs[expr]);
	else
		user_data_problem__warn(problem);
}

static const char *reserved(const char *name, void *arg)
{
	const struct user_data_request *request = arg;

	if (request->off_cpu && !strcmp(name, USER_DATA_WAIT_VALUE))
		return "a value of --off-cpu";
	return request->is_reserved(name) ? "a sort key of perf report" : NULL;
}

static char *demangle(const char *symbol)
{
	struct dso *dso = dso__new("");
	char *name = dso ? dso__demangle_sym(dso, 0, symbol) : NULL;

	dso__put(dso);
	return name;
}

static void excuse_wait(pid_t tid, void *arg __maybe_unused)
{
	user_data_unwanted__add(tid);
}

/* Like the next function, this returns an array that ends with 0, or NULL without memory. */
static pid_t *list_pids(const char *list)
{
	pid_t *pids = calloc(strlen(list) + 1, sizeof(*pids));

	for (size_t nr = 0; pids && *list; list += strspn(list, ",")) {
		if (atoi(list) > 0)
			pids[nr++] = atoi(list);
		list += strcspn(list, ",");
	}
	return pids;
}

static const char **list_exes(struct strlist *list)
{
	const char **exes = calloc(list ? strlist__nr_entries(list) + 1 : 1, sizeof(*exes));

	for (unsigned int i = 0; exes && list && i < strlist__nr_entries(list); i++)
		exes[i] = strlist__entry(list, i)->s;
	return exes;
}

/* Inheritance covers only what is forked once the events are open. */
static bool wants_descendants(const struct user_data_request *request,
			      const struct record_opts *opts)
{
	return opts->target.pid && !opts->no_inherit && request->names_symbols;
}

static int open_session(struct user_data_request *request, const struct record_opts *opts,
			const char **argv)
{
	const struct target *target = &opts->target;
	/* target__validate() has made -p a list of threads as well. */
	pid_t *pids = list_pids(target->tid ?: "");
	const char **exes = list_exes(request->exes);
	/* Next to -p or -t, a workload only says for how long to record. */
	bool has_command = argv && argv[0] && !target->tid;
	const struct userdata_session_opts session_opts = {
		.sz		= sizeof(session_opts),
		.exprs		= request->exprs,
		.pids		= pids,
		.command	= has_command ? argv : NULL,
		.exes		= exes,
		.debug_dir	= buildid_dir,
		.arg		= request,
		.on_problem	= print_problem,
		.reserved	= reserved,
		.demangle	= demangle,
		.on_resume	= excuse_wait,
		.whole_machine	= !target->tid && (!target__none(target) || !has_command),
		.by_task	= !target__has_cpu(target),
		.descendants	= wants_descendants(request, opts),
		.stacks		= callchain_param.enabled,
		.delayed	= target->initial_delay > 0,
		.trial_run	= true,
		.hold		= true,
	};
	struct userdata_error error;
	int err;

	if (!pids || !exes)
		err = refuse("out of memory");
	else if (target->tid && !*pids)
		err = refuse("expected a list of process ids");
	else
		err = userdata_session__open(&request->session, &session_opts, &error);

	request->has_command = has_command;
	free(pids);
	free(exes);
	return err;
}

static int attach_to_descendants(struct user_data_request *request, struct target *target)
{
	struct strbuf list = STRBUF_INIT;
	size_t nr;
	const pid_t *pids = userdata_session__pids(request->session, &nr);

	for (size_t i = 0; i < nr; i++) {
		if (strbuf_addf(&list, "%s%d", i ? "," : "", pids[i])) {
			strbuf_release(&list);
			return refuse("out of memory");
		}
	}

	request->pid_list = strbuf_detach(&list, NULL);
	pr_debug("user data: attaching to %s\n", request->pid_list);
	target->pid = request->pid_list;
	target->tid = request->pid_list;
	return 0;
}

int user_data_request__apply(struct user_data_request *request, struct evlist *evlist,
			     struct record_opts *opts, const char **argv)
{
	if (!request->nr_exprs) {
		if (!request->exes && !request->events)
			return 0;

		pr_refusal("--user-data-%s needs --user-data\n", request->exes ? "exe" : "event");
		return -EINVAL;
	}

	user_data__start_log();
	user_data_descriptors__note();
	if (request->off_cpu) {
		request->waits = user_data_waits__new(evlist, opts);
		if (!request->waits)
			return -EINVAL;
	}

	if (user_data_events__check(evlist, request->events) ||
	    open_session(request, opts, argv) ||
	    (wants_descendants(request, opts) && attach_to_descendants(request, &opts->target)))
		return -EINVAL;

	user_data_descriptors__withhold_new();
	user_data_events__configure(evlist, request->events, request->session);
	return 0;
}

void user_data_request__date(struct user_data_request *request, struct perf_session *session,
			     const struct record_opts *opts)
{
	if (request->session)
		user_data_clock__stamp(&session->header, opts);
}

void user_data_request__config(struct user_data_request *request, struct perf_session *session,
			       const struct record_opts *opts,
			       const struct user_data_output *output)
{
	user_data_request__date(request, session, opts);
	user_data_waits__config(request->waits, output);
}

int user_data_request__start(struct user_data_request *request, struct evlist *evlist)
{
	pid_t child = request->has_command ? evlist__workload_pid(evlist) : 0;
	enum rlimit_action action = NO_CHANGE;
	struct userdata_error error;

	if (!request->session)
		return 0;

	/* The session opens an event for each thread and CPU. The workload has its own limit. */
	rlimit__increase_nofile(&action);
	if (userdata_session__start(request->session, child, &error))
		return refuse(error.msg);

	user_data_waits__warn(request->waits);
	return 0;
}

void user_data_request__stop(struct user_data_request *request)
{
	if (request->session)
		userdata_session__stop(request->session);
}

int user_data_request__exit(struct user_data_request *request)
{
	struct userdata_error error;
	bool failed = request->session && userdata_session__report(request->session, &error);

	userdata_session__close(request->session);
	user_data_waits__delete(request->waits);
	strlist__delete(request->exes);
	strlist__delete(request->events);
	free(request->exprs);
	free(request->pid_list);
	*request = (struct user_data_request) { };
	return failed ? -EINVAL : 0;
}
