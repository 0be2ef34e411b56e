// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>

#include "debug.h"
#include "dso.h"
#include "tests.h"
#include "user-data/plan/expr.h"
#include "user-data/program/name.h"
#include "user-data/runtimes/runtime.h"

#define append(...) (n += scnprintf(buf + n, size - n, __VA_ARGS__))

/* One spelling for each meaning. Registers are shown by number. */
static void spell(const struct user_data_expr *expr, char *buf, size_t size)
{
	static const char * const types[] = {
		"u", "s", "x", "string", "slice", "bytes", "otel", "f",
	};
	size_t n = 0;

	buf[0] = '\0';
	if (expr->name)
		append("%s=", expr->name);
	for (unsigned int i = expr->nr_derefs; i--;)
		append("%+" PRId64 "(", expr->derefs[i]);
	if (expr->library)
		append("lib(%s)", expr->library);
	if (expr->file)
		append("file(%s)", expr->file);

	if (expr->root == USER_DATA_ROOT_BASE)
		append("base%u", expr->base);
	else if (expr->root == USER_DATA_ROOT_REG)
		append("reg%u/%u", expr->reg, expr->reg_size);
	else if (expr->root == USER_DATA_ROOT_VARIABLE)
		append("%s%s", strchr("!?", *expr->symbol) ? "'" : "", expr->symbol);
	else
		append("@%s%+" PRId64, expr->symbol ?: "", expr->offset);

	for (unsigned int i = 0; i < expr->nr_steps; i++) {
		const struct user_data_step *step = &expr->steps[i];

		if (step->kind == USER_DATA_STEP_INDEX)
			append("[%" PRIu64 "]", step->index);
		else if (step->kind == USER_DATA_STEP_STAR)
			append("{*}");
		else if (step->kind == USER_DATA_STEP_CAST)
			append("{%s%s%s%s%s %u}", step->reinterpret ? "raw " : "",
			       step->tagged ? "tag " : "", step->file ?: "", step->file ? " " : "",
			       step->name, step->stars);
		else
			append("%s%s", step->kind == USER_DATA_STEP_DOT ? "." : "->", step->name);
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
	X86("cost:F64", "cost:f[8]"),
	X86("app :: route [ abi : cxx11 ]", "app::route"),
	X86("( anonymous namespace )::n", "n"),
	X86("::n", "::n"),
	X86("A<long int, B<3ul> >::f( char const * ) const::n[1]",
	    "A<long,B<3>>::f(const char*)::n[1]"),
	X86("app::ID::{{constant}}::{{closure}}::VAL", "app::ID"),
	X86("pair.0 . 1", "pair.0.1"),
	X86("a.io/b-c/d-e.Var->x", "a.io/b-c/d-e.Var->x"),
	X86("@a.io/b-c/d%2ev2.Var-8", "@a.io/b-c/d.v2.Var-8"),
	X86("src/a-b.c::n", "file(src/a-b.c)n"),
	X86("'7 up.c'::\"n.0\"", "file(7 up.c)n.0"),
	X86("libstdc++.so.6::a.cc::n", "lib(libstdc++.so.6)file(a.cc)n"),
	X86("@'addon.node'::n+4", "lib(addon.node)@n+4"),
	X86("x.Base::id", "x.Base::id"),
	X86("(p)", "+0(p)"),
	X86("(p)->a", "p->a"),
	X86("(*p)", "p{*}"),
	X86("(+8(*p))", "+0(+8(p{*}))"),
	X86("**p.a[2]:s32", "p.a[2]{*}{*}:s[4]"),
	X86("(*p).a", "p{*}.a"),
	X86("((struct conn *)p)->id", "p{tag conn 1}->id"),
	X86("((int)n)", "n{int 0}"),
	X86("*(const unsigned long int * const *)p->q", "p->q{unsigned long 2}{*}"),
	X86("(enum a.c::e)(n)", "n{tag a.c e 0}"),
	X86("static_cast<A<int> *>(p)->b", "p{A<int> 1}->b"),
	X86("(reinterpret_cast<A *>(p))", "p{raw A 1}"),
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
	X86("*", "!1"),
	X86("a::", "!3"),
	X86("''", "!0"),
	X86("'a", "!0"),
	X86("a<int", "!1"),
	X86("f()", "!1"),
	X86("(struct *)p", "!8"),
	X86("(int &)p", "!5"),
	X86("((A *)%di)->b", "!6"),
	X86("(*p", "!3"),
	X86("p->0", "!3"),
	X86("%di:f64", "!4"),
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
	static const char *const tokens[] = {
		"+",
		"-",
		"(",
		")",
		"%",
		"@",
		":",
		"::",
		"=",
		"[",
		"]",
		".",
		"->",
		"0x",
		"0",
		"9",
		"18446744073709551615",
		"+8(",
		".m",
		"[1]",
		"tls",
		"r8",
		"string",
		"u64",
		"\xc3",
		"*",
		"<",
		">",
		"'",
		"{",
		"}",
		"/",
		"a.c::",
		"a.so::",
		"(struct s *)",
		"[abi:x]",
		"()::",
		" const",
		"long int",
		"static_cast<",
		"(anonymous namespace)::",
		"operator",
		".0",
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

/* Blanks around brackets and '=', and capitals in a register, change nothing outside quotes. */
static void respell(const char *text, u16 machine, char *buf, size_t size)
{
	bool is_register = false, in_register = false, quoted = strpbrk(text, "'\"");
	struct user_data_error error;
	struct user_data_expr expr;
	size_t n = 0;

	if (!user_data_expr__parse(&expr, text, machine, user_data_runtime__codec, &error)) {
		is_register = !user_data_expr__names_symbol(&expr);
		user_data_expr__exit(&expr);
	}

	for (buf[0] = '\0'; *text; text++) {
		in_register = (is_register && *text == '%') ||
			      (in_register && isascii(*text) && isalnum(*text));
		if (strchr("()[]=", *text) && !quoted)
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
		respell(text, cases[from].machine, other, sizeof(other));
		if (!gives(other, cases[from].machine, meaning))
			return TEST_FAIL;
	}

	pr_debug("%lu expressions, %lu of them valid\n", runs, valid);
	return TEST_OK;
}

static const struct {
	const char		*name, *wanted;
	enum user_data_fit	fit;
} fits[] = {
#define FULL(name, wanted)	{ name, wanted, USER_DATA_FIT_FULL }
#define PART(name, wanted)	{ name, wanted, USER_DATA_FIT_PART }
#define NONE(name, wanted)	{ name, wanted, USER_DATA_FIT_NONE }
	FULL("a::b", "::a::b"),
	FULL("a::b", "crate::b"),
	FULL("A<int,B<char>>::n", "A::n"),
	FULL("A<int,B<char>>::n", "A<int>::n"),
	FULL("f<int>(int)::n", "f<int>::n"),
	FULL("f::n", "f()::n"),
	FULL("A::operator<(A)::n", "A::operator<(A)::n"),
	FULL("x.io/b.N", "x.io/b.N"),
	PART("a::v2::b", "a::b"),
	PART("x.io/b.N", "b.N"),
	PART("main.n", "n"),
	NONE("a::b", "::b"),
	NONE("a::b", "a"),
	NONE("a::b", "a.b"),
	NONE("a::b::c", "crate::c"),
	NONE("ab::c", "a::c"),
	NONE("a::bc", "a::b"),
	NONE("A<long>::n", "A<int>::n"),
	NONE("A<b::n>", "n"),
	NONE("f(int)::n", "f()::n"),
	NONE("a/b/c.N", "a/c.N"),
};

static int test__names(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	int result = TEST_OK;

	for (size_t i = 0; i < ARRAY_SIZE(fits); i++) {
		if (user_data_name__fit(fits[i].name, fits[i].wanted) != fits[i].fit) {
			pr_debug("'%s' is misjudged for '%s'\n", fits[i].name, fits[i].wanted);
			result = TEST_FAIL;
		}
	}
	return result;
}

/* A program can have any bytes in its names, and the lists of them have a fixed size. */
static int test__name_fuzz(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	unsigned int seed = strtoul(getenv("PERF_FUZZ_SEED") ?: "1", NULL, 0);
	unsigned long runs = strtoul(getenv("PERF_FUZZ_RUNS") ?: "20000", NULL, 0);
	struct user_data_names all = { }, near = { };
	struct dso *dso = dso__new("program");
	char text[USER_DATA_MAX_TEXT / 4];
	bool good = dso;

	for (unsigned long run = 0; good && run < runs; run++) {
		const char *wanted = fits[pick(&seed, ARRAY_SIZE(fits))].wanted;
		bool demangled;
		char *name;

		scnprintf(text, sizeof(text), "%s", fits[pick(&seed, ARRAY_SIZE(fits))].name);
		for (int n = pick(&seed, 4); n >= 0; n--)
			mutate(text, sizeof(text), &seed);

		name = user_data_name__of_symbol(dso, text, &demangled);
		TEST_ASSERT_VAL("no memory", name);
		user_data_names__add(&all, wanted, name);
		user_data_names__suggest(&near, name, wanted);

		/* Whatever fits must have got past the quick test of its last part. */
		good = strlen(name) <= strlen(text) && all.len < sizeof(all.text) &&
		       (!user_data_name__fit(name, wanted) ||
			user_data_name__ends_alike(name, wanted));
		free(name);
		if (!good)
			pr_debug("'%s' against '%s'\n", text, wanted);
	}

	dso__put(dso);
	return good ? TEST_OK : TEST_FAIL;
}

static struct test_case tests__user_data_expr[] = {
	TEST_CASE("Meanings and error columns", cases),
	TEST_CASE("Mutated expressions", fuzz),
	TEST_CASE("Names that fit", names),
	TEST_CASE("Mutated names", name_fuzz),
	{ .name = NULL, }
};

struct test_suite suite__user_data_expr = {
	.desc = "Parse and fuzz user data expressions",
	.test_cases = tests__user_data_expr,
};
