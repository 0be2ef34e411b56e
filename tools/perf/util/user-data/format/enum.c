// SPDX-License-Identifier: GPL-2.0
/* The names of an enumeration, which are stored so that a report needs no binary. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "user-data/format/desc.h"
#include "user-data/format/enum.h"

int user_data_enum__add(struct user_data_enum *names, u64 num, const char *name)
{
	void *all = realloc(names->all, (names->nr + 1) * sizeof(*names->all));

	if (!all)
		return -ENOMEM;

	names->all = all;
	names->all[names->nr].num = num;
	names->all[names->nr].name = strndup(name, USER_DATA_MAX_NAME);
	if (!names->all[names->nr].name)
		return -ENOMEM;

	names->nr++;
	return 0;
}

int user_data_enum__copy(struct user_data_enum *to, const struct user_data_enum *from)
{
	int err = 0;

	for (u32 i = 0; !err && i < from->nr; i++)
		err = user_data_enum__add(to, from->all[i].num, from->all[i].name);

	to->has_rest = !err && from->has_rest;
	return err;
}

void user_data_enum__exit(struct user_data_enum *names)
{
	while (names->nr)
		free(names->all[--names->nr].name);
	free(names->all);
	*names = (struct user_data_enum) { };
}

bool user_data_enum__equal(const struct user_data_enum *a, const struct user_data_enum *b)
{
	if (a->nr != b->nr || a->has_rest != b->has_rest)
		return false;

	for (u32 i = 0; i < a->nr; i++) {
		if (a->all[i].num != b->all[i].num || strcmp(a->all[i].name, b->all[i].name))
			return false;
	}
	return true;
}

static bool is_rest(const struct user_data_enum *names, u32 i)
{
	return names->has_rest && i == names->nr - 1;
}

const char *user_data_enum__name(const struct user_data_enum *names, u64 num)
{
	for (u32 i = 0; i < names->nr; i++) {
		if (names->all[i].num == num || is_rest(names, i))
			return names->all[i].name;
	}
	return NULL;
}

const char *user_data_enum__shown(const struct user_data_enum *names, const char *typed)
{
	for (const char *scope; (scope = strstr(typed, "::"));)
		typed = scope + 2;

	for (u32 i = 0; i < names->nr; i++) {
		if (!strcmp(names->all[i].name, typed))
			return is_rest(names, i) ? names->all[i].name :
						   user_data_enum__name(names, names->all[i].num);
	}
	return NULL;
}
