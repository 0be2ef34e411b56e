// SPDX-License-Identifier: GPL-2.0
/*
 * Adding samples up for the export scripts. A dictionary for each sample takes Python
 * many times as long as it takes perf to read the sample.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "util/addr_location.h"
#include "util/callchain.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/sample.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "user-data/format/wait.h"
#include "user-data/report/profile.h"
#include "user-data/report/value.h"

#define UNKNOWN	"[unknown]"

int user_data_profile__init(struct user_data_profile *profile)
{
	profile->frames.extra = sizeof(struct user_data_profile_frame);
	profile->events.extra = sizeof(struct user_data_profile_event);
	profile->sums.extra = sizeof(struct user_data_sum);
	user_data_profile__string(profile, "");
	return profile->strings.failed ? -ENOMEM : 0;
}

void user_data_profile__exit(struct user_data_profile *profile)
{
	while (profile->nr_names)
		free(profile->names[--profile->nr_names].name);
	free(profile->names);
	free(profile->event);

	user_data_table__exit(&profile->strings);
	user_data_table__exit(&profile->frames);
	user_data_table__exit(&profile->stacks);
	user_data_table__exit(&profile->events);
	user_data_table__exit(&profile->sums);
	strbuf_release(&profile->scratch[0]);
	strbuf_release(&profile->scratch[1]);
	*profile = (struct user_data_profile) { };
}

static u32 add_name(struct user_data_profile *profile, const char *name, size_t len)
{
	char text[USER_DATA_TEXT_SIZE];

	len = user_data__printable(text, name, min_t(size_t, len, PERF_USER_DATA_MAX_SIZE));
	return user_data_table__add(&profile->strings, text, len);
}

u32 user_data_profile__string(struct user_data_profile *profile, const char *text)
{
	return add_name(profile, text, strlen(text));
}

/* Adds its number to the stack in scratch[1]. */
static int add_frame(struct user_data_profile *profile, struct map *map, const struct symbol *sym,
		     const char *srcline)
{
	const char *dso = map && map__dso(map) ? dso__name(map__dso(map)) : UNKNOWN;
	const char *function = sym ? sym->name : UNKNOWN;
	struct strbuf *key = &profile->scratch[0];
	struct user_data_profile_frame *frame;
	u32 before = profile->frames.nr, id;
	size_t len = strlen(dso);

	/* The source file of an interpreter's frame is its DSO. */
	if (srcline && (strncmp(srcline, dso, len) || srcline[len] != ':'))
		srcline = NULL;

	key->len = 0;
	if (strbuf_add(key, dso, len + 1) || strbuf_add(key, function, strlen(function) + 1) ||
	    (srcline && strbuf_addstr(key, srcline + len)))
		return -ENOMEM;

	id = user_data_table__add(&profile->frames, key->buf, key->len);
	if (profile->frames.nr > before) {
		frame = user_data_table__extra(&profile->frames, id);
		frame->dso = user_data_profile__string(profile, srcline ? "[interpreted]" : dso);
		frame->function = user_data_profile__string(profile, function);
		frame->file = srcline ? user_data_profile__string(profile, dso) : 0;
		frame->line = srcline ? strtoul(srcline + len + 1, NULL, 10) : 0;
	}
	return strbuf_add(&profile->scratch[1], &id, sizeof(id));
}

static int add_stack(struct user_data_profile *profile, struct addr_location *al,
		     struct callchain_cursor *cursor, u32 *id)
{
	struct callchain_cursor_node *node = cursor ? cursor->first : NULL;
	struct strbuf *stack = &profile->scratch[1];
	int err = strbuf_grow(stack, 1);

	stack->len = 0;
	for (u64 i = 0; !err && cursor && i < cursor->nr; i++, node = node->next)
		err = add_frame(profile, node->ms.map, node->ms.sym, node->srcline);

	if (!err && !stack->len && !profile->as_roots)
		err = add_frame(profile, al->map, al->sym, NULL);

	*id = user_data_table__add(&profile->stacks, stack->buf, stack->len);
	return err;
}

struct labeller {
	struct user_data_profile	*profile;
	struct user_data_sum_key	*key;
	unsigned int			nr;
	bool				any;
};

/* A label can do without the escapes of quotes. */
static size_t unescape_quotes(char *text)
{
	char *out = text;

	for (const char *in = text; *in; *out++ = *in++) {
		if (in[0] == '\\' && in[1] == '"')
			in++;
		else if (in[0] == '\\')
			*out++ = *in++;
	}
	return out - text;
}

static u32 add_value(struct user_data_profile *profile, const struct user_data_item *item)
{
	char text[USER_DATA_TEXT_SIZE];
	size_t len = user_data_item__text(item, USER_DATA_QUOTE_IF_UNCLEAR, "", text);

	if (!profile->as_roots && memchr(text, '\\', len))
		len = unescape_quotes(text);
	return user_data_table__add(&profile->strings, text, len);
}

static void add_root(const struct user_data_item *item, void *arg)
{
	struct labeller *l = arg;

	l->any = true;
	for (unsigned int i = 0; i < l->profile->nr_names; i++) {
		if (user_data_item__is_named(item, l->profile->names[i].name)) {
			l->profile->names[i].seen = true;
			l->key->labels[i].value = add_value(l->profile, item);
		}
	}
}

static void add_roots(struct labeller *l, struct perf_sample *sample)
{
	struct user_data_item absent = { };

	l->nr = l->profile->nr_names;
	memset(l->key->labels, 0, l->nr * sizeof(l->key->labels[0]));
	perf_sample__walk_user_data(sample, add_root, l);

	absent.state = l->any ? USER_DATA_NULL : USER_DATA_NOT_RECORDED;
	for (unsigned int i = 0; i < l->nr; i++)
		l->key->labels[i].value = l->key->labels[i].value ?: add_value(l->profile, &absent);
}

/* Where the label for @item goes, or NULL if it is not wanted. */
static struct user_data_label *find_label(struct labeller *l, const struct user_data_item *item)
{
	struct user_data_profile *profile = l->profile;
	struct user_data_label *label = l->key->labels;
	bool wanted = profile->has_all, numeric = false;
	u32 name;

	for (unsigned int i = 0; i < profile->nr_names; i++) {
		if (user_data_item__is_named(item, profile->names[i].name)) {
			profile->names[i].seen = true;
			numeric |= profile->names[i].is_numeric;
			wanted = true;
		}
	}

	if (!wanted || l->nr == USER_DATA_MAX_LABELS)
		return NULL;

	/* The stores refuse two of one name. */
	name = add_name(profile, item->name, item->name_len);
	while (label < l->key->labels + l->nr && label->name != name)
		label++;
	l->nr += label == l->key->labels + l->nr;

	label->name = name;
	label->is_number = numeric && !item->state && user_data_type__is_integer(item->type) &&
			   (item->type == USER_DATA_TYPE_SIGNED || (s64)item->num >= 0);
	return label;
}

static void add_label(const struct user_data_item *item, void *arg)
{
	struct labeller *l = arg;
	struct user_data_label *label = find_label(l, item);

	if (label)
		label->value = label->is_number ? item->num : add_value(l->profile, item);
}

static void add_labels(struct labeller *l, struct perf_sample *sample)
{
	struct user_data_item comm = {
		.name		= "comm",
		.name_len	= strlen("comm"),
		.type		= USER_DATA_TYPE_STRING,
	};
	struct user_data_label *label = find_label(l, &comm);

	if (label)
		label->value = l->key->comm;
	l->key->comm = 0;
	l->key->pid = 0;
	perf_sample__walk_user_data(sample, add_label, l);
}

static size_t key_size(unsigned int nr_labels)
{
	return offsetof(struct user_data_sum_key, labels) +
	       nr_labels * sizeof(struct user_data_label);
}

int user_data_profile__add(struct user_data_profile *profile, struct evsel *evsel,
			   struct perf_sample *sample, struct addr_location *al,
			   struct callchain_cursor *cursor)
{
	const char *name = evsel__name(evsel);
	struct user_data_profile_event *event;
	struct user_data_sum_key key;
	struct labeller labeller = { .profile = profile, .key = &key };
	struct user_data_sum one = { 1, sample->period };
	u64 start = sample->time - (evsel__samples_waits(evsel) ? sample->period : 0);
	u32 id;

	key.event = user_data_table__add(&profile->events, name, strlen(name));
	if (profile->events.failed)
		return -ENOMEM;

	event = user_data_table__extra(&profile->events, key.event);
	event->is_tracepoint = evsel->core.attr.type == PERF_TYPE_TRACEPOINT;
	if (profile->event && strcmp(profile->event, name))
		return 0;

	if (add_stack(profile, al, cursor, &key.stack))
		return -ENOMEM;

	key.comm = user_data_profile__string(profile, thread__comm_str(al->thread));
	key.pid = sample->pid;
	if (profile->as_roots)
		add_roots(&labeller, sample);
	else
		add_labels(&labeller, sample);

	id = user_data_table__add(&profile->sums, &key, key_size(labeller.nr));
	if (profile->strings.failed || profile->frames.failed || profile->stacks.failed ||
	    profile->sums.failed)
		return -ENOMEM;

	user_data_sum__add(user_data_table__extra(&profile->sums, id), &one);
	user_data_sum__add(&event->total, &one);

	if (evsel->core.attr.sample_type & PERF_SAMPLE_TIME) {
		profile->start = profile->end ? min(profile->start, start) : start;
		profile->end = max(profile->end, sample->time);
	}
	return 0;
}

const struct user_data_sum_key *user_data_profile__key(const struct user_data_profile *profile,
						       u32 id, unsigned int *nr_labels)
{
	size_t size;
	const struct user_data_sum_key *key = user_data_table__key(&profile->sums, id, &size);

	*nr_labels = (size - key_size(0)) / sizeof(struct user_data_label);
	return key;
}
