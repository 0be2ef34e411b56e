/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_DECODE_LOCATION_H
#define __USERDATA_DECODE_LOCATION_H

#include "decode/enum.h"

/* An attribute in an OpenTelemetry record has one byte for the index of its key. */
#define MAX_KEYS	256
#define MAX_GUARDS	12
#define MAX_SLOTS	44
#define MAX_PARAMS	8

/* The numbers of these two enums are in stored schemas, so only append to them. */
enum source {
	SOURCE_FIELD,
	SOURCE_REG,
	/* The sample's layout says where. In a layout, the program has no such value. */
	SOURCE_LAYOUT,
	/* These two occur only in layouts. */
	SOURCE_ITEM,
	SOURCE_UNBOUND,
	SOURCE_MAX,
};

/* How the bytes that the kernel has copied stand for a value. */
enum form {
	FORM_PLAIN,
	/* A text whose length is in form_node. If the length is 0, it needs no pointer. */
	FORM_COUNTED,
	/*
	 * A string of libc++, whose first bytes are in form_node. If the first byte is even,
	 * it is twice the length, and the text follows it.
	 */
	FORM_SHORT,
	/* An integer that the optimizer keeps as a byte, 0 or 1, to pick one of two choices. */
	FORM_CHOICE,
	/* A runtime's decoder makes the value of many items. */
	FORM_DECODED,
	/* One label, whose name is in form_node. */
	FORM_LABEL,
	/*
	 * This is like FORM_DECODED, but the items of the nodes from form_node to index can have
	 * keys. Those nodes copy only what is shown, so the items are not sifted.
	 */
	FORM_KEYED,
	FORM_MAX,
};

/**
 * struct reading - what a decoder has to know of one program
 * @decoder: the number of a &struct decoder
 * @part: which of the decoder's values is wanted
 * @limit: if not 0, the most bytes of text that the value has
 * @slots: the numbers of nodes, or 0
 * @params: numbers of any other kind
 *
 * Each decoder says what its parts, slots and params are. They are in stored schemas.
 */
struct reading {
	u8	decoder;
	u8	part;
	u16	limit;
	u8	slots[MAX_SLOTS];
	u64	params[MAX_PARAMS];
};

/**
 * struct guard - something that a sample must show for a value to count
 * @value: what an unsigned integer must be
 * @node: the node that copies the integer
 * @at_least: a greater integer will do too
 * @state: the &enum userdata_state that the value has if the guard fails
 * @is_range: the guard is part of the value, as the tag of an optional value is. The
 *	integer may be up to @span above @value, counting on from 0 after the largest.
 *	If the integer cannot be read, the value is missing for the same reason.
 * @minus_node: for a range, a node whose integer is subtracted first, or 0
 * @span: see @is_range
 */
struct guard {
	u64	value;
	u8	node;
	bool	at_least;
	u8	state;
	bool	is_range;
	u8	minus_node;
	u64	span;
};

/**
 * struct location - how to get one value out of a sample
 * @type: an &enum userdata_type
 * @source: an &enum source
 * @index: the index of a field, a register, or the number of a node. For a field, the
 *	other "nodes" in this structure are fields too.
 * @size: the bytes of a number, which are 1, 2, 4 or 8. With %FORM_SHORT, how much of a
 *	short text is copied.
 * @offset: where a number starts in its field or item
 * @limit: if not 0, the most bytes that a text shows. The kernel copies one more, to tell
 *	whether the text is cut. A decoder says which of its texts this applies to.
 * @bit_offset: a bit field's distance from the least significant bit of its integer
 * @bit_size: a bit field's width, or 0 for the whole integer
 * @form: an &enum form
 * @form_node: see &enum form
 * @nr_guards: entries in @guards
 * @guards: what has to hold
 * @choices: for %FORM_CHOICE
 * @reading: for %FORM_DECODED and %FORM_KEYED
 * @names: the names of an enumeration, or names for a decoder
 * @nr_keys: entries in @keys, which can grow meanwhile; use location__nr_keys()
 * @keys: the names of the attributes in a record, by their indexes
 */
struct location {
	u8			type;
	u8			source;
	u8			index;
	u8			size;
	u16			offset;
	u16			limit;
	u8			bit_offset;
	u8			bit_size;
	u8			form;
	u8			form_node;
	u8			nr_guards;
	struct guard		guards[MAX_GUARDS];
	union {
		u64		choices[2];
		struct reading	reading;
	};
	struct userdata_enum	names;
	u32			nr_keys;
	char			**keys;
};

/* Free its keys and names. */
void location__exit(struct location *location);
/* @to has no keys or names yet. */
int location__copy(struct location *to, const struct location *from);
/* Are the two alike, except that @longer may have more keys? */
bool location__extends(const struct location *longer, const struct location *shorter);

int location__add_key(struct location *location, const char *key);
/* Give @to those keys of @from that come after its own. */
int location__add_new_keys(struct location *to, const struct location *from);

/* Do the samples of an event with @attr hold all that @location refers to? */
bool location__fits(const struct location *location, const struct perf_event_attr *attr);
/* Can the kernel copy bytes for @location that its value does not show? */
bool location__can_hide(const struct location *location);

static inline u32 location__nr_keys(const struct location *location)
{
	return __atomic_load_n(&location->nr_keys, __ATOMIC_ACQUIRE);
}

/* Does @location itself say where its value is in a sample? */
static inline bool location__is_placed(const struct location *location)
{
	return location->source != SOURCE_LAYOUT && location->source != SOURCE_UNBOUND;
}

static inline bool location__is_decoded(const struct location *location)
{
	return location->form == FORM_DECODED || location->form == FORM_KEYED;
}

/* Does @guard hold if its node has @num, and its minus_node has @minus? */
static inline bool guard__holds(const struct guard *guard, u64 num, u64 minus)
{
	if (guard->is_range)
		return num - minus - guard->value <= guard->span;
	return guard->at_least ? num >= guard->value : num == guard->value;
}

static inline bool is_integer_size(u64 size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static inline bool type__is_text(enum userdata_type type)
{
	return type == USERDATA_TYPE_STRING || type == USERDATA_TYPE_SLICE;
}

#endif /* __USERDATA_DECODE_LOCATION_H */
