// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>

#include "debug.h"
#include "tests.h"
#include "user-data/plan/expr.h"
#include "user-data/runtimes/runtime.h"

#define append(...) (n += scnprintf(buf + n, size - n, __VA_ARGS__))

/* One spelling for each meaning. Registers are shown by number. */
static void spell(const struct user_data_expr *expr, char *buf, size_t size)
{
	static const char * const types[] = { "u", "s", "x", "string", "slice", "bytes", "otel" };
	size_t n = 0;

	buf[0] = '\0';
	if (expr->name)
		append("%s=", expr->name);
	for (unsigned int i = expr->nr_derefs; i--;)
		append("%+" PRId64 "(", expr->derefs[i]);

	if (expr->root == USER_DATA_ROOT_BASE)
		append("base%u", expr->base);
	else if (expr->root == USER_DATA_ROOT_REG)
		append("reg%u/%u", expr->reg, expr->reg_size);
	else if (expr->root == USER_DATA_ROOT_VARIABLE)
		append("%s", expr->symbol);
	else
		append("@%s%+" PRId64, expr->symbol ?: "", expr->offset);

	for (unsigned int i = 0; i < expr->nr_steps; i++) {
		const struct user_data_step *step = &expr->steps[i];

		if (step->kind == USER_DATA_STEP_INDEX)
			append("[%" PRIu64 "]", step->index);
		else
			append("%s%s", step->kind == USER_DATA_STEP_DOT ? "." : "->", step->member);
	}

	for (unsigned int i = 0; i < expr->nr_derefs; i++)
		append(")");
	if (expr->has_type)
		append(":%s[%u]", types[expr->type], expr->size);
}

/* The meaning of @text, or "!" and the byte that the error points at. */
static const char *outcome(const char *text, u16 machine)
{
	static char buf[2 * USER_DATA_MAX_TEXT];
	struct user_data_error error = { };
	struct user_data_expr expr;

	if (user_data_expr__parse(&expr, text, machine, user_data_runtime__codec, &error)) {
		bool sane = error.msg[0] && error.pos <= (int)strlen(text);

		scnprintf(buf, sizeof(buf), sane ? "!%d" : "?%d", error.pos);
	} else {
		spell(&expr, buf, sizeof(buf));
		user_data_expr__exit(&expr);
	}
	return buf;
}

static bool gives(const char *text, u16 machine, const char *expected)
{
	const char *got = outcome(text, machine);

	if (strcmp(got, expected))
		pr_debug("'%s' means %s instead of %s\n", text, got, expected);
	return !strcmp(got, expected);
}

static const struct {
	const char	*text;
	const char	*outcome;
	u16		machine;
} cases[] = {
#define X86(text, outcome)	{ text, outcome, EM_X86_64 }
#define ARM64(text, outcome)	{ text, outcome, EM_AARCH64 }
	X86("request_id", "request_id"),
	X86("sql=+0(@debug_query_string):string[256]", "sql=+0(@debug_query_string+0):string[256]"),
	X86("frame=-32(%fp):bytes[48]", "frame=-32(reg6/0):bytes[48]"),
	X86("n=%dx:u64", "n=reg3/0:u[8]"),
	X86(" n = %RDX : U64\n", "n=reg3/0:u[8]"),
	X86("%edi", "reg5/4"),
	X86("%r15d", "reg23/4"),
	X86("%r8", "reg16/0"),
	X86("010(%tls)", "+10(base2)"),
	X86("(%GS):otel", "+0(base4):otel[0]"),
	X86("+0X10(+8(%fs)):slice", "+16(+8(base3)):slice[0]"),
	X86("@0x1000+8", "@+4104"),
	X86("@net/http.count-4:s32", "@net/http.count-4:s[4]"),
	X86("app::active -> user . name[2]:x8", "app::active->user.name[2]:x[1]"),
	X86("http.route=v", "http.route=v"),
	ARM64("%x28", "reg28/0"),
	ARM64("%W0", "reg0/4"),
	ARM64("+8(%fp)", "+8(reg29/0)"),
	ARM64("%PC", "reg32/0"),

	X86("", "!0"),
	X86("=v", "!0"),
	X86("a b=v", "!2"),
	X86("a::b=v", "!1"),
	X86("a=", "!2"),
	X86("a=b=c", "!3"),
	X86("a,b", "!1"),
	X86("+8", "!2"),
	X86("+(%sp)", "!1"),
	X86("+8(%sp", "!6"),
	X86("+8(%sp))", "!7"),
	X86("+0x(%sp)", "!1"),
	X86("+1f(%sp)", "!1"),
	X86("+9223372036854775808(%sp)", "!1"),
	X86("@0x10000000000000000", "!1"),
	X86("+8(%x0)", "!3"),
	X86("%r16", "!0"),
	X86("%tls", "!0"),
	X86("%di:string", "!4"),
	X86("+0(%di):slice", "!8"),
	X86("@s:slice", "!3"),
	X86("@p->a", "!2"),
	X86("v->", "!3"),
	X86("v[-1]", "!2"),
	X86("v:", "!2"),
	X86("v:u128", "!2"),
	X86("v:u8[4]", "!4"),
	X86("v:string[0]", "!9"),
	X86("v:bytes[8193]", "!8"),
	X86("v:otel[27]", "!7"),
	X86("(((((((((%sp)))))))))", "+0(+0(+0(+0(+0(+0(+0(+0(+0(reg7/0)))))))))"),
	X86("((((((((((%sp))))))))))", "!9"),
	ARM64("+0(%fs)", "!3"),
	ARM64("%x31", "!0"),
};

static int test__cases(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	char text[USER_DATA_MAX_TEXT + 2] = "";
	bool ok = true;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ok &= gives(cases[i].text, cases[i].machine, cases[i].outcome);

	memset(text, 'v', USER_DATA_MAX_TEXT);
	ok &= gives(text, EM_X86_64, text);
	text[USER_DATA_MAX_TEXT] = 'v';
	ok &= gives(text, EM_X86_64, "!-1");

	return ok ? TEST_OK : TEST_FAIL;
}

static unsigned int pick(unsigned int *seed, unsigned int n)
{
	return (rand_r(seed) >> 8) % n;
}

static void mutate(char *text, size_t size, unsigned int *seed)
{
	static const char * const tokens[] = {
		"+", "-", "(", ")", "%", "@", ":", "::", "=", "[", "]", ".", "->", "0x", "0", "9",
		"18446744073709551615", "+8(", ".m", "[1]", "tls", "r8", "string", "u64", "\xc3",
	};
	size_t len = strlen(text), at = pick(seed, len + 1);
	const char *token = tokens[pick(seed, ARRAY_SIZE(tokens))];
	unsigned int how = pick(seed, 16);

	if (how < 3 && at < len) {
		text[at] = pick(seed, 256);
	} else if (how < 6 && at < len) {
		memmove(text + at, text + at + 1, len - at);
	} else {
		/* Now and then, enough of it to run into the limits. */
		for (int n = how == 15 ? pick(seed, 300) + 1 : 1; n--; len += strlen(token)) {
			if (len + strlen(token) >= size)
				break;
			memmove(text + at + strlen(token), text + at, len - at + 1);
			memcpy(text + at, token, strlen(token));
		}
	}
}

/* Blanks around brackets and '=', and capitals in a register, change nothing. */
static void respell(const char *text, char *buf, size_t size)
{
	bool in_register = false;
	size_t n = 0;

	for (buf[0] = '\0'; *text; text++) {
		in_register = *text == '%' || (in_register && isascii(*text) && isalnum(*text));
		if (strchr("()[]=", *text))
			append(" %c\t", *text);
		else
			append("%c", in_register ? toupper(*text) : *text);
	}
}

static int test__fuzz(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	unsigned int seed = strtoul(getenv("PERF_FUZZ_SEED") ?: "1", NULL, 0);
	unsigned long runs = strtoul(getenv("PERF_FUZZ_RUNS") ?: "20000", NULL, 0), valid = 0;
	char text[USER_DATA_MAX_TEXT / 4], other[USER_DATA_MAX_TEXT];
	char meaning[2 * USER_DATA_MAX_TEXT];

	for (unsigned long run = 0; run < runs; run++) {
		unsigned int from = pick(&seed, ARRAY_SIZE(cases));

		scnprintf(text, sizeof(text), "%s", cases[from].text);
		for (int n = pick(&seed, 3); n >= 0; n--)
			mutate(text, sizeof(text), &seed);

		scnprintf(meaning, sizeof(meaning), "%s", outcome(text, cases[from].machine));
		if (meaning[0] == '?') {
			pr_debug("'%s': no message, or a place outside the text\n", text);
			return TEST_FAIL;
		}
		if (meaning[0] == '!')
			continue;

		valid++;
		respell(text, other, sizeof(other));
		if (!gives(other, cases[from].machine, meaning))
			return TEST_FAIL;
	}

	pr_debug("%lu expressions, %lu of them valid\n", runs, valid);
	return TEST_OK;
}

static struct test_case tests__user_data_expr[] = {
	TEST_CASE("Meanings and error columns", cases),
	TEST_CASE("Mutated expressions", fuzz),
	{ .name = NULL, }
};

struct test_suite suite__user_data_expr = {
	.desc = "Parse and fuzz user data expressions",
	.test_cases = tests__user_data_expr,
};
