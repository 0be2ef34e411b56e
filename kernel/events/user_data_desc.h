/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_USER_DATA_DESC_H
#define _KERNEL_EVENTS_USER_DATA_DESC_H

#include <linux/perf_event.h>

/* A step that needs no address has this number as its node and as its parent. */
#define USER_DATA_NO_NODE	U8_MAX

enum perf_user_data_op {
	PERF_USER_DATA_OP_PASS,
	PERF_USER_DATA_OP_IF,
	/* These two read 4 or 8 bytes, with a single load. */
	PERF_USER_DATA_OP_WORD,
	PERF_USER_DATA_OP_KEY_WORD,
	/* A ONCE comes before its block, and a SEND after it. */
	PERF_USER_DATA_OP_ONCE,
	/* A REPEAT comes before the subtree of a list or an array, and a NEXT after it. */
	PERF_USER_DATA_OP_NEXT,
	PERF_USER_DATA_OP_STRING,
	PERF_USER_DATA_OP_BYTES,
	PERF_USER_DATA_OP_REPEAT,
	PERF_USER_DATA_OP_BREAK,
	PERF_USER_DATA_OP_REPLACE,
	PERF_USER_DATA_OP_TABLE,
	PERF_USER_DATA_OP_SEND,
	/* This only marks where the block of an ELSE starts, and is never run. */
	PERF_USER_DATA_OP_ELSE,
	PERF_USER_DATA_OP_END,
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
 * @shift: as in the node
 * @count: the count or the target of the node
 * @width: for BYTES that end at a wide NUL, the size of a character; for TABLE, of an entry
 * @is_count: A later step has the integer that this step reads as its count.
 * @is_key: What the step reads goes into the key, and not into an item.
 * @plain_load: The step loads 8 bytes, and neither clears nor shifts.
 * @open: For a REPEAT, the number of elements is not known beforehand.
 * @ends_vector: This is the first step in a vector, which ends if the step fails.
 * @last: No later step gives an item.
 * @max: as in the node
 * @budget: as in the node, but U16_MAX if the node has no budget
 * @work: the work of one run of the block or of the subtree, without its bytes, faults,
 *	lookups and inner blocks. An IF, a ONCE or a NEXT has it.
 * @else_work: for an IF, the same for the block of its ELSE
 * @mask: for an IF, the bits that are compared
 * @low: for an IF, the first number for which those bits count as true
 * @nr_true: for an IF, how many numbers do, going on from 0 after U32_MAX
 * @keep: the bits of the loaded pointer that are not cleared
 * @start: is added to the base, or to the pointer that the parent has loaded
 * @offset: is added to the pointer that this step has loaded, for its action
 * @other: For an IF, an ELSE, a ONCE or a REPEAT, this is the last step that it can skip.
 *	A NEXT, a SEND and a BREAK point back to their REPEAT or ONCE. A step with
 *	@ends_vector points to the NEXT.
 * @after_else: for an IF, the last step that it skips if it fails
 * @next: the step to run after this one, or after skipping to this one
 */
struct perf_user_data_step {
	u8					node, op;
	u8					base, reg, parent;
	u8					load, shift, count;
	u8					width;
	bool					is_count, is_key;
	bool					plain_load;
	bool					open;
	bool					ends_vector;
	bool					last;
	u16					max, budget;
	u16					work, else_work;
	u32					mask, low;
	u64					nr_true;
	unsigned long				keep;
	unsigned long				start;
	unsigned long				offset;
	const struct perf_user_data_step	*other, *after_else, *next;
};

/**
 * struct perf_user_data_desc - a description that has been checked
 * @id: the id that the binder has chosen
 * @memory: how many bytes have been allocated for the description
 * @size: the most bytes of items that it has in the buffer at one time
 * @work: the work of all steps that are outside of its blocks and subtrees
 * @window: whether it stays next to the thread pointer
 * @regs: whether it starts from a register anywhere
 * @keys: whether it makes keys, for a ONCE or for a second chance
 * @second_chance: whether the binder has asked for %PERF_USER_DATA_SECOND_CHANCE
 * @salt: a random number, so that no two descriptions make the same key
 * @epoch: changes whenever the keys that have been sent are to be forgotten
 * @nr_steps: entries in @steps
 * @steps: what a sample does, in order
 */
struct perf_user_data_desc {
	u32				id;
	u32				memory;
	u32				size;
	u16				work;
	bool				window;
	bool				regs;
	bool				keys;
	bool				second_chance;
	u16				nr_steps;
	u64				salt;
	const atomic64_t		*epoch;
	struct perf_user_data_step	steps[];
};

struct perf_user_data_desc *perf_user_data_make_desc(const struct perf_user_data_node *nodes,
						     unsigned int nr_nodes);

#endif /* _KERNEL_EVENTS_USER_DATA_DESC_H */
