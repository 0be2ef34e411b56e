// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file pairs the variables in DWARF with symbols. Neither is enough by itself. A symbol
 * has no type, and hides what the optimizer has done. DWARF still lists what the linker has
 * discarded, at an address that may be another variable's.
 */
#include "resolve/debug.h"
#include "resolve/die.h"
#include "resolve/variable.h"

static bool constant(Dwarf_Attribute *attr, Dwarf_Op *op, u64 *value)
{
	Dwarf_Attribute indexed;
	Dwarf_Word word;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = op->atom - DW_OP_lit0;
		return true;
	case DW_OP_addr:
	case DW_OP_const1u ... DW_OP_consts:
		*value = op->number;
		return true;
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
		if (dwarf_getlocation_attr(attr, op, &indexed) ||
		    (dwarf_formaddr(&indexed, &word) && dwarf_formudata(&indexed, &word)))
			return false;
		*value = word;
		return true;
	default:
		return false;
	}
}

/* Evaluate what follows the load of a flag, such as "constu 39, mul, lit3, plus, stack_value". */
static bool read_choices(Dwarf_Attribute *attr, Dwarf_Op *op, Dwarf_Op *end, u64 choices[2])
{
	choices[0] = 0;
	choices[1] = 1;

	for (; op + 1 < end; op++) {
		u64 operand = op->number;
		bool multiply = false;

		if (op->atom != DW_OP_plus_uconst) {
			if (!constant(attr, op++, &operand) ||
			    (op->atom != DW_OP_mul && op->atom != DW_OP_plus))
				return false;
			multiply = op->atom == DW_OP_mul;
		}

		for (int i = 0; i < 2; i++)
			choices[i] = multiply ? choices[i] * operand : choices[i] + operand;
	}
	return op + 1 == end && op->atom == DW_OP_stack_value;
}

static bool read_piece(Dwarf_Attribute *attr, Dwarf_Op *op, Dwarf_Op *end,
		       struct storage_piece *piece, bool *tls)
{
	bool is_address;

	if (op == end || !constant(attr, op, &piece->address))
		return false;

	is_address = op->atom == DW_OP_addr || op->atom == DW_OP_addrx ||
		     op->atom == DW_OP_GNU_addr_index;
	if (++op < end && (op->atom == DW_OP_form_tls_address ||
			   op->atom == DW_OP_GNU_push_tls_address)) {
		*tls = true;
		op++;
	} else if (!is_address) {
		return false;
	}

	for (; op < end && op->atom == DW_OP_plus_uconst; op++)
		piece->address += op->number;

	if (op == end)
		return true;

	piece->is_choice = true;
	return op->atom == DW_OP_deref_size && op->number == 1 &&
	       read_choices(attr, op + 1, end, piece->choices);
}

/*
 * Read where DWARF says a static variable is. An optimizer that sees all its uses may split it
 * into its members, drop some or all of those, or keep only a flag for which of two values it
 * has. The symbol table shows none of that.
 */
static void storage__read(struct storage *storage, struct dwarf_entry *variable)
{
	Dwarf_Op *ops, *start;
	Dwarf_Attribute attr;
	u64 offset = 0;
	size_t nr;

	*storage = (struct storage) { };
	if (!dwarf_attr(&variable->die, DW_AT_location, &attr)) {
		storage->is_constant = dwarf_hasattr_integrate(&variable->die, DW_AT_const_value);
		return;
	}

	if (dwarf_getlocation(&attr, &ops, &nr) || !nr)
		return;

	start = ops;
	for (Dwarf_Op *op = ops; op <= ops + nr && storage->nr < MAX_PIECES; op++) {
		bool whole = op == ops + nr && start == ops;
		struct storage_piece piece = { .offset = offset };

		if (op < ops + nr && op->atom == DW_OP_bit_piece)
			return;
		if (!whole && (op == ops + nr || op->atom != DW_OP_piece))
			continue;

		/* An open array at its end makes a variable larger than its type. */
		piece.size = whole ? UINT64_MAX : op->number;
		if (read_piece(&attr, start, op, &piece, &storage->tls))
			storage->pieces[storage->nr++] = piece;

		offset += piece.size;
		start = op + 1;
	}
}

struct pairing {
	/* The first @nr variables in @list are symbols. */
	struct variables	*list;
	size_t			nr;
	Elf			*elf;
};

/* This quick test passes every entry whose name can end in @last. */
static bool may_end_in(struct dwarf_entry *entry, const char *last, size_t len)
{
	const char *name = strrchr(entry->name, '.');

	name = name && !strchr(entry->name, '<') ? name + 1 : entry->name;
	if (!strncmp(name, last, len) && (!name[len] || name[len] == '<'))
		return true;

	/* A variable of Rust's thread_local! is inside a scope that has the user's name. */
	return (*name == '_' || *name == 'V') &&
	       (!strcmp(name, "__RUST_STD_INTERNAL_VAL") || !strcmp(name, "__KEY") ||
		!strcmp(name, "VAL"));
}

static u64 size_of(struct dwarf_entry *entry)
{
	Dwarf_Die type;

	return die__type(&entry->die, &type) ? die__size(&type) : 0;
}

static bool same_type(struct dwarf_entry *a, struct dwarf_entry *b)
{
	Dwarf_Die x, y;

	if (!die__type(&a->die, &x) || !die__type(&b->die, &y))
		return false;

	if (dwarf_hasattr(&x, DW_AT_declaration) || dwarf_hasattr(&y, DW_AT_declaration))
		return !strcmp(die__name(&x), die__name(&y));
	return die__digest(&x) == die__digest(&y);
}

static bool is_tls(const struct variable *v)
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

static void describe(struct variable *v, struct dwarf_entry *entry, const struct storage *storage)
{
	v->entry = entry;
	v->declared_in = die__file(&entry->die);
	v->unit = die__unit(&entry->die);
	v->external = dwarf_hasattr_integrate(&entry->die, DW_AT_external);
	v->in_function = entry->in_function && !dwarf_hasattr(&entry->die, DW_AT_declaration);
	if (!storage)
		return;

	/* An optimizer may have shrunk the variable without saying so in DWARF. */
	v->storage = *storage;
	if (v->sym.st_size && v->sym.st_size < size_of(entry) && storage->nr &&
	    storage->pieces[0].size == UINT64_MAX && !storage->pieces[0].is_choice)
		v->storage.nr = 0;
}

/*
 * Offer @entry as the definition of the symbol @v, which keeps its own address if @storage is
 * NULL. An inline variable has several entries, and so has a variable that overrides a weak
 * one.
 */
static void offer(struct variable *v, struct dwarf_entry *entry, const struct storage *storage)
{
	bool fits = size_of(entry) == v->sym.st_size;

	if (!v->scoped) {
		v->scoped = die__tidy_name(&entry->die);
		describe(v, entry, storage);
	} else if (v->entry && fits && size_of(v->entry) != v->sym.st_size) {
		describe(v, entry, storage);
	} else if (v->entry && fits && !same_type(v->entry, entry)) {
		v->entry = NULL;
	}
}

/* Returns whether any of the symbols is at @storage. */
static bool pair_by_address(struct pairing *p, struct dwarf_entry *entry,
			    const struct storage *storage)
{
	const struct storage_piece *first = NULL;

	for (const struct storage_piece *piece = storage->pieces;
	     piece < storage->pieces + storage->nr; piece++) {
		for (struct variable *v = p->list->all; v != p->list->all + p->nr; v++) {
			if (v->sym.st_value != piece->address || is_tls(v) != storage->tls)
				continue;

			first = first ?: piece;
			if (piece == first)
				offer(v, entry, storage);
			else
				v->dropped = true;
		}
	}
	return first;
}

/* The linker leaves 0 for a variable that it has discarded, but 0 is a valid TLS offset too. */
static bool may_be_discarded(const struct storage *storage)
{
	return storage->tls && storage->nr == 1 && !storage->pieces[0].address;
}

static bool is_symbol_of(const struct variable *v, struct dwarf_entry *entry, const char *scoped)
{
	Dwarf_Attribute buf, *attr = dwarf_attr_integrate(&entry->die, DW_AT_linkage_name, &buf);
	const char *linkage = dwarf_formstring(attr) ?: "", *unit = die__unit(&entry->die);
	bool external = dwarf_hasattr_integrate(&entry->die, DW_AT_external), numbered;
	size_t len = name__stem(v->raw, &numbered);

	if (!external && (GELF_ST_BIND(v->sym.st_info) != STB_LOCAL ||
			  (v->file && !path__ends_with(unit, basename(v->file)))))
		return false;

	if (*linkage)
		return len == strlen(linkage) && !strncmp(v->raw, linkage, len);

	if (!v->demangled && entry->in_function && !external)
		return numbered ? !strcmp(v->name, entry->name) :
				  name__fit(v->name, scoped) == FIT_FULL;

	return !numbered && name__fit(v->name, scoped) == FIT_FULL;
}

/*
 * GCC gives no location to some constants, or on arm64 to thread-local variables, and
 * an executable has only a declaration of what it copies from a library.
 */
static bool pair_by_name(struct pairing *p, struct dwarf_entry *entry, const char *scoped)
{
	bool kept = dwarf_hasattr_integrate(&entry->die, DW_AT_external) ||
		    dwarf_hasattr_integrate(&entry->die, DW_AT_const_value), found = false;
	u64 size = size_of(entry);

	for (struct variable *v = p->list->all; v != p->list->all + p->nr; v++) {
		if ((!kept && !is_tls(v)) || (size && size != v->sym.st_size) ||
		    !is_symbol_of(v, entry, scoped))
			continue;

		/* A declaration of "extern int a[]" has less to say than the symbol. */
		if (!v->placed && (size || !dwarf_hasattr(&entry->die, DW_AT_declaration) ||
				   !v->scoped))
			offer(v, entry, NULL);
		found = true;
	}
	return found;
}

static bool has_own_symbol(struct pairing *p, struct dwarf_entry *entry, const char *scoped)
{
	for (struct variable *v = p->list->all; v != p->list->all + p->nr; v++) {
		if (is_tls(v) && !v->sym.st_value && is_symbol_of(v, entry, scoped))
			return true;
	}
	return false;
}

static void add_unpaired(struct variables *list, struct dwarf_entry *entry,
			 const char *scoped, const struct storage *storage)
{
	struct variable *v = variables__add(list);

	if (!v)
		return;

	v->scoped = strdup(scoped);
	list->failed |= !v->scoped;
	describe(v, entry, storage);
}

/* A symbol can be an alias, or have a name that the source does not. */
static void find_by_address(struct variable *v, struct debug_info *dwarf)
{
	struct storage storage;

	dwarf_entries__for_each(&dwarf->variables, entry) {
		const struct storage_piece *piece = storage.pieces;

		if (!dwarf_hasattr(&entry->die, DW_AT_location))
			continue;

		storage__read(&storage, entry);
		while (piece < storage.pieces + storage.nr && piece->address != v->sym.st_value)
			piece++;

		/* An empty variable has the address of the next one. */
		if (piece < storage.pieces + storage.nr && storage.tls == is_tls(v) &&
		    (piece->size != UINT64_MAX || piece->is_choice ||
		     size_of(entry) == v->sym.st_size))
			offer(v, entry, &storage);
	}
}

/* The entries that have an address go @first, so that no other entry takes their symbols. */
static void pair(struct pairing *p, struct dwarf_entry *entry, const char *scoped, bool first)
{
	struct storage storage;
	bool paired;

	storage__read(&storage, entry);
	if (may_be_discarded(&storage) && !has_own_symbol(p, entry, scoped))
		storage.nr = 0;

	paired = pair_by_address(p, entry, &storage);
	if (first || paired)
		return;

	/* Compilers can merge variables under one symbol, and linkers can drop symbols. */
	if (storage.nr && !storage.tls && is_in_memory(p->elf, storage.pieces[0].address)) {
		add_unpaired(p->list, entry, scoped, &storage);
		return;
	}

	storage.nr = 0;
	if (!pair_by_name(p, entry, scoped) && !entry->in_function &&
	    !dwarf_hasattr(&entry->die, DW_AT_declaration))
		add_unpaired(p->list, entry, scoped, &storage);
}

static void pair_all(struct pairing *p, struct debug_info *dwarf, const char *name, bool first)
{
	size_t len;
	const char *last = name__last(name, &len);

	dwarf_entries__for_each(&dwarf->variables, entry) {
		char *scoped;

		if (!may_end_in(entry, last, len) ||
		    (first && !dwarf_hasattr(&entry->die, DW_AT_location)))
			continue;

		scoped = die__tidy_name(&entry->die);
		p->list->failed |= !scoped;
		if (scoped && name__ends_alike(scoped, name))
			pair(p, entry, scoped, first);
		free(scoped);
	}
}

void variables__define(struct variables *list, struct module *module, const char *name)
{
	struct pairing p = { list, list->nr, module->file->elf.elf };
	struct debug_info *dwarf = module__dwarf(module);

	if (!dwarf)
		return;

	pair_all(&p, dwarf, name, true);
	variables__for_each(list, v)
		v->placed = v->scoped;
	pair_all(&p, dwarf, name, false);

	for (size_t i = 0; i < p.nr; i++) {
		if (!list->all[i].scoped && !list->all[i].dropped)
			find_by_address(&list->all[i], dwarf);
	}
}
