// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This tests the parser of expressions and the comparison of names, with known cases and with
 * mutations of those cases. PERF_FUZZ_SEED and PERF_FUZZ_RUNS choose the mutations.
 */
#include <elf.h>
#include <inttypes.h>

#include "resolve/expr.h"
#include "resolve/name.h"
#include "tests/lib/tap.h"

#define append(...) (n += scnprintf(buf + n, size - n, __VA_ARGS__))

/* One spelling for each meaning. Registers are shown by number. */
static void spell(const struct expression *expr, char *buf, size_t size)
{
	static const char * const types[] = {
		"u", "s", "x", "string", "slice", "bytes", "otel", "f", "stack",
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

	if (expr->root == ROOT_BASE)
		append("base%u", expr->base);
	else if (expr->root == ROOT_REG)
		append("reg%u/%u", expr->reg, expr->reg_size);
	else if (expr->root == ROOT_VARIABLE)
		append("%s%s", strchr("!?", *expr->symbol) ? "'" : "", expr->symbol);
	else
		append("@%s%+" PRId64, expr->symbol ?: "", expr->offset);

	for (unsigned int i = 0; i < expr->nr_steps; i++) {
		const struct step *step = &expr->steps[i];

		if (step->kind == STEP_INDEX)
			append("[%" PRIu64 "]", step->index);
		else if (step->kind == STEP_STAR)
			append("{*}");
		else if (step->kind == STEP_CAST)
			append("{%s%s%s%s%s %u}", step->reinterpret ? "raw " : "",
			       step->tagged ? "tag " : "", step->file ?: "", step->file ? " " : "",
			       step->name, step->stars);
		else
			append("%s%s", step->kind == STEP_DOT ? "." : "->", step->name);
	}

	for (unsigned int i = 0; i < expr->nr_derefs; i++)
		append(")");
	if (expr->has_type)
		append(":%s[%u]", types[expr->type], expr->size);
}

/* The meaning of @text, or "!" and the byte that the error points at. */
static const char *outcome(const char *text, u16 machine)
{
	static char buf[2 * USERDATA_MAX_TEXT];
	struct userdata_error error = { };
	struct expression expr;

	if (expression__parse(&expr, text, machine, &error)) {
		bool sane = error.kind == USERDATA_ERR_SYNTAX && error.msg[0] &&
			    error.pos <= (int)strlen(text);

		scnprintf(buf, sizeof(buf), sane ? "!%d" : "?%d", error.pos);
	} else {
		spell(&expr, buf, sizeof(buf));
		expression__exit(&expr);
	}
	return buf;
}

static bool gives(const char *text, u16 machine, const char *expected)
{
	const char *got = outcome(text, machine);

	if (strcmp(got, expected))
		printf("# '%s' means %s instead of %s\n", text, got, expected);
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

static bool test_cases(void)
{
	char text[USERDATA_MAX_TEXT + 2] = "";
	bool ok = true;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ok &= gives(cases[i].text, cases[i].machine, cases[i].outcome);

	memset(text, 'v', USERDATA_MAX_TEXT);
	ok &= gives(text, EM_X86_64, text);
	text[USERDATA_MAX_TEXT] = 'v';
	ok &= gives(text, EM_X86_64, "!-1");

	return ok;
}

static unsigned int pick(unsigned int *seed, unsigned int n)
{
	return (rand_r(seed) >> 8) % n;
}

static void mutate(char *text, size_t size, unsigned int *seed)
{
	static const char *const tokens[] = {
		"+", "-", "(", ")", "%", "@", ":", "::", "=", "[", "]", ".", "->", "0x", "0", "9",
		"18446744073709551615", "+8(", ".m", "[1]", "tls", "r8", "string", "u64", "\xc3",
		"*", "<", ">", "'", "{", "}", "/", "a.c::", "a.so::", "(struct s *)", "[abi:x]",
		"()::", " const", "long int", "static_cast<", "(anonymous namespace)::",
		"operator", ".0",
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
	struct userdata_error error;
	struct expression expr;
	size_t n = 0;

	if (!expression__parse(&expr, text, machine, &error)) {
		is_register = !expression__names_symbol(&expr);
		expression__exit(&expr);
	}

	for (buf[0] = '\0'; *text; text++) {
		in_register = (is_register && *text == '%') ||
			      (in_register && (is_alpha(*text) || isdigit(*text)));
		if (strchr("()[]=", *text) && !quoted)
			append(" %c\t", *text);
		else
			append("%c", in_register ? toupper(*text) : *text);
	}
}

static bool test_fuzz(void)
{
	unsigned int seed = strtoul(getenv("PERF_FUZZ_SEED") ?: "1", NULL, 0);
	unsigned long runs = strtoul(getenv("PERF_FUZZ_RUNS") ?: "20000", NULL, 0), valid = 0;
	char text[USERDATA_MAX_TEXT / 4], other[USERDATA_MAX_TEXT];
	char meaning[2 * USERDATA_MAX_TEXT];

	for (unsigned long run = 0; run < runs; run++) {
		unsigned int from = pick(&seed, ARRAY_SIZE(cases));

		scnprintf(text, sizeof(text), "%s", cases[from].text);
		for (int n = pick(&seed, 3); n >= 0; n--)
			mutate(text, sizeof(text), &seed);

		scnprintf(meaning, sizeof(meaning), "%s", outcome(text, cases[from].machine));
		if (meaning[0] == '?') {
			printf("# '%s': no message, or a place outside the text\n", text);
			return false;
		}
		if (meaning[0] == '!')
			continue;

		valid++;
		respell(text, cases[from].machine, other, sizeof(other));
		if (!gives(other, cases[from].machine, meaning))
			return false;
	}

	printf("# %lu expressions, %lu of them valid\n", runs, valid);
	return valid || runs < 100;
}

static const struct {
	const char		*name, *wanted;
	enum fit		fit;
} fits[] = {
#define FULL(name, wanted)	{ name, wanted, FIT_FULL }
#define PART(name, wanted)	{ name, wanted, FIT_PART }
#define NONE(name, wanted)	{ name, wanted, FIT_NONE }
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

static bool test_names(void)
{
	bool result = true;

	for (size_t i = 0; i < ARRAY_SIZE(fits); i++) {
		if (name__fit(fits[i].name, fits[i].wanted) != fits[i].fit) {
			printf("# '%s' is misjudged for '%s'\n", fits[i].name, fits[i].wanted);
			result = false;
		}
	}
	return result;
}

/* A program can have any bytes in its names, and the lists of them have a fixed size. */
static bool test_name_fuzz(void)
{
	unsigned int seed = strtoul(getenv("PERF_FUZZ_SEED") ?: "1", NULL, 0);
	unsigned long runs = strtoul(getenv("PERF_FUZZ_RUNS") ?: "20000", NULL, 0);
	struct near_names all = { }, near = { };
	char text[USERDATA_MAX_TEXT / 4];
	bool good = true;

	for (unsigned long run = 0; good && run < runs; run++) {
		const char *wanted = fits[pick(&seed, ARRAY_SIZE(fits))].wanted;
		bool demangled;
		char *name;

		scnprintf(text, sizeof(text), "%s", fits[pick(&seed, ARRAY_SIZE(fits))].name);
		for (int n = pick(&seed, 4); n >= 0; n--)
			mutate(text, sizeof(text), &seed);

		name = name__of_symbol(text, NULL, &demangled);
		if (!name)
			return false;

		near_names__add(&all, wanted, name);
		near_names__suggest(&near, name, wanted);

		/* Whatever fits must have got past the quick test of its last part. */
		good = strlen(name) <= strlen(text) && all.len < sizeof(all.text) &&
		       (!name__fit(name, wanted) || name__ends_alike(name, wanted));
		free(name);
		if (!good)
			printf("# '%s' against '%s'\n", text, wanted);
	}

	return good;
}

/* The names are as name__tidy() spells them. */
static const struct {
	const char	*symbol, *name;
} symbols[] = {
	{ "count.lto_priv.0", "count" },
	{ "_ZN3app5countE", "app::count" },
	{ "_ZN3app12_GLOBAL__N_15countE.llvm.77", "app::count" },
	{ "_ZN3app4headE", "app::head" },
#ifdef HAVE_CXA_DEMANGLE_SUPPORT
	{ "_ZN3app5routeB5cxx11E", "app::route" },
	{ "_ZZN3app5visitEiE1n", "app::visit(int)::n" },
	{ "_ZN3app4SlotImE5valueE", "app::Slot<unsigned long>::value" },
#endif
	{ "_ZN3app5COUNT17h0123456789abcdefE", "app::COUNT" },
	{ "_ZN31_$LT$app..A$u20$as$u20$b..C$GT$1f1N17h0123456789abcdefE",
	  "<app::A as b::C>::f::N" },
	{ "_ZN3app14GR$ud6$$u1e9e$17h0123456789abcdefE", "app::GR\u00d6\u1e9e" },
	{ "_ZN3app2ID29_$u7b$$u7b$constant$u7d$$u7d$3VAL17h0123456789abcdefE", "app::ID" },
	{ "_RNvCs1a_3app5COUNT", "app::COUNT" },
	{ "_RNvNtCs1a_3app2db5__ROWS.0", "app::db::_ROWS" },
	{ "_RNvNCNKNvCs1a_3app2ID0s_023___RUST_STD_INTERNAL_VAL", "app::ID" },
	{ "_RNvNCNCNCNCC1a00001N", "a::N" },
	/* Only the caller's demangler can read what is inside a method. */
	{ "_RNvNvMCs1a_3appNtB4_1A1f1N", "fallback" },
};

static char *fallback(const char *symbol __maybe_unused)
{
	return strdup("fallback");
}

static bool test_symbols(void)
{
	bool good = true, demangled;

	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		char *name = name__of_symbol(symbols[i].symbol, fallback, &demangled);

		if (!name || strcmp(name, symbols[i].name)) {
			printf("# %s is taken for %s\n", symbols[i].symbol, name ?: "nothing");
			good = false;
		}
		free(name);
	}
	return good;
}

/* A demangler must stop at the end of a symbol, whatever the lengths in that symbol say. */
static bool test_cut_symbols(void)
{
	bool good = true;

	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		for (size_t len = 0; len < strcspn(symbols[i].symbol, "."); len++) {
			char *cut = strndup(symbols[i].symbol, len), *name = demangle(cut, NULL);

			good &= !name || (strstarts(cut, "_ZZ") && *name);
			free(name);
			free(cut);
		}
	}
	return good;
}

int main(void)
{
	tap__check(test_cases(), "meanings and error columns");
	tap__check(test_fuzz(), "mutated expressions");
	tap__check(test_names(), "names that fit");
	tap__check(test_name_fuzz(), "mutated names");
	tap__check(test_symbols(), "mangled symbols");
	tap__check(test_cut_symbols(), "symbols that are cut short");
	return tap__finish();
}
