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
static const struct layout *choose_layout(struct process *process, struct binder *binder,
					  struct exe *exe, const struct layout *draft)
{
	const struct location *record = find_record(draft);
	const struct layout *old = process->layout;
	struct layout *more;

	if (!record) {
		process->owns_layout = false;
		return binder__publish(binder, exe, draft, true);
	}

	log__print(USERDATA_LOG_DEBUG, "process %d has published %u names", process->pid,
		   record->nr_keys);

	/* A fork goes by its parent's keys until it has published its own. */
	if (old && !record->nr_keys && layout__extends(old, draft))
		return old;

	if (!old || !process->owns_layout || !layout__extends(draft, old)) {
		process->owns_layout = true;
		return binder__publish(binder, exe, draft, false);
	}

	more = layout__clone(draft, old->id);
	if (more)
		schema__add_layout(binder->requests->schema, more);
	return old;
}

/* Would a process with @plan do as well with only the binding of its file, or with none? */
static bool file_is_enough(const struct exe *exe, const struct plan *plan,
			   const struct program *program)
{
	if (program->linker || !exe->bound)
		return layout__is_empty(plan->layout);

	return plan->nr_nodes == exe->plan.nr_nodes && !find_record(plan->layout) &&
	       layout__extends(plan->layout, exe->bound);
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

static void bind_process(struct process *process, struct binder *binder, struct exe *exe,
			 const struct plan *plan, struct program *program)
{
	const struct layout *layout = NULL;
	int err;

	if (!file_is_enough(exe, plan, program))
		layout = choose_layout(process, binder, exe, plan->layout);

	/* Even a process with no layout on record may have inherited a binding. */
	err = program->mem < 0 ? program->mem_errno :
	      binder__bind(binder, PERF_USER_DATA_TARGET_MM, program->mem, plan, layout);
	process->layout = err ? NULL : layout;
	if (!err || !layout)
		return;

	err = explain_bind(program, err);
	if (err == USERDATA_ERR_GONE)
		process->progress.not_ready = true;
	else
		diagnosis__add_problem(&binder->diagnosis, exe->path, err, program->error.msg);
}

/* Make the next processes of @exe show the requests in @mask as "not bound" until they are. */
static void expect_in_file(struct binder *binder, struct exe *exe, struct program *program,
			   u64 mask)
{
	bool changed = false;

	/* The file has to be open to be bound. */
	if (!mask || program->linker || !module__elf(program->modules[0]))
		return;
	elf_files__keep(&binder->files, exe->file);

	for (unsigned int i = 0; i < binder->requests->nr; i++) {
		if (mask & BIT_ULL(i))
			changed |= request__expect(&binder->requests->all[i], &exe->plan);
	}

	if (changed)
		binder__bind_file(binder, exe);
}

/* If the process was started as "ld.so PROGRAM", the plan for the file does not apply to it. */
static void ask(struct process *process, struct binder *binder, struct exe *exe, bool chosen,
		struct program *program)
{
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
	expect_in_file(binder, exe, program, outcome.present);

	process->watches = program->watches;
	process->progress = (struct progress) {
		.has_values	= plan.nr_nodes,
		.not_ready	= outcome.undecided || outcome.not_ready.kind || program->linking,
		.awaits		= outcome.awaits,
	};
	if (outcome.not_ready.kind) {
		process->stall.program = exe->path;
		process->stall.why = strdup(outcome.not_ready.msg);
	}

	/* While a process loads another library, its old binding stays good, or is guarded. */
	if (binder->set >= 0 && !(outcome.undecided && process->layout))
		bind_process(process, binder, exe, &plan, program);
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
		diagnosis__add_problem(&binder->diagnosis,
				       program->nr_modules ? program__path(program) : name,
				       program->error.kind, program->error.msg);
}

void process__exit(struct process *process)
{
	zfree(&process->stall.why);
}

void process__update(struct process *process, struct binder *binder, bool relocating)
{
	struct program program;
	struct exe *exe = NULL;
	bool chosen = false;
	int err;

	process__exit(process);
	*process = (struct process) {
		.pid		= process->pid,
		.layout		= process->layout,
		.owns_layout	= process->owns_layout,
	};

	program__init(&program, &binder->files);
	program.relocating = relocating;
	err = program__open_process(&program, process->pid);
	process->thread = program.pid;
	process->gone = err == USERDATA_ERR_GONE;
	if (!err)
		exe = binder__exe(binder, &program, false);

	if (exe && exe->file->is_linker) {
		exe->asked = true;
		chosen = exe->chosen;
		err = program__load_libraries(&program);
		exe = err ? NULL : binder__exe(binder, &program, false);
		process->progress.not_ready = err && !is_refusal(err);
	}

	if (exe)
		ask(process, binder, exe, chosen || exe->chosen, &program);
	else if (is_refusal(err))
		cannot_open(process, binder, &program);

	program__exit(&program);
	elf_files__trim(&binder->files, SPARE_FILES);
}

void process__examine(pid_t pid, struct binder *binder)
{
	struct process process = { .pid = pid };

	process__update(&process, binder, false);
	process__exit(&process);
}
