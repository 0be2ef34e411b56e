// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file turns the symbols of C++ and Rust into the names that the source has. Most
 * variables are only inside namespaces, modules and plain functions, and this file reads such
 * symbols itself. The C++ library reads the other symbols of C++. What is left is a variable
 * of Rust's v0 mangling that is inside a method or has a name that is not ASCII. The caller
 * may have a demangler for that, and otherwise DWARF has its name.
 */
#include <stdio.h>

#include "decode/util.h"
#include "resolve/demangle.h"

#define RUST_HASH_LEN	16
#define MAX_SCOPES	64
#define HEX		"0123456789abcdef"

/* Returns the length that stands before an identifier at *@at and moves past it, or -1. */
static long take_length(const char **at, bool v0)
{
	long len = 0;

	if (!isdigit(**at))
		return -1;

	do
		len = 10 * len + *(*at)++ - '0';
	while (len && len < USERDATA_MAX_TEXT && isdigit(**at));

	*at += v0 && **at == '_';
	return (long)strnlen(*at, len) == len ? len : -1;
}

static void put_utf8(char **out, u32 code)
{
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*(*out)++ = (more ? 0xff80 >> more : 0) | code >> 6 * more;
	while (more--)
		*(*out)++ = 0x80 | (code >> 6 * more & 0x3f);
}

/* Rust's legacy mangling writes "::" as "..", '<' as "$LT$", and '{' as "$u7b$". */
static void put_unescaped(char **out, const char *at, const char *end)
{
	static const char escapes[] = "$SP$@$BP$*$RF$&$LT$<$GT$>$LP$($RP$)$C$,";

	for (at += strstarts(at, "_$"); at < end;) {
		const char *last = *at == '$' ? memchr(at + 1, '$', end - at - 1) : NULL;
		size_t len = last ? last + 1 - at : 0;
		const char *known = len ? memmem(escapes, strlen(escapes), at, len) : NULL;

		if (known) {
			*(*out)++ = known[len];
			at += len;
		} else if (len > 3 && at[1] == 'u' && strspn(at + 2, HEX) == len - 3) {
			put_utf8(out, strtoul(at + 2, NULL, 16));
			at += len;
		} else if (strstarts(at, "..")) {
			*out = stpcpy(*out, "::");
			at += 2;
		} else {
			*(*out)++ = *at++;
		}
	}
}

/* "_ZN3app5countE" is app::count, both in C++ and in Rust, which adds a hash as a last part. */
static bool put_nested(char **out, const char *at)
{
	for (const char *first = at; *at != 'E';) {
		const char *separator = at == first ? "" : "::";
		long len = take_length(&at, false);

		if (len < 0)
			return false;
		if (len == 1 + RUST_HASH_LEN && *at == 'h' && at[len] == 'E' &&
		    strspn(at + 1, HEX) == RUST_HASH_LEN)
			return !at[len + 1];

		*out = stpcpy(*out, separator);
		put_unescaped(out, at, at + len);
		at += len;
	}
	return !at[1];
}

/*
 * In Rust's v0 mangling, "_RNvCs1a_3app5COUNT" is app::COUNT. Each 'N' and the letter after it
 * open a scope, from the innermost, and 'C' is the crate. Their names follow, from the
 * outermost. A capital letter marks a scope that the compiler has made, such as a closure.
 */
static bool put_v0(char **out, const char *at)
{
	const char *first = at, *kind;

	while (*at == 'N' && at[1] && at - first < 2 * MAX_SCOPES)
		at += 2;
	if (*at != 'C')
		return false;

	for (kind = at++;; kind -= 2) {
		long len;

		/* A number between 's' and '_' tells namesakes apart. */
		if (*at == 's')
			at = strchr(at, '_') ? strchr(at, '_') + 1 : "";

		len = take_length(&at, true);
		if (len < 0)
			return false;

		if (*kind == 'N' && !is_lower(kind[1]))
			*out += sprintf(*out, "::{%c#}", kind[1]);
		else if (len)
			*out += sprintf(*out, "%s%.*s", *kind == 'N' ? "::" : "", (int)len, at);

		at += len;
		if (kind == first)
			return true;
	}
}

#ifdef HAVE_CXA_DEMANGLE_SUPPORT
char *__cxa_demangle(const char *symbol, char *buf, size_t *size, int *status);
#endif

char *demangle(const char *symbol, demangle_fn fallback)
{
	/* No part that this file reads takes more than twice its bytes, with its "::". */
	char *name = zalloc(2 * strlen(symbol) + 1), *out = name;
	bool done = name && (strstarts(symbol, "_ZN") ? put_nested(&out, symbol + 3) :
			     strstarts(symbol, "_R") && put_v0(&out, symbol + 2));

	if (!done)
		zfree(&name);
#ifdef HAVE_CXA_DEMANGLE_SUPPORT
	if (!name && strstarts(symbol, "_Z"))
		name = __cxa_demangle(symbol, NULL, NULL, NULL);
#endif
	return name || !fallback ? name : fallback(symbol);
}
