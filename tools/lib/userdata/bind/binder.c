// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Binding executables. Each is examined once, and its file is bound to whatever the file alone
 * can tell. That binding then holds from each exec on, with no help from the library.
 */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <linux/bits.h>

#include "bind/binder.h"
#include "resolve/find.h"
#include "resolve/pids.h"

#define DELETED_SUFFIX	" (deleted)"

int binder__init(struct binder *binder, const struct requests *requests,
		 const struct userdata_session_opts *opts, struct userdata_error *error)
{
	binder->requests = requests;
	binder->only_chosen = opts->exes;
	binder->set = -1;
	binder->files.demangle = opts->demangle;
	binder->files.debug_dir = opts->debug_dir ? strdup(opts->debug_dir) : NULL;
	INIT_LIST_HEAD(&binder->exes);
	diagnosis__init(&binder->diagnosis, requests, opts);

	if (elf_files__init(&binder->files) || (opts->debug_dir && !binder->files.debug_dir))
		return error__no_memory(error);
	return 0;
}

void binder__exit(struct binder *binder)
{
	struct exe *exe, *next;

	if (!binder->requests)
		return;

	list_for_each_entry_safe(exe, next, &binder->exes, list) {
		layout__delete(exe->plan.layout);
		free(exe->layouts);
		free(exe);
	}

	while (binder->nr_paths)
		free(binder->paths[--binder->nr_paths]);
	free(binder->paths);

	if (binder->set >= 0)
		close(binder->set);
	diagnosis__exit(&binder->diagnosis);
	free((char *)binder->files.debug_dir);
	elf_files__exit(&binder->files);
}

u64 binder__requests_for(const struct binder *binder, bool chosen)
{
	u64 mask = 0;

	for (unsigned int i = 0; i < binder->requests->nr; i++) {
		const struct request *request = &binder->requests->all[i];

		if (chosen || request__is_for_keys(request) ||
		    (request->runtime && !binder->only_chosen))
			mask |= BIT_ULL(i);
	}
	return mask;
}

/* @program lacks request @index. Should the library wait for it to load that? */
static bool is_awaited(struct binder *binder, unsigned int index, const struct exe *exe,
		       bool chosen, struct program *program)
{
	const struct request *request = &binder->requests->all[index];
	struct finding *finding = &binder->diagnosis.findings[index];

	if (!request__is_written(request))
		return false;

	/* Only the check before sampling needs to know this. */
	if (binder->set < 0 &&
	    ((program->pid && (program__may_load(program) || program__may_preload(program))) ||
	     (request->runtime && !binder->only_chosen && program__may_spawn(program))))
		finding->may_come = true;

	/* A name that another program has is taken to be meant for that program. */
	return chosen && program->pid && program__may_load(program) &&
	       (finding->state == REQUEST_UNSEEN || (exe->had & BIT_ULL(index)));
}

void binder__plan(struct binder *binder, u64 mask, struct exe *exe, bool chosen,
		  struct plan *plan, struct program *program, struct outcome *outcome)
{
	for (unsigned int i = 0; i < binder->requests->nr; i++) {
		const struct request *request = &binder->requests->all[i];
		bool expected = request__is_expected(request, plan);
		/* Should the samples say "not bound", rather than "other program"? */
		bool unbound = true;
		int err;

		if (!(mask & BIT_ULL(i)))
			continue;

		err = request__plan(request, binder->requests->schema, plan, program);
		diagnosis__add(&binder->diagnosis, i, exe->path, program, err);

		if (!err) {
			unbound = false;
			exe->had |= BIT_ULL(i);
			outcome->present |= BIT_ULL(i);
			/* Each process has its own keys for a record. */
			if (!program->pid && plan->values[ROLE_MAIN]->type == USERDATA_TYPE_OTEL)
				outcome->undecided |= BIT_ULL(i);
		} else if (err == USERDATA_ERR_ABSENT) {
			bool awaited = is_awaited(binder, i, exe, chosen, program);

			unbound = awaited && !request->runtime;
			outcome->awaits |= awaited;
		} else if (err == USERDATA_ERR_NOT_READY && !program->linking) {
			outcome->present |= BIT_ULL(i);
			outcome->not_ready = program->error;
		} else if (!is_refusal(err)) {
			unbound = expected || !request->runtime;
			outcome->undecided |= BIT_ULL(i);
		}

		if (unbound)
			request__expect(request, plan);
	}

	binder->diagnosis.limit = binder->diagnosis.limit ?: plan->note;
	binder->needs_ptrace |= !plan__is_window(plan);
}

const struct layout *binder__publish(struct binder *binder, struct exe *exe,
				     const struct layout *draft, bool shared)
{
	struct userdata_schema *schema = binder->requests->schema;
	const struct layout **layouts;
	struct layout *layout;

	for (unsigned int i = 0; shared && i < exe->nr_layouts; i++) {
		if (layout__extends(draft, exe->layouts[i]))
			return exe->layouts[i];
	}

	layout = layout__clone(draft, schema->last_id + 1);
	if (!layout || schema__add_layout(schema, layout)) {
		diagnosis__add_problem(&binder->diagnosis, exe->path, USERDATA_ERR_TOO_BIG,
				       "the recording has no room for more layouts");
		return NULL;
	}

	layouts = shared ? realloc(exe->layouts, (exe->nr_layouts + 1) * sizeof(*layouts)) : NULL;
	if (layouts) {
		exe->layouts = layouts;
		layouts[exe->nr_layouts++] = layout;
	}
	return layout;
}

int binder__bind(struct binder *binder, enum perf_user_data_target target, int fd,
		 const struct plan *plan, const struct layout *layout)
{
	struct perf_user_data_bind bind = {
		.target		= target,
		.fd		= fd,
		.id		= layout ? layout->id : 0,
		.nr_nodes	= layout ? plan->nr_nodes : 0,
		.nodes		= (unsigned long)plan->nodes,
		.flags		= layout && plan__has_keys(plan) ? PERF_USER_DATA_SECOND_CHANCE : 0,
	};

	if (bind.flags)
		__atomic_store_n(&binder->has_keys, true, __ATOMIC_SEQ_CST);
	if (ioctl(binder->set, PERF_EVENT_IOC_BIND_USER_DATA, &bind))
		return errno;

	if (layout)
		plan__debug(plan, binder->requests->schema, layout);
	return 0;
}

static bool is_unchanged(const struct elf_file *file)
{
	struct stat st;

	return !fstat(file->elf.fd, &st) && elf_file__is(file, &st);
}

void binder__bind_file(struct binder *binder, struct exe *exe)
{
	int err, fd = exe->file->elf.fd;
	const struct layout *layout;

	if (binder->set < 0 || !exe->file->needed || layout__is_empty(exe->plan.layout))
		return;

	/* The kernel notices a later write to the file, but not one since the file was read. */
	layout = binder__publish(binder, exe, exe->plan.layout, true);
	if (!layout || layout == exe->bound || !is_unchanged(exe->file))
		return;

	err = binder__bind(binder, PERF_USER_DATA_TARGET_EXE, fd, &exe->plan, layout);
	if (!err && !is_unchanged(exe->file))
		binder__bind(binder, PERF_USER_DATA_TARGET_EXE, fd, &exe->plan, NULL);

	exe->bound = err ? NULL : layout;
	exe->by_process = err;
}

/* Plan the requests in @mask for the file of @exe alone, which can be read as @module. */
static void examine(struct binder *binder, struct exe *exe, struct module *module, u64 mask)
{
	struct outcome outcome = { };
	struct program program;

	/* Which program a dynamic linker runs is up to its arguments. */
	if (exe->file->is_linker || !mask)
		return;

	/* The caller may embed a runtime, and a command is a copy of it until the exec. */
	if (!exe->chosen && same_file(module->source, "/proc/self/exe"))
		return;

	log__print(USERDATA_LOG_DEBUG, "examining %s", exe->path);
	program__init(&program, &binder->files);
	if (!program__open_module(&program, module))
		binder__plan(binder, mask, exe, exe->chosen, &exe->plan, &program, &outcome);
	exe->undecided |= outcome.undecided;

	if (!layout__is_empty(exe->plan.layout) && module__elf(module))
		elf_files__keep(&binder->files, exe->file);

	program__exit(&program);
	binder__bind_file(binder, exe);
}

static bool has_our_root(const struct program *program)
{
	char root[64];

	snprintf(root, sizeof(root), "/proc/%d/root", program->pid);
	return program->pid && same_file(root, "/");
}

/* Is @program at a chosen path now, or was it there until it was upgraded? */
static bool is_at_chosen_path(struct binder *binder, const struct program *program)
{
	const struct module *module = program->modules[0];
	struct stat st;

	for (unsigned int i = 0; i < binder->nr_paths; i++) {
		const char *path = binder->paths[i];

		if (!stat(path, &st) && elf_file__is(module->file, &st))
			return true;

		if (strstarts(module->path, path) &&
		    !strcmp(module->path + strlen(path), DELETED_SUFFIX) && has_our_root(program))
			return true;
	}
	return false;
}

static bool add_path(struct binder *binder, const char *path, size_t len)
{
	char **paths;

	for (unsigned int i = 0; i < binder->nr_paths; i++) {
		if (!strncmp(binder->paths[i], path, len) && !binder->paths[i][len])
			return true;
	}

	paths = realloc(binder->paths, (binder->nr_paths + 1) * sizeof(*paths));
	if (!paths)
		return false;

	binder->paths = paths;
	paths[binder->nr_paths] = strndup(path, len);
	return paths[binder->nr_paths] && ++binder->nr_paths;
}

/* An upgrade replaces either the file, or a link on the way to the file. */
bool binder__choose_path(struct binder *binder, const char *path)
{
	char real[PATH_MAX];

	return add_path(binder, path, strlen(path)) &&
	       (!realpath(path, real) || add_path(binder, real, strlen(real)));
}

static struct exe *add_exe(struct binder *binder, const struct module *module)
{
	struct layout *layout = layout__new(binder->requests->schema, 0, module->path);
	struct exe *exe = layout ? zalloc(sizeof(*exe)) : NULL;

	if (!exe) {
		layout__delete(layout);
		return NULL;
	}

	exe->file = module->file;
	exe->path = layout->program;
	exe->plan.layout = layout;
	list_add_tail(&exe->list, &binder->exes);
	module->file->owner = exe;
	return exe;
}

struct exe *binder__exe(struct binder *binder, struct program *program, bool choose)
{
	struct module *module = program->modules[0];
	struct exe *exe = module->file->owner;
	u64 done = exe ? binder__requests_for(binder, exe->chosen) : 0;

	exe = exe ?: add_exe(binder, module);
	if (!exe)
		return NULL;

	if (choose && has_our_root(program)) {
		const char *suffix = strstr(module->path, DELETED_SUFFIX);

		add_path(binder, module->path, strlen(module->path) - strlen(suffix ?: ""));
	}

	exe->chosen = exe->chosen || choose || is_at_chosen_path(binder, program);
	examine(binder, exe, module, binder__requests_for(binder, exe->chosen) & ~done);
	return exe;
}
