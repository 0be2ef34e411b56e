// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Profile a running process by any expression, and print the share of each value:
 *
 *	cc profile.c -o profile $(pkg-config --cflags --libs libuserdata)
 *	./profile 1234 5 python			# by Python function
 *	./profile 1234 5 'current->tenant'	# by a member of a thread-local
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <userdata.h>

/* Values whose texts differ only after the first 200 bytes share a row. */
struct row {
	char		text[256];
	unsigned long	count;
};

struct profile {
	struct row	*rows;
	size_t		nr_rows;
	unsigned long	nr_samples;
};

/* A preset can give several values, as "python" gives a function and its file. */
static void add_value(const struct userdata_value *value, void *arg)
{
	char text[USERDATA_TEXT_SIZE];
	struct row *row = arg;
	size_t len = strlen(row->text);

	userdata_value__text(value, USERDATA_QUOTE_IF_UNCLEAR, "", text);
	snprintf(row->text + len, sizeof(row->text) - len, " %.200s", text);
}

static void add_sample(struct userdata_reader *reader, const struct userdata_sample_info *info,
		       void *arg)
{
	struct profile *profile = arg;
	struct row row = { .count = 0 };
	size_t i = 0;

	userdata_reader__walk(reader, add_value, &row);
	while (i < profile->nr_rows && strcmp(profile->rows[i].text, row.text))
		i++;

	if (i == profile->nr_rows) {
		profile->rows = realloc(profile->rows, ++profile->nr_rows * sizeof(row));
		if (!profile->rows)
			abort();
		profile->rows[i] = row;
	}
	profile->rows[i].count++;
	profile->nr_samples++;
}

static int most_first(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return (a->count < b->count) - (a->count > b->count);
}

/* A message can have names from the profiled program, so it is escaped for the terminal. */
static void complain(const struct userdata_error *error)
{
	char text[USERDATA_ESCAPED_SIZE(sizeof(error->msg))];

	userdata_escape_name(text, error->msg, strcspn(error->msg, "\n"));
	fprintf(stderr, "profile: %s\n", text);
}

static void warn(const struct userdata_problem *problem, void *arg)
{
	if (!problem->is_fatal)
		complain(problem->error);
}

int main(int argc, char **argv)
{
	const pid_t pids[] = { argc == 4 ? atoi(argv[1]) : 0, 0 };
	const char * const exprs[] = { argc == 4 ? argv[3] : NULL, NULL };
	const struct userdata_session_opts opts = {
		.sz = sizeof(opts), .exprs = exprs, .pids = pids, .on_problem = warn,
	};
	const struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK,
		.freq = 1, .sample_freq = 499, .exclude_kernel = 1,
	};
	struct userdata_sampler *sampler = NULL;
	struct userdata_session *session;
	struct profile profile = { NULL };
	struct userdata_error error;
	int err;

	if (pids[0] <= 0 || atoi(argv[2]) <= 0) {
		fprintf(stderr, "usage: profile PID SECONDS EXPRESSION\n");
		return 2;
	}

	err = userdata_session__open(&session, &opts, &error);
	if (!err)
		err = userdata_session__start(session, 0, &error);
	if (!err)
		err = userdata_sampler__open(&sampler, session, &attr, &error);
	if (!err) {
		userdata_sampler__read(sampler, atoi(argv[2]) * 1000U, add_sample, &profile);
		printf("%lu samples, %llu lost\n", profile.nr_samples,
		       (unsigned long long)userdata_sampler__lost(sampler));
		err = userdata_session__report(session, &error);
	}
	if (err)
		complain(&error);

	if (profile.rows)
		qsort(profile.rows, profile.nr_rows, sizeof(*profile.rows), most_first);
	for (struct row *row = profile.rows; row < profile.rows + profile.nr_rows; row++)
		printf("%5.1f%%%s\n", 100.0 * row->count / profile.nr_samples, row->text);

	free(profile.rows);
	userdata_sampler__close(sampler);
	userdata_session__close(session);
	return err ? 1 : 0;
}
