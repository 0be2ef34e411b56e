// SPDX-License-Identifier: GPL-2.0
/*
 * The --user-data options: whom to ask where the variables are, and when.
 *
 * The executable's file is enough for its own variables. For a library's, a
 * running process is asked if there is one, or else a trial run. What a trial
 * run cannot tell is asked of the workload itself, which perf then attaches to.
 */
#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/record.h"
#include "util/string2.h"
#include "util/strlist.h"
#include "util/target.h"
#include "user-data/record/access.h"
#include "user-data/record/launch.h"
#include "user-data/record/request.h"
#include "user-data/record/resolve.h"
#include "user-data/runtimes/runtime.h"

/**
 * struct job - the state of user_data_request__apply()
 * @request: its argument
 * @evlist: its argument
 * @target: whom perf was asked to profile
 * @argv: the workload, or %NULL
 * @pipe_output: whether the recording goes to standard output
 * @pids: the processes of -p or -t
 * @program: the executable to resolve in, or empty if a process will tell
 * @wrapped: the workload is not that program, and may change its environment
 * @workload: the workload's pid, once it has been started
 * @resolver: has the result
 */
struct job {
	struct user_data_request	*request;
	struct evlist			*evlist;
	struct target			*target;
	const char			**argv;
	bool				pipe_output;
	struct user_data_pids		pids;
	char				program[PATH_MAX];
	bool				wrapped;
	pid_t				workload;
	struct user_data_resolver	resolver;
};

/* For an error that has been explained already. */
#define REPORTED	(-ECANCELED)

/* Registers are the kernel's, whatever perf and the program were built for. */
static u16 host_machine(void)
{
	struct utsname uts = { };

	uname(&uts);
	if (!strcmp(uts.machine, "x86_64") || strglobmatch(uts.machine, "i?86"))
		return EM_X86_64;
	return strstarts(uts.machine, "aarch64") ? EM_AARCH64 : EM_NONE;
}

int user_data_request__parse(const struct option *opt, const char *arg, int unset)
{
	struct user_data_request *request = opt->value;
	struct user_data_error error;
	struct user_data_expr *exprs;

	if (unset) {
		while (request->nr_exprs)
			user_data_expr__exit(&request->exprs[--request->nr_exprs]);
		return 0;
	}

	exprs = realloc(request->exprs, (request->nr_exprs + 1) * sizeof(*exprs));
	if (!exprs)
		return -1;
	request->exprs = exprs;

	if (user_data_expr__parse(&exprs[request->nr_exprs], arg, host_machine(),
				  user_data_runtime__codec, &error)) {
		user_data_error__print(&error, arg);
		return -1;
	}

	request->nr_exprs++;
	return 0;
}

int user_data_request__parse_event(const struct option *opt, const char *arg, int unset)
{
	struct user_data_request *request = opt->value;

	if (unset) {
		strlist__delete(request->events);
		request->events = NULL;
		return 0;
	}

	if (!request->events)
		request->events = strlist__new(NULL, NULL);

	return !request->events || strlist__add(request->events, arg) == -ENOMEM ? -1 : 0;
}

static int fail(struct job *job, const char *msg)
{
	return user_data_error__set(&job->resolver.error, -EINVAL, -1, "%s", msg);
}

static bool names_symbols(const struct user_data_request *request)
{
	for (unsigned int i = 0; i < request->nr_exprs; i++) {
		if (request->exprs[i].root == USER_DATA_ROOT_SYMBOL ||
		    request->exprs[i].root == USER_DATA_ROOT_VARIABLE)
			return true;
	}
	return false;
}

static int find_program(struct job *job)
{
	struct user_data_error *error = &job->resolver.error;
	const char *exe = job->request->exe;
	char workload[PATH_MAX] = "";
	int err = 0;

	/* With -p, a command only says for how long to record. */
	if (job->argv && !job->pids.nr)
		err = user_data_launch__find_program(job->argv[0], workload, PATH_MAX, error);

	if (err || !exe) {
		memcpy(job->program, workload, sizeof(workload));
		return err;
	}

	/* A name without a slash may be a file here or a command. */
	if (!strchr(exe, '/') && access(exe, F_OK))
		err = user_data_launch__find_program(exe, job->program, PATH_MAX, error);
	else
		scnprintf(job->program, PATH_MAX, "%s", exe);

	job->wrapped = workload[0] && !user_data__same_file(workload, job->program);
	return err;
}

static int start_workload(struct job *job, bool traced)
{
	/* Any target but none, for which the thread map would have to exist. */
	struct target target = { .system_wide = true };
	int err;

	if (user_data_access__check_kernel())
		return REPORTED;

	if (evlist__prepare_workload(job->evlist, &target, job->argv, job->pipe_output, NULL))
		return fail(job, "cannot run the workload");

	job->workload = evlist__workload_pid(job->evlist);
	err = traced ? user_data_launch__seize(job->workload, &job->resolver.error) : 0;
	if (err)
		return err;

	job->request->started = true;
	evlist__start_workload(job->evlist);
	return 0;
}

/* Wait for job->program, or for any executable whose name starts with @prefix. */
static int resolve_held(struct job *job, const char *prefix)
{
	int err = start_workload(job, true);
	pid_t pid;

	if (err)
		return err;

	pid = user_data_launch__await(job->workload, prefix ?: job->program, prefix,
				      &job->resolver.error);
	if (pid < 0)
		return pid;

	job->request->held = pid;
	return user_data_resolver__in_held(&job->resolver, pid);
}

/* -ESRCH if none of the processes that are to be profiled runs the program. */
static int resolve_running(struct job *job)
{
	const struct user_data_request *request = job->request;
	struct user_data_pids pids = { };
	int err;

	if (job->pids.nr)
		err = user_data_pids__add_list(&pids, job->target->tid);
	else if (target__has_cpu(job->target) && request->exe)
		err = user_data_pids__add_all(&pids);
	else
		err = user_data_pids__add(&pids, job->workload) ?:
		      user_data_pids__add_descendants(&pids);

	if (request->exe)
		user_data_pids__keep_running(&pids, job->program);

	if (err)
		err = fail(job, "cannot list the processes in /proc");
	else if (!pids.nr)
		err = user_data_error__set(&job->resolver.error, -ESRCH, -1,
					   "no process is running %s", job->program);
	else
		err = user_data_resolver__in_running(&job->resolver, &pids);

	user_data_pids__exit(&pids);
	return err;
}

/* Sit out --delay here, and see what has been loaded by then. */
static int resolve_late(struct job *job)
{
	int delay = job->target->initial_delay;
	struct timespec time = { .tv_sec = delay / 1000, .tv_nsec = delay % 1000 * 1000000L };
	int err = job->argv ? start_workload(job, false) : 0;

	if (err)
		return err;

	pr_info(EVLIST_DISABLED_MSG);
	nanosleep(&time, NULL);
	job->target->initial_delay = 0;

	err = resolve_running(job);
	if (!err)
		pr_info(EVLIST_ENABLED_MSG);
	return err;
}

/* -EAGAIN if only the very process that is to be profiled can tell. */
static int resolve_early(struct job *job)
{
	struct user_data_resolver *resolver = &job->resolver;
	bool launched = job->argv && target__none(job->target);
	int err = -ESRCH;

	if (job->program[0] || !job->pids.nr)
		err = user_data_resolver__in_file(resolver, job->program[0] ? job->program : NULL);

	if (err == -ESRCH && (job->pids.nr || (!launched && (job->wrapped || !job->argv))))
		err = resolve_running(job);

	if (err != -ESRCH)
		return err;

	err = user_data_resolver__in_trial(resolver, job->program);
	if (err)
		return err;

	if (resolver->plan.scope == USER_DATA_SCOPE_PROCESS)
		return user_data_error__set(&resolver->error, -EAGAIN, -1,
					    "this needs a running %s; start it first, or use --delay",
					    job->program);

	/* The wrapper may preload a library, which moves all the others. */
	if (job->wrapped && launched)
		return -EAGAIN;

	if (job->wrapped || !job->argv || job->pids.nr)
		pr_warning("--user-data: %s is not running yet.\n"
			   "Its values are right only if it gets the libraries and LD_PRELOAD of this shell.\n",
			   job->program);
	return 0;
}

/* With -a, a preset can do without --user-data-exe if just one such program is running. */
static int resolve_named(struct job *job, const char *prefix, int err)
{
	struct user_data_pids all = { }, pids = { };
	bool several = false;
	char exe[64];

	user_data_pids__add_all(&all);
	for (unsigned int i = 0; i < all.nr; i++) {
		if (!user_data_pid__runs_named(all.pids[i], prefix))
			continue;

		if (!pids.nr)
			snprintf(exe, sizeof(exe), "/proc/%d/exe", all.pids[i]);
		several |= !user_data_pid__runs(all.pids[i], exe);
		user_data_pids__add(&pids, all.pids[i]);
	}

	if (several)
		err = user_data_error__set(&job->resolver.error, -EINVAL, -1,
					   "several %s programs are running; choose with %s",
					   prefix, "--user-data-exe");
	else if (pids.nr)
		err = user_data_resolver__in_running(&job->resolver, &pids);

	user_data_pids__exit(&pids);
	user_data_pids__exit(&all);
	return err;
}

static const char *preset_program(const struct user_data_request *request)
{
	for (unsigned int i = 0; !request->exe && i < request->nr_exprs; i++) {
		const struct user_data_runtime *runtime;

		runtime = user_data_runtime__find(&request->exprs[i]);
		if (runtime && runtime->program)
			return runtime->program;
	}
	return NULL;
}

static int check_names(struct job *job)
{
	const struct user_data_desc *desc = job->resolver.plan.desc;

	for (u32 i = 0; desc && i < desc->nr_values; i++) {
		const struct user_data_value *value = &desc->values[i];

		if (job->request->is_reserved(value->name))
			return user_data_error__set(&job->resolver.error, -EINVAL, -1,
						    "'%s' is a sort key of perf report; %s my_%s=...",
						    value->name, "choose another name, as in",
						    value->name);
	}
	return 0;
}

static int resolve(struct job *job)
{
	const char *prefix = preset_program(job->request);
	int err;

	if (!names_symbols(job->request))
		return user_data_resolver__in_file(&job->resolver, NULL) ?: check_names(job);

	err = find_program(job);
	if (err)
		return err;

	err = resolve_early(job);
	if (prefix && !job->pids.nr && (err == -ENOENT || !job->argv)) {
		/* A script that is named like the program, as a shim of pyenv is, will run it. */
		if (job->argv && user_data__is_named(job->argv[0], prefix) &&
		    !user_data__is_named(job->program, prefix))
			return resolve_held(job, prefix) ?: check_names(job);

		if (target__has_cpu(job->target))
			err = resolve_named(job, prefix, err);
	}

	if (err != -EAGAIN && err != -ENOENT)
		return err ?: check_names(job);

	if (job->target->initial_delay > 0)
		err = check_names(job) ?: resolve_late(job);
	else if (err == -EAGAIN && job->argv && !job->pids.nr &&
		 !(job->wrapped && target__has_cpu(job->target)))
		err = check_names(job) ?: resolve_held(job, NULL);

	return err ?: check_names(job);
}

static int check_access(struct job *job)
{
	const struct perf_user_data_field *fields = job->resolver.plan.fields;
	int err;

	/* Registers alone are PERF_SAMPLE_REGS_USER, which any kernel has. */
	if (!job->resolver.plan.nr_fields)
		return 0;

	err = user_data_access__check_kernel();
	if (!err && !job->pids.nr)
		err = target__has_cpu(job->target) ? user_data_access__check_cpus(fields) :
						     user_data_access__check_child(fields);

	for (unsigned int i = 0; !err && i < job->pids.nr; i++)
		err = user_data_access__check_task(fields, job->pids.pids[i]);

	return err ? REPORTED : 0;
}

static bool forks_workers(const struct user_data_request *request)
{
	for (unsigned int i = 0; i < request->nr_exprs; i++) {
		const struct user_data_runtime *runtime;

		runtime = user_data_runtime__find(&request->exprs[i]);
		if (runtime && runtime->forks_workers)
			return true;
	}
	return false;
}

/* Inheritance covers only what is forked once the events are open. */
static int attach_to_family(struct job *job, bool inherit)
{
	struct user_data_request *request = job->request;
	int err = 0;

	if (request->started && target__none(job->target))
		err = user_data_pids__add(&job->pids, job->workload);
	else if (!job->target->pid || !inherit || !forks_workers(request))
		return 0;

	if (!err && inherit)
		err = user_data_pids__add_descendants(&job->pids);

	request->pids = err ? NULL : user_data_pids__to_list(&job->pids);
	if (!request->pids)
		return fail(job, "cannot list the processes in /proc");

	pr_debug("user data: attaching to %s\n", request->pids);
	job->target->pid = request->pids;
	job->target->tid = request->pids;
	return 0;
}

static bool can_carry(struct evsel *evsel)
{
	return !evsel__is_dummy_event(evsel) && !evsel__is_aux_event(evsel) &&
	       !strstarts(evsel__name(evsel), "ftrace:function");
}

/* "cycles" is also "cycles:u" and "cycles/period=1000/". */
static bool has_name(struct evsel *evsel, const char *pattern)
{
	const char *name = evsel__name(evsel);

	return strglobmatch(name, pattern) ||
	       (strstarts(name, pattern) && strchr(":/", name[strlen(pattern)]));
}

static bool is_chosen(const struct user_data_request *request, struct evsel *evsel)
{
	struct str_node *pattern;

	/* The members of a group whose leader samples for them have its layout. */
	if (evsel__leader(evsel)->sample_read)
		evsel = evsel__leader(evsel);

	if (!request->events)
		return can_carry(evsel);

	strlist__for_each_entry(pattern, request->events) {
		if (has_name(evsel, pattern->s))
			return can_carry(evsel);
	}
	return false;
}

static int check_events(struct job *job)
{
	const struct user_data_request *request = job->request;
	struct str_node *pattern;
	struct evsel *evsel;
	bool any = false;

	evlist__for_each_entry(job->evlist, evsel)
		any |= is_chosen(request, evsel);

	if (!request->events)
		return any ? 0 : fail(job, "none of the events can carry user data");

	strlist__for_each_entry(pattern, request->events) {
		any = false;
		evlist__for_each_entry(job->evlist, evsel)
			any |= has_name(evsel, pattern->s) && is_chosen(request, evsel);

		if (!any)
			return user_data_error__set(&job->resolver.error, -EINVAL, -1,
						    "no event that can carry user data is called '%s'",
						    pattern->s);
	}
	return 0;
}

static void configure_events(struct job *job)
{
	const struct user_data_plan *plan = &job->resolver.plan;
	struct evsel *evsel;

	evlist__for_each_entry(job->evlist, evsel) {
		struct perf_event_attr *attr = &evsel->core.attr;

		if (!is_chosen(job->request, evsel))
			continue;

		if (plan->nr_fields) {
			memcpy(attr->sample_user_data, plan->fields, sizeof(plan->fields));
			attr->size = sizeof(*attr);
			evsel__set_sample_bit(evsel, USER_DATA);
		}

		if (plan->regs) {
			attr->sample_regs_user |= plan->regs;
			evsel__set_sample_bit(evsel, REGS_USER);
		}

		/* The reader has to know whether a sample came before or after an exec. */
		if (plan->scope != USER_DATA_SCOPE_ANY)
			evsel__set_sample_bit(evsel, TIME);

		evsel__set_user_data(evsel, plan->desc);
	}
}

/* What perf_data__open() is going to decide. */
static bool is_pipe(const char *output)
{
	struct stat st;

	if (output)
		return !strcmp(output, "-");
	return !fstat(STDOUT_FILENO, &st) && S_ISFIFO(st.st_mode);
}

int user_data_request__apply(struct user_data_request *request, struct evlist *evlist,
			     struct record_opts *opts, const char **argv, const char *output)
{
	struct job job = {
		.request	= request,
		.evlist		= evlist,
		.target		= &opts->target,
		.argv		= argv && argv[0] ? argv : NULL,
		.pipe_output	= is_pipe(output),
		.resolver	= { .exprs = request->exprs, .nr_exprs = request->nr_exprs },
	};
	int err = 0;

	if (!request->nr_exprs) {
		if (!request->exe && !request->events)
			return 0;

		pr_refusal("--user-data-%s needs --user-data\n", request->exe ? "exe" : "event");
		return -EINVAL;
	}

	/* target__validate() has made -p a list of threads as well. */
	if (opts->target.tid &&
	    (user_data_pids__add_list(&job.pids, opts->target.tid) || !job.pids.nr))
		err = fail(&job, "expected a list of process ids");

	err = err ?: check_events(&job) ?: resolve(&job);
	if (!err)
		user_data_plan__debug(&job.resolver.plan);
	err = err ?: check_access(&job) ?: attach_to_family(&job, !opts->no_inherit);

	if (!err) {
		if (job.resolver.plan.note)
			pr_info("--user-data: %s\n", job.resolver.plan.note);
		configure_events(&job);
	} else {
		if (err != REPORTED)
			user_data_error__print(&job.resolver.error, job.resolver.culprit);

		if (job.workload && waitpid(job.workload, NULL, WNOHANG) == 0)
			kill(job.workload, SIGTERM);
		user_data_request__release(request, true);
	}

	user_data_plan__exit(&job.resolver.plan);
	user_data_pids__exit(&job.pids);
	return err ? -EINVAL : 0;
}

void user_data_request__release(struct user_data_request *request, bool failed)
{
	if (request->held)
		user_data_launch__release(request->held, failed);
	request->held = 0;
}

void user_data_request__exit(struct user_data_request *request)
{
	user_data_request__release(request, true);
	while (request->nr_exprs)
		user_data_expr__exit(&request->exprs[--request->nr_exprs]);

	strlist__delete(request->events);
	request->events = NULL;
	zfree(&request->exprs);
	zfree(&request->pids);
}
