/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_PROGRAM_NAME_H
#define __PERF_USER_DATA_PROGRAM_NAME_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/ctype.h>
#include <linux/string.h>

struct dso;

enum user_data_fit {
	USER_DATA_FIT_NONE,
	/* Some of its scopes are left out. */
	USER_DATA_FIT_PART,
	USER_DATA_FIT_FULL,
};

/* A list for a message, such as "a, b, ...". It starts out zeroed. */
struct user_data_names {
	char	text[400];
	size_t	len;
	/* Of those from user_data_names__suggest(), plus 1. */
	int	distance;
};

static inline bool is_word_char(char c)
{
	return !isascii(c) || isalnum(c) || c == '_' || c == '$';
}

static inline bool user_data_name__is_mangled(const char *name)
{
	return strstarts(name, "_Z") || strstarts(name, "_R");
}

/* Bring @name into the spelling that the rest of these take. It never grows. */
void user_data_name__tidy(char *name);
/* The length of @symbol without its version, and what compilers add to a static one. */
size_t user_data_name__stem(const char *symbol, bool *numbered);
/* What @symbol of @dso is called in the source, to free(). */
char *user_data_name__of_symbol(struct dso *dso, const char *symbol, bool *demangled);

/* The last part of @name, and its length without any arguments. */
const char *user_data_name__last(const char *name, size_t *len);
bool user_data_name__ends_alike(const char *a, const char *b);
/* Can someone who has written @wanted mean @name? */
enum user_data_fit user_data_name__fit(const char *name, const char *wanted);
/* Is @tail the whole of @path, which may be NULL, or its last components? */
bool user_data_path__ends_with(const char *path, const char *tail);

/* Add @name, with "@scope::" before it unless that is NULL. */
void user_data_names__add(struct user_data_names *names, const char *scope, const char *name);
/* Keep those that @wanted is most likely to be a mistake for. */
void user_data_names__suggest(struct user_data_names *names, const char *name, const char *wanted);

#endif /* __PERF_USER_DATA_PROGRAM_NAME_H */
