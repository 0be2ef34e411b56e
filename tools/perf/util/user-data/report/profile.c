// SPDX-License-Identifier: GPL-2.0
/*
 * Adding samples up for the export scripts. This is done in C because Python would take many
 * times longer to make a dictionary of each sample than perf takes to read it.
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
#include "user-data/report/names.h"
#include "user-data/report/profile.h"
#include "user-data/report/stack.h"
#include "user-data/report/value.h"
#include "user-data/wait.h"

#define UNKNOWN		"[unknown]"
#define INTERPRETED	"[interpreted]"
#define COMM		"comm"

/* The first byte of the key of a frame. */
enum { NATIVE_KEY, INTERPRETED_KEY };

int user_data_profile__init(struct user_data_profile *profile)
{
	profile->frames.extra = sizeof(struct user_data_profile_frame);
	profile->interpreted.extra = sizeof(u32);
	profile->events.extra = sizeof(struct user_data_profile_event);
	profile->sums.extra = sizeof(struct user_data_sum);
	user_data_profile__string(profile, "");

	for (unsigned int i = 0; !profile->as_roots && i < profile->export.nr_names; i++) {
		struct user_data_export_name *name = &profile->export.names[i];

		name->is_own = !strcmp(name->name, COMM);
		name->seen = name->is_own;
	}
	return profile->strings.failed ? -ENOMEM : 0;
}

void user_data_profile__exit(struct user_data_profile *profile)
{
	user_data_export__exit(&profile->export);
	free(profile->event);

	user_data_table__exit(&profile->strings);
	user_data_table__exit(&profile->frames);
	user_data_table__exit(&profile->interpreted);
	user_data_table__exit(&profile->stacks);
	user_data_table__exit(&profile->events);
	user_data_table__exit(&profile->sums);
	strbuf_release(&profile->samples);
	for (size_t i = 0; i < ARRAY_SIZE(profile->scratch); i++)
		strbuf_release(&profile->scratch[i]);
	*profile = (struct user_data_profile) { };
}

/* Returns the number of @prefix and the escaped @name, which in C++ can be of any length. */
static u32 add_name(struct user_data_profile *profile, const char *prefix, const char *name,
		    size_t len)
{
	struct strbuf *text = &profile->scratch[2];

	text->len = 0;
	if (strbuf_addstr(text, prefix) || strbuf_grow(text, USERDATA_ESCAPED_SIZE(len))) {
		profile->strings.failed = true;
		return 0;
	}

	text->len += userdata_escape_name(text->buf + text->len, name, len);
	return user_data_table__add(&profile->strings, text->buf, text->len);
}

u32 user_data_profile__string(struct user_data_profile *profile, const char *text)
{
	return add_name(profile, "", text, strlen(text));
}

/* Append the name that perf report shows for a frame, and a NUL. */
static int add_function(struct strbuf *sb, struct symbol *sym, bool may_be_inlined)
{
	const char *name = sym ? sym->name : UNKNOWN;
	struct callchain_list *frame;

	if (!sym || !may_be_inlined)
		return strbuf_add(sb, name, strlen(name) + 1);

	if (strbuf_grow(sb, strlen(name) + sizeof(" (inlined)")))
		return -ENOMEM;

	frame = &(struct callchain_list) { .ms.sym = sym };
	name = callchain_list__sym_name(frame, sb->buf + sb->len, strbuf_avail(sb), false);
	return strbuf_setlen(sb, sb->len + strlen(name) + 1);
}

/* Add a frame to the table if it is new, and its number to the stack in scratch[1]. */
static int add_native(struct user_data_profile *profile, struct map *map, struct symbol *sym,
		      u64 ip, bool may_be_inlined)
{
	const char *dso = map && map__dso(map) ? dso__name(map__dso(map)) : UNKNOWN;
	struct strbuf *key = &profile->scratch[0];
	struct user_data_profile_frame *frame;
	u32 before = profile->frames.nr, id;
	size_t len = strlen(dso);
	u64 address = 0;

	if (!sym && !profile->as_roots)
		address = map ? map__map_ip(map, ip) : ip;

	key->len = 0;
	if (strbuf_addch(key, NATIVE_KEY) || strbuf_add(key, dso, len + 1) ||
	    add_function(key, sym, may_be_inlined) ||
	    (address && strbuf_add(key, &address, sizeof(address))))
		return -ENOMEM;

	id = user_data_table__add(&profile->frames, key->buf, key->len);
	if (profile->frames.nr > before) {
		frame = user_data_table__extra(&profile->frames, id);
		frame->dso = user_data_profile__string(profile, dso);
		frame->function = user_data_profile__string(profile, key->buf + len + 2);
		frame->file = frame->dso;
		frame->address = address;
	}
	return strbuf_add(&profile->scratch[1], &id, sizeof(id));
}

static u32 find_interpreted(struct user_data_profile *profile, const struct userdata_frame *from)
{
	struct user_data_profile_frame frame = { .first_line = from->first_line };
	char key[1 + offsetof(typeof(frame), line) + sizeof(frame.line)] = { INTERPRETED_KEY };
	u32 id;

	frame.dso = user_data_profile__string(profile, INTERPRETED);
	frame.function = user_data_profile__string(profile, from->function);
	frame.file = user_data_profile__string(profile, from->file);
	/* A flame graph shows no lines, and has far fewer stacks without them. */
	frame.line = profile->as_roots ? 0 : from->line;
	memcpy(key + 1, &frame, sizeof(key) - 1);

	id = user_data_table__add(&profile->frames, key, sizeof(key));
	if (!profile->frames.failed)
		memcpy(user_data_table__extra(&profile->frames, id), &frame, sizeof(frame));
	return id;
}

/* The same for an interpreter. Its frames never move, so the names are looked up only once. */
static int add_interpreted(struct user_data_profile *profile, const struct userdata_frame *frame)
{
	u32 before = profile->interpreted.nr;
	u32 known = user_data_table__add(&profile->interpreted, &frame, sizeof(frame));
	u32 *id = user_data_table__extra(&profile->interpreted, known);

	if (profile->interpreted.failed)
		return -ENOMEM;
	if (known == before)
		*id = find_interpreted(profile, frame);
	return strbuf_add(&profile->scratch[1], id, sizeof(*id));
}

static int add_stack(struct user_data_profile *profile, u64 ip, struct addr_location *al,
		     struct callchain_cursor *cursor, u32 *id)
{
	struct callchain_cursor_node *node = cursor ? cursor->first : NULL;
	struct strbuf *stack = &profile->scratch[1];
	int err = strbuf_grow(stack, 1);

	stack->len = 0;
	for (u64 i = 0; !err && cursor && i < cursor->nr; i++, node = node->next) {
		const struct userdata_frame *frame = callchain_cursor_node__user_frame(node);

		if (frame)
			err = add_interpreted(profile, frame);
		else
			err = add_native(profile, node->ms.map, node->ms.sym, node->ip,
					 node->srcline);
	}

	if (!err && !stack->len)
		err = add_native(profile, al->map, al->sym, ip, /*may_be_inlined=*/false);

	*id = user_data_table__add(&profile->stacks, stack->buf, stack->len);
	return err;
}

struct labeller {
	struct user_data_profile	*profile;
	struct user_data_sum_key	*key;
	unsigned int			nr;
};

/* Drop the backslash before each quote, since a label needs none. Returns the new length. */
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

static u32 add_value(struct user_data_profile *profile, const struct userdata_value *value)
{
	char text[USERDATA_TEXT_SIZE];
	size_t len = userdata_value__text(value, USERDATA_QUOTE_IF_UNCLEAR, "", text);

	if (!profile->as_roots && memchr(text, '\\', len))
		len = unescape_quotes(text);
	return user_data_table__add(&profile->strings, text, len);
}

static void add_root(const struct user_data_exported *exported, void *arg)
{
	const struct userdata_value *value = exported->value;
	struct labeller *l = arg;
	struct user_data_label *label = l->key->labels;

	label += exported->name - l->profile->export.names;
	label->name = add_name(l->profile, "", value->name, value->name_len);
	label->value = add_value(l->profile, value);
}

static void add_roots(struct labeller *l, struct perf_sample *sample)
{
	l->nr = l->profile->export.nr_names;
	memset(l->key->labels, 0, l->nr * sizeof(l->key->labels[0]));
	user_data_export__walk(&l->profile->export, sample, add_root, l);
}

static bool starts_with(const struct userdata_value *value, const char *prefix)
{
	return value->name_len >= strlen(prefix) && !memcmp(value->name, prefix, strlen(prefix));
}

/* A program's label may not take the place of the profile's own, or of one that pprof acts on. */
static bool is_reserved(const struct userdata_value *value)
{
	return userdata_value__is_named(value, COMM) || starts_with(value, "pprof::") ||
	       starts_with(value, USER_DATA_PREFIX);
}

static void add_label(const struct user_data_exported *exported, void *arg)
{
	const struct userdata_value *value = exported->value;
	struct labeller *l = arg;
	struct user_data_label *label = l->key->labels;
	bool prefixed = !l->profile->as_roots && is_reserved(value);
	u32 name;

	if ((exported->is_absent && value->state == USERDATA_NULL) || l->nr == USER_DATA_MAX_LABELS)
		return;

	/* Servers that store profiles refuse a sample with two labels of one name. */
	name = add_name(l->profile, prefixed ? USER_DATA_PREFIX : "", value->name, value->name_len);
	while (label < l->key->labels + l->nr && label->name != name)
		label++;
	l->nr += label == l->key->labels + l->nr;

	label->name = name;
	label->is_number = exported->name && exported->name->is_numeric && !value->state &&
			   userdata_type__is_integer(value->type) &&
			   (value->type == USERDATA_TYPE_SIGNED || (s64)value->num >= 0);
	label->value = label->is_number ? value->num : add_value(l->profile, value);
}

/* pprof has no place for a process other than a label. */
static void make_comm_a_label(struct labeller *l)
{
	const struct user_data_export *export = &l->profile->export;
	bool wanted = export->has_all;

	for (unsigned int i = 0; i < export->nr_names; i++)
		wanted |= export->names[i].is_own;

	if (wanted)
		l->key->labels[l->nr++] = (struct user_data_label) {
			.name	= user_data_profile__string(l->profile, COMM),
			.value	= l->key->comm,
		};
	l->key->comm = 0;
	l->key->pid = 0;
}

static int keep_sample(struct user_data_profile *profile, const struct perf_sample *sample, u32 sum)
{
	struct user_data_profile_sample kept = { sample->time, sample->period, sum, 0 };
	const char *kind = perf_sample__wait_kind(sample);

	if (kind)
		kept.state = user_data_profile__string(profile, kind);
	return strbuf_add(&profile->samples, &kept, sizeof(kept));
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
	const struct perf_event_attr *attr = &evsel->core.attr;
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
	event->frequency = attr->freq ? attr->sample_freq : 0;
	event->is_tracepoint = attr->type == PERF_TYPE_TRACEPOINT;
	event->is_clock = evsel__is_clock(evsel);
	if (profile->event && strcmp(profile->event, name))
		return 0;

	if (add_stack(profile, sample->ip, al, cursor, &key.stack))
		return -ENOMEM;

	key.comm = user_data_profile__string(profile, thread__comm_str(al->thread));
	key.pid = sample->pid;
	key.tid = profile->by_thread ? sample->tid : 0;
	if (!profile->as_roots)
		make_comm_a_label(&labeller);

	if (profile->as_roots && !profile->export.has_all)
		add_roots(&labeller, sample);
	else
		user_data_export__walk(&profile->export, sample, add_label, &labeller);

	id = user_data_table__add(&profile->sums, &key, key_size(labeller.nr));
	if (profile->strings.failed || profile->frames.failed || profile->stacks.failed ||
	    profile->sums.failed)
		return -ENOMEM;

	user_data_sum__add(user_data_table__extra(&profile->sums, id), &one);
	user_data_sum__add(&event->total, &one);

	if (attr->sample_type & PERF_SAMPLE_TIME) {
		profile->start = profile->end ? min(profile->start, start) : start;
		profile->end = max(profile->end, sample->time);
	}
	return profile->keeps_samples ? keep_sample(profile, sample, id) : 0;
}

/* What the functions of one name in one file have in common. */
struct namesakes {
	u32	first_line;
	bool	differ;
};

static struct namesakes *find_namesakes(struct user_data_table *names,
					const struct user_data_profile_frame *frame)
{
	u32 id = user_data_table__add(names, frame, offsetof(typeof(*frame), first_line));

	return names->failed ? NULL : user_data_table__extra(names, id);
}

static int append_first_line(struct user_data_profile *profile,
			     struct user_data_profile_frame *frame)
{
	struct strbuf *text = &profile->scratch[2];
	size_t len;
	const char *name = user_data_table__key(&profile->strings, frame->function, &len);

	text->len = 0;
	if (strbuf_addf(text, "%.*s:%u", (int)len, name, frame->first_line))
		return -ENOMEM;

	frame->function = user_data_table__add(&profile->strings, text->buf, text->len);
	return profile->strings.failed ? -ENOMEM : 0;
}

int user_data_profile__rename_twins(struct user_data_profile *profile)
{
	struct user_data_table names = { .extra = sizeof(struct namesakes) };
	struct user_data_profile_frame *frame;
	struct namesakes *all;
	int err = 0;

	for (u32 id = 0; id < profile->frames.nr; id++) {
		frame = user_data_table__extra(&profile->frames, id);
		all = frame->first_line ? find_namesakes(&names, frame) : NULL;
		if (all) {
			all->differ |= all->first_line && all->first_line != frame->first_line;
			all->first_line = frame->first_line;
		}
	}

	for (u32 id = 0; !err && id < profile->frames.nr; id++) {
		frame = user_data_table__extra(&profile->frames, id);
		all = frame->first_line ? find_namesakes(&names, frame) : NULL;
		if (all && all->differ)
			err = append_first_line(profile, frame);
	}

	err = names.failed ? -ENOMEM : err;
	user_data_table__exit(&names);
	return err;
}

const struct user_data_sum_key *user_data_profile__key(const struct user_data_profile *profile,
						       u32 id, unsigned int *nr_labels)
{
	size_t size;
	const struct user_data_sum_key *key = user_data_table__key(&profile->sums, id, &size);

	*nr_labels = (size - key_size(0)) / sizeof(struct user_data_label);
	return key;
}
