// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file compares names as people write them. A user, a demangler and DWARF each have their
 * own way to spell a name, and the last two add parts that the source does not have. All three
 * are brought into one spelling, and are then compared part by part.
 */
#include "resolve/name.h"

#define MAX_PARTS	64
#define MAX_COMPARED	64

struct part {
	const char	*text;
	/* These are its lengths with any arguments, and without them. */
	size_t		len, base;
};

struct parts {
	unsigned int	nr;
	/* Dots or slashes separate the parts, as in Go. */
	bool		dotted;
	struct part	all[MAX_PARTS];
};

static void drop(char *from, const char *to)
{
	memmove(from, to, strlen(to) + 1);
}

/* A blank means something only between two words. */
static void drop_blanks(char *name)
{
	char *out = name;
	bool blank = false;

	for (const char *in = name; *in; in++) {
		if (is_space(*in)) {
			blank = true;
			continue;
		}

		if (blank && out > name && is_word_char(out[-1]) && is_word_char(*in))
			*out++ = ' ';
		blank = false;
		*out++ = *in;
	}
	*out = '\0';
}

/* Replace whole words only, unless @old is an escape of Go. @new is no longer than @old. */
static void replace(char *name, const char *old, const char *new)
{
	size_t len = strlen(old);

	for (char *at = name; (at = strstr(at, old));) {
		if ((at > name && is_word_char(at[-1]) && is_word_char(*old)) ||
		    (is_word_char(old[len - 1]) && is_word_char(at[len]) && *old != '%')) {
			at++;
			continue;
		}

		memcpy(at, new, strlen(new));
		drop(at + strlen(new), at + len);
		at += strlen(new);
	}
}

/*
 * Drop "[abi:cxx11]", the "ul" of "<3ul>", and scopes such as "{lambda()#1}::" or
 * "{{closure}}::".
 */
static void drop_decorations(char *name)
{
	for (char *at = name; *at;) {
		bool starts_part = at == name || at[-1] == ':';
		char *end = at;
		int depth = 0;

		if (strstarts(at, "[abi:") && strchr(at, ']')) {
			end = strchr(at, ']') + 1;
		} else if (*at == '{' && starts_part) {
			do {
				depth += (*end == '{') - (*end == '}');
			} while (*++end && depth);
			end = strstarts(end, "::") ? end + 2 : at;
		} else if (at > name && isdigit(*at) && strchr("<,-", at[-1])) {
			at += strspn(at, "0123456789");
			end = at + strspn(at, "ulUL");
			if (*end == ',' || *end == '>')
				drop(at, end);
			continue;
		}

		if (end == at)
			at++;
		else
			drop(at, end);
	}
}

static void drop_tail(char *name, const char *tail)
{
	size_t len = strlen(name), n = strlen(tail);

	if (len > n && !strcmp(name + len - n, tail))
		name[len - n] = '\0';
}

void name__tidy(char *name)
{
	static const char * const spellings[][2] = {
		{ "(anonymous namespace)::", "" },
		{ "_GLOBAL__N_1::", "" },
		{ ")const::", ")::" },
		{ "%2e", "." },
		{ "std::__cxx11::", "std::" },
		{ "std::__1::", "std::" },
		{ "basic_string<char,std::char_traits<char>,std::allocator<char>>", "string" },
		{ "basic_string_view<char,std::char_traits<char>>", "string_view" },
		{ "long long unsigned int", "unsigned long long" },
		{ "long unsigned int", "unsigned long" },
		{ "short unsigned int", "unsigned short" },
		{ "long int", "long" },
		{ "short int", "short" },
		{ "unsigned int", "unsigned" },
		{ "char const", "const char" },
	};
	bool in_constant = strstr(name, "{constant") || strstr(name, "{K#");

	drop_blanks(name);
	drop_decorations(name);
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		replace(name, spellings[i][0], spellings[i][1]);

	/* The versions of Rust's thread_local! keep the value under these names. */
	drop_tail(name, "::__RUST_STD_INTERNAL_VAL");
	drop_tail(name, "::__getit::__KEY");
	drop_tail(name, "::__getit::VAL");
	if (in_constant)
		drop_tail(name, "::VAL");
}

size_t name__stem(const char *symbol, bool *numbered)
{
	static const char * const marks[] = { ".lto_priv", ".llvm", ".__uniq" };
	size_t len = strcspn(symbol, "@");

	for (*numbered = false;;) {
		size_t dot = len;

		while (dot && isdigit(symbol[dot - 1]))
			dot--;
		if (dot == len || dot < 2 || symbol[--dot] != '.')
			return len;

		len = dot;
		for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
			size_t n = strlen(marks[i]);

			if (dot > n && !strncmp(symbol + dot - n, marks[i], n))
				len = dot - n;
		}
		*numbered |= len == dot;
	}
}

char *name__of_symbol(const char *symbol, demangle_fn fallback, bool *demangled)
{
	bool numbered;
	char *name = strndup(symbol, name__stem(symbol, &numbered)), *plain = NULL;

	if (name && name__is_mangled(name))
		plain = demangle(name, fallback);

	*demangled = plain;
	if (plain) {
		free(name);
		name = plain;
	}
	if (name)
		name__tidy(name);
	return name;
}

/* If a name has more parts than fit, its first parts are lost. */
static void split(const char *name, struct parts *parts)
{
	parts->nr = 0;
	parts->dotted = false;

	for (const char *at = name;; at += *at == ':' ? 2 : 1) {
		struct part part = { .text = at };
		int depth = 0;

		if (strstarts(at, "operator") && !is_word_char(at[strlen("operator")]))
			at += strlen("operator") + strspn(at + strlen("operator"), "<>=-/");

		part.base = at - part.text + strcspn(at, "<(:./");
		for (; *at && (depth || (!strstarts(at, "::") && *at != '.' && *at != '/')); at++)
			depth += (*at == '<' || *at == '(') - (depth && (*at == '>' || *at == ')'));

		part.len = at - part.text;
		if (parts->nr == MAX_PARTS)
			memmove(parts->all, parts->all + 1, --parts->nr * sizeof(part));
		parts->all[parts->nr++] = part;
		if (!*at)
			return;
		parts->dotted |= *at != ':';
	}
}

const char *name__last(const char *name, size_t *len)
{
	struct parts parts;

	split(name, &parts);
	*len = parts.all[parts.nr - 1].base;
	return parts.all[parts.nr - 1].text;
}

bool name__ends_alike(const char *a, const char *b)
{
	size_t a_len, b_len;

	a = name__last(a, &a_len);
	b = name__last(b, &b_len);
	return a_len == b_len && !memcmp(a, b, a_len);
}

/* A user can leave out all arguments, or the last ones. DWARF has none for a function. */
static bool part_fits(const struct part *have, const struct part *wanted)
{
	size_t len = wanted->len;

	if (len == have->len + 2 && have->len == have->base &&
	    strstarts(wanted->text + len - 2, "()"))
		len -= 2;

	if (!len || len > have->len || memcmp(have->text, wanted->text, len - 1))
		return false;

	if (wanted->text[len - 1] == '>' && have->text[len - 1] == ',')
		return true;

	return have->text[len - 1] == wanted->text[len - 1] &&
	       (len == have->len || have->text[len] == '<' || have->text[len] == '(');
}

enum fit name__fit(const char *name, const char *wanted)
{
	bool rooted = strstarts(wanted, "::");
	struct parts have, want;
	unsigned int h;

	split(name, &have);
	split(wanted + 2 * rooted, &want);
	if (strstarts(wanted, "crate::")) {
		want.all[0] = have.all[0];
		rooted = true;
	}

	if (want.dotted && !have.dotted)
		return FIT_NONE;

	/* Inline namespaces and functions can be anywhere, but a path is written from its end. */
	h = have.nr;
	for (unsigned int w = want.nr; w--;) {
		while (h && !part_fits(&have.all[h - 1], &want.all[w])) {
			if (want.dotted || w == want.nr - 1)
				return FIT_NONE;
			h--;
		}
		if (!h--)
			return FIT_NONE;
	}

	if (have.nr == want.nr)
		return FIT_FULL;
	return rooted ? FIT_NONE : FIT_PART;
}

bool path__ends_with(const char *path, const char *tail)
{
	size_t len = path ? strlen(path) : 0, n;

	if (strstarts(tail, "./"))
		tail += 2;

	n = strlen(tail);
	return n && len >= n && !strcmp(path + len - n, tail) &&
	       (len == n || path[len - n - 1] == '/');
}

static bool is_listed(const struct near_names *names, const char *entry)
{
	for (const char *at = names->text; (at = strstr(at, entry)); at++) {
		const char *end = at + strlen(entry);

		if ((at == names->text || at[-1] == ' ') && (!*end || strstarts(end, ", ")))
			return true;
	}
	return false;
}

void near_names__add(struct near_names *names, const char *scope, const char *name)
{
	size_t room = sizeof(names->text) - names->len;
	char entry[sizeof(names->text) - sizeof(", , ...")];

	scnprintf(entry, sizeof(entry), "%s%s%s", scope ?: "", scope ? "::" : "", name);
	if (!*entry || is_listed(names, entry))
		return;

	if (strlen(entry) + sizeof(", , ...") <= room)
		names->len += scnprintf(names->text + names->len, room, "%s%s",
					names->len ? ", " : "", entry);
	else
		scnprintf(names->text + names->len, room, ", ...");
}

static void copy_last(char *buf, size_t size, const char *name)
{
	size_t len;

	name = name__last(name, &len);
	scnprintf(buf, size, "%.*s", (int)len, name);
	for (; *buf; buf++)
		*buf = to_lower(*buf);
}

/* Count the characters to add, remove, replace or swap with a neighbour to make @a into @b. */
static int edit_distance(const char *a, const char *b)
{
	int a_len = strlen(a), b_len = strlen(b);
	u8 edits[MAX_COMPARED][MAX_COMPARED];

	for (int i = 0; i <= a_len; i++) {
		for (int j = 0; j <= b_len; j++) {
			int least = i + j;

			if (i && j) {
				least = min(edits[i - 1][j], edits[i][j - 1]) + 1;
				least = min(least, edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			}
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				least = min(least, edits[i - 2][j - 2] + 1);
			edits[i][j] = least;
		}
	}
	return edits[a_len][b_len];
}

void near_names__suggest(struct near_names *names, const char *name, const char *wanted)
{
	char have[MAX_COMPARED], want[MAX_COMPARED];
	int distance, most;

	copy_last(have, sizeof(have), name);
	copy_last(want, sizeof(want), wanted);
	most = min_t(int, strlen(want) / 3, 2);

	distance = abs((int)strlen(have) - (int)strlen(want));
	if (distance <= most)
		distance = edit_distance(want, have);

	/* The user may have forgotten a prefix. */
	if (distance > most) {
		if (strlen(want) < 5 || !strstr(have, want))
			return;
		distance = most + 1;
	}

	if (!names->distance || distance + 1 < names->distance)
		*names = (struct near_names) { .distance = distance + 1 };
	if (names->distance == distance + 1)
		near_names__add(names, NULL, name);
}

int near_names__offer(const struct near_names *names, struct userdata_error *error)
{
	return names->len ? error__add_line(error, "Did you mean %s?", names->text) : error->kind;
}
