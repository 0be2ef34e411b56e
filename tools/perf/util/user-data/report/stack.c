// SPDX-License-Identifier: GPL-2.0
/*
 * Turning an interpreter's stack into a call chain, so that every tool that shows call chains
 * shows it too.
 *
 * The chain has the interpreter's frames, and the native and kernel frames that those have
 * called. frame.c makes maps and symbols for the former, and native.c decides where the latter
 * belong.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <subcmd/parse-options.h>
#include <linux/kernel.h>

#include "util/callchain.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/sort.h"
#include "util/symbol.h"
#include "user-data/report/frame.h"
#include "user-data/report/native.h"
#include "user-data/report/stack.h"
#include "user-data/report/value.h"

/* No sample has room for this many frames. */
#define MAX_FRAMES	2048

/**
 * struct stack - the interpreter's frames, from the innermost
 * @nr: how many there are in @calls
 * @max: how many there may be, not counting a last one that says why there are no more
 * @entries: how many of them are entries
 * @end: why there are no more
 * @err: -ENOMEM or 0
 * @calls: the frames
 */
struct stack {
	unsigned int		nr, max, entries;
	enum userdata_state	end;
	int			err;
	struct {
		struct user_frame	*frame;
		bool			is_entry;
	} calls[MAX_FRAMES + 1];
};

static bool max_stack_is_given;

int parse_max_stack_opt(const struct option *opt, const char *arg, int unset)
{
	char *end = NULL;
	long depth = unset ? 0 : strtol(arg, &end, 10);

	if ((end && *end) || depth < 0 || depth > INT_MAX) {
		pr_err("--max-stack expects a number of frames\n");
		return -1;
	}

	*(int *)opt->value = depth;
	max_stack_is_given = true;
	return 0;
}

static bool has_stacks(struct evsel *evsel)
{
	const struct userdata_schema *schema = evsel ? evsel__user_data(evsel) : NULL;
	const struct userdata_declaration *d;

	for (unsigned int i = 0; schema && (d = userdata_schema__declaration(schema, i)); i++) {
		if (d->type == USERDATA_TYPE_STACK)
			return true;
	}
	return false;
}

int perf_sample__max_stack(struct perf_sample *sample, int max_stack)
{
	/* A tool such as perf sched has a low limit of its own. */
	if (max_stack_is_given ||
	    (max_stack < PERF_MAX_STACK_DEPTH && max_stack != sysctl_perf_event_max_stack))
		return max_stack;

	return has_stacks(sample->user_data.evsel) ? max(max_stack, MAX_FRAMES) : max_stack;
}

static void push(struct stack *stack, const struct userdata_frame *from)
{
	struct user_frame *frame = user_frame__findnew(from);

	if (!frame) {
		stack->err = -ENOMEM;
		return;
	}

	stack->calls[stack->nr].frame = frame;
	stack->calls[stack->nr++].is_entry = from->is_entry;
	stack->entries += from->is_entry;
}

static bool push_frame(const struct userdata_frame *frame, void *arg)
{
	struct stack *stack = arg;

	if (stack->nr == stack->max)
		stack->end = USERDATA_CUT;
	else
		push(stack, frame);
	return !stack->end && !stack->err;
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
	stack->entries = 0;
	stack->end = USERDATA_OK;
	stack->err = 0;

	end = userdata_reader__walk_frames(reader, push_frame, stack);
	if (!stack->err && !stack->nr && end != USERDATA_SKIPPED)
		return NULL;

	/* A stack that is not whole ends with a frame that says why. */
	stack->end = stack->end ?: end;
	if (stack->end && !stack->err)
		push(stack, &(struct userdata_frame) {
			.function = userdata_state__name(stack->end), .file = "[unknown]",
		});
	return reader;
}

/*
 * The merged chain, from the innermost. An item below @native.nr is the number of a native
 * frame, and the interpreter's frames are numbered on from there.
 */
struct merged {
	struct native_chain	native;
	const struct stack	*stack;
	size_t			nr;
	u32			*items;
};

/* Each call of the loop gives way to its frames. What has called the outermost is left out. */
static void interleave(struct merged *m)
{
	size_t next = 0;

	for (unsigned int i = 0, loops = 0; i < m->stack->nr; i++) {
		bool starts_run = !i || m->stack->calls[i - 1].is_entry;

		if (starts_run && loops++ < m->stack->entries) {
			enum userdata_role role;

			do {
				role = native_chain__role(&m->native, next);
				if (!role)
					m->items[m->nr++] = next;
				next++;
			} while (role != USERDATA_ROLE_LOOP);
		}
		m->items[m->nr++] = m->native.nr + i;
	}
}

static void arrange(struct merged *m)
{
	const struct stack *stack = m->stack;
	/* Both of these make a chain that is not the list of the calls. */
	bool is_plain = !have_ignore_callees && !callchain_param.branch_callstack;
	size_t called;

	if (is_plain && !stack->end && native_chain__matches(&m->native, stack->entries)) {
		interleave(m);
		return;
	}

	/* The part of the stack that is missing has an entry too. */
	called = native_chain__count_called(&m->native, stack->entries + !!stack->end > 1);
	for (size_t i = 0; i < called; i++)
		m->items[m->nr++] = i;
	for (size_t i = 0; i < stack->nr; i++)
		m->items[m->nr++] = m->native.nr + i;
}

static int append(struct callchain_cursor *cursor, const struct merged *m, u32 item,
		  const struct map_symbol *task)
{
	struct map_symbol ms = *task;
	struct user_frame *frame;

	if (item < m->native.nr) {
		struct callchain_cursor_node *node = &m->native.nodes[item];

		return callchain_cursor_append(cursor, node->ip, &node->ms, node->branch,
					       &node->branch_flags, node->nr_loop_iter,
					       node->iter_cycles, node->branch_from, node->srcline);
	}

	frame = m->stack->calls[item - m->native.nr].frame;
	ms.map = frame->function->map;
	ms.sym = frame->function->sym;
	return callchain_cursor_append(cursor, ms.sym->start, &ms, false, NULL, 0, 0, 0,
				       frame->srcline);
}

/* Without a @reader, this leaves out all the native frames. */
static int merge(struct callchain_cursor *cursor, const struct stack *stack,
		 const struct map_symbol *task, const struct userdata_reader *reader)
{
	bool callee_first = callchain_param.order == ORDER_CALLEE;
	struct callchain_cursor_node *node = cursor->first, *nodes;
	size_t nr = reader ? cursor->nr : 0;
	struct merged m = { .stack = stack };
	int err = 0;

	nodes = malloc(nr * sizeof(*nodes) + (nr + stack->nr) * sizeof(*m.items));
	if (!nodes)
		return -ENOMEM;

	m.native = (struct native_chain) { nodes, nr, reader };
	m.items = (u32 *)(nodes + nr);

	/* The copies take over the references of the cursor. */
	for (size_t i = 0; i < nr; i++, node = node->next) {
		nodes[callee_first ? i : nr - 1 - i] = *node;
		node->ms = (struct map_symbol) { };
	}

	arrange(&m);
	callchain_cursor_rewind(cursor);
	for (size_t i = 0; !err && i < m.nr; i++)
		err = append(cursor, &m, m.items[callee_first ? i : m.nr - 1 - i], task);

	while (nr--)
		map_symbol__exit(&nodes[nr].ms);
	free(nodes);
	return err;
}

/* If the native chain has one frame, it was recorded only to have tools show chains. */
bool perf_sample__has_token_chain(const struct perf_sample *sample)
{
	return sample->user_data.size && sample->user_data.evsel->core.attr.sample_max_stack == 1;
}

static bool has_native_chain(const struct perf_sample *sample, int max_stack)
{
	int depth = 0;

	if (perf_sample__has_token_chain(sample))
		return false;

	if (callchain_param.order == ORDER_CALLEE || !sample->callchain)
		return true;

	/* In the order of callers, it is the inner end of a long chain that perf leaves out. */
	for (u64 i = 0; i < sample->callchain->nr; i++)
		depth += sample->callchain->ips[i] < PERF_CONTEXT_MAX;
	return depth <= max_stack;
}

int perf_sample__merge_user_stack(struct perf_sample *sample, struct callchain_cursor *cursor,
				  const struct map_symbol *task, int max_stack)
{
	struct stack stack;
	struct userdata_reader *reader = read_stack(sample, &stack, max_stack);

	if (!reader)
		return 0;

	return stack.err ?: merge(cursor, &stack, task,
				  has_native_chain(sample, max_stack) ? reader : NULL);
}

const struct userdata_frame *
callchain_cursor_node__user_frame(const struct callchain_cursor_node *node)
{
	const struct user_frame *frame;

	if (!map__is_interpreted(node->ms.map))
		return NULL;

	frame = (const void *)(node->srcline - offsetof(struct user_frame, srcline));
	return &frame->frame;
}

void perf_sample__walk_user_stack(struct perf_sample *sample, userdata_frame_fn fn, void *arg)
{
	struct stack stack;

	if (!read_stack(sample, &stack, MAX_FRAMES) || stack.err)
		return;

	for (unsigned int i = 0; i < stack.nr; i++) {
		struct userdata_frame frame = stack.calls[i].frame->frame;

		frame.is_entry = stack.calls[i].is_entry;
		if (!fn(&frame, arg))
			break;
	}
}

static bool find_own_frame(const struct userdata_frame *frame, void *found)
{
	if (!frame->is_builtin && frame->line)
		*(struct user_frame **)found = user_frame__findnew(frame);
	return frame->is_builtin;
}

const char *perf_sample__user_srcline(struct perf_sample *sample)
{
	struct userdata_reader *reader = perf_sample__user_data_reader(sample);
	struct user_frame *frame = NULL;

	if (reader)
		userdata_reader__walk_frames(reader, find_own_frame, &frame);
	return frame ? frame->srcline : NULL;
}
