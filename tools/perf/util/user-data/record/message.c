// SPDX-License-Identifier: GPL-2.0
/* Showing the errors and messages of libuserdata. */
#include <limits.h>
#include <string.h>

#include "user-data/record/message.h"

static void print_line(enum userdata_log_level level, const char *line)
{
	if (level == USERDATA_LOG_WARNING)
		pr_warning("--user-data: %s\n", line);
	else if (level == USERDATA_LOG_INFO)
		pr_info("--user-data: %s\n", line);
	else
		pr_debug("user data: %s\n", line);
}

void user_data__start_log(void)
{
	userdata_set_log(print_line, verbose > 1 ? USERDATA_LOG_TRACE :
				     verbose > 0 ? USERDATA_LOG_DEBUG : USERDATA_LOG_INFO);
}

/* A message can have names from the program in it. */
static void escape_lines(char *out, const char *msg)
{
	for (;; *out++ = *msg++) {
		size_t len = strcspn(msg, "\n\"\\");

		out += userdata_escape(out, msg, len, "");
		msg += len;
		if (!*msg)
			return;
	}
}

void user_data_error__print(const struct userdata_error *error, const char *text)
{
	char line[USERDATA_MAX_TEXT + 1], msg[USERDATA_ESCAPED_SIZE(sizeof(error->msg)) + 256];
	int i, column = 1;

	escape_lines(msg, error->msg);
	if (error->hint & USERDATA_HINT_NO_PROGRAM)
		strcat(msg, "; give a command, -p PID or --user-data-exe PATH");
	if (error->hint & USERDATA_HINT_DEBUGINFOD)
		strcat(msg, "\nOr fetch its debug symbols with --debuginfod.");
	if (error->hint & USERDATA_HINT_WRAPPER)
		strcat(msg, "\nIf it only starts the program, name that with --user-data-exe.");

	if (error->pos < 0 || !text) {
		pr_refusal("--user-data: %s\n", msg);
		return;
	}

	for (i = 0; text[i] && i < USERDATA_MAX_TEXT; i++) {
		line[i] = (u8)text[i] < ' ' || text[i] == 0x7f ? ' ' : text[i];
		/* The bytes that continue a UTF-8 character take no column. */
		if (i < error->pos && (text[i] & 0xc0) != 0x80)
			column++;
	}
	line[i] = '\0';

	/* Any further lines of the message are advice. */
	i = strcspn(msg, "\n");
	pr_refusal("--user-data: column %d: %.*s\n    %s\n    %*c%s\n",
		   column, i, msg, line, column, '^', msg + i);
}

void user_data_problem__warn(const struct userdata_problem *problem)
{
	char program[USERDATA_ESCAPED_SIZE(PATH_MAX)];
	const char *msg = problem->error->msg;
	char why[USERDATA_ESCAPED_SIZE(sizeof(problem->error->msg))];

	if (!problem->program) {
		pr_warning("--user-data: %s\n", msg);
		return;
	}

	/* Anybody can choose the name of a program. */
	userdata_escape(program, problem->program, strnlen(problem->program, PATH_MAX), "");
	userdata_escape(why, msg, strlen(msg), "");
	pr_warning("--user-data: %s: %s\n", program, why);
}
