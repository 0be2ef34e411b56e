/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* A statement is split into tokens, both to make its shape and to compare shapes. */
#ifndef __USERDATA_RUNTIMES_POSTGRES_TOKEN_H
#define __USERDATA_RUNTIMES_POSTGRES_TOKEN_H

#include "decode/util.h"

enum sql_kind {
	SQL_END,
	SQL_COMMENT,
	SQL_WORD,
	/* This is a quoted identifier. */
	SQL_NAME,
	/* This is one character of an operator, or of punctuation. */
	SQL_SIGN,
	/* The rest are values. */
	SQL_NUMBER,
	SQL_STRING,
	/* $1 */
	SQL_PARAM,
};

/* These words bear on a shape. Words that do so in the same way share a number. */
enum sql_word {
	SQL_OTHER,
	SQL_AS,
	SQL_AT,
	SQL_BY,
	SQL_CAST,
	SQL_DO,
	SQL_FETCH,
	/* FIRST and NEXT */
	SQL_FIRST,
	SQL_IS,
	SQL_LANGUAGE,
	/* IN and ARRAY */
	SQL_LIST,
	SQL_NOT,
	SQL_NULL,
	/* GROUP and ORDER */
	SQL_ORDER,
	SQL_SELECT,
	SQL_SET,
	SQL_TIME,
	/* TRUE and FALSE */
	SQL_TRUTH,
	SQL_VALUES,
	SQL_WITH,
	SQL_ZONE,
};

/* What follows this token starts an operand, so a minus there is the sign of a number. */
#define SQL_PREFIX		1
/* This token ends a GROUP BY or an ORDER BY. */
#define SQL_CLAUSE		2
/* This token says how to sort, as DESC does. */
#define SQL_DIRECTION		4
/* The text ends inside this string, name or comment. */
#define SQL_UNCLOSED		8
/* Where this string ends depends on standard_conforming_strings. */
#define SQL_DOUBTFUL		16

/**
 * struct sql_token - a piece of a statement
 * @at: its text
 * @len: the length of the text
 * @kind: an &enum sql_kind
 * @word: an &enum sql_word
 * @flags: the flags above
 * @blank: white space comes before it
 */
struct sql_token {
	const char	*at;
	u32		len;
	u8		kind, word, flags;
	bool		blank;
};

static inline bool sql__is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool sql__is_letter(char c)
{
	return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || (c & 0x80);
}

static inline bool sql__is_in_word(char c)
{
	return sql__is_letter(c) || sql__is_digit(c) || c == '$';
}

static inline bool sql__is_cut(const char *text, size_t len)
{
	size_t mark = strlen(USERDATA_CUT_MARK);

	return len >= mark && !memcmp(text + len - mark, USERDATA_CUT_MARK, mark);
}

/* Returns the first token from @at to @end. @backslashes is as for postgres__shape(). */
struct sql_token sql__token(const char *at, const char *end, bool backslashes);
/* Do @a and @b differ in nothing but the case of a word? */
bool sql_token__equal(const struct sql_token *a, const struct sql_token *b);

#endif /* __USERDATA_RUNTIMES_POSTGRES_TOKEN_H */
