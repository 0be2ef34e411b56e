// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file makes the shape of a statement, which is what its variants have in common. For
 * example, "select * from t where id in (1, 2)" has a $1 and a comment in place of its list. We
 * write a shape as pg_stat_statements would, though we have only tokens and no parse tree.
 *
 * A shape may be stored in place of its statement. So it has nothing of any literal or
 * comment, and the shape of a shape is that shape.
 */
#include "runtimes/postgres/postgres.h"
#include "runtimes/postgres/token.h"

#define MORE_TEXT	"/*, ... */"
#define DIGEST_START	"/* body "
#define DIGEST_END	" */"
#define DIGEST_DIGITS	8
/* The length of its literals decides where a statement is cut, so show only this much of one. */
#define CUT_SIZE	512
#define HIGHEST_PARAM	99999

/* Besides those of enum sql_kind, a piece can be of these kinds. */
enum {
	/* This is the number of a column, in a GROUP BY or an ORDER BY. */
	COLUMN = SQL_PARAM + 1,
	/* This stands for more elements of a list, or for more rows. */
	MORE,
	/* This tells the bodies of DO statements apart. */
	DIGEST,
};

/**
 * struct piece - a token that the shape has
 * @token: the token as it is in the statement
 * @param: for a parameter, its number in the statement
 * @number: what the shape shows for a value or a digest
 * @mate: for a closing bracket, the opening one
 * @outer: for an opening bracket, the one that it is inside of
 * @row_before: for the opening bracket of a row, that of the row before it
 * @is_list: it opens what follows IN or ARRAY, whose length is of no interest
 * @is_row: it opens a row after VALUES
 * @is_query: a SELECT has come directly inside it
 * @in_order: a GROUP BY or an ORDER BY is going on directly inside it
 * @is_unary: it is a minus that has no operand before it
 */
struct piece {
	struct sql_token	token;
	u32			param, number;
	struct piece		*mate, *outer, *row_before;
	bool			is_list, is_row, is_query, in_order, is_unary;
};

/**
 * struct draft - a shape in the making
 * @last: its last piece
 * @group: the innermost bracket that is open
 * @blank: white space or a comment has come since @last
 * @in_do: a DO statement is going on
 * @is_partial: the pieces do not stand for the whole statement
 * @pieces: its pieces. The first is not shown, and acts as a bracket around the others.
 */
struct draft {
	struct piece	*last, *group;
	bool		blank, in_do, is_partial;
	struct piece	*pieces;
};

static bool is_sign(const struct piece *piece, char sign)
{
	return piece->token.kind == SQL_SIGN && *piece->token.at == sign;
}

static bool is_value(const struct piece *piece)
{
	return piece->token.kind >= SQL_NUMBER && piece->token.kind <= SQL_PARAM;
}

static struct piece *add(struct draft *d, const struct sql_token *token)
{
	*++d->last = (struct piece) { .token = *token };
	d->last->token.blank |= d->blank;
	d->blank = false;
	return d->last;
}

static void add_mark(struct draft *d, u8 kind, u32 number)
{
	add(d, &(struct sql_token) { .kind = kind, .blank = true })->number = number;
}

/* Skip the words and dots of a type's name. */
static struct piece *skip_names(struct piece *at, const struct piece *end)
{
	while (at < end && (at->token.kind == SQL_NAME || is_sign(at, '.') ||
			    (at->token.kind == SQL_WORD &&
			     (!at->token.flags || at->token.word == SQL_WITH))))
		at++;
	return at;
}

/* Skip what can follow a value: "::numeric(10, 2)[]", "AS date", or the unit of an interval. */
static struct piece *skip_type(struct piece *at, const struct piece *end)
{
	for (;;) {
		at = skip_names(at, end);
		if (at < end && (is_sign(at, ':') || is_sign(at, '[') || is_sign(at, ']'))) {
			at++;
		} else if (at < end && is_sign(at, '(')) {
			while (++at < end && (is_value(at) || is_sign(at, ',')))
				;
			at += at < end && is_sign(at, ')');
		} else {
			return at;
		}
	}
}

/* Skip a value with any casts, which @end may cut short. Returns NULL for anything else. */
static struct piece *skip_constant(struct piece *at, const struct piece *end)
{
	unsigned int depth = 0;

	for (; at < end && (is_sign(at, '(') || at->token.word == SQL_CAST); at++)
		depth += is_sign(at, '(');

	at = skip_names(at, end);
	if (at == end || !is_value(at))
		return at == end ? at : NULL;

	do {
		at = skip_type(at + 1, end);
	} while (at < end && is_sign(at, ')') && depth--);
	return at;
}

/* If the list that @open has begun has only constants, keep the first. */
static void shorten_list(struct draft *d, struct piece *open, bool cut)
{
	struct piece *end = d->last + 1, *at = open, *second = NULL;

	do {
		struct piece *start = at + 1, *value = start;

		at = skip_constant(start, end);
		if (!at || (at < end && !is_sign(at, ',')))
			return;

		while (value < at && !is_value(value))
			value++;
		if (value == at && (at < end || !cut || !second))
			return;
		second = second ?: at;
	} while (at < end);

	d->last = second - 1;
	add_mark(d, MORE, 0);
}

static bool is_alike(const struct piece *a, const struct piece *b)
{
	return is_value(a) ? is_value(b) : sql_token__equal(&a->token, &b->token);
}

/* Drop the row that @open has begun, if it is like the one before as far as it goes. */
static void shorten_rows(struct draft *d, struct piece *open)
{
	for (size_t i = 0; open + i <= d->last; i++) {
		if (!is_alike(open + i, open->row_before + i))
			return;
	}

	d->last = open - 2;
	if (d->last->token.kind != MORE)
		add_mark(d, MORE, 0);
}

static void open_group(struct draft *d, struct piece *open)
{
	const struct piece *before = open - 1;

	open->is_list = before->token.word == SQL_LIST;
	open->is_row = before->token.word == SQL_VALUES;
	if (is_sign(before, ',')) {
		before -= before[-1].token.kind == MORE ? 2 : 1;
		open->is_row = before->mate && before->mate->is_row;
		open->row_before = open->is_row ? before->mate : NULL;
	}

	open->outer = d->group;
	d->group = open;
}

/* Without a @bracket, the text is cut here. */
static void close_group(struct draft *d, const struct sql_token *bracket)
{
	struct piece *open = d->group;

	d->group = open->outer;
	if (open->is_list)
		shorten_list(d, open, !bracket);
	if (bracket)
		add(d, bracket)->mate = open;
	if (open->row_before)
		shorten_rows(d, open);
}

/* A number is that of a column only if it is all of a sort key. Call this at the end of a key. */
static void end_sort_key(struct draft *d)
{
	struct sql_token *token = &d->last->token;

	if (d->group->in_order && token->kind == SQL_NUMBER && token->len <= 2 &&
	    sql__is_digit(token->at[0]) && sql__is_digit(token->at[token->len - 1]) &&
	    (d->last[-1].token.word == SQL_BY || is_sign(d->last - 1, ',')))
		token->kind = COLUMN;
}

/*
 * The body of a DO is a literal, but also all that there is to the statement. Only a
 * hash of it is shown, and the body's own literals and comments have no part in that.
 */
static void add_digest(struct draft *d, const struct sql_token *body, bool backslashes)
{
	const char *end = body->at + body->len;
	struct sql_token token;
	u32 hash = 2166136261;
	size_t tag;

	if (*body->at != '$' || (body->flags & SQL_UNCLOSED)) {
		d->is_partial = true;
		return;
	}

	tag = (const char *)memchr(body->at + 1, '$', body->len - 1) + 1 - body->at;
	for (token = sql__token(body->at + tag, end - tag, backslashes); token.kind != SQL_END;
	     token = sql__token(token.at + token.len, end - tag, backslashes)) {
		if (token.kind != SQL_WORD && token.kind != SQL_NAME && token.kind != SQL_SIGN)
			continue;

		/* FNV-1a */
		for (u32 i = 0; i < token.len; i++)
			hash = (hash ^ (u8)to_lower(token.at[i])) * 16777619;
	}
	add_mark(d, DIGEST, hash);
}

/* Of comments, only those that a shape has of its own are kept. */
static void take_comment(struct draft *d, const struct sql_token *token)
{
	const char *digits = token->at + strlen(DIGEST_START);

	if (token->len == strlen(MORE_TEXT) && !memcmp(token->at, MORE_TEXT, token->len))
		add_mark(d, MORE, 0);
	else if (d->in_do && d->last->token.kind == SQL_PARAM &&
		 token->len == strlen(DIGEST_START) + DIGEST_DIGITS + strlen(DIGEST_END) &&
		 !memcmp(token->at, DIGEST_START, strlen(DIGEST_START)) &&
		 strspn(digits, "0123456789abcdef") == DIGEST_DIGITS)
		add_mark(d, DIGEST, strtoul(digits, NULL, 16));
	else
		d->blank = true;
}

static void take_word(struct draft *d, struct sql_token *token)
{
	const struct piece *last = d->last;
	u8 before = last->token.word;

	if (is_sign(last, '.') || (before == SQL_AS && token->word == SQL_TRUTH)) {
		token->word = SQL_OTHER;
		token->flags = 0;
	}

	if (token->flags & (SQL_CLAUSE | SQL_DIRECTION))
		end_sort_key(d);
	if (token->flags & SQL_CLAUSE)
		d->group->in_order = false;

	switch (token->word) {
	case SQL_SELECT:
		d->group->is_query = true;
		break;
	case SQL_BY:
		d->group->in_order = before == SQL_ORDER && d->group->is_query;
		break;
	case SQL_DO:
		d->in_do = last == d->pieces || is_sign(last, ';');
		break;
	case SQL_FIRST:
		if (before == SQL_FETCH)
			token->flags = SQL_PREFIX;
		break;
	case SQL_ZONE:
		if (before == SQL_TIME && last[-1].token.word == SQL_AT)
			token->flags = SQL_PREFIX;
		break;
	case SQL_NULL:
	case SQL_TRUTH:
		if (before == SQL_IS || (before == SQL_NOT && last[-1].token.word == SQL_IS) ||
		    (token->word == SQL_NULL && (before == SQL_NOT || before == SQL_SET)))
			break;
		token->kind = SQL_STRING;
		token->word = SQL_OTHER;
		break;
	default:
		break;
	}
	add(d, token);
}

static void take_sign(struct draft *d, const struct sql_token *token)
{
	const struct piece *last = d->last;

	switch (*token->at) {
	case '(':
	case '[':
		open_group(d, add(d, token));
		return;
	case ')':
	case ']':
		if (!d->group->outer)
			break;
		end_sort_key(d);
		close_group(d, token);
		return;
	case ';':
		end_sort_key(d);
		d->group->in_order = false;
		d->in_do = false;
		break;
	case ',':
		end_sort_key(d);
		break;
	case '-':
		/* With one of these before it, a minus is the end of an operator, as in #-. */
		add(d, token)->is_unary = (last->token.flags & SQL_PREFIX) &&
					  (d->last->token.blank || !strchr("~!@#%^&|`?",
									   *last->token.at));
		return;
	default:
		break;
	}
	add(d, token);
}

static void take(struct draft *d, struct sql_token *token, bool backslashes)
{
	switch (token->kind) {
	case SQL_COMMENT:
		take_comment(d, token);
		break;
	case SQL_WORD:
		take_word(d, token);
		break;
	case SQL_SIGN:
		take_sign(d, token);
		break;
	case SQL_NUMBER:
		for (; d->last->is_unary; d->last--) {
			token->len += token->at - d->last->token.at;
			token->at = d->last->token.at;
			token->blank = d->last->token.blank;
			d->blank = false;
		}
		add(d, token);
		break;
	case SQL_PARAM:
		add(d, token);
		for (u32 i = 1; i < token->len && d->last->param <= HIGHEST_PARAM; i++)
			d->last->param = 10 * d->last->param + token->at[i] - '0';
		break;
	case SQL_STRING:
		add(d, token);
		if (d->in_do && d->last[-1].token.word != SQL_LANGUAGE)
			add_digest(d, token, backslashes);
		break;
	default:
		add(d, token);
		break;
	}
}

enum ending {
	WHOLE,
	/* The text may stop anywhere. */
	CUT,
	/* The text is a shape that was cut. */
	MARKED,
};

/*
 * Where the quotes do not come out even, there is no telling what is inside a literal:
 * the statement is faulty, or @backslashes has changed since it was parsed. Then only
 * the text up to its first string is safe to show. Returns where that ends, or NULL.
 */
static const char *make_draft(struct draft *d, const char *at, const char *end,
			      enum ending ending, bool backslashes)
{
	const char *safe = NULL;

	d->pieces[0] = (struct piece) { .token = { "", 0, SQL_END }, .is_query = true };
	d->last = d->pieces;
	d->group = d->pieces;
	d->blank = false;
	d->in_do = false;
	d->is_partial = ending != WHOLE;

	for (;;) {
		struct sql_token token = sql__token(at, end, backslashes);

		at = token.at + token.len;
		if (token.kind == SQL_STRING)
			safe = safe ?: token.at + 1;
		if ((ending != CUT && (token.flags & SQL_UNCLOSED)) ||
		    (token.kind == SQL_SIGN && *token.at == '\\'))
			return safe ?: token.at;

		/* The last word or sign before a cut may be the start of anything. */
		if (token.kind == SQL_END ||
		    (ending == CUT && at == end && token.kind < SQL_NUMBER))
			break;

		take(d, &token, backslashes);
		/* A text that is cut cannot show whether its quotes come out even. */
		if (ending == CUT && (token.flags & SQL_DOUBTFUL))
			break;
	}

	if (ending != CUT)
		end_sort_key(d);
	while (ending == CUT && (d->last->is_unary || is_sign(d->last, ',')))
		d->last--;
	while (ending == CUT && d->group->outer)
		close_group(d, NULL);
	while (!d->is_partial && is_sign(d->last, ';'))
		d->last--;
	return NULL;
}

/*
 * Parameters keep their numbers, and literals get those that follow. But if some were
 * left out of a list, the numbers would tell its length, so all are numbered anew.
 */
static void number_values(struct draft *d)
{
	u32 highest = 0, literals = 0, next;
	bool anew = false;

	for (struct piece *piece = d->pieces + 1; piece <= d->last; piece++) {
		if (piece->token.kind == SQL_PARAM)
			highest = max(highest, piece->param);
		else
			literals += is_value(piece);
		anew |= piece->token.kind == MORE;
	}

	anew |= highest + literals > HIGHEST_PARAM;
	next = anew ? 0 : highest;
	highest = 0;

	for (struct piece *piece = d->pieces + 1; piece <= d->last; piece++) {
		const struct piece *first = piece->param > highest ? piece : d->pieces;

		if (piece->token.kind != SQL_PARAM) {
			piece->number = is_value(piece) ? ++next : piece->number;
		} else if (anew) {
			while (first->token.kind != SQL_PARAM || first->param != piece->param)
				first++;
			piece->number = first == piece ? ++next : first->number;
			highest = max(highest, piece->param);
		} else {
			piece->number = piece->param;
		}
	}
}

/* Returns the text of @piece, which may be in @buf. */
static const char *piece_text(const struct piece *piece, char buf[static 32], size_t *len)
{
	char *at = buf + 32;

	if (is_value(piece)) {
		for (u32 number = piece->number; number || at == buf + 32; number /= 10)
			*--at = '0' + number % 10;
		*--at = '$';
		*len = buf + 32 - at;
		return at;
	}

	switch (piece->token.kind) {
	case MORE:
		*len = strlen(MORE_TEXT);
		return MORE_TEXT;
	case DIGEST:
		*len = scnprintf(buf, 32, DIGEST_START "%0*x" DIGEST_END, DIGEST_DIGITS,
				 piece->number);
		return buf;
	default:
		*len = piece->token.len;
		return piece->token.at;
	}
}

/* Write as many whole pieces as fit into @size, and set *@all if none is left. */
static size_t write_draft(const struct draft *d, char *out, size_t size, bool *all)
{
	const struct piece *piece;
	size_t n = 0, len;
	char buf[32];

	for (piece = d->pieces + 1; piece <= d->last; piece++) {
		const char *text = piece_text(piece, buf, &len);
		bool blank = n && (piece->token.blank ||
				   (sql__is_in_word(out[n - 1]) && sql__is_in_word(*text)));

		if (n + blank + len > size)
			break;
		if (blank)
			out[n++] = ' ';
		memcpy(out + n, text, len);
		n += len;
	}

	*all = piece > d->last;
	return n;
}

size_t postgres__shape(char *out, size_t size, const char *text, size_t len, bool cut,
		       bool backslashes)
{
	const size_t mark = strlen(USERDATA_CUT_MARK);
	enum ending ending = cut ? CUT : WHOLE;
	char shape[PERF_USER_DATA_MAX_SIZE];
	const char *end = text + len;
	struct draft d = { .is_partial = true };
	bool all = false, is_cut;

	if (sql__is_cut(text, len)) {
		ending = len <= CUT_SIZE ? MARKED : CUT;
		end -= mark;
	}

	/* No text has more pieces than bytes. */
	d.pieces = malloc((len + 1) * sizeof(*d.pieces));
	d.last = d.pieces;
	if (d.pieces) {
		while ((end = make_draft(&d, text, end, ending, backslashes)))
			ending = CUT;
		number_values(&d);
	}

	size = min(size, sizeof(shape));
	len = d.is_partial ? 0 : write_draft(&d, shape, size, &all);
	is_cut = !all;
	if (is_cut && size >= mark) {
		len = write_draft(&d, shape, min_t(size_t, size, CUT_SIZE) - mark, &all);
		memcpy(shape + len, USERDATA_CUT_MARK, mark);
		len += mark;
	} else if (is_cut) {
		len = 0;
	}
	free(d.pieces);

	/* A text that ends like a mark is no SQL, but would pass for a cut shape next time. */
	if (!is_cut && sql__is_cut(shape, len))
		return postgres__shape(out, size, shape, len, true, backslashes);

	/* Write @out only now, since it may be the same as @text. */
	memcpy(out, shape, len);
	return len;
}
