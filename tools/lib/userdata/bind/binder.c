// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Binding executables. Each is examined once, and each copy of it is bound to whatever the file
 * alone can tell. That binding then holds from each exec on, with no help from the library.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <linux/bits.h>

#include "bind/binder.h"
#include "resolve/find.h"
#include "resolve/pids.h"
#include "runtimes/runtime.h"

#define DELETED_SUFFIX	" (deleted)"

/* With chosen programs, "auto" is for those alone, unless they are chosen for a variable. */
static void choose_reach(struct binder *binder, bool has_exes)
{
	const struct requests *requests = binder->requests;
	bool has_variable = false;

	for (unsigned int i = 0; i < requests->nr; i++) {
		if (!requests->all[i].runtime && !request__is_for_keys(&requests->all[i]))
			has_variable = true;
	}

	binder->only_chosen = has_exes && !(has_variable && requests->has_auto);
	for (unsigned int i = 0; i < requests->nr; i++) {
		const struct request *request = &requests->all[i];
		bool is_auto = request->runtime && !request->runtime->everywhere;

		if (request__is_for_keys(request) || (request->runtime && !has_exes) ||
		    (is_auto && !binder->only_chosen))
			binder->for_all |= BIT_ULL(i);
	}
}

int binder__init(struct binder *binder, const struct requests *requests,
		 const struct userdata_session_opts *opts, struct userdata_error *error)
{
	binder->requests = requests;
	choose_reach(binder, opts->exes);
	binder->set = -1;
	binder->files.demangle = opts->demangle;
	binder->files.debug_dir = opts->debug_dir ? strdup(opts->debug_dir) : NULL;
	INIT_LIST_HEAD(&binder->exes);
	INIT_LIST_HEAD(&binder->copies);
	diagnosis__init(&binder->diagnosis, requests, opts, binder->only_chosen);

	if (elf_files__init(&binder->files) || (opts->debug_dir && !binder->files.debug_dir))
		return error__no_memory(error);
	return 0;
}

void binder__drop_exe(struct exe *exe)
{
	exe->file->owner = NULL;
	list_del(&exe->list);
	layout__delete(exe->plan.layout);
	free(exe);
}

/* Events that are open keep their bindings. */
void binder__exit(struct binder *binder)
{
	struct exe_copy *copy, *next_copy;
	struct exe *exe, *next;

	if (!binder->requests)
		return;

	list_for_each_entry_safe(copy, next_copy, &binder->copies, list)
		free(copy);
	list_for_each_entry_safe(exe, next, &binder->exes, list)
		binder__drop_exe(exe);

	while (binder->nr_paths)
		free(binder->paths[--binder->nr_paths]);
	free(binder->paths);

	if (binder->set >= 0)
		close(binder->set);
	free((char *)binder->files.debug_dir);
	elf_files__exit(&binder->files);
}

u64 binder__requests_for(const struct binder *binder, bool chosen)
{
	return chosen && binder->requests->nr ? GENMASK_ULL(binder->requests->nr - 1, 0) :
						binder->for_all;
}

void binder__refuse(struct binder *binder, struct exe *exe, enum userdata_error_kind kind,
		    const char *why)
{
	if (!exe->problem)
		exe->problem = diagnosis__add_problem(&binder->diagnosis, exe->path, kind, why);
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

		/* What is read from a process that has gone, or from its files, means nothing. */
		if (is_refusal(err) && program__has_gone(program))
			err = program__cannot_read(program, ESRCH);
		if (is_refusal(err) && !program->linking)
			binder__refuse(binder, exe, err, program->error.msg);
		diagnosis__add(&binder->diagnosis, i, program, err);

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

struct layout *binder__publish(struct binder *binder, struct exe *exe, const struct layout *draft,
			       enum sharing sharing)
{
	struct userdata_schema *schema = binder->requests->schema;
	struct layout *layout;

	schema__for_each_layout(schema, known) {
		if (sharing == FOR_ONE_PROCESS)
			break;
		if (!known->is_shared || (sharing == FOR_A_FILE && known->has_file) ||
		    strcmp(known->program, draft->program) || !layout__extends(draft, known))
			continue;

		known->is_unused = false;
		return known;
	}

	layout = layout__clone(draft, 0);
	if (!layout || schema__add_new_layout(schema, layout)) {
		binder__refuse(binder, exe, USERDATA_ERR_TOO_BIG,
			       "the recording has no room for more layouts");
		return NULL;
	}

	layout->is_shared = sharing != FOR_ONE_PROCESS;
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

	if (ioctl(binder->set, PERF_EVENT_IOC_BIND_USER_DATA, &bind))
		return errno;

	if (layout)
		plan__debug(plan, binder->requests->schema, layout);
	return 0;
}

/* The binding that @copy had, if any, is to be replaced by one with @layout, or by none. */
static void set_layout(struct binder *binder, struct exe_copy *copy, struct layout *layout)
{
	if (copy->layout && copy->layout != layout) {
		ioctl(binder->set, PERF_EVENT_IOC_UNBIND_USER_DATA,
		      (unsigned long)copy->layout->id);
		copy->layout->has_file = false;
	}

	copy->layout = layout;
	if (layout)
		layout->has_file = true;
}

void binder__drop_copy(struct binder *binder, struct exe_copy *copy)
{
	set_layout(binder, copy, NULL);
	list_del(&copy->list);
	free(copy);
}

static bool is_unchanged(int fd, const struct inode_id *inode)
{
	struct inode_id now;

	return !inode_id__of_fd(&now, fd) && inode_id__same_file(&now, inode);
}

/*
 * The kernel drops a binding with its file system, and another file can then have the same
 * numbers. Only the mount or the time shows that, so a change of either calls for a new binding.
 */
void binder__bind_copy(struct binder *binder, struct exe_copy *copy, const struct module *module)
{
	struct layout *layout = copy->layout;
	struct exe *exe = copy->exe;
	int fd;

	if (binder->set < 0 || layout__is_empty(exe->plan.layout) ||
	    (copy->changes == exe->changes && inode_id__equal(&copy->inode, &module->inode)))
		return;

	fd = open(module->source, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return;

	/* The kernel notices a later write to the file, but not one since the file was read. */
	if (is_unchanged(fd, &module->inode)) {
		if (!layout || copy->changes != exe->changes)
			layout = binder__publish(binder, exe, exe->plan.layout, FOR_A_FILE);

		if (layout &&
		    binder__bind(binder, PERF_USER_DATA_TARGET_EXE, fd, &exe->plan, layout))
			layout = NULL;

		set_layout(binder, copy, layout);
		if (!is_unchanged(fd, &module->inode))
			set_layout(binder, copy, NULL);

		exe->by_process |= !layout;
		copy->inode = module->inode;
		copy->changes = exe->changes;
	}
	close(fd);
}

/* Plan the requests in @mask for the file of @exe alone, which is open as @module. */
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
	exe->changes++;
	program__exit(&program);
}

static bool has_our_root(const struct program *program)
{
	char root[64];

	snprintf(root, sizeof(root), "/proc/%d/root", program->pid);
	return program->pid && same_file(root, "/");
}

struct exe_copy *binder__find_copy(struct binder *binder, const struct inode_id *inode)
{
	struct exe_copy *copy;

	list_for_each_entry(copy, &binder->copies, list) {
		if (copy->inode.ino == inode->ino && copy->inode.dev == inode->dev)
			return copy;
	}
	return NULL;
}

bool binder__is_chosen(struct binder *binder, const struct program *program)
{
	const struct module *module = program->modules[0];
	const struct exe_copy *copy = binder__find_copy(binder, &module->inode);
	const struct exe *exe = module->file->owner;
	struct inode_id id;

	/* A file without a build id counts as new once it has been deleted. */
	if ((exe && exe->chosen) ||
	    (copy && copy->exe->chosen && inode_id__same_file(&copy->inode, &module->inode)))
		return true;

	/* Is it at a chosen path now, or was it there until it was upgraded? */
	for (unsigned int i = 0; i < binder->nr_paths; i++) {
		const char *path = binder->paths[i];

		if (!inode_id__of_path(&id, path) && inode_id__same_file(&id, &module->inode))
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

void binder__keep(struct binder *binder, struct exe_copy *copy)
{
	if (copy) {
		copy->used = binder->files.now;
		copy->exe->used = binder->files.now;
	}
}

static struct exe_copy *get_copy(struct binder *binder, struct exe *exe,
				 const struct inode_id *inode)
{
	struct exe_copy *copy = binder__find_copy(binder, inode);

	if (!copy) {
		copy = zalloc(sizeof(*copy));
		if (!copy)
			return NULL;
		list_add(&copy->list, &binder->copies);
	}

	/* Only a file that merely counts as new keeps its binding until there is another. */
	if (copy->exe != exe) {
		if (!inode_id__same_file(&copy->inode, inode) || layout__is_empty(exe->plan.layout))
			set_layout(binder, copy, NULL);
		copy->exe = exe;
		copy->inode = *inode;
		copy->changes = 0;
	}

	binder__keep(binder, copy);
	return copy;
}

struct exe_copy *binder__see(struct binder *binder, struct program *program, bool choose)
{
	struct module *module = program->modules[0];
	struct exe *exe = module->file->owner;
	bool chosen = choose || binder__is_chosen(binder, program);
	u64 mask = binder__requests_for(binder, chosen);
	struct exe_copy *copy;

	if (exe)
		mask &= ~binder__requests_for(binder, exe->chosen);

	/* A file that cannot be opened would seem to have nothing, for all of its copies. */
	if (mask && !module__elf(module)) {
		program__fail(program, USERDATA_ERR_NOT_READY, "cannot open %s", module->path);
		return NULL;
	}

	if (choose && has_our_root(program)) {
		const char *suffix = strstr(module->path, DELETED_SUFFIX);

		add_path(binder, module->path, strlen(module->path) - strlen(suffix ?: ""));
	}

	exe = exe ?: add_exe(binder, module);
	if (exe) {
		exe->chosen = chosen;
		exe->named |= choose;
		examine(binder, exe, module, mask);
	}

	copy = exe ? get_copy(binder, exe, &module->inode) : NULL;
	if (copy)
		binder__bind_copy(binder, copy, module);
	else
		error__no_memory(&program->error);
	return copy;
}

struct exe_copy *binder__see_file(struct binder *binder, const char *path, const char *source)
{
	struct exe_copy *copy = NULL;
	struct program program;

	program__init(&program, &binder->files);
	if (!program__open_file(&program, path, source))
		copy = binder__see(binder, &program, false);
	program__exit(&program);
	return copy;
}
