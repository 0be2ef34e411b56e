// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file parses an expression, and looks nothing up. A variable is written as in the program
 * or in gdb, and the rest follows the fetch arguments of the kernel's probes:
 *
 *	argument := [NAME '='] expr [':' TYPE ['[' N ']']]
 *	expr	 := OFFSET '(' expr ')'
 *		  | '%' REGISTER
 *		  | '@' (name | ADDRESS) [OFFSET]
 *		  | variable
 *
 *	variable := '*' variable
 *		  | '(' type ')' variable
 *		  | primary {'->' MEMBER | '.' MEMBER | '[' N ']'}
 *	primary	 := name | '(' variable ')' | CAST '<' type '>' '(' variable ')'
 *	type	 := [KEYWORD] [FILE '::'] scoped {'*'}
 *	name	 := [LIBRARY '::'] [FILE '::'] scoped
 *	scoped	 := ['::'] part {'::' part}
 *
 * Blanks may stand between any two tokens. A part is a word with any template arguments,
 * parameters and ABI tags, an import path of Go, or anything in quotes. The dots of
 * "main.config.port" are all parsed as members, since only the program can tell which of them
 * belong to the name.
 */
#include <elf.h>

#include "resolve/expr.h"
#include "resolve/name.h"

struct parser {
	struct expression	*expr;
	struct userdata_error	*error;
	const char		*at;
	u16			machine;
};

#define syntax_error(p, where, ...) \
	error__set((p)->error, USERDATA_ERR_SYNTAX, (where) - (p)->expr->text, __VA_ARGS__)

static const char *skip_blanks(const char *at)
{
	while (is_space(*at))
		at++;
	return at;
}

static const char *skip_word(const char *at, const char *also)
{
	while (*at && (is_word_char(*at) || strchr(also, *at)))
		at++;
	return at;
}

/* Move to the next token, and return where it starts. */
static const char *next_token(struct parser *p)
{
	p->at = skip_blanks(p->at);
	return p->at;
}

static bool take(struct parser *p, const char *token)
{
	if (!strstarts(next_token(p), token))
		return false;

	p->at += strlen(token);
	return true;
}

static int expect(struct parser *p, const char *token)
{
	return take(p, token) ? 0 : syntax_error(p, p->at, "expected '%s'", token);
}

/* Take an identifier, which may have "::" and any of @also inside it. */
static int parse_word(struct parser *p, const char *also, const char *what, char **word)
{
	const char *start = next_token(p);

	if (!is_word_char(*start) || isdigit(*start))
		return syntax_error(p, start, "expected %s", what);

	p->at = skip_word(start, also);
	while (strstarts(p->at, "::") && is_word_char(p->at[2]))
		p->at = skip_word(p->at + 2, also);

	*word = strndup(start, p->at - start);
	return *word ? 0 : error__no_memory(p->error);
}

static int parse_number(struct parser *p, u64 *number)
{
	const char *start = next_token(p);
	char *end;

	if (!isdigit(*start))
		return syntax_error(p, start, "expected a number");

	/* A leading zero is padding, not octal. */
	errno = 0;
	*number = strtoull(start, &end, *start == '0' && to_lower(start[1]) == 'x' ? 16 : 10);
	if (errno)
		return syntax_error(p, start, "the number does not fit in 64 bits");
	if (is_word_char(*end))
		return syntax_error(p, start,
				    "not a number: write it in decimal, or in hex after 0x");

	p->at = end;
	return 0;
}

static bool is_quote(char c)
{
	return c == '\'' || c == '"';
}

/* Returns what follows the quote or bracket that closes the one at @at, or NULL. */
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

/* Returns what follows @word if that comes next, or else NULL. @at may be NULL too. */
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
	bool quoted = is_quote(*next_token(p));
	const char *end = quoted ? skip_group(p->at) : skip_word(p->at, "./+-");

	if (!after_scope_mark(end))
		return 0;

	*name = strndup(p->at + quoted, end - p->at - 2 * quoted);
	if (!*name)
		return error__no_memory(p->error);

	if (library ? !is_source_file(*name) && is_library(*name, quoted) : is_source_file(*name))
		p->at = after_scope_mark(end);
	else
		zfree(name);
	return 0;
}

/* Skip a word or an import path. A '-' after a path can also start an offset or "->". */
static const char *skip_base(const char *at, const char *also)
{
	const char *slash = memrchr(at, '/', skip_word(at, "./-~%") - at);

	if (!slash)
		return skip_word(at, also);

	for (at = skip_word(slash + 1, also); *at == '%' || (*at == '-' && is_alpha(at[1]));)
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
			return syntax_error(p, at, "this '%c' is not closed", *at);

		/* Parameters are allowed only for a function that the variable is inside of. */
		if (*at == '(') {
			end = after_word(end, "const") ?: end;
			if (!after_scope_mark(end) && *skip_blanks(end) != '(')
				return syntax_error(p, at,
						    "a function cannot be called; name a variable");
		}
		p->at = end;
	}
}

static int skip_part(struct parser *p, const char *also, const char *what)
{
	char c = *next_token(p);

	if (is_quote(c) || c == '{' || is_anonymous(p->at)) {
		const char *end = skip_group(p->at);

		if (!end)
			return syntax_error(p, p->at, "this %c is not closed", c);
		if (!is_quote(c) && !after_scope_mark(end))
			return syntax_error(p, end, "expected '::'");

		p->at = end;
		return 0;
	}

	if (!is_word_char(c) || isdigit(c))
		return syntax_error(p, p->at, "expected %s", what);

	p->at = skip_base(p->at, also);
	return skip_arguments(p);
}

/* Make *@name of the text from @start up to the current position, without its quotes. */
static int keep_name(struct parser *p, const char *start, const char *what, char **name)
{
	char *out = malloc(p->at - start + 1);

	*name = out;
	if (!out)
		return error__no_memory(p->error);

	for (const char *in = start; in < p->at; in++) {
		if (!is_quote(*in))
			*out++ = *in;
	}
	*out = '\0';

	name__tidy(*name);
	return **name ? 0 : syntax_error(p, start, "expected %s", what);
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

static int parse_scoped_name(struct parser *p, const char *also, const char *what)
{
	struct expression *expr = p->expr;
	const char *start = next_token(p);
	int err;

	if (expr->root == ROOT_VARIABLE)
		expr->root_pos = start - expr->text;
	err = parse_qualifier(p, true, &expr->library) ?: parse_qualifier(p, false, &expr->file);

	start = p->at;
	return err ?: skip_scoped(p, also, what) ?: keep_name(p, start, what, &expr->symbol);
}

/* This takes over the strings of @step, even if @err or a lack of room makes it fail. */
static int add_step(struct parser *p, struct step *step, int err)
{
	struct expression *expr = p->expr;

	if (!err && expr->nr_steps == MAX_OPERATORS)
		err = syntax_error(p, expr->text + step->pos, "too many members: at most %d",
				   MAX_OPERATORS);

	if (err) {
		free(step->name);
		free(step->file);
		return err;
	}

	expr->steps[expr->nr_steps++] = *step;
	return 0;
}

static int parse_cast_type(struct parser *p, struct step *step)
{
	static const char * const qualifiers[] = { "const", "volatile", "restrict", NULL };
	static const char * const keywords[] = { "struct", "class", "union", "enum", NULL };
	static const char * const builtins[] = {
		"unsigned", "signed", "long", "short", "int", "char", "double", NULL,
	};
	const char *start;
	int err;

	step->kind = STEP_CAST;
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

/* Is the '(' that comes next part of a variable, rather than short for "+0("? */
static bool opens_variable(struct parser *p)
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
	struct step step = {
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
		return syntax_error(p, p->at,
				    "casts, '*' and members go with a variable; use +OFFSET(...)");

	return parse_scoped_name(p, "", depth > 1 ? "a variable" :
					     "a variable, @SYMBOL, %REGISTER or +OFFSET(...)");
}

static int parse_member(struct parser *p, struct step *step)
{
	const char *start = next_token(p), *what = "a member's name";

	if (!isdigit(*start) || step->kind != STEP_DOT)
		return parse_word(p, "", what, &step->name);
	return parse_number(p, &step->index) ?: keep_name(p, start, what, &step->name);
}

static int parse_postfixes(struct parser *p)
{
	for (;;) {
		struct step step = { .pos = next_token(p) - p->expr->text };
		int err;

		if (take(p, "->"))
			step.kind = STEP_ARROW;
		else if (take(p, "."))
			step.kind = STEP_DOT;
		else if (take(p, "["))
			step.kind = STEP_INDEX;
		else
			return 0;

		if (step.kind == STEP_INDEX)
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
	struct step step = { .kind = STEP_STAR, .pos = next_token(p) - p->expr->text };

	if (depth++ > MAX_OPERATORS)
		return syntax_error(p, p->at, "nested too deeply: at most %d levels",
				    MAX_OPERATORS);

	if (take(p, "*"))
		return add_step(p, &step, parse_variable(p, depth));

	if (is_cast(p->at))
		return add_step(p, &step, expect(p, "(") ?: parse_cast_type(p, &step) ?:
				expect(p, ")") ?: parse_variable(p, depth));

	return parse_primary(p, depth) ?: parse_postfixes(p);
}

static int parse_offset(struct parser *p, s64 *offset)
{
	bool negative = !take(p, "+") && take(p, "-");
	const char *start = next_token(p);
	u64 number = 0;
	int err = parse_number(p, &number);

	if (!err && number > INT64_MAX)
		return syntax_error(p, start, "the offset is too large");

	*offset = negative ? -number : number;
	return err;
}

/* Is @name @prefix, a number from @first to @last, and @suffix? */
static bool is_numbered(const char *name, const char *prefix, int first, int last,
			const char *suffix, u8 *number)
{
	char buf[16];

	for (int i = first; i <= last; i++) {
		scnprintf(buf, sizeof(buf), "%s%d%s", prefix, i, suffix);
		if (!strcmp(name, buf)) {
			*number = i;
			return true;
		}
	}
	return false;
}

/* Register numbers are ABI. They are spelled out, since the headers of two architectures clash. */
static bool find_x86_reg(struct expression *expr)
{
	static const char * const legacy[] = {
		"ax", "bx", "cx", "dx", "si", "di", "bp", "sp", "ip",
	};
	const char *name = expr->symbol;

	if (!strcmp(name, "fp"))
		name = "bp";
	else if (!strcmp(name, "pc"))
		name = "ip";

	for (size_t i = 0; i < ARRAY_SIZE(legacy); i++) {
		if (!strcmp(name + (*name == 'r' || *name == 'e'), legacy[i])) {
			expr->reg = i;
			expr->reg_size = *name == 'e' ? 4 : 0;
			return true;
		}
	}

	if (is_numbered(name, "r", 8, 15, "d", &expr->reg))
		expr->reg_size = 4;
	else if (!is_numbered(name, "r", 8, 15, "", &expr->reg))
		return false;

	/* The flags and the segment registers come before r8. */
	expr->reg += 8;
	return true;
}

static bool find_arm64_reg(struct expression *expr)
{
	static const char * const from_x29[] = { "fp", "lr", "sp", "pc" };
	const char *name = strcmp(expr->symbol, "ip") ? expr->symbol : "pc";

	for (size_t i = 0; i < ARRAY_SIZE(from_x29); i++) {
		if (!strcmp(name, from_x29[i])) {
			expr->reg = 29 + i;
			return true;
		}
	}

	if (is_numbered(name, "w", 0, 30, "", &expr->reg)) {
		expr->reg_size = 4;
		return true;
	}
	return is_numbered(name, "x", 0, 30, "", &expr->reg);
}

static int parse_register(struct parser *p)
{
	bool x86 = p->machine == EM_X86_64 || p->machine == EM_386;
	struct expression *expr = p->expr;
	const char *known = "tls";
	int err;

	err = parse_word(p, "", "a register", &expr->symbol);
	if (err)
		return err;

	for (char *c = expr->symbol; *c; c++)
		*c = to_lower(*c);

	if (!strcmp(expr->symbol, "tls"))
		expr->base = PERF_USER_DATA_BASE_TLS;
	else if (x86 && !strcmp(expr->symbol, "fs"))
		expr->base = PERF_USER_DATA_BASE_X86_FS;
	else if (x86 && !strcmp(expr->symbol, "gs"))
		expr->base = PERF_USER_DATA_BASE_X86_GS;

	if (expr->base) {
		expr->root = ROOT_BASE;
		return 0;
	}

	expr->root = ROOT_REG;
	expr->base = PERF_USER_DATA_BASE_REG;
	if (x86) {
		if (find_x86_reg(expr))
			return 0;
		known = "tls, fs, gs, fp, ax, bx, cx, dx, si, di, bp, sp, ip or r8 to r15";
	} else if (p->machine == EM_AARCH64) {
		if (find_arm64_reg(expr))
			return 0;
		known = "tls, fp, x0 to x30, lr, sp or pc";
	}

	return syntax_error(p, expr->text + expr->root_pos, "unknown register '%%%s'; use %s",
			    expr->symbol, known);
}

static int parse_symbol(struct parser *p)
{
	struct expression *expr = p->expr;
	u64 address = 0;
	int err;

	if (isdigit(*next_token(p))) {
		expr->root = ROOT_ADDRESS;
		expr->base = PERF_USER_DATA_BASE_ABS;
		err = parse_number(p, &address);
	} else {
		expr->root = ROOT_SYMBOL;
		err = parse_scoped_name(p, "./", "a symbol or an address");
	}

	if (!err && (*next_token(p) == '+' || *next_token(p) == '-')) {
		if (strstarts(p->at, "->"))
			return syntax_error(p, p->at,
					    "members go with a variable: leave out the '@'");
		err = parse_offset(p, &expr->offset);
	}

	expr->offset = address + expr->offset;
	return err;
}

static int parse_expr(struct parser *p, unsigned int depth)
{
	struct expression *expr = p->expr;
	char c = *next_token(p);
	s64 offset = 0;
	int err;

	if (c == '(' ? opens_variable(p) : c != '+' && c != '-' && !isdigit(c)) {
		expr->root_pos = p->at - expr->text;
		if (take(p, "%"))
			return parse_register(p);
		if (take(p, "@"))
			return parse_symbol(p);

		expr->root = ROOT_VARIABLE;
		return parse_variable(p, 0);
	}

	if (depth == MAX_DEREFS)
		return syntax_error(p, p->at,
				    "too many loads: the kernel follows at most %d pointers",
				    PERF_USER_DATA_MAX_LOADS);

	err = c == '(' ? 0 : parse_offset(p, &offset);
	err = err ?: expect(p, "(") ?: parse_expr(p, depth + 1) ?: expect(p, ")");
	if (!err)
		expr->derefs[expr->nr_derefs++] = offset;
	return err;
}

static int parse_size(struct parser *p)
{
	unsigned int least = p->expr->type == USERDATA_TYPE_OTEL ? OTEL_MIN_SIZE : 1;
	const char *start = next_token(p);
	u64 size = 0;
	int err = parse_number(p, &size);

	if (err)
		return err;
	if (size < least)
		return syntax_error(p, start, "the size must be at least %u", least);
	if (size > PERF_USER_DATA_MAX_SIZE)
		return syntax_error(p, start, "too many bytes: a sample holds at most %d",
				    PERF_USER_DATA_MAX_SIZE);

	p->expr->size = size;
	return expect(p, "]");
}

static bool take_type(struct parser *p, const char *name)
{
	size_t len = 0;

	while (name[len] && to_lower(p->at[len]) == name[len])
		len++;
	if (name[len] || is_word_char(p->at[len]))
		return false;

	p->at += len;
	return true;
}

static bool find_type(struct parser *p)
{
	static const struct {
		const char	*name;
		u8		type, size;
	} types[] = {
		{ "u8", USERDATA_TYPE_UNSIGNED, 1 },
		{ "u16", USERDATA_TYPE_UNSIGNED, 2 },
		{ "u32", USERDATA_TYPE_UNSIGNED, 4 },
		{ "u64", USERDATA_TYPE_UNSIGNED, 8 },
		{ "s8", USERDATA_TYPE_SIGNED, 1 },
		{ "s16", USERDATA_TYPE_SIGNED, 2 },
		{ "s32", USERDATA_TYPE_SIGNED, 4 },
		{ "s64", USERDATA_TYPE_SIGNED, 8 },
		{ "x8", USERDATA_TYPE_HEX, 1 },
		{ "x16", USERDATA_TYPE_HEX, 2 },
		{ "x32", USERDATA_TYPE_HEX, 4 },
		{ "x64", USERDATA_TYPE_HEX, 8 },
		{ "f32", USERDATA_TYPE_FLOAT, 4 },
		{ "f64", USERDATA_TYPE_FLOAT, 8 },
		{ "string", USERDATA_TYPE_STRING, 0 },
		{ "slice", USERDATA_TYPE_SLICE, 0 },
		{ "bytes", USERDATA_TYPE_BYTES, 0 },
		{ "stack", USERDATA_TYPE_STACK, 0 },
		{ "otel", USERDATA_TYPE_OTEL, 0 },
	};
	struct expression *expr = p->expr;

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (take_type(p, types[i].name)) {
			expr->type = types[i].type;
			expr->size = types[i].size;
			return true;
		}
	}

	return false;
}

static int parse_type(struct parser *p)
{
	struct expression *expr = p->expr;

	expr->has_type = true;
	expr->type_pos = next_token(p) - expr->text;
	if (!find_type(p))
		return syntax_error(p, p->at,
				    "unknown type; use u8..u64, s8..s64, x8..x64, f32, f64, string[N], slice[N], bytes[N] or otel");

	if (!take(p, "["))
		return 0;
	if (expr->type == USERDATA_TYPE_STACK)
		return syntax_error(p, p->at - 1,
				    "a stack takes no [N]; its depth can be limited when it is shown");
	if (expr->size)
		return syntax_error(p, p->at - 1, "a number takes no [N]; use bytes[N]");
	return parse_size(p);
}

static int parse_name(struct parser *p)
{
	int err = parse_word(p, ".", "a name", &p->expr->name);

	if (err)
		return err;
	if (strchr(p->expr->name, ':'))
		return syntax_error(p, strchr(p->expr->text, ':'), "a name cannot contain ':'");
	if (!take(p, "="))
		return syntax_error(p, p->at,
				    "expected '='; a name has letters, digits, '_' and '.'");
	if (strlen(p->expr->name) > USERDATA_MAX_NAME)
		return syntax_error(p, p->expr->text, "the name is too long: at most %d bytes",
				    USERDATA_MAX_NAME);
	return 0;
}

/* Refuse the combinations that parse but mean nothing, whatever the program is. */
static int check(struct parser *p)
{
	const struct expression *expr = p->expr;
	const char *type = expr->text + expr->type_pos;
	bool is_base = expr->root == ROOT_BASE || expr->root == ROOT_REG;

	if (expr->root == ROOT_BASE && !expr->nr_derefs)
		return syntax_error(p, expr->text + expr->root_pos,
				    "%%%s is only a base; +0(%%%s) is the memory there",
				    expr->symbol, expr->symbol);

	if (!expr->has_type || userdata_type__is_integer(expr->type))
		return 0;

	if (is_base && !expr->nr_derefs)
		return syntax_error(p, type,
				    "a register is an integer; +0(%%%s) is what it points to",
				    expr->symbol);

	if (expr->type == USERDATA_TYPE_SLICE && expr->root != ROOT_VARIABLE &&
	    expr->nr_derefs < (is_base ? 2 : 1))
		return syntax_error(p, type,
				    "a slice is behind a pointer that is followed by a length: %s",
				    "put +0(...) around that pointer");
	return 0;
}

/*
 * Find the last name in the expression. A symbol keeps its dots, as in "@main.port". The fields
 * of a tuple are passed over, since they have only numbers.
 */
static int find_last(struct parser *p)
{
	struct expression *expr = p->expr;
	const char *name = expr->symbol;
	size_t len;

	if (!expression__names_symbol(expr) && !expression__is_register(expr))
		return 0;

	for (const struct step *s = expr->steps; s < expr->steps + expr->nr_steps; s++) {
		if (step__is_member(s) && !isdigit(*s->name))
			name = s->name;
	}

	if (expr->root == ROOT_SYMBOL && !strpbrk(name, ":<"))
		len = strlen(name);
	else
		name = name__last(name, &len);

	expr->last = len ? strndup(name, len) : NULL;
	return expr->last || !len ? 0 : error__no_memory(p->error);
}

int expression__parse(struct expression *expr, const char *text, u16 machine,
		      struct userdata_error *error)
{
	struct parser p = { .expr = expr, .error = error, .machine = machine };
	int err;

	memset(expr, 0, sizeof(*expr));
	if (strlen(text) > USERDATA_MAX_TEXT)
		return error__set(error, USERDATA_ERR_SYNTAX, -1,
				  "the expression is too long: at most %d bytes",
				  USERDATA_MAX_TEXT);

	expr->text = strdup(text);
	if (!expr->text)
		return error__no_memory(error);

	p.at = expr->text;
	err = strchr(text, '=') ? parse_name(&p) : 0;
	err = err ?: parse_expr(&p, 0);
	if (!err && take(&p, ":"))
		err = parse_type(&p);
	if (!err && *next_token(&p) == ',')
		err = syntax_error(&p, p.at, "give each value an expression of its own");
	if (!err && *next_token(&p))
		err = syntax_error(&p, p.at, "expected %sthe end",
				   expr->has_type ? "" : "':TYPE' or ");
	err = err ?: check(&p) ?: find_last(&p);

	if (err)
		expression__exit(expr);
	return err;
}

void expression__exit(struct expression *expr)
{
	for (unsigned int i = 0; i < expr->nr_steps; i++) {
		free(expr->steps[i].name);
		free(expr->steps[i].file);
	}

	free(expr->library);
	free(expr->file);
	free(expr->last);
	free(expr->symbol);
	free(expr->name);
	free(expr->text);
	memset(expr, 0, sizeof(*expr));
}

void expression__dotted_name(const struct expression *expr, unsigned int steps, char *buf,
			     size_t size)
{
	size_t len = scnprintf(buf, size, "%s", expr->symbol);

	for (unsigned int i = 0; i < steps; i++)
		len += scnprintf(buf + len, size - len, ".%s", expr->steps[i].name);
}
