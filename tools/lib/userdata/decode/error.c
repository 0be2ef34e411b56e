// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Errors and messages, which the library hands to its caller instead of printing them. */
#include <stdarg.h>
#include <stdio.h>

#include "decode/error.h"

#define MAX_MESSAGE	2048

static userdata_log_fn log_fn;
static enum userdata_log_level log_level;

int error__set(struct userdata_error *error, enum userdata_error_kind kind, int pos,
	       const char *fmt, ...)
{
	va_list args;

	error->kind = kind;
	error->hint = USERDATA_HINT_NONE;
	error->expr = -1;
	error->pos = pos;
	va_start(args, fmt);
	vsnprintf(error->msg, sizeof(error->msg), fmt, args);
	va_end(args);
	return kind;
}

int error__add_line(struct userdata_error *error, const char *fmt, ...)
{
	size_t len = strlen(error->msg);
	va_list args;

	if (len)
		len += scnprintf(error->msg + len, sizeof(error->msg) - len, "\n");

	va_start(args, fmt);
	vsnprintf(error->msg + len, sizeof(error->msg) - len, fmt, args);
	va_end(args);
	return error->kind;
}

int error__no_memory(struct userdata_error *error)
{
	return error__set(error, USERDATA_ERR_NO_MEMORY, -1, "out of memory");
}

void userdata_set_log(userdata_log_fn fn, enum userdata_log_level most)
{
	log_fn = fn;
	log_level = most;
}

bool log__is_on(enum userdata_log_level level)
{
	return log_fn && level <= log_level;
}

void log__print(enum userdata_log_level level, const char *fmt, ...)
{
	char message[MAX_MESSAGE], escaped[USERDATA_ESCAPED_SIZE(MAX_MESSAGE)], *rest = message;
	va_list args;

	if (!log__is_on(level))
		return;

	va_start(args, fmt);
	vsnprintf(message, sizeof(message), fmt, args);
	va_end(args);

	while (rest && *rest) {
		const char *line = strsep(&rest, "\n");

		userdata_escape_name(escaped, line, strlen(line));
		log_fn(level, escaped);
	}
}
