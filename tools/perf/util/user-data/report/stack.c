// SPDX-License-Identifier: GPL-2.0
/*
 * Turning an interpreter's stack into a call chain, so that every tool that shows call chains
 * shows it too.
 *
 * The chain has the interpreter's frames, and then the native and kernel frames that the
 * innermost of them has called. Each source file becomes a DSO, and each function a symbol in
 * that DSO.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "util/callchain.h"
#include "util/dso.h"
#include "util/evsel.h"
#include "util/map.h"
#include "util/sample.h"
#include "util/symbol.h"
#include "user-data/report/stack.h"
#include "user-data/report/table.h"
#include "user-data/report/value.h"

/* No decoder gives this many frames. */
#define MAX_FRAMES	256

struct frame {
	struct map	*map;
	struct symbol	*sym;
	char		*srcline;
	u64		line;
};

struct stack {
	unsigned int	nr, max;
	bool		cut;
	int		err;
	struct frame	frames[MAX_FRAMES + 1];
};

static struct map *make_map(const char *name)
{
	struct dso *dso = dso__new(name);
	struct map *map = dso ? map__new2(0, dso) : NULL;

	/* The sampled program has chosen the name: nothing may open that file. */
	if (dso) {
		dso__set_loaded(dso);
		dso__set_has_srcline(dso, false);
		dso__set_annotate_warned(dso);
	}

	dso__put(dso);
	return map;
}

/*
 * Returns the frame that is stored for the @len bytes at @key, which is zeroed if it is new.
 * Frames are never freed, since hist entries refer to their members.
 */
static struct frame *findnew(const char *key, size_t len)
{
	static struct user_data_table frames = { .extra = sizeof(struct frame) };
	u32 id = user_data_table__add(&frames, key, len);

	return frames.failed ? NULL : user_data_table__extra(&frames, id);
}

/*
 * @key is a file and a function, each with its NUL, and then a line. The start of such a key
 * finds the map or the symbol that all lines of that file or function share.
 */
static struct frame *make_frame(const struct strbuf *key, const struct userdata_frame *from)
{
	struct frame *shared = findnew(key->buf, strlen(from->file) + 1), *frame;
	struct frame made = { .line = from->line };
	/* Symbols are told apart by their addresses. */
	static u64 address;

	if (!shared)
		return NULL;
	if (!shared->map)
		shared->map = make_map(from->file);
	made.map = shared->map;

	shared = findnew(key->buf, key->len - sizeof(from->line));
	if (!shared)
		return NULL;
	if (!shared->sym)
		shared->sym = symbol__new(++address, 1, STB_GLOBAL, STT_FUNC, from->function);
	made.sym = shared->sym;

	frame = findnew(key->buf, key->len);
	if (!frame || !made.map || !made.sym ||
	    asprintf(&made.srcline, "%s:%" PRIu64, from->file, made.line) < 0)
		return NULL;

	*frame = made;
	return frame;
}

static void push(struct stack *stack, const struct userdata_frame *from)
{
	struct frame *frame = NULL;
	static struct strbuf key;

	key.len = 0;
	if (!strbuf_add(&key, from->file, strlen(from->file) + 1) &&
	    !strbuf_add(&key, from->function, strlen(from->function) + 1) &&
	    !strbuf_add(&key, &from->line, sizeof(from->line)))
		frame = findnew(key.buf, key.len);

	if (frame && !frame->srcline)
		frame = make_frame(&key, from);

	if (frame)
		stack->frames[stack->nr++] = *frame;
	else
		stack->err = -ENOMEM;
}

static bool push_frame(const struct userdata_frame *frame, void *arg)
{
	struct stack *stack = arg;

	stack->cut = stack->nr == stack->max;
	if (!stack->cut)
		push(stack, frame);
	return !stack->cut && !stack->err;
}

static bool is_outermost(const char *name)
{
	return strstarts(name, "__libc_start_") || strstarts(name, "start_thread");
}

/*
 * Returns how many of the @nr @native frames, from the innermost, the interpreter has called.
 * Without frame pointers, a native chain can end in garbage or leap over the interpreter.
 */
static u64 count_called(const struct callchain_cursor_node *native, u64 nr,
			const struct userdata_reader *reader)
{
	u64 certain = 0;

	while (certain < nr && native[certain].ms.map && __map__is_kernel(native[certain].ms.map))
		certain++;
	certain++;

	for (u64 i = 0; i < nr; i++) {
		const char *name = native[i].ms.sym ? native[i].ms.sym->name : "";

		if (userdata_reader__runs_frames(reader, name) ||
		    (i >= certain && !native[i].ms.map))
			return i;
		if (i >= certain && is_outermost(name))
			return certain;
	}
	return nr;
}

static int append(struct callchain_cursor *cursor, struct callchain_cursor_node *node)
{
	return callchain_cursor_append(cursor, node->ip, &node->ms, node->branch,
				       &node->branch_flags, node->nr_loop_iter, node->iter_cycles,
				       node->branch_from, node->srcline);
}

/* Without a @reader, this leaves out all the native frames. */
static int merge(struct callchain_cursor *cursor, const struct stack *stack,
		 const struct map_symbol *task, const struct userdata_reader *reader)
{
	struct callchain_cursor_node *chain = calloc(cursor->nr + stack->nr, sizeof(*chain));
	struct callchain_cursor_node *node = cursor->first;
	bool callee_first = callchain_param.order == ORDER_CALLEE;
	u64 all = cursor->nr, called, nr;
	int err = 0;

	if (!chain)
		return -ENOMEM;

	for (u64 i = 0; i < all; i++, node = node->next)
		chain[callee_first ? i : all - 1 - i] = *node;

	/* The cursor is about to drop its references. */
	called = reader ? count_called(chain, all, reader) : 0;
	for (u64 i = 0; i < called; i++) {
		struct map_symbol borrowed = chain[i].ms;

		map_symbol__copy(&chain[i].ms, &borrowed);
	}

	for (nr = called; nr < called + stack->nr; nr++) {
		const struct frame *frame = &stack->frames[nr - called];

		chain[nr] = (struct callchain_cursor_node) {
			.ip		= frame->sym->start,
			.ms		= *task,
			.srcline	= frame->srcline,
		};
		chain[nr].ms.map = frame->map;
		chain[nr].ms.sym = frame->sym;
	}

	callchain_cursor_reset(cursor);
	for (u64 i = 0; !err && i < nr; i++)
		err = append(cursor, &chain[callee_first ? i : nr - 1 - i]);

	while (called--)
		map_symbol__exit(&chain[called].ms);
	free(chain);
	return err;
}

/* Returns the reader of @sample if there is anything to show, or else NULL. */
static struct userdata_reader *read_stack(struct perf_sample *sample, struct stack *stack,
					  int max_stack)
{
	struct userdata_reader *reader = perf_sample__user_data_reader(sample);
	enum userdata_state end;

	if (!reader)
		return NULL;

	stack->nr = 0;
	stack->max = min_t(unsigned int, max_stack, MAX_FRAMES);
	stack->cut = false;
	stack->err = 0;

	end = userdata_reader__walk_frames(reader, push_frame, stack);
	if (!stack->err && !stack->nr && end != USERDATA_SKIPPED)
		return NULL;

	/* A stack that is not whole ends with a frame that says why. */
	end = stack->cut ? USERDATA_CUT : end;
	if (end && !stack->err)
		push(stack, &(struct userdata_frame) { userdata_state__name(end), "[unknown]", 0 });
	return reader;
}

int perf_sample__merge_user_stack(struct perf_sample *sample, struct callchain_cursor *cursor,
				  const struct map_symbol *task, int max_stack)
{
	struct stack stack;
	struct userdata_reader *reader = read_stack(sample, &stack, max_stack);

	if (!reader)
		return 0;

	/* If the native chain has one frame, it was recorded only to have tools show chains. */
	return stack.err ?: merge(cursor, &stack, task,
				  sample->user_data.evsel->core.attr.sample_max_stack == 1 ?
				  NULL : reader);
}

void perf_sample__walk_user_stack(struct perf_sample *sample, userdata_frame_fn fn, void *arg)
{
	struct stack stack;

	if (!read_stack(sample, &stack, MAX_FRAMES) || stack.err)
		return;

	for (const struct frame *frame = stack.frames; frame < stack.frames + stack.nr; frame++) {
		const char *file = dso__name(map__dso(frame->map));

		if (!fn(&(struct userdata_frame) { frame->sym->name, file, frame->line }, arg))
			break;
	}
}
