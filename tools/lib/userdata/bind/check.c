// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Trying the requests before any sample is taken, so that a mistyped name does not cost a run.
 * The check gathers what the diagnosis needs, from files, processes and trial runs. It binds
 * nothing: all is worked out again for the processes that are profiled.
 */
#include <unistd.h>

#include "bind/check.h"
#include "bind/command.h"
#include "bind/process.h"
#include "bind/trial.h"

/* A program cannot be examined at all. */
static void fail_all(struct binder *binder, struct userdata_error *error)
{
	if (!is_refusal(error->kind))
		error->kind = USERDATA_ERR_REFUSED;

	for (unsigned int i = 0; i < binder->requests->nr; i++)
		diagnosis__add_failure(&binder->diagnosis, i, error);
}

static int choose_file(struct binder *binder, const char *path, struct userdata_error *error)
{
	struct program program;
	char real[PATH_MAX];
	int err;

	/* A file may have no real path, and still open by way of /proc/PID/root. */
	program__init(&program, &binder->files);
	err = program__open_file(&program, realpath(path, real) ?: path, path);
	if (!err && !binder__choose_path(binder, path))
		err = error__no_memory(&program.error);
	if (!err && !binder__see(binder, &program, true))
		err = program.error.kind;
	if (err)
		*error = program.error;

	program__exit(&program);
	return err;
}

static int choose_exes(struct binder *binder, const char * const *exes,
		       struct userdata_error *error)
{
	char path[PATH_MAX];
	int err = 0;

	/* A name without a slash may be a file here, or else a command. */
	for (; !err && *exes; exes++) {
		if (strchr(*exes, '/') || !access(*exes, F_OK))
			err = choose_file(binder, *exes, error);
		else
			err = command__find_program(*exes, path, error) ?:
			      choose_file(binder, path, error);
	}
	return err;
}

static void choose_process(struct binder *binder, pid_t pid)
{
	struct program program;
	char name[32];

	program__init(&program, &binder->files);
	if (program__open_process(&program, pid)) {
		pid__name(pid, name, sizeof(name));
		diagnosis__add_problem(&binder->diagnosis, name, program.error.kind,
				       program.error.msg);
		fail_all(binder, &program.error);
	} else {
		binder__see(binder, &program, true);
	}
	program__exit(&program);
}

static void choose_command(struct binder *binder, const char *path)
{
	struct userdata_error error;

	if (!choose_file(binder, path, &error))
		return;

	/* Whatever the file is, it may start a runtime. */
	fail_all(binder, &error);
	for (unsigned int i = 0; i < binder->requests->nr; i++)
		binder->diagnosis.findings[i].may_come = binder->requests->all[i].runtime;
}

/* Presets are looked for in all programs of a machine, but variables are not. */
static void choose_nothing(struct binder *binder)
{
	struct userdata_error error;

	for (unsigned int i = 0; i < binder->requests->nr; i++) {
		const struct request *request = &binder->requests->all[i];

		if (request->runtime)
			continue;

		error__set(&error, USERDATA_ERR_REFUSED, -1, "no program to look for '%s' in",
			   request->expr->symbol ?: "");
		error.hint = USERDATA_HINT_NO_PROGRAM;
		diagnosis__add_failure(&binder->diagnosis, i, &error);
	}
}

/* Even without any doubt, the first @nr_named are asked, since they may not be readable. */
static void ask_processes(struct binder *binder, const struct pids *pids, unsigned int nr_named)
{
	for (unsigned int i = 0; i < pids->nr; i++) {
		if (i >= nr_named && !diagnosis__in_doubt(&binder->diagnosis))
			break;
		process__examine(pids->pids[i], binder);
	}
}

/* @path is the program of @command, or empty. */
static void try_programs(struct binder *binder, const char * const *command, const char *path)
{
	struct userdata_error error;
	struct exe *exe;

	list_for_each_entry(exe, &binder->exes, list) {
		const char * const bare[] = { exe->path, NULL };
		u64 unknown = exe->file->is_linker ? ~0ULL : exe->undecided;

		if (!exe->chosen || exe->asked ||
		    !(unknown & diagnosis__in_doubt(&binder->diagnosis)))
			continue;

		/* Only a dynamic linker needs its arguments, which name the program. */
		if (trial__run(binder, exe->path,
			       exe->file->is_linker && same_file(exe->path, path) ? command : bare,
			       &error))
			fail_all(binder, &error);
	}
}

int check__programs(struct binder *binder, const struct userdata_session_opts *opts,
		    const struct pids *family, unsigned int nr_named, struct userdata_error *error)
{
	char path[PATH_MAX] = "";
	struct pids all = { };

	if (opts->command && command__find_program(opts->command[0], path, error))
		return error->kind;

	if (opts->exes) {
		if (choose_exes(binder, opts->exes, error))
			return error->kind;
	} else if (nr_named) {
		for (unsigned int i = 0; i < nr_named; i++)
			choose_process(binder, family->pids[i]);
	} else if (opts->command) {
		choose_command(binder, path);
	} else {
		choose_nothing(binder);
	}

	if (opts->whole_machine && opts->exes && diagnosis__in_doubt(&binder->diagnosis) &&
	    !pids__read_all(&all))
		family = &all;
	ask_processes(binder, family, nr_named);
	pids__exit(&all);

	if (opts->trial_run)
		try_programs(binder, opts->command, path);
	return 0;
}
