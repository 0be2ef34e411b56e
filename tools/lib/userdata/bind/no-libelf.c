// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Without libelf, these functions stand in for the rest of this folder, so that a caller needs
 * no #ifdef. No session can be opened, so those that take a session have nothing to do.
 */
#include "decode/error.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static int unsupported(struct userdata_error *error)
{
	return error__set(error, USERDATA_ERR_UNSUPPORTED, -1,
			  "libuserdata was built without libelf, so it can only read samples");
}

int userdata_check_syntax(const char *expr, struct userdata_error *error)
{
	return unsupported(error);
}

int userdata_session__open(struct userdata_session **session,
			   const struct userdata_session_opts *opts, struct userdata_error *error)
{
	struct userdata_session_opts copy;

	*session = NULL;
	unsupported(error);
	if (copy_sized(&copy, sizeof(copy), opts, sizeof(copy)) && copy.on_problem)
		copy.on_problem(&(struct userdata_problem) { error, NULL, true }, copy.arg);
	return error->kind;
}

void userdata_session__close(struct userdata_session *session)
{
}

void userdata_session__fill_attr(const struct userdata_session *session,
				 struct perf_event_attr *attr)
{
}

struct userdata_schema *userdata_session__schema(const struct userdata_session *session)
{
	return NULL;
}

const pid_t *userdata_session__pids(const struct userdata_session *session, size_t *nr)
{
	*nr = 0;
	return NULL;
}

int userdata_session__start(struct userdata_session *session, pid_t child,
			    struct userdata_error *error)
{
	return unsupported(error);
}

void userdata_session__prepare_switch(struct userdata_session *session)
{
}

void userdata_session__finish_switch(struct userdata_session *session)
{
}

void userdata_session__stop(struct userdata_session *session)
{
}

int userdata_session__report(struct userdata_session *session, struct userdata_error *error)
{
	return unsupported(error);
}

int userdata_sampler__open(struct userdata_sampler **sampler,
			   const struct userdata_session *session,
			   const struct perf_event_attr *attr, struct userdata_error *error)
{
	*sampler = NULL;
	return unsupported(error);
}

void userdata_sampler__close(struct userdata_sampler *sampler)
{
}

void userdata_sampler__read(struct userdata_sampler *sampler, unsigned int msecs,
			    userdata_sample_fn fn, void *arg)
{
}

__u64 userdata_sampler__lost(const struct userdata_sampler *sampler)
{
	return 0;
}
