/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_USER_DATA_REPORT_EXPORT_H
#define __PERF_USER_DATA_REPORT_EXPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <userdata.h>

struct perf_sample;

/**
 * struct user_data_export_name - a value that the user has asked for
 * @name: any bytes, followed by a NUL
 * @len: the number of those bytes
 * @is_own: the name stands for something that the export adds itself, and not for user data
 * @is_numeric: write an integer as a number, where the export could also write a text
 * @seen: some sample has had the value
 * @in_sample: the current sample has the value
 */
struct user_data_export_name {
	char	*name;
	size_t	len;
	bool	is_own, is_numeric;
	bool	seen, in_sample;
};

/**
 * struct user_data_export - which values an export carries
 * @has_all: carry every value that is safe to share, as well as those in @names
 * @names: the values that have been asked for with user_data_export__add_name()
 * @nr_names: entries in @names
 * @has_told: the user has been told that a value is left out
 */
struct user_data_export {
	bool				has_all;
	struct user_data_export_name	*names;
	unsigned int			nr_names;
	bool				has_told;
};

/**
 * struct user_data_exported - one value of one sample, for an export
 * @value: the value, or why it is missing
 * @name: the first of the export's names that asks for it, or %NULL
 * @is_absent: the sample has no label of that name, and @value only says why
 */
struct user_data_exported {
	const struct userdata_value		*value;
	const struct user_data_export_name	*name;
	bool					is_absent;
};

typedef void (*user_data_exported_cb)(const struct user_data_exported *exported, void *arg);

/*
 * Ask for the value @typed, which can have escapes such as \x2c. Returns its entry, which is
 * valid until the next call, or NULL without memory.
 */
struct user_data_export_name *user_data_export__add_name(struct user_data_export *export,
							 const char *typed);
void user_data_export__exit(struct user_data_export *export);
/* Call @cb with each value of @sample that @export carries. */
void user_data_export__walk(struct user_data_export *export, struct perf_sample *sample,
			    user_data_exported_cb cb, void *arg);

#endif /* __PERF_USER_DATA_REPORT_EXPORT_H */
