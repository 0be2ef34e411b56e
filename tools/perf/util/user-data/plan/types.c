// SPDX-License-Identifier: GPL-2.0
/*
 * The definition of a type, by its name. Each unit has its own copy, and in C, two
 * files can use one name for different types. So all of them are compared.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "user-data/plan/expr.h"
#include "user-data/plan/types.h"
#include "user-data/program/debug.h"

/* The definitions that have been met. */
struct tally {
	unsigned int		nr;
	Dwarf_Die		first;
	u64			digest;
	bool			differ;
	struct user_data_names	*names;
};

static void list(struct tally *tally, Dwarf_Die *type)
{
	const char *file = die__file(type);
	char *name = die__tidy_name(type);

	if (name)
		user_data_names__add(tally->names, file ? basename(file) : NULL, name);
	free(name);
}

/* @type is @named, or what that is a typedef of. */
static void count(struct tally *tally, Dwarf_Die *named, Dwarf_Die *type)
{
	u64 digest = die__digest(type);

	if (!tally->nr++) {
		tally->first = *named;
		tally->digest = digest;
		*tally->names = (struct user_data_names) { };
	} else if (digest != tally->digest) {
		if (!tally->differ)
			list(tally, &tally->first);
		list(tally, named);
		tally->differ = true;
	}
}

static int conclude(const struct tally *tally, Dwarf_Die *type)
{
	if (!tally->nr || tally->differ)
		return tally->nr ? -ENOTUNIQ : -ENOENT;

	*type = tally->first;
	return 0;
}

int user_data_dwarf__complete(struct user_data_dwarf *dwarf, Dwarf_Die *type,
			      struct user_data_names *names)
{
	struct tally tally = { .names = names };
	const char *name = die__name(type);
	bool local;
	char *scoped;

	if (!dwarf_hasattr(type, DW_AT_declaration) || !die__is_struct(type))
		return 0;

	scoped = die__scoped_name(type);
	if (!scoped)
		return -ENOENT;

	local = strstr(scoped, "(anonymous namespace)");
	user_data_entries__for_each(&dwarf->types, entry) {
		char *other;

		if (strcmp(entry->name, name) || !die__is_struct(&entry->die) ||
		    (dwarf_tag(type) == DW_TAG_union_type) !=
		    (dwarf_tag(&entry->die) == DW_TAG_union_type) ||
		    (local && entry->die.cu != type->cu))
			continue;

		other = die__scoped_name(&entry->die);
		if (other && !strcmp(other, scoped))
			count(&tally, &entry->die, &entry->die);
		free(other);
	}

	free(scoped);
	return conclude(&tally, type);
}

static enum user_data_fit fit(struct user_data_entry *entry, const struct user_data_step *cast)
{
	enum user_data_fit how = USER_DATA_FIT_NONE;
	char *name;

	if ((cast->tagged && dwarf_tag(&entry->die) == DW_TAG_typedef) ||
	    (cast->file && !user_data_path__ends_with(die__file(&entry->die), cast->file) &&
	     !user_data_path__ends_with(die__unit(&entry->die), cast->file)))
		return how;

	name = die__tidy_name(&entry->die);
	if (name)
		how = user_data_name__fit(name, cast->name);
	free(name);
	return how;
}

/* A quick test that passes all that can fit. */
static bool may_fit(struct user_data_entry *entry, const char *last, size_t len)
{
	const char *dot;

	if (!strncmp(entry->name, last, len))
		return !entry->name[len] || entry->name[len] == '<' || entry->name[len] == ' ';

	dot = strrchr(entry->name, '.');
	return dot ? !strncmp(dot + 1, last, len) : dwarf_tag(&entry->die) == DW_TAG_base_type;
}

int user_data_dwarf__find_type(struct user_data_dwarf *dwarf, const struct user_data_step *cast,
			       Dwarf_Die *type, struct user_data_names *names)
{
	enum user_data_fit best = USER_DATA_FIT_PART;
	struct tally tally = { .names = names };
	Dwarf_Die declared = { };
	size_t len;
	const char *last = user_data_name__last(cast->name, &len);

	user_data_entries__for_each(&dwarf->types, entry) {
		enum user_data_fit how = may_fit(entry, last, len) ? fit(entry, cast) :
								     USER_DATA_FIT_NONE;
		Dwarf_Die real = entry->die;

		if (how < best)
			continue;
		if (how > best) {
			tally = (struct tally) { .names = names };
			declared.addr = NULL;
		}

		best = how;
		if (die__peel(&real) && !dwarf_hasattr(&real, DW_AT_declaration))
			count(&tally, &entry->die, &real);
		else
			declared = entry->die;
	}

	/* A typedef of an opaque structure, which is completed when that is needed. */
	if (!tally.nr && declared.addr)
		count(&tally, &declared, &declared);

	user_data_entries__for_each(&dwarf->types, entry) {
		if (tally.nr)
			break;
		if (abs((int)strlen(entry->name) - (int)len) <= 2)
			user_data_names__suggest(names, entry->name, cast->name);
	}
	return conclude(&tally, type);
}
