/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_DESC_H
#define _KERNEL_EVENTS_USER_DATA_DESC_H

#include <linux/perf_event.h>

enum perf_user_data_op {
	PERF_USER_DATA_OP_PASS,
	PERF_USER_DATA_OP_BYTES,
	PERF_USER_DATA_OP_STRING,
	/* A REPEAT comes before the subtree of a list or an array, and a NEXT after it. */
	PERF_USER_DATA_OP_REPEAT,
	PERF_USER_DATA_OP_NEXT,
};

/**
 * struct perf_user_data_step - a node, in the form in which a sample runs it
 * @node: the number of the node. It comes first, so that a pointer to it needs no
 *	register of its own while the step runs.
 * @op: an enum perf_user_data_op
 * @base: the node's base, or that of an ancestor that has no step of its own
 * @reg: the register that goes with @base
 * @parent: the nearest ancestor that has a step
 * @load: as in the node
 * @clear: as in the node
 * @shift: as in the node
 * @count: as in the node
 * @width: for BYTES that end at a wide NUL, the size of a character
 * @max: as in the node
 * @budget: as in the node, but U16_MAX if the node has no budget
 * @work: for a NEXT, the work of one element without its bytes, faults and lookups
 * @plain_load: The step loads 8 bytes, and neither clears nor shifts.
 * @open: For a REPEAT, the number of elements is not known beforehand.
 * @ends_vector: This is the first step in a vector, which ends if the step fails.
 * @last: No later step gives an item.
 * @start: is added to the base, or to the pointer that the parent has loaded
 * @offset: is added to the pointer that this step has loaded, for its copy
 * @other: A NEXT points to its REPEAT. A REPEAT, and a step with @ends_vector,
 *	point to the NEXT.
 */
struct perf_user_data_step {
	u8					node, op;
	u8					base, reg, parent;
	u8					load, clear, shift, count;
	u8					width;
	u16					max, budget;
	u16					work;
	bool					plain_load;
	bool					open;
	bool					ends_vector;
	bool					last;
	unsigned long				start;
	unsigned long				offset;
	const struct perf_user_data_step	*other;
};

/**
 * struct perf_user_data_desc - a description that has been checked
 * @id: the id that the binder has chosen
 * @size: the most bytes of items that it can give
 * @work: the work of all steps that are outside of its lists and arrays
 * @window: whether it stays next to the thread pointer
 * @regs: whether it starts from a register anywhere
 * @nr_steps: entries in @steps
 * @steps: what a sample does, in order
 */
struct perf_user_data_desc {
	u32				id;
	u32				size;
	u16				work;
	bool				window;
	bool				regs;
	u8				nr_steps;
	struct perf_user_data_step	steps[];
};

struct perf_user_data_desc *perf_user_data_make_desc(const struct perf_user_data_node *nodes,
						     unsigned int nr_nodes);

#endif /* _KERNEL_EVENTS_USER_DATA_DESC_H */
