// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file splits SQL into tokens, by the rules of PostgreSQL's scanner. A backend has converted
 * the text to the encoding of its database, where no byte of a longer character is ASCII.
 */
#include "runtimes/postgres/token.h"

#define MAX_KEYWORD	10

/* The keywords are listed by their lengths. Each list ends with an empty name. */
static const struct keyword {
	char	name[MAX_KEYWORD + 1];
	u8	word, flags;
} keywords[MAX_KEYWORD + 1][16] = {
	[2] = { { "as", SQL_AS }, { "at", SQL_AT }, { "by", SQL_BY, SQL_PREFIX },
		{ "do", SQL_DO }, { "in", SQL_LIST, SQL_PREFIX }, { "is", SQL_IS },
		{ "on", 0, SQL_PREFIX | SQL_CLAUSE }, { "or", 0, SQL_PREFIX },
		{ "to", 0, SQL_PREFIX } },
	[3] = { { "all", 0, SQL_PREFIX }, { "and", 0, SQL_PREFIX }, { "asc", 0, SQL_DIRECTION },
		{ "for", 0, SQL_PREFIX | SQL_CLAUSE }, { "not", SQL_NOT, SQL_PREFIX },
		{ "set", SQL_SET } },
	[4] = { { "case", 0, SQL_PREFIX }, { "cast", SQL_CAST }, { "desc", 0, SQL_DIRECTION },
		{ "else", 0, SQL_PREFIX }, { "from", 0, SQL_PREFIX },
		{ "like", 0, SQL_PREFIX }, { "next", SQL_FIRST }, { "null", SQL_NULL },
		{ "then", 0, SQL_PREFIX }, { "time", SQL_TIME }, { "true", SQL_TRUTH },
		{ "when", 0, SQL_PREFIX }, { "with", SQL_WITH, SQL_PREFIX | SQL_CLAUSE },
		{ "zone", SQL_ZONE } },
	[5] = { { "array", SQL_LIST }, { "false", SQL_TRUTH }, { "fetch", SQL_FETCH, SQL_CLAUSE },
		{ "first", SQL_FIRST }, { "group", SQL_ORDER }, { "ilike", 0, SQL_PREFIX },
		{ "limit", 0, SQL_PREFIX | SQL_CLAUSE }, { "nulls", 0, SQL_DIRECTION },
		{ "order", SQL_ORDER, SQL_CLAUSE }, { "union", 0, SQL_CLAUSE },
		{ "using", 0, SQL_PREFIX | SQL_DIRECTION }, { "where", 0, SQL_PREFIX } },
	[6] = { { "except", 0, SQL_CLAUSE }, { "having", 0, SQL_PREFIX | SQL_CLAUSE },
		{ "offset", 0, SQL_PREFIX | SQL_CLAUSE }, { "return", 0, SQL_PREFIX },
		{ "select", SQL_SELECT, SQL_PREFIX | SQL_CLAUSE },
		{ "values", SQL_VALUES, SQL_CLAUSE }, { "window", 0, SQL_CLAUSE } },
	[7] = { { "between", 0, SQL_PREFIX }, { "default", 0, SQL_PREFIX },
		{ "placing", 0, SQL_PREFIX } },
	[8] = { { "distinct", 0, SQL_PREFIX }, { "language", SQL_LANGUAGE },
		{ "maxvalue", 0, SQL_PREFIX }, { "minvalue", 0, SQL_PREFIX } },
	[9] = { { "intersect", 0, SQL_CLAUSE }, { "returning", 0, SQL_PREFIX | SQL_CLAUSE },
		{ "symmetric", 0, SQL_PREFIX } },
	[10] = { { "asymmetric", 0, SQL_PREFIX } },
};

static void look_up(struct sql_token *token, size_t len)
{
	if (len > MAX_KEYWORD)
		return;

	for (const struct keyword *keyword = keywords[len]; *keyword->name; keyword++) {
		size_t i = 0;

		while (i < len && (token->at[i] | 0x20) == keyword->name[i])
			i++;
		if (i == len) {
			token->word = keyword->word;
			token->flags = keyword->flags;
			return;
		}
	}
}

static bool is_pair(const char *at, const char *end, const char *pair)
{
	return end - at >= 2 && at[0] == pair[0] && at[1] == pair[1];
}

static const char *skip_line(const char *at, const char *end)
{
	while (at < end && *at != '\n' && *at != '\r')
		at++;
	return at;
}

/* The functions that follow return what comes after a token, or NULL if it is not closed. */

static const char *skip_comment(const char *at, const char *end)
{
	int depth = 0;

	do {
		int change = is_pair(at, end, "/*") - is_pair(at, end, "*/");

		depth += change;
		at += change ? 2 : 1;
	} while (depth && at < end);
	return depth ? NULL : at;
}

static const char *skip_name(const char *at, const char *end)
{
	do {
		at = memchr(at + 1, '"', end - at - 1);
	} while (at && ++at < end && *at == '"');
	return at;
}

/* A string goes on at a quote that is doubled, or that is first on a later line. */
static const char *next_part(const char *after, const char *end)
{
	const char *at = after;
	bool newline = false;

	while (at < end && ((unsigned char)*at <= ' ' || is_pair(at, end, "--"))) {
		newline |= *at == '\n' || *at == '\r';
		at = *at == '-' ? skip_line(at, end) : at + 1;
	}
	return at < end && *at == '\'' && (newline || at == after) ? at : NULL;
}

/* @at is at the opening quote, and @prefix is the letter or the & before that, if any. */
static const char *skip_string(struct sql_token *token, const char *at, const char *end,
			       char prefix, bool backslashes)
{
	bool plain = !prefix || prefix == 'n';
	bool escapes = prefix == 'e' || (plain && backslashes);

	token->kind = SQL_STRING;
	while ((at = memchr(at + 1, '\'', end - at - 1))) {
		const char *run = at, *part;
		bool odd;

		while (run[-1] == '\\')
			run--;
		odd = (at - run) % 2;
		if (odd && plain)
			token->flags |= SQL_DOUBTFUL;
		if (odd && escapes)
			continue;

		part = next_part(at + 1, end);
		if (!part)
			return at + 1;
		at = part;
	}
	return NULL;
}

/* A dollar starts a parameter such as $1, or a string such as $tag$text$tag$. */
static const char *skip_dollar(struct sql_token *token, const char *at, const char *end)
{
	const char *pos = at + 1, *close;

	while (pos < end && sql__is_digit(*pos))
		pos++;
	token->kind = pos > at + 1 ? SQL_PARAM : SQL_STRING;
	if (token->kind == SQL_PARAM)
		return pos;

	while (pos < end && (sql__is_letter(*pos) || sql__is_digit(*pos)))
		pos++;
	if (pos == end || *pos++ != '$')
		return NULL;

	close = memmem(pos, end - pos, at, pos - at);
	return close ? close + (pos - at) : NULL;
}

static const char *skip_number(const char *at, const char *end)
{
	bool hex = is_pair(at, end, "0x") || is_pair(at, end, "0X");

	while (++at < end) {
		if (!sql__is_letter(*at) && !sql__is_digit(*at) && *at != '.' &&
		    (hex || to_lower(at[-1]) != 'e' || (*at != '+' && *at != '-') ||
		     at + 1 == end || !sql__is_digit(at[1])))
			break;
	}
	return at;
}

/* A letter starts a word, or a string that has a prefix. */
static const char *skip_word(struct sql_token *token, const char *at, const char *end,
			     bool backslashes)
{
	char first = to_lower(*at++);

	if (at < end && *at == '\'' && strchr("benx", first))
		return skip_string(token, at, end, first, backslashes);
	if (first == 'u' && is_pair(at, end, "&'"))
		return skip_string(token, at + 1, end, '&', backslashes);

	while (at < end && sql__is_in_word(*at))
		at++;
	token->kind = SQL_WORD;
	look_up(token, at - token->at);
	return at;
}

struct sql_token sql__token(const char *at, const char *end, bool backslashes)
{
	struct sql_token token = { .kind = SQL_END };
	const char *after;

	for (; at < end && (unsigned char)*at <= ' '; at++)
		token.blank = true;
	token.at = at;

	if (at == end) {
		after = at;
	} else if (sql__is_letter(*at)) {
		after = skip_word(&token, at, end, backslashes);
	} else if (sql__is_digit(*at) || (*at == '.' && at + 1 < end && sql__is_digit(at[1]))) {
		token.kind = SQL_NUMBER;
		after = skip_number(at, end);
	} else if (*at == '\'') {
		after = skip_string(&token, at, end, '\0', backslashes);
	} else if (*at == '"') {
		token.kind = SQL_NAME;
		after = skip_name(at, end);
	} else if (*at == '$') {
		after = skip_dollar(&token, at, end);
	} else if (is_pair(at, end, "--") || is_pair(at, end, "/*")) {
		token.kind = SQL_COMMENT;
		after = *at == '-' ? skip_line(at, end) : skip_comment(at, end);
	} else {
		token.kind = SQL_SIGN;
		token.flags = *at == ')' || *at == ']' ? 0 : SQL_PREFIX;
		after = at + 1;
	}

	token.flags |= after ? 0 : SQL_UNCLOSED;
	token.len = (after ?: end) - at;
	return token;
}

bool sql_token__equal(const struct sql_token *a, const struct sql_token *b)
{
	if (a->kind != b->kind || a->len != b->len)
		return false;

	for (u32 i = 0; i < a->len; i++) {
		if (a->at[i] != b->at[i] &&
		    (a->kind != SQL_WORD || to_lower(a->at[i]) != to_lower(b->at[i])))
			return false;
	}
	return true;
}
