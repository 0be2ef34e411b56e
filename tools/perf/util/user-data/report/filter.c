// SPDX-License-Identifier: GPL-2.0
/*
 * --user-data-filter: choosing samples by their user data.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/string2.h"
#include "user-data/report/filter.h"
#include "user-data/report/value.h"

/**
 * struct term - one use of the option
 * @copy: of its argument, which @name and @text point into
 * @name: of the value to look at
 * @negated: it is a != or a !~
 * @glob: @text is a pattern for the text that perf prints
 * @text: what to compare a string or bytes with
 * @len: the length of @text, which can hold NULs
 * @state: what the value must be missing as, or %USER_DATA_OK
 * @is_number: @text is an integer
 * @num: that integer
 * @is_real: @text is a floating-point number
 * @real: that number
 * @found: the sample at hand has a value of that name
 * @matches: and it compares equal
 */
struct term {
	char	*copy;
	char	*name;
	bool	negated;
	bool	glob;
	char	*text;
	size_t	len;
	u8	state;
	bool	is_number;
	u64	num;
	bool	is_real;
	double	real;
	bool	found;
	bool	matches;
};

static struct term *terms, *terms_end;

/* Decimal or hex. A leading zero does not mean octal. */
static bool parse_number(const char *text, u64 *num)
{
	const char *digits = text + (*text == '-' || *text == '+');
	char *end;

	errno = 0;
	*num = strtoull(text, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);
	return isdigit(*digits) && !*end && !errno;
}

static const char *parse_value(struct term *term, char *text)
{
	size_t len = strlen(text);
	ssize_t unescaped;
	char *end;

	for (int state = USER_DATA_OK + 1; state < USER_DATA_STATE_MAX; state++) {
		if (!strcasecmp(text, user_data_state__name(state)))
			term->state = state;
	}

	if (len >= 2 && text[0] == '"' && text[len - 1] == '"') {
		text[len - 1] = '\0';
		text++;
	}

	term->text = text;
	if (term->glob)
		return NULL;

	unescaped = user_data__unescape(text);
	if (unescaped < 0)
		return "a backslash starts one of \\\\, \\\", \\n, \\r, \\t and \\xNN";

	term->len = unescaped;
	term->is_number = parse_number(text, &term->num);
	term->real = strtod(text, &end);
	term->is_real = *text && !*end;
	return NULL;
}

/* Returns what is wrong, or NULL. */
static const char *parse_term(struct term *term)
{
	char *op = strpbrk(term->copy, "=~"), *value;

	if (!op)
		return "expected NAME=VALUE, NAME!=VALUE or NAME~GLOB";

	term->glob = *op == '~';
	value = op + 1 + (*op == '=' && op[1] == '=');
	term->negated = op > term->copy && op[-1] == '!';
	op[-term->negated] = '\0';

	term->name = strim(term->copy);
	if (user_data__unescape(term->name) <= 0)
		return "expected a name before the operator";

	return parse_value(term, strim(value));
}

int user_data_filter__add(const char *str)
{
	size_t nr_terms = terms_end - terms;
	struct term *more = realloc(terms, (nr_terms + 1) * sizeof(*terms));
	struct term term = { };
	const char *problem;

	if (!more)
		return -ENOMEM;
	terms = more;
	terms_end = more + nr_terms;

	term.copy = strdup(str);
	if (!term.copy)
		return -ENOMEM;

	problem = parse_term(&term);
	if (problem) {
		pr_err("Invalid --user-data-filter `%s': %s\n", str, problem);
		free(term.copy);
		return -EINVAL;
	}

	*terms_end++ = term;
	return 0;
}

void user_data_filter__reset(void)
{
	for (struct term *term = terms; term != terms_end; term++)
		free(term->copy);
	zfree(&terms);
	terms_end = NULL;
}

int user_data_filter__parse_option(const struct option *opt __maybe_unused, const char *str,
				   int unset)
{
	if (unset)
		user_data_filter__reset();
	return !unset && user_data_filter__add(str) ? -1 : 0;
}

static int check_enum(const struct term *term, const struct user_data_enum *names)
{
	char list[512], name[USER_DATA_ESCAPED_SIZE(USER_DATA_MAX_NAME)];
	size_t n = 0;

	if (user_data_enum__shown(names, term->text))
		return 0;

	for (u32 i = 0; i < names->nr; i++) {
		user_data__escape(name, names->all[i].name, strlen(names->all[i].name), "");
		/* Of a long list, the one that differs only in case is the one to show. */
		if (!strcasecmp(names->all[i].name, term->text)) {
			scnprintf(list, sizeof(list), "%.255s", name);
			break;
		}

		if (n + strlen(name) + sizeof(", , ...") < sizeof(list))
			n += scnprintf(list + n, sizeof(list) - n, "%s%s", n ? ", " : "", name);
		else
			scnprintf(list + n, sizeof(list) - n, ", ...");
	}

	ui__error("--user-data-filter: `%s' is never `%s'.\nIt can be a number, or %s.\n",
		  term->name, term->text, list);
	return -EINVAL;
}

static int check_type(const struct term *term, struct evlist *evlist, u8 type)
{
	const struct user_data_enum *names;

	if (term->is_number || term->glob || term->state || !user_data_type__is_number(type) ||
	    (type == USER_DATA_TYPE_FLOAT && term->is_real))
		return 0;

	names = evlist__find_user_data_enum(evlist, term->name, term->text);
	if (names)
		return check_enum(term, names);

	if (type == USER_DATA_TYPE_FLOAT)
		ui__error("--user-data-filter: `%s' is a number, `%s' is not.\n",
			  term->name, term->text);
	else
		ui__error("--user-data-filter: `%s' is an integer, `%s' is not.\n%s\n",
			  term->name, term->text,
			  "Give one 64-bit number, in decimal or after 0x, per option.");
	return -EINVAL;
}

/* Refuse a filter that no sample of @evlist could pass for want of a name or type. */
int user_data_filter__check(struct evlist *evlist)
{
	char names[512];
	u8 type;

	for (struct term *term = terms; term != terms_end; term++) {
		enum user_data_lookup lookup = evlist__find_user_data(evlist, term->name, &type);

		if (lookup == USER_DATA_NAME_UNKNOWN) {
			evlist__scnprintf_user_data_names(evlist, names, sizeof(names));
			ui__error("Unknown --user-data-filter name: `%s'\n%s\n", term->name, names);
			return -EINVAL;
		}

		if (lookup == USER_DATA_NAME_KNOWN && check_type(term, evlist, type))
			return -EINVAL;
	}
	return 0;
}

static bool term_matches(const struct term *term, const struct user_data_item *item)
{
	char text[USER_DATA_TEXT_SIZE];

	if (term->state || item->state)
		return term->state == item->state;

	if (!term->glob && item->names && !term->is_number)
		return user_data_enum__shown(item->names, term->text) == (const char *)item->data;

	if (!term->glob && (item->names || user_data_type__is_integer(item->type)))
		return term->is_number && term->num == item->num;

	if (!term->glob && item->type == USER_DATA_TYPE_FLOAT)
		return term->is_real &&
		       (term->real == item->real || (isnan(term->real) && isnan(item->real)));

	if (!term->glob && item->type == USER_DATA_TYPE_STRING)
		return term->len == item->len && !memcmp(term->text, item->data, item->len);

	user_data_item__text(item, USER_DATA_QUOTE_NEVER, "", text);
	if (term->glob)
		return strglobmatch(text, term->text);

	return !strcasecmp(text, term->text + (strncasecmp(term->text, "0x", 2) ? 0 : 2));
}

static void compare_item(const struct user_data_item *item, void *arg __maybe_unused)
{
	for (struct term *term = terms; term != terms_end; term++) {
		if (user_data_item__is_named(item, term->name)) {
			term->found = true;
			term->matches = term_matches(term, item);
		}
	}
}

static bool any_alternative_matches(const char *name)
{
	for (struct term *term = terms; term != terms_end; term++) {
		if (term->matches && !term->negated && !strcmp(term->name, name))
			return true;
	}
	return false;
}

/* For each name, a sample must match one of the = and ~ terms and none of the others. */
bool user_data_filter__skips(struct perf_sample *sample)
{
	if (terms == terms_end)
		return false;

	for (struct term *term = terms; term != terms_end; term++)
		term->found = false;

	perf_sample__walk_user_data(sample, compare_item, NULL);

	for (struct term *term = terms; term != terms_end; term++) {
		if (!term->found)
			term->matches = term->state ==
					perf_sample__absent_user_data(sample, term->name);
	}

	for (struct term *term = terms; term != terms_end; term++) {
		if (term->negated ? term->matches : !any_alternative_matches(term->name))
			return true;
	}
	return false;
}
