// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * All interpreters have the same values. Their function, file and line are those of the
 * innermost frame that is the program's own, so even these values come from a short stack.
 */
#include "runtimes/frames.h"
#include "runtimes/runtime.h"

bool frames__are_stack(const struct preset *preset)
{
	return preset->tree.plan->values[ROLE_STACK];
}

u16 frames__name_size(const struct preset *preset)
{
	return frames__are_stack(preset) ? FRAMES_STACK_SIZE : preset->value.size;
}

int frames__give(struct preset *preset)
{
	struct tree *tree = &preset->tree;
	struct location *location;

	tree->limit = frames__name_size(preset);
	location = tree__give(tree, ROLE_MAIN, FRAMES_FUNCTION, USERDATA_TYPE_STRING, 0);
	if (location)
		location->reading.limit = tree->limit;

	tree__give(tree, ROLE_EXTRA, FRAMES_FILE, USERDATA_TYPE_STRING, 0);
	tree__give(tree, ROLE_LINE, FRAMES_LINE, USERDATA_TYPE_UNSIGNED, 0);
	tree__give(tree, ROLE_STACK, FRAMES_STACK, USERDATA_TYPE_STACK, 0);
	return tree->err;
}
