/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __USERDATA_DECODE_SCHEMA_H
#define __USERDATA_DECODE_SCHEMA_H

#include "decode/location.h"

/* A schema has room for this many layouts. An id is a slot, plus any multiple of this. */
#define MAX_SLOT	262144

/**
 * struct layout - what the items of the samples with one id mean
 * @id: as given to the kernel
 * @program: the path of the executable, for display only
 * @problem: %NULL, or why the program's values cannot be had. Such a layout is never bound.
 * @problem_kind: while recording, the &enum userdata_error_kind of @problem
 * @told: one more than the number of keys that it had when
 *	userdata_schema__next_change() last returned it, or 0
 * @hides: location__can_hide() holds for one of @values. It is set when the schema gets it.
 * @is_shared: while recording, any process that has the same places may be bound to it
 * @has_file: while recording, a file is bound to it
 * @is_unused: while recording, nothing has been bound to it since the last switch was prepared
 * @nr_values: as in its schema
 * @values: where each of those is
 *
 * A layout has no addresses, so the processes of one program usually share it.
 */
struct layout {
	u32		id;
	char		*program;
	char		*problem;
	int		problem_kind;
	u32		told;
	bool		hides, is_shared, has_file, is_unused;
	u32		nr_values;
	struct location	values[];
};

/**
 * struct userdata_schema - the values in the samples of an event
 * @refcnt: how many references it has
 * @nr_values: entries in @declarations and in @values
 * @declarations: what the values are called
 * @values: where each is in the attr; or %SOURCE_LAYOUT
 * @layouts: by slot, with gaps. The table never moves, since other threads can be reading it.
 * @last_slot: no higher slot has been used
 * @taken: all slots up to this one are in use
 * @id_base: a new layout's id is its slot plus this, so that a reused slot has another id
 * @changes: how often a layout has been added or extended
 * @changes_told: what @changes was when userdata_schema__next_change() last began a round
 * @next_to_tell: the id that userdata_schema__next_change() has come to, or 0
 * @layouts_hide: location__can_hide() holds in some layout
 * @count_keys: while recording, returns how many keys a process has published by now
 */
struct userdata_schema {
	int				refcnt;
	u32				nr_values;
	struct userdata_declaration	declarations[USERDATA_MAX_VALUES];
	struct location			values[USERDATA_MAX_VALUES];
	struct layout			**layouts;
	u32				last_slot, taken, id_base;
	u32				changes, changes_told, next_to_tell;
	bool				layouts_hide;
	u32				(*count_keys)(pid_t pid);
};

struct userdata_schema *schema__new(void);
/* Add a value of %SOURCE_LAYOUT. Returns its index, or a negative errno. @expr may be NULL. */
int schema__declare(struct userdata_schema *schema, const char *name, const char *expr,
		    enum userdata_type type);
/* Call this after moving value @index into the attr, by filling in its location. */
void schema__placed(struct userdata_schema *schema, unsigned int index);

/* Make a layout that has none of the values of @schema, and is not part of it yet. */
struct layout *layout__new(const struct userdata_schema *schema, u32 id, const char *program);
/* Make a copy of @from with another @id. */
struct layout *layout__clone(const struct layout *from, u32 id);
void layout__delete(struct layout *layout);
/* Are the two alike, except that @longer may have more keys? */
bool layout__extends(const struct layout *longer, const struct layout *shorter);
/* Does it say no more than id 0 does? */
bool layout__is_empty(const struct layout *layout);

/* Takes @layout, also on failure. If its id is known, only its new keys count. */
int schema__add_layout(struct userdata_schema *schema, struct layout *layout);
/* Give @layout a new id, and add it. Takes @layout, also on failure. */
int schema__add_new_layout(struct userdata_schema *schema, struct layout *layout);
/*
 * Free the layouts that have @is_unused, and have userdata_schema__next_change() start afresh.
 * No other thread may be using @schema.
 */
void schema__drop_unused(struct userdata_schema *schema);
/* Returns the layout in the first used slot after that of @id, or for 0 the first; or NULL. */
struct layout *schema__next_layout(const struct userdata_schema *schema, u32 id);

#define schema__for_each_layout(schema, pos) \
	for (struct layout *pos = schema__next_layout(schema, 0); pos; \
	     pos = schema__next_layout(schema, pos->id))

static inline u32 slot_of(u32 id)
{
	return id ? (id - 1) % MAX_SLOT + 1 : 0;
}

static inline struct layout *schema__slot(const struct userdata_schema *schema, u32 slot)
{
	bool known = slot && slot <= __atomic_load_n(&schema->last_slot, __ATOMIC_ACQUIRE);

	return known ? __atomic_load_n(&schema->layouts[slot], __ATOMIC_ACQUIRE) : NULL;
}

static inline struct layout *schema__layout(const struct userdata_schema *schema, u32 id)
{
	struct layout *layout = schema__slot(schema, slot_of(id));

	return layout && layout->id == id ? layout : NULL;
}

#endif /* __USERDATA_DECODE_SCHEMA_H */
