// SPDX-License-Identifier: GPL-2.0
/*
 * Helping the user with a filter that matches nothing, by saying what may have been meant and
 * which values there are. A value can contain quotes, commas and stars, so the filter itself
 * never guesses.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/strbuf.h"
#include "user-data/report/names.h"
#include "user-data/report/term.h"
#include "user-data/text.h"

#define MAX_LISTED	5
#define MAX_WIDTH	100

void user_data_term__note_example(struct user_data_term *term, const struct userdata_value *value)
{
	char text[USERDATA_TEXT_SIZE];
	size_t len = userdata_value__text(value, USERDATA_QUOTE_IF_UNCLEAR, "", text);
	bool similar = !value->state && *term->text && strcasestr(text, term->text);

	/* Prefer a value that differs only in case to a value that is longer. */
	if (similar && term->similar && len == strlen(term->text) && strlen(term->similar) != len)
		zfree(&term->similar);

	user_data__shorten(text, len, MAX_WIDTH);
	if (similar && !term->similar)
		term->similar = strdup(text);

	for (int i = 0; i < USER_DATA_MAX_EXAMPLES; i++) {
		struct user_data_example *example = &term->examples[i];

		example->text = example->text ?: strdup(text);
		if (example->text && !strcmp(example->text, text)) {
			example->samples++;
			break;
		}
	}
}

void user_data_term__note_name(struct user_data_term *term, const struct userdata_value *value)
{
	size_t len = strlen(term->name);

	if (term->longer || value->name_len <= len || memcmp(value->name, term->name, len) ||
	    !memchr("=~!", value->name[len], 3))
		return;

	term->longer = malloc(USERDATA_ESCAPED_SIZE(value->name_len));
	if (term->longer)
		userdata_escape(term->longer, value->name, value->name_len, "");
}

void user_data_term__forget_examples(struct user_data_term *term)
{
	for (int i = 0; i < USER_DATA_MAX_EXAMPLES; i++)
		free(term->examples[i].text);
	memset(term->examples, 0, sizeof(term->examples));
	zfree(&term->similar);
	zfree(&term->longer);
}

static int by_samples(const void *a, const void *b)
{
	const struct user_data_example *left = a, *right = b;

	if (left->samples != right->samples)
		return left->samples < right->samples ? 1 : -1;
	return left->samples ? strcmp(left->text, right->text) : 0;
}

void user_data_term__list_examples(struct user_data_term *term, struct strbuf *sb)
{
	int listed = 0, i;

	qsort(term->examples, USER_DATA_MAX_EXAMPLES, sizeof(term->examples[0]), by_samples);
	if (!term->examples[0].samples)
		return;

	strbuf_addf(sb, "Some values of `%s' are:\n", term->name);
	if (term->similar && ++listed)
		strbuf_addf(sb, "    %s\n", term->similar);

	for (i = 0; i < USER_DATA_MAX_EXAMPLES && term->examples[i].samples; i++) {
		const char *text = term->examples[i].text;

		if ((!term->similar || strcmp(term->similar, text)) && listed++ < MAX_LISTED)
			strbuf_addf(sb, "    %s\n", text);
	}
}

/* Add one use of the option to @sb, quoted for a shell. */
static void add_option(struct strbuf *sb, const char *name, const char *op, const char *value,
		       size_t len)
{
	char text[USERDATA_ESCAPED_SIZE(USER_DATA_MAX_KEY)];

	userdata_escape(text, name, strnlen(name, USER_DATA_MAX_KEY), USER_DATA_FILTER_SIGNS);
	strbuf_addf(sb, " --user-data-filter '%s%s", text, op);
	for (size_t i = 0; i < len; i++) {
		if (value[i] == '\'')
			strbuf_addstr(sb, "'\\''");
		else
			strbuf_addch(sb, value[i]);
	}
	strbuf_addch(sb, '\'');
}

static const char *operator(const struct user_data_term *term, bool glob)
{
	return glob ? (term->negated ? "!~" : "~") : (term->negated ? "!=" : "=");
}

/* Add the option that was probably meant by the @len bytes at @value. */
static void add_meaning(const struct user_data_term *term, struct strbuf *sb, const char *value,
			size_t len)
{
	bool glob = term->glob || *value == '~' || strcspn(value, "*?") < len;

	if (*value == '~' && !term->glob && len--)
		value++;
	if (len >= 2 && *value == '\'' && value[len - 1] == '\'') {
		value++;
		len -= 2;
	}
	add_option(sb, term->name, operator(term, glob), value, len);
}

/* Add an option for each part of a list that was typed as "a,b" or as "a,NAME=b". */
static void add_list(const struct user_data_term *term, struct strbuf *sb)
{
	for (const char *pos = term->typed; *pos; pos += strspn(pos, ", ")) {
		size_t len = strcspn(pos, ","), name = strcspn(pos, "=~");

		if (pos != term->typed && name && name < len)
			add_option(sb, "", "", pos, len);
		else if (len)
			add_meaning(term, sb, pos, len);
		pos += len;
	}
}

bool user_data_term__suggest(const struct user_data_term *term, struct strbuf *sb)
{
	const char *typed = term->typed, *why = NULL;
	size_t len = strlen(typed);

	if (term->longer) {
		strbuf_addf(sb, "A name ends at = or ~, unless it is in quotes: \"%s\".\n",
			    term->longer);
		return true;
	}

	if (term->state || *typed == '"')
		return false;

	if (!term->glob && *typed == '~')
		why = "The operator for a pattern is a ~ by itself";
	else if (len >= 2 && *typed == '\'' && typed[len - 1] == '\'' && !strstr(typed, "',"))
		why = "Single quotes are taken as part of the value";
	else if (!term->glob && !strchr(typed, ',') && strpbrk(typed, "*?"))
		why = "After =, a * or a ? stands for itself";

	if (why) {
		strbuf_addf(sb, "%s. Did you mean", why);
		add_meaning(term, sb, typed, len);
	} else if (strchr(typed, ',')) {
		strbuf_addstr(sb, "A comma is part of the value. For several values, give");
		add_list(term, sb);
		strbuf_addch(sb, '\n');
		return true;
	} else if (term->similar && !term->is_number && strlen(term->similar) > len &&
		   strstr(term->similar, typed)) {
		struct strbuf within = STRBUF_INIT;

		strbuf_addstr(sb, "The whole value has to match. Did you mean");
		strbuf_addf(&within, "*%s*", typed);
		add_option(sb, term->name, operator(term, true), within.buf, within.len);
		strbuf_release(&within);
	} else {
		return false;
	}

	strbuf_addstr(sb, "?\n");
	return true;
}
