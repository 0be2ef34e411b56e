/* SPDX-License-Identifier: GPL-2.0 */
/* The tokens of an expression. Only for the two halves of its parser. */
#ifndef __PERF_USER_DATA_PLAN_PARSER_H
#define __PERF_USER_DATA_PLAN_PARSER_H

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/ctype.h>
#include <linux/string.h>

#include "user-data/plan/expr.h"
#include "user-data/program/name.h"

struct parser {
	struct user_data_expr	*expr;
	struct user_data_error	*error;
	const char		*at;
	u16			machine;
	user_data_codec_list	codecs;
};

static inline __printf(3, 4) int fail(struct parser *p, const char *where, const char *fmt, ...)
{
	va_list args;

	p->error->pos = where - p->expr->text;
	va_start(args, fmt);
	vsnprintf(p->error->msg, sizeof(p->error->msg), fmt, args);
	va_end(args);
	return -EINVAL;
}

static inline int out_of_memory(struct parser *p)
{
	return user_data_error__set(p->error, -ENOMEM, -1, "out of memory");
}

static inline char peek(struct parser *p)
{
	while (isascii(*p->at) && isspace(*p->at))
		p->at++;

	return *p->at;
}

static inline bool take(struct parser *p, const char *token)
{
	peek(p);
	if (!strstarts(p->at, token))
		return false;

	p->at += strlen(token);
	return true;
}

static inline int expect(struct parser *p, const char *token)
{
	return take(p, token) ? 0 : fail(p, p->at, "expected '%s'", token);
}

/* Take an identifier, which may have "::" and any of @also inside it. */
static inline int parse_word(struct parser *p, const char *also, const char *what, char **word)
{
	const char *start;

	peek(p);
	start = p->at;
	if (!is_word_char(*start) || isdigit(*start))
		return fail(p, start, "expected %s", what);

	while (*p->at) {
		if (strstarts(p->at, "::") && is_word_char(p->at[2]))
			p->at += 2;
		else if (is_word_char(*p->at) || strchr(also, *p->at))
			p->at++;
		else
			break;
	}

	*word = strndup(start, p->at - start);
	return *word ? 0 : out_of_memory(p);
}

static inline int parse_number(struct parser *p, u64 *number)
{
	const char *start;
	char *end;

	if (!isdigit(peek(p)))
		return fail(p, p->at, "expected a number");

	/* A leading zero is padding, not octal. */
	start = p->at;
	errno = 0;
	*number = strtoull(start, &end, strncasecmp(start, "0x", 2) ? 10 : 16);
	if (errno)
		return fail(p, start, "the number does not fit in 64 bits");
	if (is_word_char(*end))
		return fail(p, start, "not a number: write it in decimal, or in hex after 0x");

	p->at = end;
	return 0;
}

/* The name after an '@'. */
int user_data_parser__symbol(struct parser *p);
/* Is the '(' that comes next part of a variable, rather than short for "+0("? */
bool user_data_parser__opens_variable(struct parser *p);
int user_data_parser__variable(struct parser *p);

#endif /* __PERF_USER_DATA_PLAN_PARSER_H */
