/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_NAMES_H
#define __PERF_USER_DATA_REPORT_NAMES_H

#include <userdata.h>
#include <linux/string.h>
#include <linux/types.h>

struct evlist;
struct evsel;

/* Before a name, this says that user data is meant, and not a key or a label of perf's own. */
#define USER_DATA_PREFIX	"udata:"
/* The length of the longest name. A label can have the name of its preset before its key. */
#define USER_DATA_MAX_KEY	(2 * (USERDATA_MAX_NAME + 1))
/* When perf suggests a filter, it escapes these characters in the name. */
#define USER_DATA_FILTER_SIGNS	"=~!'"

enum user_data_lookup {
	USER_DATA_NAME_UNKNOWN,
	/* Samples name values themselves, or the events are yet to be read. */
	USER_DATA_NAME_POSSIBLE,
	USER_DATA_NAME_KNOWN,
};

static inline const char *user_data__skip_prefix(const char *text)
{
	return strstarts(text, USER_DATA_PREFIX) ? text + strlen(USER_DATA_PREFIX) : text;
}

/*
 * If @text starts with a name in quotes, and then ends or goes on with a character of @after,
 * this returns the length of the name and its quotes. Otherwise it returns 0.
 */
size_t user_data__quoted_len(const char *text, const char *after);

bool evsel__has_user_data(struct evsel *evsel);
bool evlist__has_user_data(struct evlist *evlist);

/* Can a sample have a value called @name? If that is known, this sets *@type, unless NULL. */
enum user_data_lookup evlist__find_user_data(struct evlist *evlist, const char *name, u8 *type);
/*
 * Returns the enumeration of the value @name, or NULL. If programs differ in that, it prefers
 * an enumeration that has the name @typed.
 */
const struct userdata_enum *evlist__find_user_data_enum(struct evlist *evlist, const char *name,
							const char *typed);

/* Write @prefix and the escaped @name. Returns the length. */
int scnprintf_user_data_name(char *buf, size_t size, const char *prefix, const char *name);
/* Write a sentence for a user who has asked for a name that is not there. */
void evlist__scnprintf_user_data_names(struct evlist *evlist, char *buf, size_t size);

#endif /* __PERF_USER_DATA_REPORT_NAMES_H */
