// SPDX-License-Identifier: GPL-2.0
/*
 * The names of user data in --sort and --fields, as people type them.
 *
 * A program chooses the keys of its labels, so one can hold what separates sort keys, or
 * look like a built-in key. Before perf parses the lists, each such name is rewritten as
 * udata:NAME, with escapes. Where the text alone leaves a doubt, the file's labels settle it.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/sort.h"
#include "util/strbuf.h"
#include "user-data/report/key-udata.h"
#include "user-data/report/labels.h"
#include "user-data/report/names.h"
#include "user-data/report/spelling.h"
#include "user-data/report/table.h"
#include "user-data/report/value.h"

#define SEPARATORS	"{}, "
/* After this many samples, only one in WATCH_STEP is searched for a label that was missed. */
#define WATCH_FIRST	1000
#define WATCH_STEP	61

/**
 * struct speller - the state of user_data_keys__respell()
 * @evlist: the events, which declare names
 * @has_labels: their samples may have labels, with further names
 * @looks_ahead: the samples can be read before the report
 * @labels: the keys of the labels that have been read so far and that the options contain
 * @settled: no other label could change @lists
 * @lists: sort_order and field_order as they are to be rewritten
 * @err: set if memory has run out
 */
struct speller {
	struct evlist		*evlist;
	bool			has_labels, looks_ahead, settled;
	struct user_data_table	labels;
	struct strbuf		lists[2];
	int			err;
};

static const char ** const orders[] = { &sort_order, &field_order };
/* The lists as they were rewritten, if samples may have labels. */
static char *watched[ARRAY_SIZE(orders)];
/* The labels that those lists name without a column for them. The user knows the first few. */
static struct user_data_table missed;
static u32 nr_told;
static u64 nr_watched;

/* This is like strcspn(), but does not stop at a character that follows a backslash. */
static size_t span(const char *text, const char *stops)
{
	const char *at = text;

	while (!strchr(stops, *at))
		at += 1 + (*at == '\\' && at[1]);
	return at - text;
}

/* Unescape the @len bytes at @typed. A backslash that starts no escape is part of the name. */
static void read_name(const char *typed, size_t len, char name[static USER_DATA_MAX_KEY + 2])
{
	const char *end = typed + len;
	size_t n = 0;

	while (typed < end && n <= USER_DATA_MAX_KEY) {
		size_t size = min_t(size_t, (end - typed), (typed[1] == 'x' ? 4 : 2));
		char escape[5] = "";

		memcpy(escape, typed, size);
		if (*typed == '\\' && size == 2 && strchr(SEPARATORS "'", typed[1])) {
			name[n++] = typed[1];
		} else if (*typed == '\\' && userdata_unescape(escape) == 1 && *escape) {
			name[n++] = *escape;
		} else {
			name[n++] = *typed;
			size = 1;
		}
		typed += size;
	}
	name[n] = '\0';
}

static void add_key(struct speller *s, struct strbuf *list, const char *name)
{
	char text[USERDATA_ESCAPED_SIZE(USER_DATA_MAX_KEY + 1)];

	/* sort_keys__have() takes a plus for a separator. */
	userdata_escape(text, name, strlen(name), SEPARATORS "+");
	s->err = strbuf_addf(list, USER_DATA_PREFIX "%s", text) ?: s->err;
}

static bool is_known(const struct speller *s, const char *name)
{
	for (u32 i = 0; i < s->labels.nr; i++) {
		size_t len;
		const void *label = user_data_table__key(&s->labels, i, &len);

		if (len == strlen(name) && !memcmp(label, name, len))
			return true;
	}
	return evlist__find_user_data(s->evlist, name, NULL) == USER_DATA_NAME_KNOWN;
}

/* Is @word a built-in key of this kind of report? A label never takes the place of one. */
static bool is_own_key(const char *word)
{
	return sort_key__is_builtin(word) && !sort_key__is_for_other_mode(word);
}

/*
 * Is each word of the @len bytes at @text a key by itself? With @sure, count only the keys
 * that no label could take the place of.
 */
static bool are_keys(const struct speller *s, const char *text, size_t len, bool sure)
{
	char word[USER_DATA_MAX_KEY + 2];

	for (const char *at = text; at < text + len; at += strspn(at, " ")) {
		size_t size = span(at, SEPARATORS);

		read_name(at, size, word);
		at += size;
		if (!is_own_key(word) && !user_data_key__kind(word, NULL, false) &&
		    evlist__find_user_data(s->evlist, word, NULL) != USER_DATA_NAME_KNOWN &&
		    (sure || (!sort_key__is_builtin(word) && !sort_key__is_abbreviated(word))))
			return false;
	}
	return true;
}

/* If the first few words at @text make one name, add it to @list. Returns its length, or 0. */
static size_t take_words(struct speller *s, struct strbuf *list, const char *text)
{
	size_t word = span(text, SEPARATORS), all = span(text, "{},");
	size_t prefix = user_data__skip_prefix(text) - text;
	char name[USER_DATA_MAX_KEY + 2];

	while (all > word && text[all - 1] == ' ' && text[all - 2] != '\\')
		all--;

	for (size_t len = all; len > word; len--) {
		if ((len < all && (text[len] != ' ' || text[len - 1] == ' ')) ||
		    are_keys(s, text, len, s->looks_ahead))
			continue;

		read_name(text + prefix, len - prefix, name);
		if (is_known(s, name) || (s->has_labels && !s->looks_ahead)) {
			add_key(s, list, name);
			return len;
		}
		s->settled = false;
	}
	return 0;
}

/* Is @word the name of user data, although perf would take it for a key of its own? */
static bool beats_builtin(struct speller *s, const char *word)
{
	bool other_mode = sort_key__is_for_other_mode(word);

	if (!other_mode && !sort_key__is_abbreviated(word))
		return false;
	if (is_known(s, word))
		return true;

	s->settled = false;
	return other_mode && s->has_labels && !s->looks_ahead && evlist__has_user_data(s->evlist);
}

/* Add the key that @text starts with, and return its length. */
static size_t take_key(struct speller *s, struct strbuf *list, const char *text)
{
	const char *bare = user_data__skip_prefix(text);
	size_t len = user_data__quoted_len(bare, SEPARATORS);
	char name[USER_DATA_MAX_KEY + 2];

	if (len) {
		read_name(bare + 1, len - 2, name);
		add_key(s, list, bare == text ? user_data__skip_prefix(name) : name);
		return bare + len - text;
	}

	len = take_words(s, list, text);
	if (len)
		return len;

	len = span(bare, SEPARATORS);
	read_name(bare, len, name);
	if (bare != text || memchr(bare, '\\', len) || beats_builtin(s, name))
		add_key(s, list, name);
	else
		s->err = strbuf_add(list, text, len) ?: s->err;
	return bare + len - text;
}

static void respell(struct speller *s)
{
	s->settled = true;

	for (size_t i = 0; i < ARRAY_SIZE(orders); i++) {
		struct strbuf *list = &s->lists[i];

		strbuf_release(list);
		for (const char *at = *orders[i]; at && *at;) {
			if (strchr(SEPARATORS, *at) || (at == *orders[i] && *at == '+'))
				s->err = strbuf_addch(list, *at++) ?: s->err;
			else
				at += take_key(s, list, at);
		}
	}
}

/*
 * Does @list, which may be NULL, have the name of @value, at its start or after one of the
 * characters of @before?
 */
static bool is_listed(const char *list, const struct userdata_value *value, const char *before)
{
	const char *end = list ? list + strlen(list) : NULL;

	for (const char *at = list; at && at < end; at++) {
		at = memmem(at, end - at, value->name, value->name_len);
		if (!at)
			break;
		if ((at == list || strchr(before, at[-1])) &&
		    strchr(SEPARATORS, at[value->name_len]))
			return true;
	}
	return false;
}

static void note_label(const struct userdata_value *value, void *arg)
{
	struct speller *s = arg;
	u32 before = s->labels.nr;

	if (is_listed(sort_order, value, SEPARATORS "+:") ||
	    is_listed(field_order, value, SEPARATORS "+:"))
		user_data_table__add(&s->labels, value->name, value->name_len);
	if (s->labels.nr > before)
		respell(s);
}

int user_data_keys__respell(struct evlist *evlist, const struct perf_data *file)
{
	struct speller s = {
		.evlist		= evlist,
		.has_labels	= evlist__find_user_data(evlist, "", NULL) ==
				  USER_DATA_NAME_POSSIBLE,
		.looks_ahead	= user_data_labels__can_look_ahead(evlist, file),
	};
	int err = 0;

	if (!s.has_labels && !evlist__has_user_data(evlist))
		return 0;

	respell(&s);
	if (!s.settled && s.has_labels && s.looks_ahead)
		err = user_data_labels__look_ahead(file, note_label, &s, &s.settled);
	err = err ?: s.err;

	user_data_keys__forget();
	for (size_t i = 0; i < ARRAY_SIZE(orders); i++) {
		/* This string is never freed, and nor is the one that setup_sort_order() makes. */
		if (!err && s.lists[i].len && strcmp(*orders[i], s.lists[i].buf))
			*orders[i] = strbuf_detach(&s.lists[i], NULL);
		if (s.has_labels && *orders[i])
			watched[i] = strdup(*orders[i]);
		strbuf_release(&s.lists[i]);
	}

	user_data_table__exit(&s.labels);
	return err;
}

static void watch_value(const struct userdata_value *value, void *arg __maybe_unused)
{
	char name[USER_DATA_MAX_KEY + 1];

	if (!is_listed(watched[0], value, SEPARATORS "+") &&
	    !is_listed(watched[1], value, SEPARATORS "+"))
		return;

	scnprintf(name, sizeof(name), "%.*s", (int)value->name_len, value->name);
	if (!user_data_key__has_column(name))
		user_data_table__add(&missed, name, strlen(name));
}

bool user_data_keys__watch(struct perf_sample *sample)
{
	u32 before = missed.nr;

	if ((watched[0] || watched[1]) &&
	    (++nr_watched <= WATCH_FIRST || !(nr_watched % WATCH_STEP)))
		perf_sample__walk_user_data(sample, watch_value, NULL);
	return missed.nr > before;
}

void user_data_keys__warn(void)
{
	char name[USERDATA_ESCAPED_SIZE(USER_DATA_MAX_KEY)], key[sizeof(name)];

	for (; nr_told < missed.nr; nr_told++) {
		size_t len;
		const void *label = user_data_table__key(&missed, nr_told, &len);

		userdata_escape(name, label, len, "");
		userdata_escape(key, label, len, SEPARATORS "'");
		ui__warning("Samples have a label `%s', but perf has taken that for %s.\n"
			    "For the label, write '" USER_DATA_PREFIX "%s'.\n", name,
			    strpbrk(name, SEPARATORS) ? "several keys" : "a key of its own", key);
	}
	nr_watched = 0;
}

void user_data_keys__forget(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(watched); i++)
		zfree(&watched[i]);
	user_data_table__exit(&missed);
	nr_told = 0;
}
