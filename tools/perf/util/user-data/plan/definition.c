// SPDX-License-Identifier: GPL-2.0
/*
 * Pairing the variables in DWARF with symbols. Neither is enough: a symbol has no
 * type and hides what the optimizer has done, and DWARF still lists what the linker
 * has discarded, at an address that may be another variable's.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "util/dwarf-aux.h"
#include "user-data/plan/die.h"
#include "user-data/plan/variable.h"
#include "user-data/program/debug.h"

static const char *linkage_name(struct user_data_entry *entry)
{
	return die_get_linkage_name(&entry->die) ?: "";
}

/* A quick test that passes all those whose name can end in @last. */
static bool may_end_in(struct user_data_entry *entry, const char *last, size_t len)
{
	const char *name = strrchr(entry->name, '.');

	name = name && !strchr(entry->name, '<') ? name + 1 : entry->name;
	if (!strncmp(name, last, len) && (!name[len] || name[len] == '<'))
		return true;

	/* Those of Rust's thread_local! are in a scope that has the name. */
	return (*name == '_' || *name == 'V') &&
	       (!strcmp(name, "__RUST_STD_INTERNAL_VAL") || !strcmp(name, "__KEY") ||
		!strcmp(name, "VAL"));
}

static u64 size_of(struct user_data_entry *entry)
{
	Dwarf_Die type;

	return die__type(&entry->die, &type) ? die__size(&type) : 0;
}

static bool same_type(struct user_data_entry *a, struct user_data_entry *b)
{
	Dwarf_Die x, y;

	if (!die__type(&a->die, &x) || !die__type(&b->die, &y))
		return false;

	if (dwarf_hasattr(&x, DW_AT_declaration) || dwarf_hasattr(&y, DW_AT_declaration))
		return !strcmp(die__name(&x), die__name(&y));
	return die__digest(&x) == die__digest(&y);
}

static bool is_tls(const struct user_data_variable *v)
{
	return GELF_ST_TYPE(v->sym.st_info) == STT_TLS;
}

static bool is_in_memory(Elf *elf, u64 address)
{
	Elf_Scn *section = NULL;
	GElf_Shdr shdr;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &shdr)) {
		if ((shdr.sh_flags & SHF_ALLOC) && address - shdr.sh_addr <= shdr.sh_size)
			return true;
	}
	return false;
}

static void describe(struct user_data_variable *v, struct user_data_entry *entry,
		     const struct user_data_location *location)
{
	v->entry = entry;
	v->declared_in = die__file(&entry->die);
	v->unit = die__unit(&entry->die);
	v->external = dwarf_hasattr_integrate(&entry->die, DW_AT_external);
	v->in_function = entry->in_function && !dwarf_hasattr(&entry->die, DW_AT_declaration);
	if (!location)
		return;

	/* An optimizer that has shrunk it need not have said so. */
	v->location = *location;
	if (v->sym.st_size && v->sym.st_size < size_of(entry) && location->nr &&
	    location->pieces[0].size == UINT64_MAX && !location->pieces[0].is_choice)
		v->location.nr = 0;
}

/*
 * Offer @entry to the symbol @v, which keeps its own place if there is no @location.
 * There are several for an inline variable, or one that overrides a weak one.
 */
static void offer(struct user_data_variable *v, struct user_data_entry *entry,
		  const struct user_data_location *location)
{
	bool fits = size_of(entry) == v->sym.st_size;

	if (!v->scoped) {
		v->scoped = die__tidy_name(&entry->die);
		describe(v, entry, location);
	} else if (v->entry && fits && size_of(v->entry) != v->sym.st_size) {
		describe(v, entry, location);
	} else if (v->entry && fits && !same_type(v->entry, entry)) {
		v->entry = NULL;
	}
}

/* Returns whether any of the first @nr in @list is at @location. */
static bool pair_by_address(struct user_data_variables *list, size_t nr,
			    struct user_data_entry *entry,
			    const struct user_data_location *location)
{
	const struct user_data_piece *first = NULL;

	for (const struct user_data_piece *piece = location->pieces;
	     piece < location->pieces + location->nr; piece++) {
		for (struct user_data_variable *v = list->all; v != list->all + nr; v++) {
			if (v->sym.st_value != piece->address || is_tls(v) != location->tls)
				continue;

			first = first ?: piece;
			if (piece == first)
				offer(v, entry, location);
			else
				v->dropped = true;
		}
	}
	return first;
}

/* The linker leaves 0 for one that it has discarded, which is a good offset too. */
static bool may_be_discarded(const struct user_data_location *location)
{
	return location->tls && location->nr == 1 && !location->pieces[0].address;
}

static bool is_symbol_of(const struct user_data_variable *v, struct user_data_entry *entry,
			 const char *scoped)
{
	const char *linkage = linkage_name(entry), *unit = die__unit(&entry->die);
	bool external = dwarf_hasattr_integrate(&entry->die, DW_AT_external), numbered;
	size_t len = user_data_name__stem(v->raw, &numbered);

	if (!external && (GELF_ST_BIND(v->sym.st_info) != STB_LOCAL ||
			  (v->file && !user_data_path__ends_with(unit, basename(v->file)))))
		return false;

	if (*linkage)
		return len == strlen(linkage) && !strncmp(v->raw, linkage, len);

	if (!v->demangled && entry->in_function && !external)
		return numbered ? !strcmp(v->name, entry->name) :
				  user_data_name__fit(v->name, scoped) == USER_DATA_FIT_FULL;

	return !numbered && user_data_name__fit(v->name, scoped) == USER_DATA_FIT_FULL;
}

/*
 * GCC gives no location to some constants, or on arm64 to thread-local variables, and
 * an executable has only a declaration of what it copies from a library.
 */
static bool pair_by_name(struct user_data_variables *list, size_t nr, const bool *placed,
			 struct user_data_entry *entry, const char *scoped)
{
	bool kept = dwarf_hasattr_integrate(&entry->die, DW_AT_external) ||
		    dwarf_hasattr_integrate(&entry->die, DW_AT_const_value), found = false;
	u64 size = size_of(entry);

	for (size_t i = 0; i < nr; i++) {
		struct user_data_variable *v = &list->all[i];

		if ((!kept && !is_tls(v)) || (size && size != v->sym.st_size) ||
		    !is_symbol_of(v, entry, scoped))
			continue;

		/* A declaration of "extern int a[]" has less to say than the symbol. */
		if (!placed[i] && (size || !dwarf_hasattr(&entry->die, DW_AT_declaration) ||
				   !v->scoped))
			offer(v, entry, NULL);
		found = true;
	}
	return found;
}

static bool has_own_symbol(struct user_data_variables *list, size_t nr,
			   struct user_data_entry *entry, const char *scoped)
{
	for (struct user_data_variable *v = list->all; v != list->all + nr; v++) {
		if (is_tls(v) && !v->sym.st_value && is_symbol_of(v, entry, scoped))
			return true;
	}
	return false;
}

static void add_unpaired(struct user_data_variables *list, struct user_data_entry *entry,
			 const char *scoped, const struct user_data_location *location)
{
	struct user_data_variable *v = user_data_variables__add(list);

	if (!v)
		return;

	v->scoped = strdup(scoped);
	list->failed |= !v->scoped;
	describe(v, entry, location);
}

/* A symbol can be an alias, or have a name that the source does not. */
static void find_by_address(struct user_data_variable *v, struct user_data_dwarf *dwarf)
{
	struct user_data_location location;

	user_data_entries__for_each(&dwarf->variables, entry) {
		const struct user_data_piece *piece = location.pieces;

		if (!dwarf_hasattr(&entry->die, DW_AT_location))
			continue;

		user_data_location__read(&location, entry);
		while (piece < location.pieces + location.nr && piece->address != v->sym.st_value)
			piece++;

		/* An empty variable has the address of the next one. */
		if (piece < location.pieces + location.nr && location.tls == is_tls(v) &&
		    (piece->size != UINT64_MAX || piece->is_choice ||
		     size_of(entry) == v->sym.st_size))
			offer(v, entry, &location);
	}
}

struct pairing {
	struct user_data_variables	*list;
	/* How many of those are symbols, and which of them DWARF has the address of. */
	size_t				nr;
	bool				*placed;
	Elf				*elf;
};

/* Those with an address go first, so that no other takes their symbols. */
static void pair(struct pairing *p, struct user_data_entry *entry, const char *scoped, bool first)
{
	struct user_data_location location;
	bool paired;

	user_data_location__read(&location, entry);
	if (may_be_discarded(&location) && !has_own_symbol(p->list, p->nr, entry, scoped))
		location.nr = 0;

	paired = pair_by_address(p->list, p->nr, entry, &location);
	if (first || paired)
		return;

	/* Compilers can merge variables under one symbol, and linkers can drop symbols. */
	if (location.nr && !location.tls && is_in_memory(p->elf, location.pieces[0].address)) {
		add_unpaired(p->list, entry, scoped, &location);
		return;
	}

	location.nr = 0;
	if (!pair_by_name(p->list, p->nr, p->placed, entry, scoped) && !entry->in_function &&
	    !dwarf_hasattr(&entry->die, DW_AT_declaration))
		add_unpaired(p->list, entry, scoped, &location);
}

static void pair_all(struct pairing *p, struct user_data_dwarf *dwarf, const char *name, bool first)
{
	size_t len;
	const char *last = user_data_name__last(name, &len);

	user_data_entries__for_each(&dwarf->variables, entry) {
		char *scoped;

		if (!may_end_in(entry, last, len) ||
		    (first && !dwarf_hasattr(&entry->die, DW_AT_location)))
			continue;

		scoped = die__tidy_name(&entry->die);
		p->list->failed |= !scoped;
		if (scoped && user_data_name__ends_alike(scoped, name))
			pair(p, entry, scoped, first);
		free(scoped);
	}
}

void user_data_variables__define(struct user_data_variables *list, struct user_data_module *module,
				 const char *name)
{
	struct user_data_dwarf *dwarf = user_data_module__dwarf(module);
	struct pairing p = {
		.list	= list,
		.nr	= list->nr,
		.placed	= calloc(list->nr + 1, sizeof(bool)),
		.elf	= module->file->elf.elf,
	};

	list->failed |= !p.placed;
	if (!dwarf || !p.placed)
		goto out;

	pair_all(&p, dwarf, name, true);
	for (size_t i = 0; i < p.nr; i++)
		p.placed[i] = list->all[i].scoped;
	pair_all(&p, dwarf, name, false);

	for (size_t i = 0; i < p.nr; i++) {
		if (!list->all[i].scoped && !list->all[i].dropped)
			find_by_address(&list->all[i], dwarf);
	}
out:
	free(p.placed);
}
