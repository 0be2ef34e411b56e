// SPDX-License-Identifier: GPL-2.0
/*
 * Deciding where the frames of a native call chain belong in an interpreter's stack.
 *
 * Each call of the interpreter's loop stands for a run of interpreted frames, of which the
 * outermost is called an entry. Nothing in a sample says which call has which run, so the two
 * are counted off against each other. That needs the whole chain. A loop that is just starting
 * or ending has no frames, and in the inner part of a chain it looks like any other.
 */
#include <string.h>
#include <linux/string.h>

#include "util/callchain.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/symbol.h"
#include "user-data/report/native.h"

static const char *name_of(const struct callchain_cursor_node *node)
{
	return node->ms.sym ? node->ms.sym->name : "";
}

static struct dso *dso_of(const struct callchain_cursor_node *node)
{
	return node->ms.map ? map__dso(node->ms.map) : NULL;
}

enum userdata_role native_chain__role(const struct native_chain *chain, size_t i)
{
	return userdata_reader__runs_frames(chain->reader, name_of(&chain->nodes[i]));
}

static bool is_outermost(const struct callchain_cursor_node *node)
{
	const char *name = name_of(node);

	return strstarts(name, "__libc_start_") || strstarts(name, "start_thread");
}

static bool is_unnamed_in_libc(const struct callchain_cursor_node *node)
{
	return !node->ms.sym && dso_of(node) && strstarts(dso__short_name(dso_of(node)), "libc.so");
}

/* Does @chain, from frame @start outward, reach the function that has started the thread? */
static bool is_whole(const struct native_chain *chain, size_t start)
{
	size_t end = start, unnamed = 0;

	for (; end < chain->nr && chain->nodes[end].ms.map; end++) {
		if (is_outermost(&chain->nodes[end]))
			return true;
	}

	/* A stripped C library has no names for start_thread() and its caller. */
	while (end > start && is_unnamed_in_libc(&chain->nodes[--end]))
		unnamed++;
	return unnamed == 1 || unnamed == 2;
}

bool native_chain__matches(const struct native_chain *chain, size_t entries)
{
	const struct callchain_cursor_node *loop = NULL;
	bool left = false;
	size_t loops = 0;

	for (size_t i = 0; i < chain->nr; i++) {
		const struct callchain_cursor_node *node = &chain->nodes[i];
		enum userdata_role role = native_chain__role(chain, i);

		if (role == USERDATA_ROLE_LOOP) {
			loop = node;
			left = false;
			loops++;
		} else if (role == USERDATA_ROLE_CALLS_LOOP) {
			/* It has called a part of the loop that a stripped file has no name for. */
			if (left && !node[-1].ms.sym && dso_of(node - 1) == dso_of(loop) &&
			    loops < entries)
				return false;
		} else if (loop && (node->ms.sym || dso_of(node) != dso_of(loop))) {
			left = true;
		}
	}
	return loop && loops == entries && is_whole(chain, loop - chain->nodes);
}

/* Without frame pointers, a native chain can end in garbage or leap over the interpreter. */
size_t native_chain__count_called(const struct native_chain *chain, bool reentered)
{
	const struct callchain_cursor_node *nodes = chain->nodes;
	size_t certain = 0, end;

	while (certain < chain->nr && nodes[certain].ms.map &&
	       __map__is_kernel(nodes[certain].ms.map))
		certain++;
	certain++;

	for (end = 0; end < chain->nr && !native_chain__role(chain, end); end++) {
		if (end >= certain && !nodes[end].ms.map)
			return end;
		if (end >= certain && is_outermost(&nodes[end]))
			return certain;
	}

	if (!reentered)
		return end;

	/*
	 * The innermost loop may be missing from the chain, or may lack a name. The frames that
	 * follow it would be callers of the innermost function.
	 */
	if (end == chain->nr)
		return min(certain, end);

	for (size_t i = certain - 1; i < end; i++) {
		if (!nodes[i].ms.sym && dso_of(&nodes[i]) == dso_of(&nodes[end]))
			return i + 1;
	}
	return end;
}
