// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file finds the definition of a type by its name. Each unit has its own copy, and in C,
 * two files can use one name for different types. So all the definitions are compared.
 */
#include "resolve/types.h"

/* What is known of the definitions that have been found so far. */
struct tally {
	unsigned int		nr;
	Dwarf_Die		first;
	u64			digest;
	bool			differ;
	struct near_names	*names;
};

static void list(struct tally *tally, Dwarf_Die *type)
{
	const char *file = die__file(type);
	char *name = die__tidy_name(type);

	if (name)
		near_names__add(tally->names, file ? basename(file) : NULL, name);
	free(name);
}

/* @type is @named, or what that is a typedef of. */
static void count(struct tally *tally, Dwarf_Die *named, Dwarf_Die *type)
{
	u64 digest = die__digest(type);

	if (!tally->nr++) {
		tally->first = *named;
		tally->digest = digest;
		*tally->names = (struct near_names) { };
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

int debug_info__complete(struct debug_info *dwarf, Dwarf_Die *type, struct near_names *names)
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
	dwarf_entries__for_each(&dwarf->types, entry) {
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

static enum fit fit(struct dwarf_entry *entry, const struct step *cast)
{
	enum fit how = FIT_NONE;
	char *name;

	if ((cast->tagged && dwarf_tag(&entry->die) == DW_TAG_typedef) ||
	    (cast->file && !path__ends_with(die__file(&entry->die), cast->file) &&
	     !path__ends_with(die__unit(&entry->die), cast->file)))
		return how;

	name = die__tidy_name(&entry->die);
	if (name)
		how = name__fit(name, cast->name);
	free(name);
	return how;
}

/* This quick test passes every entry that can fit. */
static bool may_fit(struct dwarf_entry *entry, const char *last, size_t len)
{
	const char *dot;

	if (!strncmp(entry->name, last, len))
		return !entry->name[len] || entry->name[len] == '<' || entry->name[len] == ' ';

	dot = strrchr(entry->name, '.');
	return dot ? !strncmp(dot + 1, last, len) : dwarf_tag(&entry->die) == DW_TAG_base_type;
}

int debug_info__find_type(struct debug_info *dwarf, const struct step *cast,
			  Dwarf_Die *type, struct near_names *names)
{
	enum fit best = FIT_PART;
	struct tally tally = { .names = names };
	Dwarf_Die declared = { };
	size_t len;
	const char *last = name__last(cast->name, &len);

	dwarf_entries__for_each(&dwarf->types, entry) {
		enum fit how = may_fit(entry, last, len) ? fit(entry, cast) : FIT_NONE;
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

	/* This is a typedef of an opaque structure, which is completed when that is needed. */
	if (!tally.nr && declared.addr)
		count(&tally, &declared, &declared);

	if (tally.nr)
		return conclude(&tally, type);

	dwarf_entries__for_each(&dwarf->types, entry) {
		if (abs((int)strlen(entry->name) - (int)len) <= 2)
			near_names__suggest(names, entry->name, cast->name);
	}
	return -ENOENT;
}
