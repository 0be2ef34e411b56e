// SPDX-License-Identifier: GPL-2.0
/*
 * A chain that is applied to the wrong program, or to a process with other
 * libraries, reads garbage without failing. So besides making a plan, note
 * where each of its values holds, for the reader to tell the samples apart.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <linux/kernel.h>

#include "util/debug.h"
#include "util/dso.h"
#include "user-data/program/target.h"
#include "user-data/record/launch.h"
#include "user-data/record/resolve.h"
#include "user-data/runtimes/runtime.h"

/* How many stops at system calls a runtime is given to set itself up. */
#define MAX_STEPS	4000
/* How often, a millisecond apart, to ask a process that is not ready. */
#define MAX_RETRIES	200

static int add_expr(struct user_data_plan *plan, struct user_data_target *target,
		    const struct user_data_expr *expr)
{
	const struct user_data_runtime *runtime = user_data_runtime__find(expr);

	if (!runtime)
		return user_data_plan__add(plan, target, expr);

	if (!target->nr_modules)
		return user_data_target__fail(target, -EINVAL, "no program to apply '%s' to; %s",
					      runtime->name,
					      "give a command, -p PID or --user-data-exe PATH");
	return runtime->add(plan, target, expr);
}

static int make_plan(struct user_data_resolver *resolver, struct user_data_target *target,
		     struct user_data_plan *plan)
{
	const struct user_data_expr *expr = NULL;
	int err = 0;

	user_data_plan__exit(plan);

	for (unsigned int i = 0; !err && i < resolver->nr_exprs; i++) {
		expr = &resolver->exprs[i];
		err = add_expr(plan, target, expr);
	}

	for (unsigned int i = 0; !err && i < resolver->nr_exprs; i++) {
		const struct user_data_runtime *runtime;

		expr = &resolver->exprs[i];
		runtime = user_data_runtime__find(expr);
		if (runtime && runtime->add_extras)
			err = runtime->add_extras(plan, target);
	}

	resolver->culprit = err ? expr->text : NULL;
	if (err && target->error.pos < 0)
		target->error.pos = expr->root_pos;
	return err;
}

/* The way to a library's globals that holds under any ASLR takes several loads. */
static int make_best_plan(struct user_data_resolver *resolver, struct user_data_target *target)
{
	int err = make_plan(resolver, target, &resolver->plan);

	if (err != -E2BIG || !target->portable)
		return err;

	target->portable = false;
	return make_plan(resolver, target, &resolver->plan);
}

static struct user_data_program *add_program(struct user_data_desc *desc,
					     struct user_data_target *target)
{
	struct user_data_module *exe = target->modules[0];
	const struct build_id *bid = dso__bid(exe->dso);
	struct user_data_program *program;
	struct stat st;

	program = user_data_desc__add_program(desc, exe->path);
	if (!program)
		return NULL;

	program->build_id_size = min_t(size_t, bid->size, sizeof(program->build_id));
	memcpy(program->build_id, bid->data, program->build_id_size);

	if (!fstat(exe->elf.fd, &st)) {
		program->maj = major(st.st_dev);
		program->min = minor(st.st_dev);
		program->ino = st.st_ino;
	}
	return program;
}

/* Values of the scope @pinned, or a narrower one, hold only in @pids. */
static int tie(struct user_data_plan *plan, struct user_data_target *target,
	       enum user_data_scope pinned, const pid_t *pids, unsigned int nr_pids)
{
	struct user_data_program *programs[2] = { };

	for (u32 i = 0; i < plan->desc->nr_values; i++) {
		bool pin = plan->scopes[i] >= pinned;

		if (plan->scopes[i] == USER_DATA_SCOPE_ANY)
			continue;

		if (!programs[pin]) {
			programs[pin] = add_program(plan->desc, target);
			for (unsigned int j = 0; pin && programs[pin] && j < nr_pids; j++) {
				if (user_data_program__add_pid(programs[pin], pids[j]))
					programs[pin] = NULL;
			}
		}

		if (!programs[pin])
			return user_data_target__fail(target, -ENOMEM, "out of memory");
		plan->desc->values[i].program = programs[pin];
	}
	return 0;
}

static int begin(struct user_data_resolver *resolver, struct user_data_target *target,
		 pid_t pid, const char *path)
{
	resolver->culprit = NULL;
	return user_data_target__init(target, pid, path);
}

static int end(struct user_data_resolver *resolver, struct user_data_target *target, int err)
{
	if (err)
		resolver->error = target->error;

	user_data_target__exit(target);
	return err;
}

int user_data_resolver__in_file(struct user_data_resolver *resolver, const char *path)
{
	struct user_data_target target;
	int err;

	err = begin(resolver, &target, 0, path) ?:
	      make_plan(resolver, &target, &resolver->plan) ?:
	      tie(&resolver->plan, &target, USER_DATA_SCOPE_PROCESS, NULL, 0);

	return end(resolver, &target, err);
}

static int in_stopped(struct user_data_resolver *resolver, pid_t pid, unsigned int steps)
{
	struct user_data_target target;
	int err;

	err = begin(resolver, &target, pid, NULL) ?: user_data_launch__link(&target);
	if (err)
		return end(resolver, &target, err);

	target.portable = true;
	while ((err = make_best_plan(resolver, &target)) == -EAGAIN && steps--) {
		err = user_data_launch__step(&target);
		if (err)
			break;
	}

	err = err ?: tie(&resolver->plan, &target, USER_DATA_SCOPE_PROCESS, &pid, 1);
	return end(resolver, &target, err);
}

int user_data_resolver__in_held(struct user_data_resolver *resolver, pid_t pid)
{
	return in_stopped(resolver, pid, MAX_STEPS);
}

int user_data_resolver__in_trial(struct user_data_resolver *resolver, const char *path)
{
	pid_t pid = user_data_launch__spawn(path, &resolver->error);
	int err;

	if (pid < 0)
		return pid;

	err = in_stopped(resolver, pid, 0);
	user_data_launch__kill(pid);
	return err;
}

/* Does resolver->plan, which was made in @first, hold in @pid? */
static bool agrees(struct user_data_resolver *resolver, struct user_data_target *first, pid_t pid)
{
	struct user_data_plan plan = { };
	struct user_data_target target;
	bool same = false;

	if (!user_data_target__init(&target, pid, NULL)) {
		target.portable = first->portable;
		same = !make_plan(resolver, &target, &plan) &&
		       !memcmp(plan.fields, resolver->plan.fields, sizeof(plan.fields));
	}

	user_data_plan__exit(&plan);
	user_data_target__exit(&target);
	return same;
}

/* Resolve in pids[0], and see which of the rest that holds for. */
static int in_first(struct user_data_resolver *resolver, const pid_t *pids, unsigned int nr)
{
	struct user_data_pids agreeing = { };
	struct user_data_target target;
	int err, retries = MAX_RETRIES;
	char exe[64];

	err = begin(resolver, &target, pids[0], NULL);
	if (err)
		return end(resolver, &target, err);

	snprintf(exe, sizeof(exe), "/proc/%d/exe", pids[0]);
	for (unsigned int i = 1; i < nr && !target.portable; i++)
		target.portable = user_data_pid__runs(pids[i], exe);

	while ((err = make_best_plan(resolver, &target)) == -EAGAIN && retries--)
		usleep(1000);

	for (unsigned int i = 0; !err && resolver->plan.scope > USER_DATA_SCOPE_PROGRAM && i < nr;
	     i++) {
		if (i && !user_data_pid__runs(pids[i], exe))
			continue;

		if (i && !agrees(resolver, &target, pids[i]))
			pr_warning("--user-data: process %d is laid out unlike %d, %s\n", pids[i],
				   pids[0], "so its samples will read [other program].");
		else if (user_data_pids__add(&agreeing, pids[i]))
			err = user_data_target__fail(&target, -ENOMEM, "out of memory");
	}

	err = err ?: tie(&resolver->plan, &target, USER_DATA_SCOPE_LIBRARIES,
			 agreeing.pids, agreeing.nr);
	user_data_pids__exit(&agreeing);
	return end(resolver, &target, err);
}

int user_data_resolver__in_running(struct user_data_resolver *resolver,
				   const struct user_data_pids *pids)
{
	int err = in_first(resolver, pids->pids, pids->nr);
	struct user_data_error error = resolver->error;
	const char *culprit = resolver->culprit;

	for (unsigned int i = 1; err && i < pids->nr; i++) {
		if (!in_first(resolver, pids->pids + i, pids->nr - i))
			return 0;
	}

	resolver->error = error;
	resolver->culprit = culprit;
	return err;
}
