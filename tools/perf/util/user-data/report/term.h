/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_TERM_H
#define __PERF_USER_DATA_REPORT_TERM_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct strbuf;
struct userdata_value;

#define USER_DATA_MAX_EXAMPLES	32

/* A value as perf prints it, and the number of samples that have had it. */
struct user_data_example {
	char	*text;
	u64	samples;
};

/**
 * struct user_data_term - one use of --user-data-filter
 * @copy: a copy of the option's argument, which @name and @text point into
 * @name: the name of the value to look at
 * @negated: the operator is != or !~
 * @glob: @text is a pattern for the text that perf prints
 * @typed: what follows the operator
 * @text: what to compare a string or bytes with
 * @len: the length of @text, which can hold NULs
 * @state: the reason why the value must be missing, or %USERDATA_OK
 * @is_number: @text is an integer
 * @num: that integer
 * @is_real: @text is a floating-point number
 * @real: that number
 * @found: the current sample has a value called @name
 * @matches: the value of the current sample matches @text
 * @has_matched: the value of some sample has matched
 * @examples: the first few values that the term has been compared with
 * @similar: a value of some sample that contains @text, in upper or lower case
 * @longer: a name in some sample that is @name followed by an operator and more
 */
struct user_data_term {
	char				*copy;
	char				*name;
	bool				negated;
	bool				glob;
	char				*typed;
	char				*text;
	size_t				len;
	u8				state;
	bool				is_number;
	u64				num;
	bool				is_real;
	double				real;
	bool				found;
	bool				matches;
	bool				has_matched;
	struct user_data_example	examples[USER_DATA_MAX_EXAMPLES];
	char				*similar;
	char				*longer;
};

/* This is like strglobmatch(), but '?' and a class match a whole character of UTF-8. */
bool user_data__glob(const char *text, const char *pattern);

/* Remember a value that @term has been compared with, or the name of another value. */
void user_data_term__note_example(struct user_data_term *term, const struct userdata_value *value);
void user_data_term__note_name(struct user_data_term *term, const struct userdata_value *value);
void user_data_term__forget_examples(struct user_data_term *term);
/* If @term looks like a mistake, add a line to @sb with what may be meant, and return true. */
bool user_data_term__suggest(const struct user_data_term *term, struct strbuf *sb);
/* Add lines to @sb with the most frequent of the values that have been remembered. */
void user_data_term__list_examples(struct user_data_term *term, struct strbuf *sb);

#endif /* __PERF_USER_DATA_REPORT_TERM_H */
