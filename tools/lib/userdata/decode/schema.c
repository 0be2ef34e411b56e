// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This folder makes values of the bytes in a sample. It needs nothing but libc.
 *
 * The attr and the bindings tell the kernel which bytes to copy, and a schema tells a reader
 * what those bytes mean. A schema declares each value once. The value's location is either a
 * field of the attr, which is the same in every program, or else is in a layout. A sample has
 * the id of the binding that it was read by, and that id picks the layout.
 *
 * read.c follows one location to the bits or bytes of a value. Where that takes many items,
 * as an interpreter's stack does, it calls a runtime's decoder. walk.c gives the result a name
 * and a type. sift.c runs read.c on a sample before that is stored, and keeps only the bytes
 * that were read. store.c turns a schema into bytes and back.
 *
 * Nothing here trusts a sample or a stored schema, since either can come from a damaged file.
 */
#include <errno.h>
#include <stdio.h>

#include "decode/otel.h"
#include "decode/schema.h"

struct userdata_schema *schema__new(void)
{
	return userdata_schema__get(zalloc(sizeof(struct userdata_schema)));
}

struct userdata_schema *userdata_schema__get(struct userdata_schema *schema)
{
	if (schema)
		__atomic_add_fetch(&schema->refcnt, 1, __ATOMIC_RELAXED);
	return schema;
}

void userdata_schema__put(struct userdata_schema *schema)
{
	if (!schema || __atomic_sub_fetch(&schema->refcnt, 1, __ATOMIC_ACQ_REL))
		return;

	while (schema->last_slot)
		layout__delete(schema->layouts[schema->last_slot--]);
	free(schema->layouts);

	for (u32 i = 0; i < schema->nr_values; i++) {
		location__exit(&schema->values[i]);
		free((char *)schema->declarations[i].name);
		free((char *)schema->declarations[i].expr);
	}
	free(schema);
}

int schema__declare(struct userdata_schema *schema, const char *name, const char *expr,
		    enum userdata_type type)
{
	u32 i = schema->nr_values;

	if (i == USERDATA_MAX_VALUES)
		return -E2BIG;

	schema->nr_values++;
	schema->values[i].source = SOURCE_LAYOUT;
	schema->values[i].type = type;
	schema->declarations[i].name = strdup(name);
	schema->declarations[i].expr = expr ? strdup(expr) : NULL;
	schema__placed(schema, i);
	if (!schema->declarations[i].name || (expr && !schema->declarations[i].expr))
		return -ENOMEM;
	return i;
}

void schema__placed(struct userdata_schema *schema, unsigned int index)
{
	struct userdata_declaration *declaration = &schema->declarations[index];

	declaration->type = schema->values[index].type;
	declaration->by_layout = schema->values[index].source == SOURCE_LAYOUT;
	declaration->members = declaration->type == USERDATA_TYPE_OTEL ? otel_members : NULL;
}

struct userdata_schema *userdata_schema__of_fields(const struct perf_event_attr *attr)
{
	struct userdata_schema *schema = schema__new();

	for (unsigned int i = 0; schema && i < userdata_attr__nr_fields(attr); i++) {
		bool bytes = attr->sample_user_data[i].format == PERF_USER_DATA_BYTES;
		char name[16];

		snprintf(name, sizeof(name), "field%u", i);
		if (schema__declare(schema, name, NULL,
				    bytes ? USERDATA_TYPE_BYTES : USERDATA_TYPE_STRING) < 0) {
			userdata_schema__put(schema);
			return NULL;
		}

		schema->values[i].source = SOURCE_FIELD;
		schema->values[i].index = i;
		schema__placed(schema, i);
	}
	return schema;
}

const struct userdata_declaration *
userdata_schema__declaration(const struct userdata_schema *schema, unsigned int index)
{
	return schema && index < schema->nr_values ? &schema->declarations[index] : NULL;
}

bool userdata_schema__fits(const struct userdata_schema *schema, const struct perf_event_attr *attr)
{
	for (u32 i = 0; i < schema->nr_values; i++) {
		if (!location__fits(&schema->values[i], attr))
			return false;
	}
	return true;
}

bool userdata_schema__needs_sifting(const struct userdata_schema *schema)
{
	bool hides = __atomic_load_n(&schema->layouts_hide, __ATOMIC_ACQUIRE);

	for (u32 i = 0; !hides && i < schema->nr_values; i++)
		hides = location__can_hide(&schema->values[i]);
	return hides;
}

static struct layout *alloc_layout(u32 nr_values, u32 id, const char *program)
{
	struct layout *layout = zalloc(sizeof(*layout) + nr_values * sizeof(*layout->values));

	if (layout)
		layout->program = strdup(program);
	if (!layout || !layout->program) {
		free(layout);
		return NULL;
	}

	layout->id = id;
	while (layout->nr_values < nr_values)
		layout->values[layout->nr_values++].source = SOURCE_LAYOUT;
	return layout;
}

struct layout *layout__new(const struct userdata_schema *schema, u32 id, const char *program)
{
	return alloc_layout(schema->nr_values, id, program);
}

struct layout *layout__clone(const struct layout *from, u32 id)
{
	struct layout *layout = alloc_layout(from->nr_values, id, from->program);

	for (u32 i = 0; layout && i < from->nr_values; i++) {
		if (location__copy(&layout->values[i], &from->values[i])) {
			layout__delete(layout);
			return NULL;
		}
	}
	return layout;
}

void layout__delete(struct layout *layout)
{
	if (!layout)
		return;

	for (u32 i = 0; i < layout->nr_values; i++)
		location__exit(&layout->values[i]);
	free(layout->program);
	free(layout->problem);
	free(layout);
}

bool layout__extends(const struct layout *longer, const struct layout *shorter)
{
	for (u32 i = 0; i < longer->nr_values; i++) {
		if (!location__extends(&longer->values[i], &shorter->values[i]))
			return false;
	}
	return true;
}

bool layout__is_empty(const struct layout *layout)
{
	for (u32 i = 0; i < layout->nr_values; i++) {
		if (layout->values[i].source != SOURCE_LAYOUT)
			return false;
	}
	return true;
}

int schema__add_layout(struct userdata_schema *schema, struct layout *layout)
{
	u32 slot = slot_of(layout->id);
	struct layout *old = schema__slot(schema, slot);
	int err = 0;

	if (!schema->layouts)
		schema->layouts = calloc(MAX_SLOT + 1, sizeof(*schema->layouts));

	for (u32 i = 0; i < layout->nr_values; i++)
		layout->hides |= location__can_hide(&layout->values[i]);
	if (layout->hides)
		__atomic_store_n(&schema->layouts_hide, true, __ATOMIC_RELEASE);

	if (!schema->layouts) {
		err = -ENOMEM;
	} else if (!slot || (old && old->id != layout->id)) {
		err = -ENOSPC;
	} else if (old) {
		for (u32 i = 0; !err && i < schema->nr_values; i++)
			err = location__add_new_keys(&old->values[i], &layout->values[i]);
	} else {
		__atomic_store_n(&schema->layouts[slot], layout, __ATOMIC_RELEASE);
		if (slot > schema->last_slot)
			__atomic_store_n(&schema->last_slot, slot, __ATOMIC_RELEASE);
		layout = NULL;
	}

	layout__delete(layout);
	__atomic_add_fetch(&schema->changes, 1, __ATOMIC_RELEASE);
	return err;
}

int schema__add_new_layout(struct userdata_schema *schema, struct layout *layout)
{
	while (schema__slot(schema, schema->taken + 1))
		schema->taken++;

	layout->id = schema->taken < MAX_SLOT ? schema->id_base + schema->taken + 1 : 0;
	return schema__add_layout(schema, layout);
}

void schema__drop_unused(struct userdata_schema *schema)
{
	bool dropped = false;

	for (u32 slot = 1; slot <= schema->last_slot; slot++) {
		struct layout *layout = schema->layouts[slot];

		if (layout && layout->is_unused) {
			schema->layouts[slot] = NULL;
			layout__delete(layout);
			dropped = true;
		} else if (layout) {
			layout->told = 0;
		}
	}

	/* A process that the library has missed may still have a dropped id. */
	if (dropped)
		schema->id_base = (schema->id_base + MAX_SLOT) % (1U << 31);
	schema->taken = 0;
	schema->next_to_tell = 0;
	schema->changes++;
}

struct layout *schema__next_layout(const struct userdata_schema *schema, u32 id)
{
	u32 slot = slot_of(id), last = __atomic_load_n(&schema->last_slot, __ATOMIC_ACQUIRE);
	struct layout *layout = NULL;

	while (!layout && slot++ < last)
		layout = schema__slot(schema, slot);
	return layout;
}

__u32 userdata_schema__next_change(struct userdata_schema *schema)
{
	struct layout *layout;

	if (!schema->next_to_tell) {
		u32 changes = __atomic_load_n(&schema->changes, __ATOMIC_ACQUIRE);

		if (changes == schema->changes_told)
			return 0;
		schema->changes_told = changes;
	}

	while ((layout = schema__next_layout(schema, schema->next_to_tell))) {
		u32 state = 1;

		for (u32 i = 0; i < layout->nr_values; i++)
			state += location__nr_keys(&layout->values[i]);

		schema->next_to_tell = layout->id;
		if (layout->told != state) {
			layout->told = state;
			return layout->id;
		}
	}

	schema->next_to_tell = 0;
	return 0;
}

bool userdata_schema__next_place(const struct userdata_schema *schema, unsigned int index,
				 __u32 *cursor, struct userdata_place *place, size_t sz)
{
	const struct location *location;
	const struct layout *layout;

	do {
		if (*cursor > MAX_SLOT || index >= schema->nr_values)
			return false;

		layout = schema__next_layout(schema, *cursor);
		*cursor = layout ? slot_of(layout->id) : MAX_SLOT + 1;
		location = layout ? &layout->values[index] : &schema->values[index];
	} while (!location__is_placed(location));

	memset(place, 0, sz);
	memcpy(place, &(struct userdata_place) {
		.program	= layout ? layout->program : NULL,
		.type		= location->type,
		.size		= location->size,
		.in_register	= location->source == SOURCE_REG,
		.index		= location->index,
		.names		= &location->names,
		.nr_keys	= location__nr_keys(location),
		.keys		= location->keys,
	}, min(sz, sizeof(*place)));
	return true;
}

const char *userdata_schema__next_problem(const struct userdata_schema *schema, __u32 *cursor,
					  const char **program)
{
	const struct layout *layout;

	while ((layout = schema__next_layout(schema, *cursor))) {
		*cursor = layout->id;
		*program = layout->program;
		if (layout->problem)
			return layout->problem;
	}
	return NULL;
}
