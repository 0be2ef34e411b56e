// SPDX-License-Identifier: GPL-2.0
/*
 * --user-data-filter chooses samples by their user data. Each use of the option, such as
 * "id=42" or "sql!~select*", is a term. This file parses the terms and compares them with
 * samples, and hint.c helps the user with a term that matches nothing.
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
#include "util/strbuf.h"
#include "user-data/report/filter.h"
#include "user-data/report/names.h"
#include "user-data/report/term.h"
#include "user-data/report/value.h"

static struct user_data_term *terms, *terms_end;
/* Has any sample been seen, and has any passed, since the filter was last explained? */
static bool any_seen, any_passed;
static bool explained;

/* Parse a decimal or a hex number. A leading zero does not mean octal. */
static bool parse_number(const char *text, u64 *num)
{
	const char *digits = text + (*text == '-' || *text == '+');
	char *end;

	errno = 0;
	*num = strtoull(text, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);
	return isdigit(*digits) && !*end && !errno;
}

static const char *parse_value(struct user_data_term *term, char *text)
{
	size_t len = strlen(text);
	ssize_t unescaped;
	char *end;

	term->typed = strdup(text);
	if (!term->typed)
		return "out of memory";

	for (int state = USERDATA_OK + 1; state < USERDATA_STATE_MAX; state++) {
		if (!strcasecmp(text, userdata_state__name(state)))
			term->state = state;
	}

	if (len >= 2 && text[0] == '"' && text[len - 1] == '"') {
		text[len - 1] = '\0';
		text++;
	}

	term->text = text;
	if (term->glob)
		return NULL;

	unescaped = userdata_unescape(text);
	if (unescaped < 0)
		return "a backslash starts one of \\\\, \\\", \\n, \\r, \\t and \\xNN";

	term->len = unescaped;
	term->is_number = parse_number(text, &term->num);
	term->real = strtod(text, &end);
	term->is_real = *text && !*end;
	return NULL;
}

/* Returns what is wrong, or NULL. */
static const char *parse_term(struct user_data_term *term)
{
	char *name = (char *)user_data__skip_prefix(skip_spaces(term->copy));
	char *close = name + user_data__quoted_len(name, "=~! ");
	char *op = strpbrk(close, "=~"), *value;

	if (!op)
		return "expected NAME=VALUE, NAME!=VALUE or NAME~GLOB";

	term->glob = *op == '~';
	value = op + 1 + (*op == '=' && op[1] == '=');
	term->negated = op > term->copy && op[-1] == '!';
	op[-term->negated] = '\0';

	if (close > name) {
		if (*skip_spaces(close))
			return "expected the operator after the quotes of the name";
		close[-1] = '\0';
		term->name = name + 1;
	} else {
		term->name = strim(name);
	}

	if (userdata_unescape(term->name) <= 0)
		return "expected a name before the operator";

	return parse_value(term, strim(value));
}

static int add_term(const char *str)
{
	size_t nr_terms = terms_end - terms;
	struct user_data_term *more = realloc(terms, (nr_terms + 1) * sizeof(*terms));
	struct user_data_term term = { };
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
		free(term.typed);
		free(term.copy);
		return -EINVAL;
	}

	*terms_end++ = term;
	return 0;
}

static void drop_terms(void)
{
	for (struct user_data_term *term = terms; term != terms_end; term++) {
		user_data_term__forget_examples(term);
		free(term->typed);
		free(term->copy);
	}
	zfree(&terms);
	terms_end = NULL;
}

int user_data_filter__parse_option(const struct option *opt __maybe_unused, const char *str,
				   int unset)
{
	if (unset)
		drop_terms();
	return !unset && add_term(str) ? -1 : 0;
}

static int check_enum(const struct user_data_term *term, const struct userdata_enum *names)
{
	char list[512], name[USERDATA_ESCAPED_SIZE(USERDATA_MAX_NAME)];
	size_t n = 0;

	if (userdata_enum__find(names, term->text))
		return 0;

	for (u32 i = 0; i < names->nr; i++) {
		userdata_escape(name, names->all[i].name, strlen(names->all[i].name), "");
		/* If a name differs only in case from what was typed, show that name alone. */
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

static int check_type(const struct user_data_term *term, struct evlist *evlist, u8 type)
{
	const struct userdata_enum *names;

	if (term->is_number || term->glob || term->state || !userdata_type__is_number(type) ||
	    (type == USERDATA_TYPE_FLOAT && term->is_real))
		return 0;

	names = evlist__find_user_data_enum(evlist, term->name, term->text);
	if (names)
		return check_enum(term, names);

	if (type == USERDATA_TYPE_FLOAT)
		ui__error("--user-data-filter: `%s' is a number, `%s' is not.\n",
			  term->name, term->text);
	else
		ui__error("--user-data-filter: `%s' is an integer, `%s' is not.\n%s\n",
			  term->name, term->text,
			  "Give one 64-bit number, in decimal or after 0x, per option.");
	return -EINVAL;
}

int user_data_filter__check(struct evlist *evlist)
{
	char names[512];
	u8 type;

	for (struct user_data_term *term = terms; term != terms_end; term++) {
		enum user_data_lookup lookup = evlist__find_user_data(evlist, term->name, &type);

		if (lookup == USER_DATA_NAME_UNKNOWN) {
			evlist__scnprintf_user_data_names(evlist, names, sizeof(names));
			ui__error("Unknown --user-data-filter name: `%s'\n%s\n", term->name, names);
			return -EINVAL;
		}

		if (lookup == USER_DATA_NAME_KNOWN && check_type(term, evlist, type)) {
			struct strbuf hint = STRBUF_INIT;

			if (user_data_term__suggest(term, &hint))
				ui__error("%s", hint.buf);
			strbuf_release(&hint);
			return -EINVAL;
		}
	}
	return 0;
}

static bool term_matches(const struct user_data_term *term, const struct userdata_value *value)
{
	char text[USERDATA_TEXT_SIZE];

	if (term->state || value->state)
		return term->state == value->state;

	if (!term->glob && value->names && !term->is_number)
		return userdata_enum__find(value->names, term->text) == (const char *)value->data;

	if (!term->glob && (value->names || userdata_type__is_integer(value->type)))
		return term->is_number && term->num == value->num;

	if (!term->glob && value->type == USERDATA_TYPE_FLOAT)
		return term->is_real &&
		       (term->real == value->real || (isnan(term->real) && isnan(value->real)));

	if (!term->glob && value->type == USERDATA_TYPE_STRING)
		return term->len == value->len && !memcmp(term->text, value->data, value->len);

	userdata_value__text(value, USERDATA_QUOTE_NEVER, "", text);
	if (term->glob)
		return user_data__glob(text, term->text);

	return !strcasecmp(text, term->text + (strncasecmp(term->text, "0x", 2) ? 0 : 2));
}

static void compare(struct user_data_term *term, const struct userdata_value *value)
{
	term->found = true;
	term->matches = term_matches(term, value);
	term->has_matched |= term->matches;
	if (!any_passed || !term->has_matched)
		user_data_term__note_example(term, value);
}

/* Of two labels with one name, the first counts, as it does in a column. */
static void compare_value(const struct userdata_value *value, void *arg __maybe_unused)
{
	for (struct user_data_term *term = terms; term != terms_end; term++) {
		if (!term->found && userdata_value__is_named(value, term->name))
			compare(term, value);
		else if (!term->has_matched)
			user_data_term__note_name(term, value);
	}
}

static bool any_alternative_matches(const char *name)
{
	for (struct user_data_term *term = terms; term != terms_end; term++) {
		if (term->matches && !term->negated && !strcmp(term->name, name))
			return true;
	}
	return false;
}

bool user_data_filter__skips(struct perf_sample *sample)
{
	if (terms == terms_end)
		return false;

	for (struct user_data_term *term = terms; term != terms_end; term++)
		term->found = false;

	perf_sample__walk_user_data(sample, compare_value, NULL);

	for (struct user_data_term *term = terms; term != terms_end; term++) {
		struct userdata_value absent = { };

		if (!term->found) {
			absent.state = perf_sample__absent_user_data(sample, term->name);
			compare(term, &absent);
		}
	}

	any_seen = true;
	for (struct user_data_term *term = terms; term != terms_end; term++) {
		if (term->negated ? term->matches : !any_alternative_matches(term->name))
			return true;
	}

	any_passed = true;
	return false;
}

static bool is_last_of_name(const struct user_data_term *term)
{
	for (const struct user_data_term *later = term + 1; later != terms_end; later++) {
		if (!strcmp(later->name, term->name))
			return false;
	}
	return true;
}

static void explain_term(struct user_data_term *term, struct strbuf *sb)
{
	size_t before = sb->len;

	if (!term->has_matched) {
		strbuf_addf(sb, "No sample has `%s%c%s'.\n", term->name, term->glob ? '~' : '=',
			    term->typed);
		/*
		 * It is no mistake to exclude a value, or to ask for a state, that no sample
		 * has.
		 */
		if (!user_data_term__suggest(term, sb) && any_passed &&
		    (term->negated || term->state))
			strbuf_setlen(sb, before);
	}

	if (any_passed ? sb->len > before : is_last_of_name(term))
		user_data_term__list_examples(term, sb);
}

void user_data_filter__explain(const char *path)
{
	struct strbuf sb = STRBUF_INIT;

	for (struct user_data_term *term = terms; any_seen && term != terms_end; term++) {
		explain_term(term, &sb);
		user_data_term__forget_examples(term);
		term->has_matched = false;
	}

	explained = any_seen && !any_passed;
	if (explained)
		ui__error("--user-data-filter matches no sample of %s.\n%s", path, sb.buf);
	else if (sb.len)
		ui__warning("--user-data-filter: %s", sb.buf);

	strbuf_release(&sb);
	any_seen = false;
	any_passed = false;
}

bool user_data_filter__left_nothing(void)
{
	return explained;
}
