// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* The names of an enumeration, which are stored so that a report needs no binary. */
#include <errno.h>

#include "decode/enum.h"

int enum__add(struct userdata_enum *names, u64 num, const char *name)
{
	void *all = realloc(names->all, (names->nr + 1) * sizeof(*names->all));

	if (!all)
		return -ENOMEM;

	names->all = all;
	names->all[names->nr].num = num;
	names->all[names->nr].name = strndup(name, USERDATA_MAX_NAME);
	if (!names->all[names->nr].name)
		return -ENOMEM;

	names->nr++;
	return 0;
}

int enum__copy(struct userdata_enum *to, const struct userdata_enum *from)
{
	int err = 0;

	for (u32 i = 0; !err && i < from->nr; i++)
		err = enum__add(to, from->all[i].num, from->all[i].name);

	to->has_rest = !err && from->has_rest;
	return err;
}

void enum__exit(struct userdata_enum *names)
{
	while (names->nr)
		free(names->all[--names->nr].name);
	free(names->all);
	*names = (struct userdata_enum) { };
}

bool enum__equal(const struct userdata_enum *a, const struct userdata_enum *b)
{
	if (a->nr != b->nr || a->has_rest != b->has_rest)
		return false;

	for (u32 i = 0; i < a->nr; i++) {
		if (a->all[i].num != b->all[i].num || strcmp(a->all[i].name, b->all[i].name))
			return false;
	}
	return true;
}

static bool is_rest(const struct userdata_enum *names, u32 i)
{
	return names->has_rest && i == names->nr - 1;
}

const char *enum__name(const struct userdata_enum *names, u64 num)
{
	for (u32 i = 0; i < names->nr; i++) {
		if (names->all[i].num == num || is_rest(names, i))
			return names->all[i].name;
	}
	return NULL;
}

const char *userdata_enum__find(const struct userdata_enum *names, const char *typed)
{
	for (const char *scope; (scope = strstr(typed, "::"));)
		typed = scope + 2;

	for (u32 i = 0; i < names->nr; i++) {
		if (!strcmp(names->all[i].name, typed))
			return is_rest(names, i) ? names->all[i].name :
						   enum__name(names, names->all[i].num);
	}
	return NULL;
}
