// SPDX-License-Identifier: GPL-2.0
/* Printing the lines about user data that --header shows. */
#include <string.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "user-data/feature.h"
#include "user-data/migrate/programs.h"
#include "user-data/report/describe.h"
#include "user-data/text.h"

static void fprintf_member(FILE *fp, const char *label, const char *str)
{
	if (str) {
		fputs(label, fp);
		user_data__fputs(str, strlen(str), "", fp);
	}
}

/* @place and @program may be NULL. */
static void fprintf_value(FILE *fp, const struct userdata_declaration *d,
			  const struct userdata_place *place, const char *program)
{
	static const char * const types[] = {
		[USERDATA_TYPE_UNSIGNED]	= "u",
		[USERDATA_TYPE_SIGNED]		= "s",
		[USERDATA_TYPE_HEX]		= "x",
		[USERDATA_TYPE_STRING]		= "string",
		[USERDATA_TYPE_SLICE]		= "slice",
		[USERDATA_TYPE_BYTES]		= "bytes",
		[USERDATA_TYPE_OTEL]		= "otel",
		[USERDATA_TYPE_FLOAT]		= "f",
		[USERDATA_TYPE_STACK]		= "stack",
	};

	fprintf_member(fp, "# user data : name = ", d->name);
	if (place) {
		fprintf(fp, ", type = %s", types[place->type]);
		if (userdata_type__is_number(place->type))
			fprintf(fp, "%d", place->size * 8);
		fprintf(fp, ", %s = %u", place->in_register ? "register" : "field", place->index);
	}

	fprintf_member(fp, ", expression = ", d->expr);
	fprintf_member(fp, ", program = ", program);
	for (u32 i = 0; place && i < place->nr_keys; i++)
		fprintf_member(fp, i ? " " : ", keys = ", place->keys[i]);
	fputc('\n', fp);
}

/* Print a line for each program that has value @i, or one line if no layout has it. */
static void fprintf_lines(FILE *fp, const struct evsel *evsel, unsigned int i)
{
	const struct userdata_declaration *d = userdata_schema__declaration(evsel->user_data, i);
	struct userdata_place place;
	const char *last = NULL;

	userdata_schema__for_each_place(evsel->user_data, i, &place) {
		if (!place.program && !last)
			fprintf_value(fp, d, &place,
				      user_data_programs__path(evsel->user_data_programs, i));
		if (!place.program)
			return;

		if (!last || place.nr_keys || strcmp(last, place.program))
			fprintf_value(fp, d, &place, place.program);
		last = place.program;
	}

	if (!last)
		fprintf_value(fp, d, NULL, NULL);
}

void evlist__fprintf_user_data(struct evlist *evlist, FILE *fp)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		const struct userdata_schema *schema = evlist__first_user_data(evlist, evsel);
		const char *program, *why;
		u32 at = 0;

		for (unsigned int i = 0; userdata_schema__declaration(schema, i); i++)
			fprintf_lines(fp, evsel, i);

		while (schema && (why = userdata_schema__next_problem(schema, &at, &program))) {
			fprintf_member(fp, "# user data : refused = ", program);
			fprintf_member(fp, ", reason = ", why);
			fputc('\n', fp);
		}
	}
}
