// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Telling the user what does not work. A request fails in most programs of a machine, for
 * reasons that nobody needs to hear. So this file keeps the best outcome of each request, and
 * judges by that.
 */
#include <linux/bits.h>

#include "bind/diagnosis.h"

void diagnosis__init(struct diagnosis *diagnosis, const struct requests *requests,
		     const struct userdata_session_opts *opts, bool only_chosen)
{
	diagnosis->requests = requests;
	diagnosis->opts = opts;

	/* A machine need not have each runtime all the time. */
	for (unsigned int i = 0; i < requests->nr; i++) {
		if (request__is_written(&requests->all[i]) &&
		    !(requests->all[i].runtime && opts->whole_machine && !only_chosen))
			diagnosis->required |= BIT_ULL(i);
	}
}

/* Two containers can have other programs at one path, but a reason can also name a process. */
static bool is_news(struct diagnosis *diagnosis, const char *program, int kind, const char *why)
{
	u64 hash = hash_bytes(program, strlen(program)) + kind;

	if (kind == USERDATA_ERR_REFUSED)
		hash ^= hash_bytes(why, strlen(why));

	for (u64 i = 0; i < min_t(u64, diagnosis->nr_told, MAX_TOLD); i++) {
		if (diagnosis->told[i] == hash)
			return false;
	}

	diagnosis->told[diagnosis->nr_told++ % MAX_TOLD] = hash;
	return true;
}

static void tell_once(struct diagnosis *diagnosis, const char *program, int kind, const char *why)
{
	struct userdata_error warning;

	if (diagnosis->is_live && is_news(diagnosis, program, kind, why)) {
		error__set(&warning, kind, -1, "%s", why);
		problem__tell(diagnosis->opts, &warning, program, false);
	}
}

static struct layout *add_to_schema(struct userdata_schema *schema, const char *program, int kind,
				    const char *why)
{
	struct layout *layout;

	schema__for_each_layout(schema, known) {
		if (known->problem_kind == kind && !strcmp(known->program, program) &&
		    (kind != USERDATA_ERR_REFUSED || !strcmp(known->problem, why))) {
			known->is_unused = false;
			return known;
		}
	}

	layout = layout__new(schema, 0, program);
	if (layout) {
		layout->problem = strdup(why);
		layout->problem_kind = kind;
	}
	if (!layout || !layout->problem) {
		layout__delete(layout);
		return NULL;
	}
	return schema__add_new_layout(schema, layout) ? NULL : layout;
}

struct layout *diagnosis__add_problem(struct diagnosis *diagnosis, const char *program,
				      enum userdata_error_kind kind, const char *why)
{
	char line[sizeof(diagnosis->findings->error.msg)];

	/* Further lines are advice on the options. But a path can have a newline too. */
	scnprintf(line, sizeof(line), "%.*s", (int)strcspn(why, strchr(program, '\n') ? "" : "\n"),
		  why);
	tell_once(diagnosis, program, kind, line);
	return add_to_schema(diagnosis->requests->schema, program, kind, line);
}

void diagnosis__go_live(struct diagnosis *diagnosis)
{
	diagnosis->is_live = true;
	schema__for_each_layout(diagnosis->requests->schema, layout) {
		if (layout->problem)
			tell_once(diagnosis, layout->program, layout->problem_kind,
				  layout->problem);
	}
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

void diagnosis__add(struct diagnosis *diagnosis, unsigned int index, const struct program *program,
		    int err)
{
	struct finding *finding = &diagnosis->findings[index];
	enum request_state state = REQUEST_UNSEEN;

	if (!err)
		state = program->pid ? REQUEST_IN_PROCESS : REQUEST_IN_FILE;
	else if (err == USERDATA_ERR_NOT_READY && !program->linking)
		state = REQUEST_NOT_READY;
	else if (is_refusal(err) && !program->linking && program->pid &&
		 finding->state == REQUEST_IN_FILE)
		state = REQUEST_RULED_OUT;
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
	bool any = false, automatic = false;
	struct userdata_error warning;
	int err = 0;

	diagnosis__tell_limit(diagnosis);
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
