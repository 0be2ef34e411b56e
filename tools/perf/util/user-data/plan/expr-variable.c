// SPDX-License-Identifier: GPL-2.0
/*
 * The part of an expression that is written as in the program, or in gdb:
 *
 *	variable := '*' variable
 *		  | '(' type ')' variable
 *		  | primary {'->' MEMBER | '.' MEMBER | '[' N ']'}
 *	primary	 := name | '(' variable ')' | CAST '<' type '>' '(' variable ')'
 *	type	 := [KEYWORD] [FILE '::'] scoped {'*'}
 *	name	 := [LIBRARY '::'] [FILE '::'] scoped
 *	scoped	 := ['::'] part {'::' part}
 *
 * A part is a word with any template arguments, parameters and ABI tags, an import
 * path of Go, or anything in quotes. The dots of "main.config.port" are all parsed as
 * members; only the program can tell which of them belong to the name.
 */
#include <linux/kernel.h>

#include "user-data/plan/parser.h"
#include "user-data/program/name.h"

static const char *skip_blanks(const char *at)
{
	while (isascii(*at) && isspace(*at))
		at++;
	return at;
}

static const char *skip_word(const char *at, const char *also)
{
	while (*at && (is_word_char(*at) || strchr(also, *at)))
		at++;
	return at;
}

static bool is_quote(char c)
{
	return c == '\'' || c == '"';
}

/* What follows the quote or bracket that closes the one at @at, or NULL. */
static const char *skip_group(const char *at)
{
	char open = *at, close = open == '(' ? ')' : open == '<' ? '>' : open == '[' ? ']' : '}';
	int depth = 0;

	if (is_quote(open)) {
		at = strchr(at + 1, open);
		return at ? at + 1 : NULL;
	}

	for (; *at; at++) {
		depth += (*at == open) - (*at == close);
		if (!depth)
			return at + 1;
	}
	return NULL;
}

/* What follows the word @word if that comes next, or NULL. */
static const char *after_word(const char *at, const char *word)
{
	at = at ? skip_blanks(at) : "";
	return strstarts(at, word) && !is_word_char(at[strlen(word)]) ? at + strlen(word) : NULL;
}

static const char *after_scope_mark(const char *at)
{
	at = at ? skip_blanks(at) : "";
	return strstarts(at, "::") ? skip_blanks(at + 2) : NULL;
}

static bool take_any(struct parser *p, const char * const *words)
{
	for (; *words; words++) {
		if (after_word(p->at, *words)) {
			p->at = after_word(p->at, *words);
			return true;
		}
	}
	return false;
}

static bool is_anonymous(const char *at)
{
	at = *at == '(' ? after_word(after_word(at + 1, "anonymous"), "namespace") : NULL;
	return at && *skip_blanks(at) == ')';
}

static bool is_source_file(const char *name)
{
	static const char * const suffixes[] = {
		".c", ".h", ".cc", ".hh", ".cpp", ".hpp", ".cxx", ".hxx", ".c++", ".C", ".inc",
		".rs", ".go",
	};
	const char *dot = strrchr(name, '.');

	for (size_t i = 0; dot && i < ARRAY_SIZE(suffixes); i++) {
		if (!strcmp(dot, suffixes[i]))
			return true;
	}
	return false;
}

/* Without quotes, "x.Base::id" is a member. */
static bool is_library(const char *name, bool quoted)
{
	const char *dot = strrchr(name, '.');

	if (quoted)
		return strpbrk(name, "./") && !strstr(name, "::") && !strchr(name, '(');
	return (dot && !strcmp(dot, ".so")) || strstr(name, ".so.");
}

/* Take "FILE::", or with @library, "LIBRARY::", if that is what comes next. */
static int parse_qualifier(struct parser *p, bool library, char **name)
{
	bool quoted = is_quote(peek(p));
	const char *end = quoted ? skip_group(p->at) : skip_word(p->at, "./+-");

	if (!after_scope_mark(end))
		return 0;

	*name = strndup(p->at + quoted, end - p->at - 2 * quoted);
	if (!*name)
		return out_of_memory(p);

	if (library ? !is_source_file(*name) && is_library(*name, quoted) : is_source_file(*name)) {
		p->at = after_scope_mark(end);
	} else {
		free(*name);
		*name = NULL;
	}
	return 0;
}

/* A word, or an import path. A '-' at the end of that can also start an offset or "->". */
static const char *skip_base(const char *at, const char *also)
{
	const char *slash = memrchr(at, '/', skip_word(at, "./-~%") - at);

	if (!slash)
		return skip_word(at, also);

	for (at = skip_word(slash + 1, also); *at == '%' || (*at == '-' && isalpha(at[1]));)
		at = skip_word(at + 1, also);
	return at;
}

static bool is_abi_tag(const char *at)
{
	at = *at == '[' ? after_word(at + 1, "abi") : NULL;
	return at && *skip_blanks(at) == ':';
}

static int skip_arguments(struct parser *p)
{
	for (;;) {
		const char *at = skip_blanks(p->at), *end;

		if (*at != '<' && *at != '(' && !is_abi_tag(at))
			return 0;

		end = skip_group(at);
		if (!end)
			return fail(p, at, "this '%c' is not closed", *at);

		/* Only a function that something is inside of has parameters. */
		if (*at == '(') {
			end = after_word(end, "const") ?: end;
			if (!after_scope_mark(end) && *skip_blanks(end) != '(')
				return fail(p, at, "perf cannot call a function; name a variable");
		}
		p->at = end;
	}
}

static int skip_part(struct parser *p, const char *also, const char *what)
{
	char c = peek(p);

	if (is_quote(c) || c == '{' || is_anonymous(p->at)) {
		const char *end = skip_group(p->at);

		if (!end)
			return fail(p, p->at, "this %c is not closed", c);
		if (!is_quote(c) && !after_scope_mark(end))
			return fail(p, end, "expected '::'");

		p->at = end;
		return 0;
	}

	if (!is_word_char(c) || isdigit(c))
		return fail(p, p->at, "expected %s", what);

	p->at = skip_base(p->at, also);
	return skip_arguments(p);
}

/* The text from @start up to here. */
static int keep_name(struct parser *p, const char *start, const char *what, char **name)
{
	char *out = malloc(p->at - start + 1);

	*name = out;
	if (!out)
		return out_of_memory(p);

	for (const char *in = start; in < p->at; in++) {
		if (!is_quote(*in))
			*out++ = *in;
	}
	*out = '\0';

	user_data_name__tidy(*name);
	return **name ? 0 : fail(p, start, "expected %s", what);
}

static int skip_scoped(struct parser *p, const char *also, const char *what)
{
	int err;

	do {
		p->at = after_scope_mark(p->at) ?: p->at;
		err = skip_part(p, also, what);
		what = "a name after '::'";
	} while (!err && after_scope_mark(p->at));
	return err;
}

static int parse_name(struct parser *p, const char *also, const char *what)
{
	struct user_data_expr *expr = p->expr;
	const char *start;
	int err;

	peek(p);
	if (expr->root == USER_DATA_ROOT_VARIABLE)
		expr->root_pos = p->at - expr->text;
	err = parse_qualifier(p, true, &expr->library) ?: parse_qualifier(p, false, &expr->file);

	start = p->at;
	return err ?: skip_scoped(p, also, what) ?: keep_name(p, start, what, &expr->symbol);
}

int user_data_parser__symbol(struct parser *p)
{
	return parse_name(p, "./", "a symbol or an address");
}

/* Takes what @step owns, also if @err or the lack of room makes it fail. */
static int add_step(struct parser *p, struct user_data_step *step, int err)
{
	struct user_data_expr *expr = p->expr;

	if (!err && expr->nr_steps == USER_DATA_MAX_STEPS)
		err = fail(p, expr->text + step->pos, "too many members: at most %d",
			   USER_DATA_MAX_STEPS);

	if (err) {
		free(step->name);
		free(step->file);
		return err;
	}

	expr->steps[expr->nr_steps++] = *step;
	return 0;
}

static int parse_cast_type(struct parser *p, struct user_data_step *step)
{
	static const char * const qualifiers[] = { "const", "volatile", "restrict", NULL };
	static const char * const keywords[] = { "struct", "class", "union", "enum", NULL };
	static const char * const builtins[] = {
		"unsigned", "signed", "long", "short", "int", "char", "double", NULL,
	};
	const char *start;
	int err;

	step->kind = USER_DATA_STEP_CAST;
	while (take_any(p, qualifiers))
		;
	step->tagged = take_any(p, keywords);
	err = parse_qualifier(p, false, &step->file);

	start = p->at;
	while (take_any(p, builtins))
		;
	if (!err && p->at == start)
		err = skip_scoped(p, "./", "a type");
	err = err ?: keep_name(p, start, "a type", &step->name);

	while (!err) {
		if (take(p, "*"))
			step->stars++;
		else if (!take_any(p, qualifiers))
			break;
	}
	return err;
}

/* "(a)" is followed by an operator or by nothing, and a cast by its operand. */
static bool is_cast(const char *at)
{
	const char *end = *at == '(' && !is_anonymous(at) ? skip_group(at) : NULL;

	end = end ? skip_blanks(end) : "";
	return *end && (is_word_char(*end) || strchr("(*'\"%@&", *end) || after_scope_mark(end));
}

bool user_data_parser__opens_variable(struct parser *p)
{
	const char *end = skip_group(p->at), *inside = p->at;

	if (end && (strstarts(skip_blanks(end), "->") || *skip_blanks(end) == '.' ||
		    *skip_blanks(end) == '['))
		return true;

	if (is_anonymous(inside))
		return true;

	for (; *inside == '('; inside = skip_blanks(inside + 1)) {
		if (is_cast(inside))
			return true;
	}
	return *inside == '*' || after_word(inside, "static_cast") ||
	       after_word(inside, "reinterpret_cast");
}

static int parse_variable(struct parser *p, unsigned int depth);

static int parse_primary(struct parser *p, unsigned int depth)
{
	static const char * const casts[] = { "static_cast", "reinterpret_cast", NULL };
	struct user_data_step step = {
		.pos		= p->at - p->expr->text,
		.reinterpret	= after_word(p->at, casts[1]),
	};

	if (take_any(p, casts))
		return add_step(p, &step, expect(p, "<") ?: parse_cast_type(p, &step) ?:
				expect(p, ">") ?: expect(p, "(") ?: parse_variable(p, depth) ?:
				expect(p, ")"));

	if (!is_anonymous(p->at) && take(p, "("))
		return parse_variable(p, depth) ?: expect(p, ")");

	if (depth > 1 && (*p->at == '%' || *p->at == '@'))
		return fail(p, p->at,
			    "casts, '*' and members go with a variable; use +OFFSET(...)");

	return parse_name(p, "", depth > 1 ? "a variable" :
					     "a variable, @SYMBOL, %REGISTER or +OFFSET(...)");
}

static int parse_member(struct parser *p, struct user_data_step *step)
{
	const char *start;
	int err;

	if (!isdigit(peek(p)) || step->kind != USER_DATA_STEP_DOT)
		return parse_word(p, "", "a member's name", &step->name);

	start = p->at;
	err = parse_number(p, &step->index);
	return err ?: keep_name(p, start, "a member's name", &step->name);
}

static int parse_postfixes(struct parser *p)
{
	for (;;) {
		struct user_data_step step = { };
		int err;

		peek(p);
		step.pos = p->at - p->expr->text;
		if (take(p, "->"))
			step.kind = USER_DATA_STEP_ARROW;
		else if (take(p, "."))
			step.kind = USER_DATA_STEP_DOT;
		else if (take(p, "["))
			step.kind = USER_DATA_STEP_INDEX;
		else
			return 0;

		if (step.kind == USER_DATA_STEP_INDEX)
			err = parse_number(p, &step.index) ?: expect(p, "]");
		else
			err = parse_member(p, &step);

		err = add_step(p, &step, err);
		if (err)
			return err;
	}
}

static int parse_variable(struct parser *p, unsigned int depth)
{
	struct user_data_step step = { .kind = USER_DATA_STEP_STAR };

	peek(p);
	step.pos = p->at - p->expr->text;
	if (depth++ > USER_DATA_MAX_STEPS)
		return fail(p, p->at, "nested too deeply: at most %d levels", USER_DATA_MAX_STEPS);

	if (take(p, "*"))
		return add_step(p, &step, parse_variable(p, depth));

	if (is_cast(p->at))
		return add_step(p, &step, expect(p, "(") ?: parse_cast_type(p, &step) ?:
				expect(p, ")") ?: parse_variable(p, depth));

	return parse_primary(p, depth) ?: parse_postfixes(p);
}

int user_data_parser__variable(struct parser *p)
{
	p->expr->root = USER_DATA_ROOT_VARIABLE;
	return parse_variable(p, 0);
}
