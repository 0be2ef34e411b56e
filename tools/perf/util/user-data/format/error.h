/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_FORMAT_ERROR_H
#define __PERF_USER_DATA_FORMAT_ERROR_H

#include <linux/compiler.h>

/* The longest expression that can be given, and so be pointed into. */
#define USER_DATA_MAX_TEXT	4096

/* Why something cannot be found in a program, by what would help. No errno is as low. */
enum user_data_failure {
	/* Nothing would. */
	USER_DATA_REFUSED	= -5000,
	/* The program does not have it, though a library that it loads later may. */
	USER_DATA_ABSENT,
	/* The executable's file is not enough to tell. */
	USER_DATA_NEEDS_PROCESS,
	/* The process has to run further first. */
	USER_DATA_NOT_READY,
	/* The process has ended, or runs another program by now. */
	USER_DATA_GONE,
};

/* What is wrong with an expression, and at which byte of it; -1 for no byte. */
struct user_data_error {
	int	pos;
	char	msg[1024];
};

/* Like pr_err(), but also under --quiet: why there is not going to be a recording. */
#define pr_refusal(fmt, ...)	eprintf(0, 0, fmt, ##__VA_ARGS__)

/* Returns @code. */
int user_data_error__set(struct user_data_error *error, int code, int pos,
			 const char *fmt, ...) __printf(4, 5);
void user_data_error__print(const struct user_data_error *error, const char *text);
/* Each line of @note, as a warning. */
void user_data_error__warn(const struct user_data_error *note);

#endif /* __PERF_USER_DATA_FORMAT_ERROR_H */
