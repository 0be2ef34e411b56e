// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Telling the user what does not work. A request fails in most programs of a machine, for
 * reasons that nobody needs to hear. So this file keeps the best outcome of each request, and
 * judges by that.
 */
#include <linux/bits.h>

#include "bind/diagnosis.h"

struct program_problem {
	struct list_head		list;
	enum userdata_error_kind	kind;
	const char			*why;
	char				program[];
};

void diagnosis__init(struct diagnosis *diagnosis, const struct requests *requests,
		     const struct userdata_session_opts *opts)
{
	diagnosis->requests = requests;
	diagnosis->opts = opts;
	INIT_LIST_HEAD(&diagnosis->problems);

	/* A machine need not have each runtime all the time. */
	for (unsigned int i = 0; i < requests->nr; i++) {
		if (request__is_written(&requests->all[i]) &&
		    !(requests->all[i].runtime && opts->whole_machine && !opts->exes))
			diagnosis->required |= BIT_ULL(i);
	}
}

void diagnosis__exit(struct diagnosis *diagnosis)
{
	struct program_problem *problem, *next;

	list_for_each_entry_safe(problem, next, &diagnosis->problems, list)
		free(problem);
}

void diagnosis__add_problem(struct diagnosis *diagnosis, const char *program,
			    enum userdata_error_kind kind, const char *why)
{
	/* Further lines are advice on the options. But a path can have a newline too. */
	size_t why_len = strchr(program, '\n') ? strlen(why) : strcspn(why, "\n");
	size_t program_size = strlen(program) + 1;
	struct program_problem *problem;

	list_for_each_entry(problem, &diagnosis->problems, list) {
		if (!strcmp(problem->program, program))
			return;
	}

	problem = zalloc(sizeof(*problem) + program_size + why_len + 1);
	if (!problem)
		return;

	problem->kind = kind;
	memcpy(problem->program, program, program_size);
	problem->why = memcpy(problem->program + program_size, why, why_len);
	list_add_tail(&problem->list, &diagnosis->problems);
}

/* "It cannot be read there" says more than "it is not there", and that more than the rest. */
static int weight(int kind)
{
	return is_refusal(kind) ? 3 : kind == USERDATA_ERR_ABSENT ? 2 : !!kind;
}

void diagnosis__add_failure(struct diagnosis *diagnosis, unsigned int index,
			    const struct userdata_error *error)
{
	const struct expression *expr = diagnosis->requests->all[index].expr;
	struct userdata_error *kept = &diagnosis->findings[index].error;

	if (weight(error->kind) <= weight(kept->kind))
		return;

	*kept = *error;
	kept->expr = expr - diagnosis->requests->exprs;
	if (kept->pos < 0)
		kept->pos = expr->root_pos;
}

void diagnosis__add(struct diagnosis *diagnosis, unsigned int index, const char *path,
		    const struct program *program, int err)
{
	struct finding *finding = &diagnosis->findings[index];
	enum request_state state = REQUEST_UNSEEN;

	if (!err) {
		state = program->pid ? REQUEST_IN_PROCESS : REQUEST_IN_FILE;
	} else if (err == USERDATA_ERR_NOT_READY && !program->linking) {
		state = REQUEST_NOT_READY;
	} else if (is_refusal(err) && !program->linking) {
		if (program->pid && finding->state == REQUEST_IN_FILE)
			state = REQUEST_RULED_OUT;
		diagnosis__add_problem(diagnosis, path, err, program->error.msg);
	}
	finding->state = max(finding->state, state);

	if (err) {
		diagnosis__add_failure(diagnosis, index, &program->error);
	} else if (program->note.msg[0] && !finding->noted) {
		log__print(USERDATA_LOG_WARNING, "%s", program->note.msg);
		finding->noted = true;
	}
}

u64 diagnosis__in_doubt(const struct diagnosis *diagnosis)
{
	u64 unseen = 0;

	for (unsigned int i = 0; i < diagnosis->requests->nr; i++) {
		if (diagnosis->findings[i].state == REQUEST_UNSEEN)
			unseen |= BIT_ULL(i);
	}
	return unseen & diagnosis->required;
}

void problem__tell(const struct userdata_session_opts *opts, const struct userdata_error *error,
		   const char *program, bool is_fatal)
{
	const struct userdata_problem problem = { error, program, is_fatal };

	if (opts->on_problem)
		opts->on_problem(&problem, opts->arg);
}

/* @err is the first failure so far, or 0. Returns the first failure. */
static int tell_fatal(const struct diagnosis *diagnosis, const struct finding *finding, int err,
		      struct userdata_error *error)
{
	problem__tell(diagnosis->opts, &finding->error, NULL, true);
	if (!err)
		*error = finding->error;
	return error->kind;
}

int diagnosis__judge(const struct diagnosis *diagnosis, struct userdata_error *error)
{
	int err = 0;

	for (unsigned int i = 0; i < diagnosis->requests->nr; i++) {
		const struct finding *finding = &diagnosis->findings[i];
		bool absent = finding->error.kind == USERDATA_ERR_ABSENT;
		const char *msg = finding->error.msg;
		int len = strcspn(msg, "\n");

		if (!(diagnosis->required & BIT_ULL(i)) ||
		    (finding->state != REQUEST_UNSEEN && finding->state != REQUEST_RULED_OUT))
			continue;

		/* A warning keeps the advice, since the name may well be mistyped. */
		if (!finding->may_come &&
		    (absent ? !diagnosis->opts->delayed : is_refusal(finding->error.kind)))
			err = tell_fatal(diagnosis, finding, err, error);
		else if (absent && !diagnosis->requests->all[i].runtime)
			log__print(USERDATA_LOG_WARNING,
				   "%.*s; waiting for a library that has it.%s",
				   len, msg, msg + len);
	}
	return err;
}

void diagnosis__tell_limit(struct diagnosis *diagnosis)
{
	if (diagnosis->limit && !diagnosis->told_limit)
		log__print(USERDATA_LOG_INFO, "%s", diagnosis->limit);
	diagnosis->told_limit = diagnosis->limit;
}

int diagnosis__report(struct diagnosis *diagnosis, struct userdata_error *error)
{
	const struct program_problem *problem;
	bool any = false, automatic = false;
	struct userdata_error warning;
	int err = 0;

	diagnosis__tell_limit(diagnosis);
	list_for_each_entry(problem, &diagnosis->problems, list) {
		error__set(&warning, problem->kind, -1, "%s", problem->why);
		problem__tell(diagnosis->opts, &warning, problem->program, false);
	}

	for (unsigned int i = 0; i < diagnosis->requests->nr; i++) {
		const struct request *request = &diagnosis->requests->all[i];
		const struct finding *finding = &diagnosis->findings[i];

		automatic |= request->expr->is_implied;
		any |= finding->state >= REQUEST_IN_FILE;
		if (finding->state >= REQUEST_IN_FILE || !request__is_written(request))
			continue;

		if ((diagnosis__in_doubt(diagnosis) & BIT_ULL(i)) && finding->error.kind) {
			err = tell_fatal(diagnosis, finding, err, error);
			continue;
		}

		error__set(&warning, USERDATA_ERR_ABSENT, -1, "no process had a value for '%s'.",
			   request->expr->text);
		warning.expr = request->expr - diagnosis->requests->exprs;
		problem__tell(diagnosis->opts, &warning, NULL, false);
	}

	if (automatic && !any) {
		error__set(&warning, USERDATA_ERR_ABSENT, -1,
			   "no process was of a runtime that 'auto' knows.");
		problem__tell(diagnosis->opts, &warning, NULL, false);
	}
	return err;
}
