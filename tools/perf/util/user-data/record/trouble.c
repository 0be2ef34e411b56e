// SPDX-License-Identifier: GPL-2.0
/* The programs whose values could not be had. None ends a recording; each gets a line after it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/debug.h"
#include "user-data/format/escape.h"
#include "user-data/record/trouble.h"

struct trouble {
	struct list_head	list;
	const char		*why;
	char			program[];
};

void user_data_troubles__add(struct list_head *troubles, const char *program, const char *why)
{
	size_t name_size = strlen(program) + 1, why_len = strlen(why);
	const char *advice = strrchr(why, '\n');
	struct trouble *trouble;

	list_for_each_entry(trouble, troubles, list) {
		if (!strcmp(trouble->program, program))
			return;
	}

	/* Further lines are advice for the command line. A path can have a newline too. */
	if (advice && !strchr(program, '\n'))
		why_len = strcspn(why, "\n");

	trouble = calloc(1, sizeof(*trouble) + name_size + why_len + 1);
	if (!trouble)
		return;

	memcpy(trouble->program, program, name_size);
	trouble->why = memcpy(trouble->program + name_size, why, why_len);
	list_add_tail(&trouble->list, troubles);
}

/* Anybody can choose the name of a program. */
static char *escaped(const char *text)
{
	char *out = malloc(USER_DATA_ESCAPED_SIZE(strlen(text)));

	if (out)
		user_data__escape(out, text, strlen(text), "");
	return out;
}

void user_data_troubles__print(const struct list_head *troubles)
{
	const struct trouble *trouble;

	list_for_each_entry(trouble, troubles, list) {
		char *program = escaped(trouble->program), *why = escaped(trouble->why);

		if (program && why)
			pr_warning("--user-data: %s: %s\n", program, why);
		free(program);
		free(why);
	}
}

void user_data_troubles__exit(struct list_head *troubles)
{
	struct trouble *trouble, *next;

	list_for_each_entry_safe(trouble, next, troubles, list)
		free(trouble);
	INIT_LIST_HEAD(troubles);
}
