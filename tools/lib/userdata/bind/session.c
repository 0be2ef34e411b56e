// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * A session takes expressions as text, and sees to it that the samples of some processes have
 * their values. This file has its public functions, and this comment is the map of the folder.
 *
 * An expression that names no symbol, such as "+8(%sp)", means the same in each program, and
 * becomes a field of the attr. Any other expression is a request (request.c). A variable is at
 * another place in each program, so a request is planned for each program anew. The nodes of
 * a plan are bound in the kernel under an id, and the schema gets a layout with that id before
 * any sample can have it. All events of a session share one set of such bindings.
 *
 * Opening a session names the values (naming.c), tries the requests on the programs that can
 * be got at (check.c, trial.c), and tries the kernel (access.c). Nothing is bound yet.
 *
 * Starting it binds at two levels. What the file of an executable can tell, such as where its
 * own variables are, is bound to the file, and holds from each exec on (binder.c). What only a
 * process can tell, such as where its libraries are, is bound to the process (process.c). A
 * thread hears of new processes and libraries, and decides when to update which process
 * (watcher.c). A new process therefore lacks some values for about 10 ms. The kernel drops a
 * process's binding at an exec, so a late update means missing values, and never wrong ones.
 *
 * A command can be spared even that delay: a second thread traces it, and has it updated before
 * it gets to main() (hold.c). The same tracer serves for a trial run (tracer.c, calls.c).
 *
 * A failure in one program stops nothing. The caller is told of it, and it is noted in the
 * schema. The requests are judged at the end of the opening and in the report (diagnosis.c).
 *
 * A session can run for days. The watcher leaves large executables to other threads
 * (examiner.c), polls processes ever more seldom (poll.c), and lets go of the programs that
 * have stopped running (expiry.c).
 *
 * The binder is used by one thread at a time. While a watcher exists, its lock ensures that.
 */
#include <stdio.h>
#include <sys/ioctl.h>

#include "bind/access.h"
#include "bind/check.h"
#include "bind/hold.h"
#include "bind/naming.h"
#include "bind/session.h"
#include "bind/task.h"

static int invalid(struct userdata_error *error, const char *why)
{
	return error__set(error, USERDATA_ERR_INVALID, -1, "%s", why);
}

static int check_opts(struct userdata_session_opts *opts, struct userdata_error *error)
{
	/* An empty array is as good as none. */
	opts->pids = opts->pids && *opts->pids ? opts->pids : NULL;
	opts->command = opts->command && *opts->command ? opts->command : NULL;
	opts->exes = opts->exes && *opts->exes ? opts->exes : NULL;
	opts->whole_machine |= opts->exes && !opts->pids && !opts->command;

	if (!opts->exprs || !*opts->exprs)
		return invalid(error, "there is no expression to sample");
	if (!opts->pids && !opts->command && !opts->whole_machine)
		return invalid(error, "there is no process to sample");
	if (opts->pids && (opts->command || opts->whole_machine))
		return invalid(error, "pids rule out a command and the whole machine");
	return 0;
}

static int find_family(struct userdata_session *session, struct userdata_error *error)
{
	for (const pid_t *pid = session->opts.pids; pid && *pid; pid++) {
		if (*pid < 0)
			return invalid(error, "a process id is negative");
		if (pids__add(&session->family, pid__process(*pid)))
			return error__no_memory(error);
	}

	session->nr_named = session->family.nr;
	if (session->nr_named && session->opts.descendants &&
	    pids__add_descendants(&session->family))
		return error__set(error, USERDATA_ERR_SYSTEM, -1,
				  "cannot list the processes in /proc");
	return 0;
}

static bool names_symbols(const struct requests *requests)
{
	for (unsigned int i = 0; i < requests->nr; i++) {
		if (!request__is_for_keys(&requests->all[i]))
			return true;
	}
	return false;
}

/* A pointer has the size that it has in the first chosen program, if there is one. */
static unsigned int word_size(const struct binder *binder)
{
	const struct exe *exe;

	list_for_each_entry(exe, &binder->exes, list) {
		if (exe->chosen)
			return exe->file->word;
	}
	return sizeof(long);
}

static int make_fields(struct userdata_session *session, struct userdata_error *error)
{
	const struct requests *requests = &session->requests;
	struct userdata_schema *schema = requests->schema;
	struct fields *fields = &session->fields;
	struct program program;
	char text[512];

	program__init(&program, NULL);
	program.word = word_size(&session->binder);

	for (u32 i = 0; i < schema->nr_values; i++) {
		const struct expression *expr = requests->in_attr[i];
		struct location *location = &schema->values[i];

		if (!expr)
			continue;

		if (fields__add(fields, &program, expr, location)) {
			*error = program.error;
			error->expr = expr - requests->exprs;
			error->pos = error->pos < 0 ? expr->root_pos : error->pos;
			return error->kind;
		}

		if (location->source == SOURCE_REG)
			snprintf(text, sizeof(text), "register %u", location->index);
		else
			userdata_field__text(&fields->all[location->index], text, sizeof(text));
		log__print(USERDATA_LOG_DEBUG, "%s = %s", schema->declarations[i].name, text);
	}

	fields__finish(fields, schema);
	if (fields->nr == PERF_USER_DATA_MAX_FIELDS && names_symbols(requests))
		return error__set(error, USERDATA_ERR_TOO_BIG, -1,
				  "too many fields: variables and presets together take one of the 4");
	return 0;
}

static bool is_on_cpus(const struct userdata_session *session)
{
	return session->opts.whole_machine && !session->opts.by_task;
}

/* One process that cannot be read is no reason to give up on the others. */
static int check_bound_access(struct userdata_session *session, struct userdata_error *error)
{
	const struct perf_user_data_field chain[PERF_USER_DATA_MAX_FIELDS] = {
		{ .base = PERF_USER_DATA_BASE_EXE, .size = 1 },
	};
	const pid_t *pids = session->family.pids;

	if (!session->binder.needs_ptrace || session->opts.whole_machine)
		return 0;

	for (unsigned int i = 1; i < session->nr_named; i++) {
		if (access__may_sample(chain, pids[i]))
			return 0;
	}
	return access__check(chain, session->nr_named ? pids[0] : 0, error);
}

static int check_access(struct userdata_session *session, struct userdata_error *error)
{
	const struct fields *fields = &session->fields;
	int err;

	/* Registers alone are PERF_SAMPLE_REGS_USER, which any kernel has. */
	if (!fields->nr && !session->requests.nr)
		return 0;

	err = access__check_kernel(error);
	if (!err && fields->nr && !session->nr_named)
		err = access__check(fields->all, is_on_cpus(session) ? -1 : 0, error);

	for (unsigned int i = 0; !err && fields->nr && i < session->nr_named; i++)
		err = access__check(fields->all, session->family.pids[i], error);

	return err ?: check_bound_access(session, error);
}

static int open_set(struct userdata_session *session, struct userdata_error *error)
{
	struct fields *fields = &session->fields;
	int set;

	/* With all fields taken, the only possible request is for keys, which can be left out. */
	if (!session->requests.nr || fields->nr == PERF_USER_DATA_MAX_FIELDS)
		return 0;

	set = access__open_set(is_on_cpus(session), error);
	if (set < 0)
		return set;

	fields->all[fields->nr].base = PERF_USER_DATA_BASE_BOUND;
	fields->all[fields->nr].offset = set;
	session->binder.set = set;
	return 0;
}

/* This comes last, since a process that has ended meanwhile could fail the caller's events. */
static void drop_unreadable_descendants(struct userdata_session *session)
{
	struct pids *family = &session->family;
	unsigned int kept = session->nr_named;

	for (unsigned int i = kept; i < family->nr; i++) {
		if (access__may_sample(session->fields.all, family->pids[i]))
			family->pids[kept++] = family->pids[i];
	}
	family->nr = kept;
}

/* Each failure here is passed to the caller's function too. */
static int prepare(struct userdata_session *session, struct userdata_error *error)
{
	struct userdata_session_opts *opts = &session->opts;
	struct binder *binder = &session->binder;
	int err;

	err = check_opts(opts, error) ?: find_family(session, error) ?:
	      requests__init(&session->requests, opts, error) ?:
	      binder__init(binder, &session->requests, opts, error);
	if (!err && names_symbols(&session->requests))
		err = check__programs(binder, opts, &session->family, session->nr_named, error);

	/* The diagnosis passes on its failures itself, since there can be several. */
	if (!err && diagnosis__judge(&binder->diagnosis, error))
		return error->kind;

	err = err ?: make_fields(session, error) ?: check_access(session, error) ?:
	      open_set(session, error);
	if (err) {
		problem__tell(opts, error, NULL, true);
		return err;
	}

	drop_unreadable_descendants(session);
	diagnosis__tell_limit(&binder->diagnosis);
	session->has_command = opts->command;
	opts->exprs = NULL;
	opts->pids = NULL;
	opts->command = NULL;
	opts->exes = NULL;
	opts->debug_dir = NULL;
	return 0;
}

int userdata_session__open(struct userdata_session **session,
			   const struct userdata_session_opts *opts, struct userdata_error *error)
{
	struct userdata_session_opts copy;
	int err;

	*session = NULL;
	if (!copy_sized(&copy, sizeof(copy), opts, sizeof(copy)) || copy.unused)
		return invalid(error, "the options have a wrong sz, or members of a later version");

	*session = zalloc(sizeof(**session));
	if (!*session) {
		error__no_memory(error);
		problem__tell(&copy, error, NULL, true);
		return error->kind;
	}

	(*session)->opts = copy;
	err = prepare(*session, error);
	if (err) {
		userdata_session__close(*session);
		*session = NULL;
	}
	return err;
}

void userdata_session__close(struct userdata_session *session)
{
	if (!session)
		return;

	userdata_session__stop(session);
	binder__exit(&session->binder);
	requests__exit(&session->requests);
	pids__exit(&session->family);
	free(session);
}

void userdata_session__fill_attr(const struct userdata_session *session,
				 struct perf_event_attr *attr)
{
	const struct fields *fields = &session->fields;
	u32 size = offsetof(struct perf_event_attr, sample_user_data) + sizeof(fields->all);

	if (fields->all[0].base) {
		memcpy(attr->sample_user_data, fields->all, sizeof(fields->all));
		attr->size = max(attr->size, size);
		attr->sample_type |= PERF_SAMPLE_USER_DATA;
	}

	if (fields->regs) {
		attr->sample_regs_user |= fields->regs;
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
	}
}

struct userdata_schema *userdata_session__schema(const struct userdata_session *session)
{
	return session->requests.schema;
}

const pid_t *userdata_session__pids(const struct userdata_session *session, size_t *nr)
{
	*nr = session->opts.whole_machine ? 0 : session->family.nr;
	return session->family.pids;
}

/* A command need not be held if the files of the programs are enough. */
static bool needs_holding(const struct userdata_session *session)
{
	const struct binder *binder = &session->binder;
	const struct exe *exe;

	list_for_each_entry(exe, &binder->exes, list) {
		if (exe->chosen && (exe->undecided || exe->by_process || exe->file->is_linker))
			return true;
	}

	for (unsigned int i = 0; !session->opts.whole_machine && i < session->requests.nr; i++) {
		if (binder->diagnosis.findings[i].state < REQUEST_IN_FILE)
			return true;
	}
	return false;
}

static int start_binding(struct userdata_session *session, pid_t child,
			 struct userdata_error *error)
{
	const struct userdata_session_opts *opts = &session->opts;
	struct binder *binder = &session->binder;
	enum reach reach = opts->whole_machine ? REACH_ITSELF :
			   binder->only_chosen ? REACH_PROGRAM : REACH_FAMILY;
	bool hold;

	diagnosis__go_live(&binder->diagnosis);
	binder->files.now = clock__now();
	for (unsigned int i = 0; i < binder->nr_paths; i++)
		binder__see_file(binder, binder->paths[i], binder->paths[i]);

	/* From the next statement on, the binder belongs to the watcher. */
	hold = child && opts->hold && !opts->delayed && needs_holding(session);
	session->watcher = watcher__start(binder, opts->whole_machine ? NULL : &session->family);
	if (!session->watcher)
		return error__set(error, USERDATA_ERR_SYSTEM, -1,
				  "cannot start the thread that watches processes: %m");

	if (hold)
		session->hold = hold__start(session->watcher, child, reach, opts);
	return 0;
}

int userdata_session__start(struct userdata_session *session, pid_t child,
			    struct userdata_error *error)
{
	if (session->started)
		return invalid(error, "the session has been started already");
	if (session->has_command ? child <= 0 : child != 0)
		return invalid(error, "a session takes a child if, and only if, it has a command");
	if (child && pids__add(&session->family, child))
		return error__no_memory(error);
	if (session->binder.set >= 0 && start_binding(session, child, error))
		return error->kind;

	session->started = true;
	return 0;
}

/* The ioctl also waits for the samples that have found a binding before it was removed. */
void userdata_session__prepare_switch(struct userdata_session *session)
{
	if (!session->watcher)
		return;

	watcher__prepare_switch(session->watcher);
	ioctl(session->binder.set, PERF_EVENT_IOC_FORGET_USER_DATA);
}

void userdata_session__finish_switch(struct userdata_session *session)
{
	if (session->watcher)
		watcher__finish_switch(session->watcher);
}

void userdata_session__stop(struct userdata_session *session)
{
	hold__stop(session->hold);
	watcher__stop(session->watcher);
	session->hold = NULL;
	session->watcher = NULL;
}

int userdata_session__report(struct userdata_session *session, struct userdata_error *error)
{
	userdata_session__stop(session);
	return session->started ? diagnosis__report(&session->binder.diagnosis, error) : 0;
}
