/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_BIND_DIAGNOSIS_H
#define __USERDATA_BIND_DIAGNOSIS_H

#include "bind/request.h"

/* A problem is told of again once this many others have been since. */
#define MAX_TOLD	4096

/**
 * enum request_state - the most that is known of a request; it only ever grows
 * @REQUEST_UNSEEN: no program has had it
 * @REQUEST_NOT_READY: a process has it, but has not got far enough to give it
 * @REQUEST_IN_FILE: the file of an executable has given it
 * @REQUEST_RULED_OUT: after that, a process has refused it, as for an unknown schema of keys
 * @REQUEST_IN_PROCESS: a process has given it
 */
enum request_state {
	REQUEST_UNSEEN,
	REQUEST_NOT_READY,
	REQUEST_IN_FILE,
	REQUEST_RULED_OUT,
	REQUEST_IN_PROCESS,
};

/**
 * struct finding - what has become of one request in all programs so far
 * @state: how far it has come
 * @error: its most telling failure; the kind is 0 if there was none
 * @may_come: a program that lacks it may yet load or start something that has it
 * @noted: the user has been told what there was to say of its name
 */
struct finding {
	enum request_state	state;
	struct userdata_error	error;
	bool			may_come, noted;
};

/**
 * struct diagnosis - what has become of the requests, so that the user can be told
 * @requests: what is asked for
 * @opts: has the function that problems are passed to
 * @required: the mask of the requests without which the profile is pointless
 * @findings: one for each request
 * @is_live: the session has started, so a problem is told of at once
 * @nr_told: how many problems have been told of
 * @told: the hashes of the last of those
 * @limit: a limit that the user should know of, or %NULL
 * @told_limit: that has been logged
 */
struct diagnosis {
	const struct requests			*requests;
	const struct userdata_session_opts	*opts;
	u64					required;
	struct finding				findings[USERDATA_MAX_VALUES];
	bool					is_live;
	u64					nr_told, told[MAX_TOLD];
	const char				*limit;
	bool					told_limit;
};

/* With @only_chosen, presets are looked for only in the chosen programs. */
void diagnosis__init(struct diagnosis *diagnosis, const struct requests *requests,
		     const struct userdata_session_opts *opts, bool only_chosen);

/* Planning request @index in @program has returned @err. */
void diagnosis__add(struct diagnosis *diagnosis, unsigned int index, const struct program *program,
		    int err);
/* Request @index has failed for @error. */
void diagnosis__add_failure(struct diagnosis *diagnosis, unsigned int index,
			    const struct userdata_error *error);
/* The values of @program cannot be had. Returns the layout that says so in the schema, or NULL. */
struct layout *diagnosis__add_problem(struct diagnosis *diagnosis, const char *program,
				      enum userdata_error_kind kind, const char *why);
/* Tell of the problems so far, and from now on of each new one. */
void diagnosis__go_live(struct diagnosis *diagnosis);

/* Returns the mask of the required requests that no program has had. */
u64 diagnosis__in_doubt(const struct diagnosis *diagnosis);

/* Pass @error to the caller's function, if there is one. */
void problem__tell(const struct userdata_session_opts *opts, const struct userdata_error *error,
		   const char *program, bool is_fatal);
/* Before sampling: tell of each required request that cannot work, and fail with the first. */
int diagnosis__judge(const struct diagnosis *diagnosis, struct userdata_error *error);
/* Log the limit, if there is one and that has not been done. */
void diagnosis__tell_limit(struct diagnosis *diagnosis);
/* After sampling: tell of the requests that have given nothing. Fails like diagnosis__judge(). */
int diagnosis__report(struct diagnosis *diagnosis, struct userdata_error *error);

#endif /* __USERDATA_BIND_DIAGNOSIS_H */
