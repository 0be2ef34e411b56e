// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Updating one process: asking it what the file of its executable could not tell, and binding
 * it to the answer. An update can be repeated at any time, and never stops the process.
 */
#include <linux/bits.h>

#include "bind/access.h"
#include "bind/process.h"
#include "resolve/link.h"

/* This many files may stay open between updates, in case the next update needs them. */
#define SPARE_FILES	128

static const struct location *find_record(const struct layout *layout)
{
	for (u32 i = 0; i < layout->nr_values; i++) {
		if (layout->values[i].type == USERDATA_TYPE_OTEL)
			return &layout->values[i];
	}
	return NULL;
}

/*
 * A process publishes the keys of a record after the samples that need them. So a process with
 * a record gets an id of its own, and its keys are added to that layout when they turn up.
 */
static struct layout *choose_layout(struct process *process, struct binder *binder,
				    struct exe *exe, const struct layout *draft)
{
	const struct location *record = find_record(draft);
	struct layout *old = process->layout, *more;

	if (!record) {
		process->owns_layout = false;
		return binder__publish(binder, exe, draft, FOR_ANY_PROCESS);
	}

	log__print(USERDATA_LOG_DEBUG, "process %d has published %u names", process->pid,
		   record->nr_keys);

	/* A fork goes by its parent's keys until it has published its own. */
	if (old && !record->nr_keys && layout__extends(old, draft))
		return old;

	if (!old || !process->owns_layout || !layout__extends(draft, old)) {
		process->owns_layout = true;
		return binder__publish(binder, exe, draft, FOR_ONE_PROCESS);
	}

	more = layout__clone(draft, old->id);
	if (more)
		schema__add_layout(binder->requests->schema, more);
	return old;
}

/* Would a process with @plan do as well with only the binding of its file, or with none? */
static bool file_is_enough(const struct exe_copy *copy, const struct plan *plan,
			   const struct program *program)
{
	if (program->linker || !copy->layout)
		return layout__is_empty(plan->layout);

	return plan->nr_nodes == copy->exe->plan.nr_nodes && !find_record(plan->layout) &&
	       layout__extends(plan->layout, copy->layout);
}

static int explain_bind(struct program *program, int err)
{
	if (err == EINVAL || err == EOVERFLOW)
		return kernel__explain(err, PERF_USER_DATA_VERSION_KEYS, &program->error);
	if (err == EDQUOT)
		return program__fail(program, USERDATA_ERR_SYSTEM,
				     "bindings take all the kernel memory that you may use without CAP_PERFMON");
	if (err == ENOSPC)
		return program__fail(program, USERDATA_ERR_TOO_BIG,
				     "the kernel has no room for more bindings");
	return program__cannot_read(program, err);
}

static void bind_process(struct process *process, struct binder *binder, const struct plan *plan,
			 struct program *program)
{
	struct exe *exe = process->copy->exe;
	struct layout *layout = NULL;
	int err;

	if (!file_is_enough(process->copy, plan, program))
		layout = choose_layout(process, binder, exe, plan->layout);

	/* Even a process with no layout on record may have inherited a binding. */
	err = program->mem < 0 ? program->mem_errno :
	      binder__bind(binder, PERF_USER_DATA_TARGET_MM, program->mem, plan, layout);
	process->layout = err ? NULL : layout;
	if (process->layout)
		log__print(USERDATA_LOG_DEBUG, "process %d is bound%s", process->pid,
			   plan__has_keys(plan) ? ", with keys" : "");
	if (!err || !layout)
		return;

	err = explain_bind(program, err);
	if (err == USERDATA_ERR_GONE)
		process->progress.not_ready = true;
	else
		binder__refuse(binder, exe, err, program->error.msg);
}

/* Make the next processes of @copy show the requests in @mask as "not bound" until they are. */
static void expect_in_file(struct binder *binder, struct exe_copy *copy, struct program *program,
			   u64 mask)
{
	if (program->linker)
		return;

	for (unsigned int i = 0; i < binder->requests->nr; i++) {
		if (mask & BIT_ULL(i))
			copy->exe->changes += request__expect(&binder->requests->all[i],
							      &copy->exe->plan);
	}
	binder__bind_copy(binder, copy, program->modules[0]);
}

/* If the process was started as "ld.so PROGRAM", the plan for the file does not apply to it. */
static void ask(struct process *process, struct binder *binder, bool chosen,
		struct program *program)
{
	struct exe *exe = process->copy->exe;
	u64 mask = program->linker ? binder__requests_for(binder, chosen) : exe->undecided;
	struct outcome outcome;
	struct plan plan;

	exe->asked = true;
	process->progress.has_values = !program->linker && exe->plan.nr_nodes;
	if (!mask && !exe->by_process)
		return;

	plan = program->linker ? (struct plan) { } : exe->plan;
	plan.layout = program->linker ? layout__new(binder->requests->schema, 0, exe->path) :
					layout__clone(exe->plan.layout, 0);
	if (!plan.layout)
		return;

	outcome = (struct outcome) { };
	binder__plan(binder, mask, exe, chosen, &plan, program, &outcome);
	expect_in_file(binder, process->copy, program, outcome.present);

	process->watches = program->watches;
	process->progress = (struct progress) {
		.has_values	= plan.nr_nodes,
		.not_ready	= outcome.undecided || outcome.not_ready.kind || program->linking,
		.awaits		= outcome.awaits,
	};
	if (outcome.not_ready.kind)
		process->stall = strdup(outcome.not_ready.msg);

	/* While a process loads another library, its old binding stays good, or is guarded. */
	if (binder->set >= 0 && !(outcome.undecided && process->layout))
		bind_process(process, binder, &plan, program);
	layout__delete(plan.layout);
}

/* Without its executable, only the @name of a process can tell whether it is of any concern. */
static bool is_of_concern(struct binder *binder, const char *name)
{
	struct exe *exe;

	if (binder__requests_for(binder, false))
		return true;

	list_for_each_entry(exe, &binder->exes, list) {
		const char *slash = exe->chosen ? strrchr(exe->path, '/') : NULL;

		if (slash && (exe->undecided || exe->by_process) && !strncmp(slash + 1, name, 15))
			return true;
	}
	return false;
}

static void cannot_open(struct process *process, struct binder *binder, struct program *program)
{
	char name[32];

	pid__name(process->pid, name, sizeof(name));
	if (pid__has_program(process->pid) && is_of_concern(binder, name))
		process->problem = diagnosis__add_problem(&binder->diagnosis,
							  program->nr_modules ?
							  program__path(program) : name,
							  program->error.kind, program->error.msg);
}

void process__exit(struct process *process)
{
	zfree(&process->stall);
}

bool process__uses_mount(const struct process *process, u64 mount)
{
	for (int i = 0; i < MAX_MOUNTS; i++) {
		if (process->mounts[i] == mount)
			return true;
	}
	return false;
}

static void note_mounts(struct process *process, const struct program *program)
{
	for (unsigned int i = 0, nr = 0; i < program->nr_modules && nr < MAX_MOUNTS; i++) {
		if (!process__uses_mount(process, program->modules[i]->inode.mount))
			process->mounts[nr++] = program->modules[i]->inode.mount;
	}
}

bool program__hand_over(struct program *program, struct binder *binder,
			const struct update_opts *opts)
{
	return opts->examiners && !program->modules[0]->file->owner &&
	       examiners__take(opts->examiners, program->modules[0], binder->requests,
			       binder__requests_for(binder, binder__is_chosen(binder, program)),
			       opts->rings);
}

static int see(struct process *process, struct binder *binder, struct program *program)
{
	struct exe_copy *copy = binder__see(binder, program, false);

	process->copy = copy ?: process->copy;
	return copy ? 0 : program->error.kind;
}

/* Returns why the process cannot be asked, if it cannot. */
static int update(struct process *process, struct binder *binder, struct program *program)
{
	int err = see(process, binder, program);
	bool chosen = !err && process->copy->exe->chosen;

	if (!err && process->copy->exe->file->is_linker) {
		process->copy->exe->asked = true;
		err = program__load_libraries(program) ?: see(process, binder, program);
	}

	if (err)
		process->progress.not_ready = !is_refusal(err);
	else
		ask(process, binder, chosen || process->copy->exe->chosen, program);
	return err;
}

void process__update(struct process *process, struct binder *binder,
		     const struct update_opts *opts)
{
	struct program program;
	int err;

	process__exit(process);
	binder__keep(binder, process->copy);
	*process = (struct process) {
		.pid		= process->pid,
		.layout		= process->layout,
		.owns_layout	= process->owns_layout,
		.copy		= process->copy,
	};

	program__init(&program, &binder->files);
	program.relocating = opts->relocating;
	err = program__open_process(&program, process->pid);
	process->thread = program.pid;
	process->gone = err == USERDATA_ERR_GONE;
	process->waits = !err && program__hand_over(&program, binder, opts);

	if (!err && !process->waits)
		err = update(process, binder, &program);
	if (is_refusal(err))
		cannot_open(process, binder, &program);

	note_mounts(process, &program);
	program__exit(&program);
	elf_files__trim(&binder->files, SPARE_FILES);
}

void process__examine(pid_t pid, struct binder *binder)
{
	struct process process = { .pid = pid };

	process__update(&process, binder, &(struct update_opts) { });
	process__exit(&process);
}
