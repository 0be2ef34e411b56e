// SPDX-License-Identifier: GPL-2.0
/* What --header says of the user data. */
#include <string.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "user-data/format/codec.h"
#include "user-data/format/desc.h"
#include "user-data/format/escape.h"
#include "user-data/format/feature.h"
#include "user-data/format/layout.h"
#include "user-data/report/describe.h"
#include "user-data/runtimes/runtime.h"

static void fprintf_member(FILE *fp, const char *label, const char *str)
{
	fputs(label, fp);
	user_data__fputs(str, strlen(str), "", fp);
}

static void fprintf_value(FILE *fp, const struct user_data_value *value, const char *program)
{
	static const char * const types[] = {
		[USER_DATA_TYPE_UNSIGNED]	= "u",
		[USER_DATA_TYPE_SIGNED]		= "s",
		[USER_DATA_TYPE_HEX]		= "x",
		[USER_DATA_TYPE_STRING]		= "string",
		[USER_DATA_TYPE_SLICE]		= "slice",
		[USER_DATA_TYPE_BYTES]		= "bytes",
		[USER_DATA_TYPE_FLOAT]		= "f",
		[USER_DATA_TYPE_STACK]		= "stack",
	};
	const struct user_data_codec *codec = user_data_runtime__codec_of(value->type);

	fprintf_member(fp, "# user data : name = ", value->name);
	if (user_data_value__is_placed(value)) {
		fprintf(fp, ", type = %s", codec ? codec->name : types[value->type]);
		if (user_data_type__is_number(value->type))
			fprintf(fp, "%d", value->size * 8);
		fprintf(fp, ", %s = %u",
			value->source == USER_DATA_SOURCE_REG ? "register" : "field", value->index);
	}
	if (value->expr)
		fprintf_member(fp, ", expression = ", value->expr);
	if (program)
		fprintf_member(fp, ", program = ", program);
	for (u32 i = 0; i < value->nr_keys; i++)
		fprintf_member(fp, i ? " " : ", keys = ", value->keys[i]);
	fputc('\n', fp);
}

/* A line for each program that has value @i, or one line if no layout does. */
static void fprintf_lines(FILE *fp, const struct user_data_desc *desc, u32 i)
{
	const struct user_data_value *value = &desc->values[i];
	const struct user_data_layout *last = NULL;

	user_data_desc__for_each_layout(desc, layout) {
		const struct user_data_value *own = &layout->values[i];

		if (!user_data_value__is_placed(own) ||
		    (last && !own->nr_keys && !strcmp(last->program, layout->program)))
			continue;

		fprintf_value(fp, own, layout->program);
		last = layout;
	}

	if (!last)
		fprintf_value(fp, value, value->program ? value->program->path : NULL);
}

void evlist__fprintf_user_data(struct evlist *evlist, FILE *fp)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		const struct user_data_desc *desc = evlist__first_user_data(evlist, evsel);

		for (u32 i = 0; desc && i < desc->nr_values; i++)
			fprintf_lines(fp, desc, i);
	}
}
