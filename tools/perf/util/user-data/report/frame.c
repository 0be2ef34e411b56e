// SPDX-License-Identifier: GPL-2.0
/*
 * The files, functions and lines that interpreters have been seen to run.
 *
 * Each source file becomes a DSO, and each function a symbol in that DSO. Functions that have
 * one name and one file, such as two lambdas, are called twins here. They differ in their
 * first lines.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "util/dso.h"
#include "util/map.h"
#include "util/symbol.h"
#include "user-data/report/frame.h"
#include "user-data/report/table.h"

#define LINE_SUFFIX_SIZE	sizeof(":18446744073709551615")

/* A name in a file. Its @nr @functions are listed from the newest. */
struct user_name {
	struct user_function	*functions;
	size_t			nr;
	struct map		*map;
	char			text[];
};

/* With each key, a table keeps a pointer. */
static struct user_data_table files = { .extra = sizeof(void *) };
static struct user_data_table names = { .extra = sizeof(void *) };
static struct user_data_table functions = { .extra = sizeof(void *) };
static struct user_data_table frames = { .extra = sizeof(void *) };

static unsigned int recording;
static bool rename_twins;

/* Returns the place of the pointer for @key, which is valid until @table gets another key. */
static void *place_of(struct user_data_table *table, const void *key, size_t len)
{
	u32 id = user_data_table__add(table, key, len);

	return table->failed ? NULL : user_data_table__extra(table, id);
}

static struct map *findnew_map(const char *file)
{
	struct map **map = place_of(&files, file, strlen(file));
	struct dso *dso;

	if (!map || *map)
		return map ? *map : NULL;

	dso = dso__new(file);
	if (!dso)
		return NULL;

	/* The sampled program has chosen the name: nothing may open that file. */
	dso__set_loaded(dso);
	dso__set_has_srcline(dso, false);
	dso__set_annotate_warned(dso);

	*map = map__new2(0, dso);
	dso__put(dso);
	return *map;
}

/* Such a map is empty, unlike any in which perf has found an address. */
bool map__is_interpreted(const struct map *map)
{
	return map && !map__end(map) && !dso__kernel(map__dso(map));
}

static struct user_name *findnew_name(const struct userdata_frame *from)
{
	size_t size = strlen(from->function) + 1;
	struct user_name **name;
	static struct strbuf key;
	struct map *map;

	key.len = 0;
	if (strbuf_add(&key, from->function, size) || strbuf_addstr(&key, from->file))
		return NULL;

	name = place_of(&names, key.buf, key.len);
	if (!name || *name)
		return name ? *name : NULL;

	map = findnew_map(from->file);
	*name = map ? zalloc(sizeof(**name) + size) : NULL;
	if (*name) {
		(*name)->map = map;
		memcpy((*name)->text, from->function, size);
	}
	return *name;
}

/* The name of the symbol ends before a ":LINE", which mark_twin() can uncover. */
static struct symbol *make_symbol(const char *name, u64 first_line)
{
	/* Symbols are told apart by their addresses. */
	static u64 address;
	struct symbol *sym;
	char *text;

	if (asprintf(&text, "%s:%" PRIu64, name, first_line) < 0)
		return NULL;

	sym = symbol__new(++address, 1, STB_GLOBAL, STT_FUNC, text);
	free(text);
	if (sym) {
		sym->namelen = strlen(name);
		sym->name[sym->namelen] = '\0';
	}
	return sym;
}

static void mark_twin(struct user_function *function)
{
	struct symbol *sym = function->sym;

	if (function->twin_line || !function->first_line)
		return;

	function->twin_line = function->first_line;
	if (rename_twins) {
		sym->name[sym->namelen] = ':';
		sym->namelen = strlen(sym->name);
	}
}

static struct user_function *make_function(struct user_name *name, u64 first_line)
{
	struct user_function *function = malloc(sizeof(*function));
	struct symbol *sym = function ? make_symbol(name->text, first_line) : NULL;

	if (!sym) {
		free(function);
		return NULL;
	}

	*function = (struct user_function) {
		.name		= name,
		.next		= name->functions,
		.map		= name->map,
		.sym		= sym,
		.first_line	= first_line,
		.recording	= recording,
	};
	name->functions = function;
	name->nr++;

	if (function->next && function->next->recording == recording) {
		mark_twin(function);
		mark_twin(function->next);
	}
	return function;
}

struct user_function *user_function__findnew(const struct userdata_frame *from)
{
	struct user_function *known = from->cookie ? *from->cookie : NULL, **function;
	struct user_name *name;

	if (known && known->recording == recording)
		return known;

	name = findnew_name(from);
	if (!name)
		return NULL;

	function = place_of(&functions, (u64[]) { (uintptr_t)name, from->first_line, recording },
			    3 * sizeof(u64));
	if (!function)
		return NULL;

	if (!*function)
		*function = make_function(name, from->first_line);
	if (from->cookie)
		*from->cookie = *function;
	return *function;
}

static struct user_frame *make_frame(struct user_function *function,
				     const struct userdata_frame *from)
{
	struct user_frame *frame = malloc(sizeof(*frame) + strlen(from->file) + LINE_SUFFIX_SIZE);

	if (!frame)
		return NULL;

	frame->function = function;
	frame->frame = (struct userdata_frame) {
		.function	= function->name->text,
		.file		= dso__name(map__dso(function->map)),
		.line		= from->line,
		.first_line	= from->first_line,
		.cookie		= &function->cookie,
		.is_builtin	= from->is_builtin,
	};
	sprintf(frame->srcline, "%s:%" PRIu64, from->file, (u64)from->line);
	return frame;
}

struct user_frame *user_frame__findnew(const struct userdata_frame *from)
{
	struct user_function *function = user_function__findnew(from);
	struct user_frame **frame;

	if (!function)
		return NULL;
	if (function->recent && function->recent->frame.line == from->line)
		return function->recent;

	frame = place_of(&frames, (u64[]) { (uintptr_t)function, from->line }, 2 * sizeof(u64));
	if (!frame)
		return NULL;

	if (!*frame)
		*frame = make_frame(function, from);
	function->recent = *frame;
	return *frame;
}

void user_functions__rename_twins(void)
{
	rename_twins = true;
}

void user_functions__end_recording(void)
{
	recording++;
}

/* The @nr functions of one name that one recording has, by their first lines */
struct twins {
	struct user_function	**at;
	size_t			nr;
};

static int by_recording_and_line(const void *left, const void *right)
{
	const struct user_function *a = *(void * const *)left, *b = *(void * const *)right;

	return (int)(a->recording - b->recording) ?:
	       (a->first_line > b->first_line) - (a->first_line < b->first_line);
}

/* Move @twins on to the next recording that has any before @end. Returns false if none has. */
static bool next_twins(struct twins *twins, struct user_function **end)
{
	twins->at += twins->nr;
	for (twins->nr = 0; twins->at + twins->nr < end; twins->nr++) {
		if (twins->at[twins->nr]->recording != twins->at[0]->recording)
			break;
	}
	return twins->nr;
}

/* If each of @twins is @shift lines below one of @model, give it the line of that one. */
static bool pair_with(const struct twins *twins, const struct twins *model, u64 shift)
{
	size_t i = 0;

	for (size_t j = 0; i < twins->nr && j < model->nr; j++) {
		if (twins->at[i]->first_line - shift == model->at[j]->first_line)
			twins->at[i++]->twin_line = model->at[j]->first_line;
	}
	return i == twins->nr;
}

/*
 * Only the functions that were sampled are known, so their order alone proves nothing. Twins
 * are paired if they have stayed where they were, or have all moved by the same distance.
 */
static bool pair(struct user_function **sorted, size_t nr)
{
	struct twins model = { }, twins = { .at = sorted };
	unsigned int recordings = 0;

	for (; next_twins(&twins, sorted + nr); recordings++) {
		if (twins.nr > model.nr)
			model = twins;
	}

	/* A recording that lacks the file may have the same functions under another path. */
	if (model.nr == 1 || recordings < recording)
		return false;

	for (twins = (struct twins) { .at = sorted }; next_twins(&twins, sorted + nr);) {
		u64 shift = twins.at[0]->first_line - model.at[0]->first_line;

		if (!pair_with(&twins, &model, twins.nr == model.nr ? shift : 0))
			return false;
	}
	return true;
}

int user_functions__pair_twins(void)
{
	for (u32 id = 0; id < names.nr; id++) {
		struct user_name *name = *(void **)user_data_table__extra(&names, id);
		struct user_function **sorted, *function;
		size_t nr = 0;

		if (!name || name->nr < 2)
			continue;

		sorted = calloc(name->nr, sizeof(*sorted));
		if (!sorted)
			return -ENOMEM;

		for (function = name->functions; function; function = function->next)
			sorted[nr++] = function;
		qsort(sorted, nr, sizeof(*sorted), by_recording_and_line);

		/* Twins that cannot be paired share a row. */
		if (!pair(sorted, nr)) {
			while (nr--)
				sorted[nr]->twin_line = 0;
		}
		free(sorted);
	}
	return 0;
}
