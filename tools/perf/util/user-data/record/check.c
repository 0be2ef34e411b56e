// SPDX-License-Identifier: GPL-2.0
/*
 * Telling the user what cannot work: before the recording, where that can be
 * known, so that a mistyped name costs neither a run nor the last perf.data.
 *
 * The check is a look at the programs with nothing being bound. It decides nothing
 * about any value; that is all done again for the processes that are profiled.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "util/debug.h"
#include "util/strlist.h"
#include "user-data/record/check.h"
#include "user-data/record/launch.h"
#include "user-data/record/process.h"
#include "user-data/record/trouble.h"

#define for_each_wish(binder, wish) \
	for (struct user_data_wish *wish = (binder)->wishes.all; \
	     wish < (binder)->wishes.all + (binder)->wishes.nr; wish++)

/* Is the recording pointless without it? A machine need not have each runtime all the time. */
static bool is_required(const struct user_data_wish *wish, const struct user_data_scope *scope)
{
	return !wish->optional && !(wish->runtime && scope->machine && !scope->exes);
}

static void fail_all(struct user_data_binder *binder, int failure,
		     const struct user_data_error *error)
{
	for_each_wish(binder, wish)
		user_data_wish__note_failure(wish, failure, error);
}

static int choose_file(struct user_data_binder *binder, const char *path,
		       struct user_data_error *error)
{
	struct user_data_target target;
	char real[PATH_MAX];
	int err;

	/* It may not have one, and still open by way of /proc/PID/root. */
	if (!realpath(path, real))
		scnprintf(real, sizeof(real), "%s", path);

	user_data_target__init(&target, &binder->files);
	err = user_data_target__open_file(&target, real, path);
	if (!err && (user_data_binder__choose_path(binder, path) ||
		     !user_data_binder__choose(binder, &target)))
		err = user_data_target__refuse(&target, "out of memory");

	*error = target.error;
	user_data_target__exit(&target);
	return err;
}

static int choose_exes(struct user_data_binder *binder, struct strlist *exes,
		       struct user_data_error *error)
{
	struct str_node *exe;
	char path[PATH_MAX];
	int err = 0;

	binder->only_chosen = true;
	strlist__for_each_entry(exe, exes) {
		/* A name without a slash may be a file here or a command. */
		if (!strchr(exe->s, '/') && access(exe->s, F_OK))
			err = user_data_launch__find_program(exe->s, path, sizeof(path), error);
		else
			scnprintf(path, sizeof(path), "%s", exe->s);

		err = err ?: choose_file(binder, path, error);
		if (err)
			break;
	}
	return err;
}

static void choose_processes(struct user_data_binder *binder, const struct user_data_pids *pids)
{
	for (unsigned int i = 0; i < pids->nr; i++) {
		struct user_data_target target;
		char name[32];

		user_data_target__init(&target, &binder->files);
		if (user_data_target__open_process(&target, pids->pids[i])) {
			fail_all(binder, USER_DATA_REFUSED, &target.error);
			user_data_pid__name(pids->pids[i], name, sizeof(name));
			user_data_troubles__add(&binder->troubles, name, target.error.msg);
		} else {
			user_data_binder__choose(binder, &target);
		}
		user_data_target__exit(&target);
	}
}

/* @workload gets the path of its program. */
static int choose(struct user_data_binder *binder, const struct user_data_scope *scope,
		  char workload[PATH_MAX], struct user_data_error *error)
{
	if (scope->argv &&
	    user_data_launch__find_program(scope->argv[0], workload, PATH_MAX, error))
		return USER_DATA_REFUSED;

	if (scope->exes)
		return choose_exes(binder, scope->exes, error);

	if (scope->pids.nr) {
		choose_processes(binder, &scope->pids);
	} else if (!scope->argv) {
		for_each_wish(binder, wish) {
			user_data_error__set(error, 0, -1, "no program to look for '%s' in; %s",
					     wish->expr->symbol ?: "",
					     "give a command, -p PID or --user-data-exe PATH");
			if (!wish->runtime)
				user_data_wish__note_failure(wish, USER_DATA_REFUSED, error);
		}
	} else if (choose_file(binder, workload, error)) {
		/* Whatever it is, it may start a runtime. */
		fail_all(binder, USER_DATA_REFUSED, error);
		for_each_wish(binder, wish)
			wish->hope = wish->runtime;
	}
	return 0;
}

/* The wishes that must come true, and are not known to be able to. */
static u64 in_doubt(struct user_data_binder *binder, const struct user_data_scope *scope)
{
	u64 mask = 0;

	for_each_wish(binder, wish) {
		if (is_required(wish, scope) && !wish->found)
			mask |= BIT_ULL(wish - binder->wishes.all);
	}
	return mask;
}

static void look_at(struct user_data_binder *binder, pid_t pid)
{
	struct user_data_process process = { .pid = pid };

	user_data_process__look(&process, binder, false);
	user_data_process__exit(&process);
}

static void try_programs(struct user_data_binder *binder, const struct user_data_scope *scope,
			 const char *workload)
{
	struct user_data_error error;
	struct user_data_exe *exe;

	list_for_each_entry(exe, &binder->exes, list) {
		const char **argv = NULL;
		pid_t pid;

		if (!exe->chosen || exe->asked || !exe->file ||
		    !(in_doubt(binder, scope) & (exe->file->is_linker ? ~0ULL : exe->open)))
			continue;

		if (exe->file->is_linker && user_data__same_file(exe->path, workload))
			argv = scope->argv;

		pid = user_data_launch__trial(&binder->files, exe->path, argv, &error);
		if (pid < 0)
			fail_all(binder, USER_DATA_REFUSED, &error);

		if (pid > 0) {
			look_at(binder, pid);
			user_data_launch__kill(pid);
		}
	}
}

static void ask_processes(struct user_data_binder *binder, const struct user_data_scope *scope)
{
	const struct user_data_pids *pids = &scope->family;
	struct user_data_pids all = { };

	if (scope->machine && scope->exes && in_doubt(binder, scope) &&
	    !user_data_pids__read_all(&all))
		pids = &all;

	/* Even with no doubt, a process of -p can turn out not to be readable. */
	for (unsigned int i = 0; i < pids->nr && (in_doubt(binder, scope) || i < scope->pids.nr);
	     i++)
		look_at(binder, pids->pids[i]);

	user_data_pids__exit(&all);
}

/* With the advice that follows, as the name may well be mistyped. */
static void tell_waiting(const char *msg)
{
	int len = strcspn(msg, "\n");
	struct user_data_error note;

	user_data_error__set(&note, 0, -1, "%.*s; waiting for a library that has it.%s", len, msg,
			     msg + len);
	user_data_error__warn(&note);
}

static int judge(struct user_data_wish *wish, const struct user_data_scope *scope)
{
	bool absent = wish->failure == USER_DATA_ABSENT;

	/* A record's own process can rule out what its file has allowed. */
	if (!is_required(wish, scope) || (wish->found && !wish->vetoed))
		return 0;

	if (!wish->hope && (absent ? !scope->delayed : wish->failure == USER_DATA_REFUSED)) {
		user_data_error__print(&wish->error, wish->expr->text);
		return wish->failure;
	}

	if (absent && !wish->runtime)
		tell_waiting(wish->error.msg);
	return 0;
}

int user_data_binder__check(struct user_data_binder *binder, const struct user_data_scope *scope)
{
	struct user_data_error error;
	char workload[PATH_MAX] = "";
	int err = choose(binder, scope, workload, &error);

	if (err) {
		user_data_error__print(&error, NULL);
		return err;
	}

	ask_processes(binder, scope);
	try_programs(binder, scope, workload);

	/* All of them, so that one run shows each mistake. */
	for_each_wish(binder, wish)
		err = judge(wish, scope) ?: err;
	return err;
}

static bool is_never_reserved(const char *name __maybe_unused)
{
	return false;
}

bool user_data_scope__has_variable(const struct user_data_scope *scope,
				   const struct user_data_expr *expr)
{
	const struct user_data_expr *attr_exprs[USER_DATA_MAX_VALUES];
	struct user_data_binder *binder = user_data_binder__new();
	struct user_data_expr variable = *expr;
	struct user_data_error error;
	char workload[PATH_MAX] = "";
	bool found = false;

	variable.is_variable = true;
	if (binder &&
	    !user_data_wishes__init(&binder->wishes, &variable, 1, is_never_reserved, attr_exprs)) {
		binder->wishes.all[0].noted = true;
		if (!choose(binder, scope, workload, &error)) {
			ask_processes(binder, scope);
			try_programs(binder, scope, workload);
		}
		found = binder->wishes.all[0].found;
	}

	user_data_binder__delete(binder);
	return found;
}

int user_data_binder__report(struct user_data_binder *binder, const struct user_data_scope *scope)
{
	bool any = false, automatic = binder->wishes.nr_presets;
	int err = 0;

	user_data_troubles__print(&binder->troubles);

	for_each_wish(binder, wish) {
		any |= wish->granted;
		if (wish->granted || wish->optional)
			continue;

		if (!is_required(wish, scope) || wish->found || !wish->failure) {
			pr_warning("--user-data: no process had a value for '%s'.\n",
				   wish->expr->text);
		} else {
			user_data_error__print(&wish->error, wish->expr->text);
			err = wish->failure;
		}
	}

	if (automatic && !any)
		pr_warning("--user-data: no process was of a runtime that 'auto' knows.\n");
	return err;
}
