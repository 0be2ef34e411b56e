// SPDX-License-Identifier: GPL-2.0
/*
 * Turning an interpreter's stack into an ordinary call chain, for tools that do not know user
 * data. Each function of an interpreter gets an address in one file of symbols, which all
 * processes seem to map at the same place.
 */
#include <errno.h>
#include <linux/string.h>

#include "util/callchain.h"
#include "util/event.h"
#include "util/sample.h"
#include "util/thread.h"
#include "user-data/report/plain-chain.h"
#include "user-data/report/stack.h"

int plain_chains__init(struct plain_chains *chains, const char *path)
{
	chains->addresses.extra = sizeof(u64);
	return symbol_file__create(&chains->symbols, path);
}

static int add_word(struct plain_chains *chains, u64 word)
{
	return strbuf_add(&chains->chain, &word, sizeof(word));
}

/* A reader would demangle a name that starts like one of C++, or has a semicolon like Java's. */
static int add_text(struct strbuf *name, const char *text)
{
	int err = 0;

	for (; !err && *text; text++) {
		if (*text == ';' || (!name->len && strstarts(text, "_Z")))
			err = strbuf_addf(name, "\\x%02x", *text);
		else
			err = strbuf_addch(name, *text);
	}
	return err;
}

/* Returns 0 without memory. */
static u64 make_address(struct symbol_file *symbols, const struct userdata_frame *frame)
{
	unsigned long long first_line = frame->first_line;
	struct strbuf name = STRBUF_INIT;
	u64 address = 0;

	if (!add_text(&name, frame->function) && !add_text(&name, " ") &&
	    !add_text(&name, frame->file) &&
	    !(first_line && strbuf_addf(&name, ":%llu", first_line)))
		address = PLAIN_CHAIN_START + symbol_file__offset(symbols, name.buf);

	strbuf_release(&name);
	return address;
}

static int add_function(struct plain_chains *chains, const struct userdata_frame *frame)
{
	u32 id = user_data_table__add(&chains->addresses, &frame, sizeof(frame));
	u64 *address = user_data_table__extra(&chains->addresses, id);

	if (chains->addresses.failed)
		return -ENOMEM;
	if (!*address)
		*address = make_address(&chains->symbols, frame);
	return *address ? add_word(chains, *address) : -ENOMEM;
}

/* Add the frames at the start of @cursor that @recorded has before its part in user space. */
static int add_kernel(struct plain_chains *chains, struct callchain_cursor *cursor,
		      const struct ip_callchain *recorded)
{
	int err = 0;

	for (u64 i = 0; !err && i < recorded->nr; i++) {
		const struct callchain_cursor_node *node = callchain_cursor_current(cursor);

		if (recorded->ips[i] == PERF_CONTEXT_KERNEL) {
			err = add_word(chains, PERF_CONTEXT_KERNEL);
		} else if (recorded->ips[i] >= PERF_CONTEXT_MAX) {
			break;
		} else if (node && node->ip == recorded->ips[i]) {
			err = add_word(chains, node->ip);
			callchain_cursor_advance(cursor);
		}
	}
	return err;
}

int plain_chains__convert(struct plain_chains *chains, struct callchain_cursor *cursor,
			  struct perf_sample *sample)
{
	const struct callchain_cursor_node *node;
	bool has_stack = false;
	int err;

	callchain_cursor_commit(cursor);

	/* The first word is for the number of the others. */
	chains->chain.len = 0;
	err = add_word(chains, 0) ?: add_kernel(chains, cursor, sample->callchain) ?:
	      add_word(chains, PERF_CONTEXT_USER);

	while (!err && (node = callchain_cursor_current(cursor))) {
		const struct userdata_frame *frame = callchain_cursor_node__user_frame(node);

		err = frame ? add_function(chains, frame) : add_word(chains, node->ip);
		has_stack |= !!frame;
		callchain_cursor_advance(cursor);
	}
	if (err || !has_stack)
		return err;

	sample->callchain = (struct ip_callchain *)chains->chain.buf;
	sample->callchain->nr = chains->chain.len / sizeof(u64) - 1;
	/* The dump has been unwound, and a reader would add its frames once more. */
	sample->user_stack.size = 0;
	return 1;
}

bool plain_chains__need_mapping(struct thread *thread)
{
	/* A fork makes a new thread, and an exec gives a thread a new comm. */
	struct comm *mapped = thread__priv(thread);

	thread__set_priv(thread, thread__comm(thread));
	return mapped != thread__priv(thread);
}

void plain_chains__exit(struct plain_chains *chains)
{
	symbol_file__exit(&chains->symbols);
	strbuf_release(&chains->chain);
	user_data_table__exit(&chains->addresses);
}
