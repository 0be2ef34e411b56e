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
#include "util/build-id.h"
#include "util/callchain.h"
#include "util/dso.h"
#include "util/evsel.h"
#include "util/map.h"
#include "util/sample.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "user-data/report/names.h"
#include "user-data/report/profile.h"
#include "user-data/report/stack.h"
#include "user-data/report/value.h"

/* The address of each is also the key of a mapping. */
static const char unknown[] = "[unknown]", interpreted[] = "[interpreted]";

/* The first byte of the key of a frame. */
enum { NATIVE_KEY, INTERPRETED_KEY };

int user_data_profile__init(struct user_data_profile *profile)
{
	profile->frames.extra = sizeof(struct user_data_profile_frame);
	profile->mappings.extra = sizeof(struct user_data_profile_mapping);
	profile->origins.extra = ORIGIN_MAX * sizeof(u32);
	profile->interpreted.extra = sizeof(u32);
	profile->events.extra = sizeof(struct user_data_profile_event);
	profile->sums.extra = sizeof(struct user_data_sum);
	user_data_profile__string(profile, "");

	/* The name of each origin thus has the number of the origin, plus 1. */
	for (int origin = 0; origin < ORIGIN_MAX; origin++)
		user_data_profile__string(profile, origin_names[origin]);
	return profile->strings.failed ? -ENOMEM : 0;
}

void user_data_profile__exit(struct user_data_profile *profile)
{
	user_data_export__exit(&profile->export);
	free(profile->event);

	user_data_table__exit(&profile->strings);
	user_data_table__exit(&profile->frames);
	user_data_table__exit(&profile->mappings);
	user_data_table__exit(&profile->origins);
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
	const char *name = sym ? sym->name : unknown;
	struct callchain_list *frame;

	if (!sym || !may_be_inlined)
		return strbuf_add(sb, name, strlen(name) + 1);

	if (strbuf_grow(sb, strlen(name) + sizeof(" (inlined)")))
		return -ENOMEM;

	frame = &(struct callchain_list) { .ms.sym = sym };
	name = callchain_list__sym_name(frame, sb->buf + sb->len, strbuf_avail(sb), false);
	return strbuf_setlen(sb, sb->len + strlen(name) + 1);
}

/* Returns the number of the mapping for @map, or without one, of a mapping called @name. */
static u32 find_mapping(struct user_data_profile *profile, struct map *map, const char *name)
{
	struct dso *dso = map ? map__dso(map) : NULL;
	bool in_user = dso && !dso__kernel(dso);
	const u64 key[] = {
		dso ? (uintptr_t)RC_CHK_ACCESS(dso) : (uintptr_t)name,
		in_user ? map__pgoff(map) : 0, dso ? map__size(map) : 0,
	};
	u32 before = profile->mappings.nr;
	u32 id = user_data_table__add(&profile->mappings, key, sizeof(key));
	struct user_data_profile_mapping *mapping;
	char build_id[SBUILD_ID_SIZE] = "";

	if (profile->mappings.nr == before)
		return id;

	for (size_t i = 0; dso && i < dso__bid(dso)->size && i < BUILD_ID_SIZE; i++)
		sprintf(build_id + 2 * i, "%02x", dso__bid(dso)->data[i]);

	mapping = user_data_table__extra(&profile->mappings, id);
	mapping->dso = user_data_profile__string(profile, name);
	mapping->build_id = user_data_profile__string(profile, build_id);
	mapping->start = in_user ? map__start(map) : 0;
	mapping->limit = in_user ? map__end(map) : 0;
	mapping->offset = key[1];
	return id;
}

/* Say where @frame is. An export is shared, so it does not give away where the kernel is. */
static int place_native(struct user_data_profile *profile, struct user_data_profile_frame *frame,
			struct map *map, const char *dso, bool has_symbol, u64 ip)
{
	struct user_data_profile_mapping *mapping;

	frame->mapping = find_mapping(profile, map, dso);
	if (profile->mappings.failed)
		return -ENOMEM;

	mapping = user_data_table__extra(&profile->mappings, frame->mapping);
	if (mapping->limit)
		frame->address = mapping->start + (ip - map__start(map));
	else if (!has_symbol)
		frame->address = map ? ip - map__start(map) : ip;

	frame->is_unnamed = !has_symbol && mapping->limit && mapping->build_id;
	mapping->has_unnamed |= frame->is_unnamed;
	return 0;
}

/* Add a frame to the table if it is new, and its number to the stack in scratch[1]. */
static int add_native(struct user_data_profile *profile, struct map *map, struct symbol *sym,
		      u64 ip, bool may_be_inlined)
{
	const char *dso = map && map__dso(map) ? dso__name(map__dso(map)) : unknown;
	struct user_data_profile_frame frame = { };
	struct strbuf *key = &profile->scratch[0];
	u32 before = profile->frames.nr, id;
	size_t function;

	key->len = 0;
	if (strbuf_addch(key, NATIVE_KEY))
		return -ENOMEM;

	if (profile->as_roots) {
		if (strbuf_add(key, dso, strlen(dso) + 1))
			return -ENOMEM;
	} else if (place_native(profile, &frame, map, dso, sym, ip) ||
		   strbuf_add(key, &frame.mapping, sizeof(frame.mapping)) ||
		   strbuf_add(key, &frame.address, sizeof(frame.address))) {
		return -ENOMEM;
	}

	function = key->len;
	if (add_function(key, sym, may_be_inlined))
		return -ENOMEM;

	id = user_data_table__add(&profile->frames, key->buf, key->len);
	if (profile->frames.nr > before) {
		frame.dso = user_data_profile__string(profile, dso);
		frame.function = user_data_profile__string(profile, key->buf + function);
		frame.file = frame.dso;
		memcpy(user_data_table__extra(&profile->frames, id), &frame, sizeof(frame));
	}
	return strbuf_add(&profile->scratch[1], &id, sizeof(id));
}

static u32 find_interpreted(struct user_data_profile *profile, const struct userdata_frame *from)
{
	struct user_data_profile_frame frame = { .first_line = from->first_line };
	char key[1 + offsetof(typeof(frame), line) + sizeof(frame.line)] = { INTERPRETED_KEY };
	u32 id;

	frame.mapping = find_mapping(profile, NULL, interpreted);
	frame.dso = user_data_profile__string(profile, interpreted);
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
	u64 sampled = 0;

	stack->len = 0;
	for (u64 i = 0; !err && cursor && i < cursor->nr; i++, node = node->next) {
		const struct userdata_frame *frame = callchain_cursor_node__user_frame(node);
		struct map *map = node->ms.map;

		if (frame) {
			err = add_interpreted(profile, frame);
			continue;
		}

		/* A caller has the address to return to, which can be in the next line. */
		if (!sampled && map && map__dso(map) && !dso__kernel(map__dso(map)))
			sampled = node->ip;
		err = add_native(profile, map, node->ms.sym,
				 node->ip - (sampled && node->ip != sampled), node->srcline);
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
	u8				origins;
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
static bool is_reserved(const struct labeller *l, const struct userdata_value *value)
{
	return (l->origins >> origin__find(value->name, value->name_len) & 1) ||
	       starts_with(value, "pprof::") || starts_with(value, USER_DATA_PREFIX);
}

static void add_label(const struct user_data_exported *exported, void *arg)
{
	const struct userdata_value *value = exported->value;
	struct labeller *l = arg;
	struct user_data_label *label = l->key->labels;
	bool prefixed = !l->profile->as_roots && is_reserved(l, value);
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

/* Returns the numbers of the strings for each origin of @sample, or NULL without memory. */
static const u32 *find_origins(struct labeller *l, struct perf_sample *sample,
			       struct thread *thread)
{
	struct user_data_profile *profile = l->profile;
	const u64 key[] = { sample->pid, sample->tid, l->key->comm,
			    l->origins >> ORIGIN_CGROUP ? sample->cgroup : 0 };
	u32 before = profile->origins.nr;
	u32 id = user_data_table__add(&profile->origins, key, sizeof(key));
	u32 *strings = profile->origins.failed ? NULL : user_data_table__extra(&profile->origins,
									       id);
	char text[PATH_MAX];

	for (int origin = 0; strings && id == before && origin < ORIGIN_MAX; origin++) {
		bool known = perf_sample__origin(sample, thread, origin, text);

		strings[origin] = user_data_profile__string(profile, known ? text : unknown);
	}
	return strings;
}

/* pprof has no place for a process other than labels. */
static int add_origins(struct labeller *l, struct perf_sample *sample, struct thread *thread)
{
	const struct user_data_export *export = &l->profile->export;
	const u32 *strings = find_origins(l, sample, thread);
	u8 wanted = export->has_all ? l->origins : 0, numeric = 0;

	for (unsigned int i = 0; i < export->nr_names; i++) {
		struct user_data_export_name *name = &export->names[i];
		u8 bit = l->origins & 1 << origin__find(name->name, name->len);

		name->is_own = bit;
		name->seen |= name->is_own;
		wanted |= bit;
		numeric |= name->is_numeric ? bit : 0;
	}

	for (int origin = 0; strings && origin < ORIGIN_MAX; origin++) {
		bool is_number = origin <= ORIGIN_TID && (numeric >> origin & 1);
		s32 id = origin == ORIGIN_PID ? sample->pid : sample->tid;

		if ((wanted >> origin & 1) && strings[origin])
			l->key->labels[l->nr++] = (struct user_data_label) {
				origin + 1, is_number, is_number ? (u64)id : strings[origin]
			};
	}

	l->key->comm = 0;
	l->key->pid = 0;
	return strings ? 0 : -ENOMEM;
}

static void describe_event(struct user_data_profile_event *event, struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	event->frequency = attr->freq ? attr->sample_freq : 0;
	event->is_tracepoint = attr->type == PERF_TYPE_TRACEPOINT;
	event->is_clock = evsel__is_clock(evsel);
	for (int origin = 0; origin < ORIGIN_MAX; origin++)
		event->origins |= evsel__has_origin(evsel, origin) << origin;
}

static int keep_sample(struct user_data_profile *profile, struct perf_sample *sample, u32 sum)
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
	u64 start = sample->time - (perf_sample__wait_kind(sample) ? sample->period : 0);
	u32 id, before = profile->events.nr;

	key.event = user_data_table__add(&profile->events, name, strlen(name));
	if (profile->events.failed)
		return -ENOMEM;

	event = user_data_table__extra(&profile->events, key.event);
	if (key.event == before)
		describe_event(event, evsel);
	if (profile->event && strcmp(profile->event, name))
		return 0;

	if (add_stack(profile, sample->ip, al, cursor, &key.stack))
		return -ENOMEM;

	key.comm = user_data_profile__string(profile, thread__comm_str(al->thread));
	key.pid = sample->pid;
	key.tid = profile->by_thread ? sample->tid : 0;
	labeller.origins = event->origins;
	if (!profile->as_roots && add_origins(&labeller, sample, al->thread))
		return -ENOMEM;

	if (profile->as_roots && !profile->export.has_all)
		add_roots(&labeller, sample);
	else
		user_data_export__walk(&profile->export, sample, add_label, &labeller);

	id = user_data_table__add(&profile->sums, &key, key_size(labeller.nr));
	if (profile->strings.failed || profile->frames.failed || profile->mappings.failed ||
	    profile->stacks.failed || profile->sums.failed)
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
