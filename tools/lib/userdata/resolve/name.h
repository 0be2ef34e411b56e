/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_RESOLVE_NAME_H
#define __USERDATA_RESOLVE_NAME_H

#include "decode/error.h"
#include "resolve/demangle.h"

enum fit {
	FIT_NONE,
	/* The user has left out some of the scopes. */
	FIT_PART,
	FIT_FULL,
};

/* A list for a message, such as "a, b, ...". It starts out zeroed. */
struct near_names {
	char	text[400];
	size_t	len;
	/* This is 1 more than the edit distance of the names from near_names__suggest(). */
	int	distance;
};

static inline bool is_word_char(char c)
{
	return !isascii(c) || is_alpha(c) || isdigit(c) || c == '_' || c == '$';
}

static inline bool name__is_mangled(const char *name)
{
	return strstarts(name, "_Z") || strstarts(name, "_R");
}

/* Bring @name into the spelling that the other functions here take. It never grows. */
void name__tidy(char *name);
/* Returns the length of @symbol without its version or the suffix of a static variable. */
size_t name__stem(const char *symbol, bool *numbered);
/* Returns the tidied name in the source of @symbol, to free(). See demangle() for @fallback. */
char *name__of_symbol(const char *symbol, demangle_fn fallback, bool *demangled);

/* Returns the last part of @name, and in *@len its length without any arguments. */
const char *name__last(const char *name, size_t *len);
bool name__ends_alike(const char *a, const char *b);
/* Can someone who has written @wanted mean @name? */
enum fit name__fit(const char *name, const char *wanted);
/* Is @tail the whole of @path, which may be NULL, or its last components? */
bool path__ends_with(const char *path, const char *tail);

/* Add @name, with "@scope::" before it unless that is NULL. */
void near_names__add(struct near_names *names, const char *scope, const char *name);
/* Offer @name to a list that keeps the names which @wanted is most likely a mistake for. */
void near_names__suggest(struct near_names *names, const char *name, const char *wanted);
/* Add "Did you mean ...?" to @error, unless the list is empty. Returns the kind of @error. */
int near_names__offer(const struct near_names *names, struct userdata_error *error);

#endif /* __USERDATA_RESOLVE_NAME_H */
