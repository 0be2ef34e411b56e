// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * All interpreters have the same values. Their function, file and line are those of the
 * innermost frame that is the program's own, so even these values come from a short stack.
 */
#include "runtimes/frames.h"
#include "runtimes/runtime.h"

u16 frames__name_size(const struct preset *preset)
{
	return preset->tree.plan->values[ROLE_STACK] ? FRAMES_STACK_SIZE : preset->value.size;
}

u8 frames__add(struct preset *preset, u8 action, u8 from, s64 offset, s32 step, u16 few)
{
	bool stack = preset->tree.plan->values[ROLE_STACK];

	return tree__add(&preset->tree, NODE_BEHIND(from, offset), .action = action, .step = step,
			 .max = stack ? FRAMES_DEPTH : few,
			 .budget = stack ? PERF_USER_DATA_MAX_ITEMS_SIZE : 0);
}

int frames__give(struct preset *preset, u8 function, u8 file)
{
	struct tree *tree = &preset->tree;
	struct location *location;

	tree->limit = frames__name_size(preset);
	location = tree__give(tree, ROLE_MAIN, FRAMES_FUNCTION, USERDATA_TYPE_STRING, function);
	if (location)
		location->reading.limit = tree->limit;

	tree__give(tree, ROLE_EXTRA, FRAMES_FILE, USERDATA_TYPE_STRING, file);
	tree__give(tree, ROLE_LINE, FRAMES_LINE, USERDATA_TYPE_UNSIGNED, file);
	tree__give(tree, ROLE_STACK, FRAMES_STACK, USERDATA_TYPE_STACK, function);
	return tree->err;
}
