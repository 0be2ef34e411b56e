// SPDX-License-Identifier: GPL-2.0
/*
 * 'perf script OPTIONS report NAME' runs a shell script, which runs 'perf script -s'. Each
 * such shell script treats its arguments in its own way, so the first perf hands OPTIONS to
 * the second in environment variables.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "script-options.h"

/* The arguments of this perf, in the order that they had before they were parsed. */
static const char **arguments;
static int nr_arguments;

static const char *variable(int index)
{
	static char name[32];

	snprintf(name, sizeof(name), "PERF_SCRIPT_OPTION_%d", index);
	return name;
}

int script_options__inherit(int *argc, const char ***argv)
{
	static const char **merged;
	int nr = 0;

	while (getenv(variable(nr)))
		nr++;

	merged = calloc(*argc + nr + 1, sizeof(*merged));
	if (!merged)
		return -ENOMEM;

	merged[0] = (*argv)[0];
	memcpy(merged + 1 + nr, *argv + 1, (*argc - 1) * sizeof(*merged));
	for (int i = 0; i < nr; i++) {
		merged[1 + i] = strdup(getenv(variable(i)) ?: "");
		if (!merged[1 + i] || unsetenv(variable(i)))
			return -ENOMEM;
	}

	*argc += nr;
	*argv = merged;
	nr_arguments = *argc - 1;
	arguments = memdup(merged + 1, *argc * sizeof(*merged));
	return arguments ? 0 : -ENOMEM;
}

int script_options__pass_on(int nr_left)
{
	int nr = nr_arguments - nr_left;

	if (nr > 0 && !strcmp(arguments[nr - 1], "--"))
		nr--;

	for (int i = 0; i < nr; i++) {
		if (setenv(variable(i), arguments[i], 1))
			return -errno;
	}
	return 0;
}
