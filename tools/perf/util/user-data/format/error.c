// SPDX-License-Identifier: GPL-2.0
/* Why a request for user data is refused, and which part of it is to blame. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <linux/types.h>

#include "util/debug.h"
#include "user-data/format/error.h"
#include "user-data/format/escape.h"

int user_data_error__set(struct user_data_error *error, int code, int pos, const char *fmt, ...)
{
	va_list args;

	error->pos = pos;
	va_start(args, fmt);
	vsnprintf(error->msg, sizeof(error->msg), fmt, args);
	va_end(args);
	return code;
}

/* A message can have names from the program in it. */
static void escape_lines(char *out, const char *msg)
{
	for (;; *out++ = *msg++) {
		size_t len = strcspn(msg, "\n\"\\");

		out += user_data__escape(out, msg, len, "");
		msg += len;
		if (!*msg)
			return;
	}
}

void user_data_error__warn(const struct user_data_error *note)
{
	char msg[USER_DATA_ESCAPED_SIZE(sizeof(note->msg))], *rest = msg;

	escape_lines(msg, note->msg);
	while (rest && *rest)
		pr_warning("--user-data: %s\n", strsep(&rest, "\n"));
}

void user_data_error__print(const struct user_data_error *error, const char *text)
{
	char line[USER_DATA_MAX_TEXT + 1], msg[USER_DATA_ESCAPED_SIZE(sizeof(error->msg))];
	int i, column = 1;

	escape_lines(msg, error->msg);
	if (error->pos < 0 || !text) {
		pr_refusal("--user-data: %s\n", msg);
		return;
	}

	for (i = 0; text[i] && i < USER_DATA_MAX_TEXT; i++) {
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
