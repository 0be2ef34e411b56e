// SPDX-License-Identifier: GPL-2.0
/*
 * The syntax of --user-data, which follows the fetch arguments of perf probe:
 *
 *	argument := [NAME '='] expr [':' TYPE ['[' N ']']]
 *	expr	 := OFFSET '(' expr ')'
 *		  | '%' REGISTER
 *		  | '@' (name | ADDRESS) [OFFSET]
 *		  | variable
 *
 * expr-variable.c has the syntax of a name and a variable.
 * Blanks may stand between any two tokens. Nothing is looked up here.
 */
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "user-data/plan/parser.h"
#include "user-data/program/name.h"

static int parse_offset(struct parser *p, s64 *offset)
{
	bool negative = take(p, "-");
	const char *start;
	u64 number = 0;
	int err;

	if (!negative)
		take(p, "+");

	peek(p);
	start = p->at;
	err = parse_number(p, &number);
	if (err)
		return err;
	if (number > INT64_MAX)
		return fail(p, start, "the offset is too large");

	*offset = negative ? -(s64)number : (s64)number;
	return 0;
}

/* Is @name @prefix, a number from @first to @last, and @suffix? */
static bool is_numbered(const char *name, const char *prefix, int first, int last,
			const char *suffix, u8 *number)
{
	char buf[16];

	for (int i = first; i <= last; i++) {
		snprintf(buf, sizeof(buf), "%s%d%s", prefix, i, suffix);
		if (!strcmp(name, buf)) {
			*number = i;
			return true;
		}
	}
	return false;
}

/* Register numbers are ABI; the headers of two architectures cannot be mixed. */
static bool find_x86_reg(struct user_data_expr *expr)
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

static bool find_arm64_reg(struct user_data_expr *expr)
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
	struct user_data_expr *expr = p->expr;
	const char *known = "tls";
	int err;

	err = parse_word(p, "", "a register", &expr->symbol);
	if (err)
		return err;

	for (char *c = expr->symbol; *c; c++) {
		if (isascii(*c))
			*c = tolower(*c);
	}

	if (!strcmp(expr->symbol, "tls"))
		expr->base = PERF_USER_DATA_BASE_TLS;
	else if (x86 && !strcmp(expr->symbol, "fs"))
		expr->base = PERF_USER_DATA_BASE_X86_FS;
	else if (x86 && !strcmp(expr->symbol, "gs"))
		expr->base = PERF_USER_DATA_BASE_X86_GS;

	if (expr->base) {
		expr->root = USER_DATA_ROOT_BASE;
		return 0;
	}

	expr->root = USER_DATA_ROOT_REG;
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

	return fail(p, expr->text + expr->root_pos, "unknown register '%%%s'; use %s",
		    expr->symbol, known);
}

static int parse_symbol(struct parser *p)
{
	struct user_data_expr *expr = p->expr;
	u64 address = 0;
	int err;

	if (isdigit(peek(p))) {
		expr->root = USER_DATA_ROOT_ADDRESS;
		expr->base = PERF_USER_DATA_BASE_ABS;
		err = parse_number(p, &address);
	} else {
		expr->root = USER_DATA_ROOT_SYMBOL;
		err = user_data_parser__symbol(p);
	}

	if (!err && (peek(p) == '+' || peek(p) == '-')) {
		if (strstarts(p->at, "->"))
			return fail(p, p->at, "members go with a variable: leave out the '@'");
		err = parse_offset(p, &expr->offset);
	}

	expr->offset = address + expr->offset;
	return err;
}

static int parse_expr(struct parser *p, unsigned int depth)
{
	struct user_data_expr *expr = p->expr;
	char c = peek(p);
	s64 offset = 0;
	int err;

	if (c == '(' ? user_data_parser__opens_variable(p) : c != '+' && c != '-' && !isdigit(c)) {
		expr->root_pos = p->at - expr->text;
		if (take(p, "%"))
			return parse_register(p);
		return take(p, "@") ? parse_symbol(p) : user_data_parser__variable(p);
	}

	if (depth == USER_DATA_MAX_DEREFS)
		return fail(p, p->at, "too many loads: the kernel follows at most %d pointers",
			    PERF_USER_DATA_MAX_LOADS);

	err = c == '(' ? 0 : parse_offset(p, &offset);
	err = err ?: expect(p, "(") ?: parse_expr(p, depth + 1) ?: expect(p, ")");
	if (!err)
		expr->derefs[expr->nr_derefs++] = offset;
	return err;
}

static int parse_size(struct parser *p)
{
	unsigned int least = p->expr->codec ? p->expr->codec->min_size : 1;
	const char *start;
	u64 size = 0;
	int err;

	peek(p);
	start = p->at;
	err = parse_number(p, &size);
	if (err)
		return err;

	if (size < least)
		return fail(p, start, "the size must be at least %u", least);
	if (size > PERF_USER_DATA_MAX_SIZE)
		return fail(p, start, "too many bytes: a sample holds at most %d",
			    PERF_USER_DATA_MAX_SIZE);

	p->expr->size = size;
	return expect(p, "]");
}

static bool take_type(struct parser *p, const char *name)
{
	size_t len = strlen(name);

	if (strncasecmp(p->at, name, len) || is_word_char(p->at[len]))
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
		{ "u8", USER_DATA_TYPE_UNSIGNED, 1 },
		{ "u16", USER_DATA_TYPE_UNSIGNED, 2 },
		{ "u32", USER_DATA_TYPE_UNSIGNED, 4 },
		{ "u64", USER_DATA_TYPE_UNSIGNED, 8 },
		{ "s8", USER_DATA_TYPE_SIGNED, 1 },
		{ "s16", USER_DATA_TYPE_SIGNED, 2 },
		{ "s32", USER_DATA_TYPE_SIGNED, 4 },
		{ "s64", USER_DATA_TYPE_SIGNED, 8 },
		{ "x8", USER_DATA_TYPE_HEX, 1 },
		{ "x16", USER_DATA_TYPE_HEX, 2 },
		{ "x32", USER_DATA_TYPE_HEX, 4 },
		{ "x64", USER_DATA_TYPE_HEX, 8 },
		{ "f32", USER_DATA_TYPE_FLOAT, 4 },
		{ "f64", USER_DATA_TYPE_FLOAT, 8 },
		{ "string", USER_DATA_TYPE_STRING, 0 },
		{ "slice", USER_DATA_TYPE_SLICE, 0 },
		{ "bytes", USER_DATA_TYPE_BYTES, 0 },
		{ "stack", USER_DATA_TYPE_STACK, 0 },
	};
	struct user_data_expr *expr = p->expr;

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (take_type(p, types[i].name)) {
			expr->type = types[i].type;
			expr->size = types[i].size;
			return true;
		}
	}

	for (unsigned int i = 0; (expr->codec = p->codecs(i)); i++) {
		if (take_type(p, expr->codec->name)) {
			expr->type = expr->codec->type;
			return true;
		}
	}
	return false;
}

static int unknown_type(struct parser *p)
{
	const struct user_data_codec *codec;
	char records[256] = "";
	int len = 0;

	for (unsigned int i = 0; (codec = p->codecs(i)); i++)
		len += scnprintf(records + len, sizeof(records) - len, "%s%s",
				 p->codecs(i + 1) ? ", " : " or ", codec->name);

	return fail(p, p->at, "unknown type; use u8..u64, s8..s64, x8..x64, f32, f64, %s%s",
		    "string[N], slice[N], bytes[N]", records);
}

static int parse_type(struct parser *p)
{
	struct user_data_expr *expr = p->expr;

	peek(p);
	expr->has_type = true;
	expr->type_pos = p->at - expr->text;
	if (!find_type(p))
		return unknown_type(p);

	if (!take(p, "["))
		return 0;
	if (expr->type == USER_DATA_TYPE_STACK)
		return fail(p, p->at - 1, "a stack takes no [N]; perf report has --max-stack");
	if (expr->size)
		return fail(p, p->at - 1, "a number takes no [N]; use bytes[N]");
	return parse_size(p);
}

static int parse_name(struct parser *p)
{
	int err = parse_word(p, ".", "a name", &p->expr->name);

	if (err)
		return err;
	if (strchr(p->expr->name, ':'))
		return fail(p, strchr(p->expr->text, ':'), "a name cannot contain ':'");
	if (!take(p, "="))
		return fail(p, p->at, "expected '='; a name has letters, digits, '_' and '.'");
	if (strlen(p->expr->name) > USER_DATA_MAX_NAME)
		return fail(p, p->expr->text, "the name is too long: at most %d bytes",
			    USER_DATA_MAX_NAME);
	return 0;
}

/* Combinations that parse but mean nothing, whatever the program is. */
static int check(struct parser *p)
{
	const struct user_data_expr *expr = p->expr;
	const char *type = expr->text + expr->type_pos;
	bool is_base = expr->root == USER_DATA_ROOT_BASE || expr->root == USER_DATA_ROOT_REG;

	if (expr->root == USER_DATA_ROOT_BASE && !expr->nr_derefs)
		return fail(p, expr->text + expr->root_pos,
			    "%%%s is only a base; +0(%%%s) is the memory there",
			    expr->symbol, expr->symbol);

	if (!expr->has_type || user_data_type__is_integer(expr->type))
		return 0;

	if (is_base && !expr->nr_derefs)
		return fail(p, type, "a register is an integer; +0(%%%s) is what it points to",
			    expr->symbol);

	if (expr->type == USER_DATA_TYPE_SLICE && expr->root != USER_DATA_ROOT_VARIABLE &&
	    expr->nr_derefs < (is_base ? 2 : 1))
		return fail(p, type, "a slice is behind a pointer that is followed by a length: %s",
			    "put +0(...) around that pointer");
	return 0;
}

/* A symbol keeps its dots, as in "@main.port", and the fields of a tuple have only numbers. */
static int find_last(struct parser *p)
{
	struct user_data_expr *expr = p->expr;
	const char *name = expr->symbol;
	size_t len;

	if (!user_data_expr__names_symbol(expr) && !user_data_expr__is_register(expr))
		return 0;

	for (const struct user_data_step *s = expr->steps; s < expr->steps + expr->nr_steps; s++) {
		if (user_data_step__is_member(s) && !isdigit(*s->name))
			name = s->name;
	}

	if (expr->root == USER_DATA_ROOT_SYMBOL && !strpbrk(name, ":<"))
		len = strlen(name);
	else
		name = user_data_name__last(name, &len);

	expr->last = len ? strndup(name, len) : NULL;
	return expr->last || !len ? 0 : out_of_memory(p);
}

int user_data_expr__parse(struct user_data_expr *expr, const char *text, u16 machine,
			  user_data_codec_list codecs, struct user_data_error *error)
{
	struct parser p = { .expr = expr, .error = error, .machine = machine, .codecs = codecs };
	int err;

	memset(expr, 0, sizeof(*expr));
	if (strlen(text) > USER_DATA_MAX_TEXT)
		return user_data_error__set(error, -EINVAL, -1,
					    "the expression is too long: at most %d bytes",
					    USER_DATA_MAX_TEXT);

	expr->text = strdup(text);
	if (!expr->text)
		return user_data_error__set(error, -ENOMEM, -1, "out of memory");

	p.at = expr->text;
	err = strchr(text, '=') ? parse_name(&p) : 0;
	err = err ?: parse_expr(&p, 0);
	if (!err && take(&p, ":"))
		err = parse_type(&p);
	if (!err && peek(&p) == ',')
		err = fail(&p, p.at, "give each value its own --user-data");
	if (!err && peek(&p))
		err = fail(&p, p.at, "expected %sthe end", expr->has_type ? "" : "':TYPE' or ");
	err = err ?: check(&p) ?: find_last(&p);

	if (err)
		user_data_expr__exit(expr);
	return err;
}

void user_data_expr__exit(struct user_data_expr *expr)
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
