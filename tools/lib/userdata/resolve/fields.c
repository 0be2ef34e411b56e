// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file makes fields of the attr from the expressions that name no symbol. Such an
 * expression means the same in any program.
 */
#include <inttypes.h>

#include "resolve/fields.h"
#include "resolve/place.h"

/* Returns the index of the field. */
static int add_field(struct fields *fields, struct program *program, const struct place *place)
{
	const struct path *path = &place->chain.path;
	struct perf_user_data_field field = {
		.base		= path->base,
		.reg		= path->reg,
		.nr_loads	= path->nr_loads,
		.size		= place->size,
		.offset		= path->offsets[0],
	};
	u64 total = place->size;

	if (path->nr_loads > PERF_USER_DATA_MAX_LOADS)
		return program__fail(program, USERDATA_ERR_TOO_BIG,
				     "too many loads: this takes %u, and the kernel follows at most %d pointers",
				     path->nr_loads, PERF_USER_DATA_MAX_LOADS);

	for (unsigned int i = 0; i < path->nr_loads; i++) {
		field.load_offset[i] = path->offsets[i + 1];
		if (field.load_offset[i] != (s64)path->offsets[i + 1])
			return program__refuse(program, "a pointer's offset must fit in 32 bits");
	}

	if (place->type == USERDATA_TYPE_STRING)
		field.format = PERF_USER_DATA_STRING;
	else if (place->type == USERDATA_TYPE_SLICE)
		field.format = PERF_USER_DATA_SLICE;

	for (unsigned int i = 0; i < fields->nr; i++) {
		if (field.size == place->size && !memcmp(&field, &fields->all[i], sizeof(field)))
			return i;
		total += fields->all[i].size;
	}

	if (fields->nr == PERF_USER_DATA_MAX_FIELDS)
		return program__fail(program, USERDATA_ERR_TOO_BIG,
				     "too many fields: a sample holds at most %d; leave one out, or read neighbours as one bytes[N]",
				     PERF_USER_DATA_MAX_FIELDS);

	if (total > PERF_USER_DATA_MAX_SIZE)
		return program__fail(program, USERDATA_ERR_TOO_BIG,
				     "too many bytes: this makes %" PRIu64
				     ", and a sample holds at most %d; ask for fewer with :TYPE[N]",
				     total, PERF_USER_DATA_MAX_SIZE);

	fields->all[fields->nr] = field;
	return fields->nr++;
}

static void add_register(struct fields *fields, struct program *program,
			 const struct expression *expr, struct location *location)
{
	location->type = expr->has_type ? expr->type : USERDATA_TYPE_HEX;
	location->size = expr->size ?: expr->reg_size ?: program->word;
	if (expr->reg_size && location->size > expr->reg_size)
		location->size = expr->reg_size;

	location->source = SOURCE_REG;
	location->index = expr->reg;
	fields->regs |= 1ULL << expr->reg;
}

int fields__add(struct fields *fields, struct program *program,
		const struct expression *expr, struct location *location)
{
	struct place place;
	int index;

	if (expression__is_register(expr)) {
		add_register(fields, program, expr, location);
		return 0;
	}

	index = place__locate(&place, program, expr) ?: add_field(fields, program, &place);
	if (index < 0)
		return index;

	place__describe(&place, location);
	location->source = SOURCE_FIELD;
	location->index = index;
	return 0;
}

/*
 * A text takes one byte more than it shows, to tell one that is cut from one that just
 * fits. If the fields have no room left for that, it shows one less.
 */
void fields__finish(struct fields *fields, struct userdata_schema *schema)
{
	unsigned int total = 0;

	for (unsigned int i = 0; i < fields->nr; i++)
		total += fields->all[i].size;

	for (unsigned int i = 0; i < fields->nr && total < PERF_USER_DATA_MAX_SIZE; i++) {
		if (fields->all[i].format != PERF_USER_DATA_BYTES) {
			fields->all[i].size++;
			total++;
		}
	}

	for (u32 i = 0; i < schema->nr_values; i++) {
		struct location *location = &schema->values[i];

		if (location->source == SOURCE_FIELD && type__is_text(location->type))
			location->limit = fields->all[location->index].size - 1;
		schema__placed(schema, i);
	}
}
