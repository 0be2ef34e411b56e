// SPDX-License-Identifier: GPL-2.0
/* The types and members of variables that the symbol table has located. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/debuginfo.h"
#include "util/dwarf-aux.h"
#include "util/hashmap.h"
#include "user-data/plan/dwarf.h"
#include "user-data/program/pids.h"

/* Of anonymous members and base classes, which bad DWARF can make a loop of. */
#define MAX_NESTING	32

/* The name that a file was opened by may lead to another by now, or nowhere. */
static struct debuginfo *open_dwarf(const struct symsrc *elf)
{
	char self[64];

	snprintf(self, sizeof(self), "/proc/self/fd/%d", elf->fd);
	return debuginfo__new(user_data__same_file(elf->name, self) ? elf->name : self);
}

/* For a module in which a symbol has been found, and whose file is therefore open. */
static Dwarf *module_dwarf(struct user_data_module *module)
{
	struct user_data_file *file = module->file;

	if (!file->dwarf_tried)
		file->dwarf = open_dwarf(user_data_module__debug_file(module)) ?:
			      open_dwarf(&file->elf);

	file->dwarf_tried = true;
	return file->dwarf ? file->dwarf->dbg : NULL;
}

/* die_find_child() on each unit, including the split ones of -gsplit-dwarf. */
static bool find_die(Dwarf *dwarf, int (*callback)(Dwarf_Die *, void *), void *data,
		     Dwarf_Die *result)
{
	Dwarf_Die unit, split;
	Dwarf_CU *cu = NULL;
	u8 type;

	while (!dwarf_get_units(dwarf, cu, &cu, NULL, &type, &unit, &split)) {
		bool is_split = type == DW_UT_skeleton && split.addr;

		if (die_find_child(is_split ? &split : &unit, callback, data, result))
			return true;
	}
	return false;
}

static bool get_number(Dwarf_Die *die, unsigned int name, Dwarf_Word *value)
{
	Dwarf_Attribute attr;

	return dwarf_attr_integrate(die, name, &attr) && !dwarf_formudata(&attr, value);
}

/* The type of @die, without typedefs and qualifiers, _Atomic included. */
static bool get_type(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attr;

	if (!die_get_type(die, type) || dwarf_peel_type(type, type))
		return false;

	/* A stub for a type in a unit of its own. */
	return !dwarf_attr(type, DW_AT_signature, &attr) || dwarf_formref_die(&attr, type);
}

static u64 type_size(Dwarf_Die *type)
{
	Dwarf_Word size;

	return dwarf_aggregate_size(type, &size) ? 0 : size;
}

static bool is_struct(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static bool is_pointer(Dwarf_Die *type)
{
	return dwarf_tag(type) == DW_TAG_pointer_type || dwarf_tag(type) == DW_TAG_reference_type;
}

struct variable_search {
	const struct user_data_symbol	*symbol;
	const char			*name;
	bool				in_functions;
	bool				has_namesake;
	Dwarf_Die			namesake;
};

static bool is_at(Dwarf_Attribute *location, const struct user_data_symbol *symbol)
{
	Dwarf_Attribute indexed;
	Dwarf_Addr value;
	Dwarf_Op *ops;
	size_t nr;

	if (dwarf_getlocation(location, &ops, &nr) || nr != (symbol->type == STT_TLS ? 2 : 1))
		return false;

	if (nr == 2 && ops[1].atom != DW_OP_form_tls_address &&
	    ops[1].atom != DW_OP_GNU_push_tls_address)
		return false;

	switch (ops[0].atom) {
	case DW_OP_addr:
	case DW_OP_const4u:
	case DW_OP_const8u:
		return ops[0].number == symbol->value;
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return !dwarf_getlocation_attr(location, ops, &indexed) &&
		       !dwarf_formaddr(&indexed, &value) && value == symbol->value;
	default:
		return false;
	}
}

static int match_variable(Dwarf_Die *die, void *data)
{
	struct variable_search *search = data;
	const struct user_data_symbol *symbol = search->symbol;
	Dwarf_Attribute location;
	Dwarf_Die type;

	switch (dwarf_tag(die)) {
	case DW_TAG_namespace:
		return DIE_FIND_CB_CONTINUE;
	case DW_TAG_subprogram:
	case DW_TAG_lexical_block:
		return search->in_functions ? DIE_FIND_CB_CONTINUE : DIE_FIND_CB_SIBLING;
	case DW_TAG_variable:
		break;
	default:
		return DIE_FIND_CB_SIBLING;
	}

	/* An empty variable has the address of the next one. */
	if (dwarf_attr(die, DW_AT_location, &location) && is_at(&location, symbol) &&
	    get_type(die, &type) && (type_size(&type) || !symbol->size))
		return DIE_FIND_CB_END;

	/*
	 * GCC gives no location to thread-local variables on arm64, and an
	 * executable has only a declaration of what it copies from a library.
	 */
	if (!search->in_functions && !search->has_namesake && die_compare_name(die, search->name) &&
	    (symbol->local || dwarf_hasattr_integrate(die, DW_AT_external)) &&
	    get_type(die, &type) && type_size(&type) == symbol->size) {
		search->has_namesake = true;
		search->namesake = *die;
	}
	return DIE_FIND_CB_SIBLING;
}

static bool find_variable(Dwarf *dwarf, const struct user_data_symbol *symbol, const char *name,
			  Dwarf_Die *die)
{
	const char *unqualified = strrchr(name, ':');
	struct variable_search search = {
		.symbol	= symbol,
		.name	= unqualified ? unqualified + 1 : name,
	};

	if (find_die(dwarf, match_variable, &search, die))
		return true;

	search.in_functions = true;
	if (symbol->local && find_die(dwarf, match_variable, &search, die))
		return true;

	*die = search.namesake;
	return search.has_namesake;
}

struct struct_search {
	const char	*name;
	bool		found;
	Dwarf_Die	first;
};

static bool defines_struct(Dwarf_Die *die, const char *name)
{
	return is_struct(die) && die_compare_name(die, name) &&
	       !dwarf_hasattr(die, DW_AT_declaration);
}

/* Stops at a second definition that cannot be the same type as the first. */
static int match_conflict(Dwarf_Die *die, void *data)
{
	struct struct_search *search = data;

	if (dwarf_tag(die) == DW_TAG_namespace)
		return DIE_FIND_CB_CONTINUE;
	if (!defines_struct(die, search->name))
		return DIE_FIND_CB_SIBLING;

	if (!search->found)
		search->first = *die;
	search->found = true;
	return type_size(die) == type_size(&search->first) ? DIE_FIND_CB_SIBLING : DIE_FIND_CB_END;
}

static bool find_struct(Dwarf *dwarf, const char *name, Dwarf_Die *type)
{
	struct struct_search search = { .name = name };
	Dwarf_Die conflict;

	if (!name || find_die(dwarf, match_conflict, &search, &conflict) || !search.found)
		return false;

	*type = search.first;
	return true;
}

/* Unlike die_find_member(), this adds up the offsets of anonymous members and bases. */
static bool find_member(Dwarf_Die *type, const char *name, int depth, Dwarf_Die *member, u64 *outer)
{
	Dwarf_Die child, inner;

	if (depth == MAX_NESTING)
		return false;

	/* A class's own members hide those of its bases. */
	for (int end = dwarf_child(type, member); !end; end = dwarf_siblingof(member, member)) {
		if (dwarf_tag(member) == DW_TAG_member && die_compare_name(member, name) &&
		    !dwarf_hasattr(member, DW_AT_declaration))
			return true;
	}

	for (int end = dwarf_child(type, &child); !end; end = dwarf_siblingof(&child, &child)) {
		Dwarf_Word offset = 0;

		if (dwarf_tag(&child) != DW_TAG_inheritance &&
		    (dwarf_tag(&child) != DW_TAG_member || dwarf_diename(&child)))
			continue;

		/* A virtual base has no fixed offset. */
		if (dwarf_hasattr(&child, DW_AT_data_member_location) &&
		    die_get_data_member_location(&child, &offset))
			continue;

		if (get_type(&child, &inner) &&
		    find_member(&inner, name, depth + 1, member, outer)) {
			*outer += offset;
			return true;
		}
	}
	return false;
}

/* The offset of a member, in bits, counted as on a little-endian machine. */
static bool member_position(Dwarf_Die *member, Dwarf_Die *type, u64 *bits)
{
	Dwarf_Word bytes = 0, from_top, width, unit;

	if (get_number(member, DW_AT_data_bit_offset, &bytes)) {
		*bits = bytes;
		return true;
	}

	if (dwarf_hasattr(member, DW_AT_data_member_location) &&
	    die_get_data_member_location(member, &bytes))
		return false;

	*bits = bytes * 8;
	if (get_number(member, DW_AT_bit_offset, &from_top) &&
	    get_number(member, DW_AT_bit_size, &width)) {
		if (!get_number(member, DW_AT_byte_size, &unit))
			unit = type_size(type);
		*bits += unit * 8 - from_top - width;
	}
	return true;
}

/**
 * struct cursor - an object on the way along a path
 * @target: takes the error
 * @dwarf: has the types
 * @place: where the object is
 * @type: its type
 * @indexed: how many of the dimensions of that type, an array, are used up
 */
struct cursor {
	struct user_data_target	*target;
	Dwarf			*dwarf;
	struct user_data_place	*place;
	Dwarf_Die		type;
	unsigned int		indexed;
};

#define fail(c, step, ...) \
	user_data_error__set(&(c)->target->error, USER_DATA_REFUSED, (step)->pos, __VA_ARGS__)

/* The length of a dimension, 0 if it is open, or -1 if there is none such. */
static s64 dimension(Dwarf_Die *array, unsigned int index)
{
	Dwarf_Die range;
	Dwarf_Word n;

	for (int end = dwarf_child(array, &range); !end; end = dwarf_siblingof(&range, &range)) {
		if (dwarf_tag(&range) != DW_TAG_subrange_type || index--)
			continue;
		if (get_number(&range, DW_AT_count, &n))
			return n & INT64_MAX;
		return get_number(&range, DW_AT_upper_bound, &n) ? (n + 1) & INT64_MAX : 0;
	}
	return -1;
}

/* The size of what is left of an array after @indexed subscripts. */
static u64 subarray_size(Dwarf_Die *array, unsigned int indexed)
{
	Dwarf_Die element;
	u64 size = get_type(array, &element) ? type_size(&element) : 0;

	for (s64 n; (n = dimension(array, indexed)) >= 0; indexed++)
		size *= n;
	return size;
}

static int follow_pointer(struct cursor *c, const struct user_data_step *step)
{
	if (!get_type(&c->type, &c->type))
		return fail(c, step, "this is a void pointer; use +OFFSET(...)");

	if (is_struct(&c->type) && dwarf_hasattr(&c->type, DW_AT_declaration) &&
	    !find_struct(c->dwarf, dwarf_diename(&c->type), &c->type))
		return fail(c, step, "DWARF has no single definition of '%s'; use +OFFSET(...)",
			    dwarf_diename(&c->type) ?: "");

	user_data_chain__load(&c->place->chain, 0);
	return 0;
}

static int follow_index(struct cursor *c, const struct user_data_step *step)
{
	u64 stride;

	if (is_pointer(&c->type)) {
		int err = follow_pointer(c, step);

		if (err)
			return err;
		stride = type_size(&c->type);
	} else if (dwarf_tag(&c->type) == DW_TAG_array_type) {
		s64 length = dimension(&c->type, c->indexed);

		/* A length of 1 is the old way to write an open array. */
		if (length > 1 && step->index >= (u64)length)
			return fail(c, step, "the array has only %" PRId64 " elements", length);

		stride = subarray_size(&c->type, ++c->indexed);
		if (dimension(&c->type, c->indexed) < 0) {
			c->indexed = 0;
			if (!get_type(&c->type, &c->type))
				stride = 0;
		}
	} else {
		return fail(c, step, "this is neither an array nor a pointer");
	}

	if (!stride || step->index > INT64_MAX / stride)
		return fail(c, step, "cannot tell where this element is");

	user_data_chain__add(&c->place->chain, step->index * stride);
	return 0;
}

static int follow_member(struct cursor *c, const struct user_data_step *step)
{
	struct user_data_place *place = c->place;
	u64 outer = 0, bits, unit;
	Dwarf_Word width;
	Dwarf_Die member;

	/* '.' goes through a pointer as well, as it does in Go and Rust. */
	if (is_pointer(&c->type)) {
		int err = follow_pointer(c, step);

		if (err)
			return err;
	} else if (step->kind == USER_DATA_STEP_ARROW && is_struct(&c->type)) {
		return fail(c, step, "this is not a pointer; use '.%s'", step->member);
	}

	if (!is_struct(&c->type))
		return fail(c, step, "this is not a structure, so it has no member '%s'",
			    step->member);

	if (!find_member(&c->type, step->member, 0, &member, &outer))
		return fail(c, step, "'%s' has no member '%s'",
			    dwarf_diename(&c->type) ?: "the structure", step->member);

	if (!get_type(&member, &c->type) || !member_position(&member, &c->type, &bits))
		return fail(c, step, "cannot tell where '%s' is", step->member);

	if (get_number(&member, DW_AT_bit_size, &width)) {
		/* Only in a packed structure does a bit field cross its type's units. */
		unit = type_size(&c->type) * 8;
		if (unit && bits % unit + width <= unit) {
			place->bit_offset = bits % unit;
		} else {
			place->bit_offset = bits % 8;
			unit = 64;
		}

		if (unit > 64 || place->bit_offset + width > unit)
			return fail(c, step, "'%s' spans more than 64 bits", step->member);

		bits -= place->bit_offset;
		place->bit_size = width;
		place->size = unit / 8;
	}

	user_data_chain__add(&place->chain, outer + bits / 8);
	return 0;
}

/* Plain char is text; signed and unsigned char, such as uint8_t, are numbers. */
static bool holds_text(Dwarf_Die *array_or_pointer)
{
	Dwarf_Die element;

	return get_type(array_or_pointer, &element) &&
	       (die_compare_name(&element, "char") || die_compare_name(&element, "char8_t"));
}

static enum user_data_type scalar_type(Dwarf_Die *type)
{
	Dwarf_Word encoding = 0;
	Dwarf_Die base;

	if (dwarf_tag(type) == DW_TAG_enumeration_type && get_type(type, &base))
		type = &base;

	get_number(type, DW_AT_encoding, &encoding);
	if (encoding == DW_ATE_float)
		return USER_DATA_TYPE_HEX;
	return die_is_signed_type(type) ? USER_DATA_TYPE_SIGNED : USER_DATA_TYPE_UNSIGNED;
}

/* Go's string and Rust's &str, provided that the pointer comes first. */
static bool is_slice(Dwarf_Die *type)
{
	const char *pointer = die_compare_name(type, "string") ? "str" :
			      die_compare_name(type, "&str") ? "data_ptr" : NULL;
	Dwarf_Word offset;
	Dwarf_Die member;

	return pointer && die_find_member(type, pointer, &member) &&
	       !die_get_data_member_location(&member, &offset) && !offset &&
	       (die_find_member(type, "len", &member) || die_find_member(type, "length", &member));
}

static enum user_data_kind describe(struct cursor *c)
{
	struct user_data_place *place = c->place;
	Dwarf_Die *type = &c->type;

	if (is_pointer(type)) {
		place->size = c->target->word;
		place->type = holds_text(type) ? USER_DATA_TYPE_STRING : USER_DATA_TYPE_HEX;
		return USER_DATA_KIND_POINTER;
	}

	if (dwarf_tag(type) == DW_TAG_array_type) {
		bool text = holds_text(type) && dimension(type, c->indexed + 1) < 0;

		place->size = subarray_size(type, c->indexed);
		place->type = text ? USER_DATA_TYPE_STRING : USER_DATA_TYPE_BYTES;
		return USER_DATA_KIND_ARRAY;
	}

	if (!place->bit_size)
		place->size = type_size(type);

	if (is_struct(type)) {
		place->type = is_slice(type) ? USER_DATA_TYPE_SLICE : USER_DATA_TYPE_BYTES;
		return USER_DATA_KIND_STRUCT;
	}

	place->type = scalar_type(type);
	return USER_DATA_KIND_SCALAR;
}

int user_data_dwarf__follow(struct user_data_target *target, const struct user_data_symbol *symbol,
			    const char *name, const struct user_data_step *steps,
			    unsigned int nr_steps, struct user_data_place *place,
			    enum user_data_kind *kind)
{
	struct cursor c = {
		.target	= target,
		.dwarf	= module_dwarf(symbol->module),
		.place	= place,
	};
	Dwarf_Die *variable = symbol->memo->extra;

	/* That search goes through the whole file, so it is not repeated for each process. */
	if (c.dwarf && !variable) {
		variable = zalloc(sizeof(*variable));
		if (variable && !find_variable(c.dwarf, symbol, name, variable))
			variable->addr = NULL;
		symbol->memo->extra = variable;
	}

	if (!variable || !variable->addr || !get_type(variable, &c.type))
		return -ENODATA;

	for (const struct user_data_step *step = steps; step < steps + nr_steps; step++) {
		int err = step->kind == USER_DATA_STEP_INDEX ? follow_index(&c, step) :
							       follow_member(&c, step);

		if (err)
			return err;
	}

	*kind = describe(&c);
	return 0;
}

/**
 * struct user_data_types - the structures in some units of a file's DWARF
 * @elf: a private view of the file, without the sections that say nothing of types
 * @dwarf: of that
 * @by_name: the offset of each one's DIE, or 0 if there are several of different sizes
 */
struct user_data_types {
	Elf		*elf;
	Dwarf		*dwarf;
	struct hashmap	by_name;
};

static size_t name_hash(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static bool name_equal(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

/* libdw begins by decompressing all that it knows, and a process is waiting for its values. */
static void hide_sections(Elf *elf)
{
	static const char * const unused[] = {
		"line", "frame", "loc", "loclists", "ranges", "rnglists",
	};
	Elf_Scn *section = NULL;
	GElf_Shdr shdr;
	size_t names;

	while (!elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &shdr)) {
		const char *name = strstr(elf_strptr(elf, names, shdr.sh_name) ?: "", "debug_");

		for (size_t i = 0; name && i < ARRAY_SIZE(unused); i++) {
			if (strcmp(name + strlen("debug_"), unused[i]))
				continue;

			shdr.sh_type = SHT_NOBITS;
			gelf_update_shdr(section, &shdr);
		}
	}
}

static int index_struct(Dwarf_Die *die, void *data)
{
	struct user_data_types *types = data;
	const char *name = is_struct(die) ? dwarf_diename(die) : NULL;
	Dwarf_Die first;
	long offset;

	if (!name || !defines_struct(die, name))
		return DIE_FIND_CB_SIBLING;

	if (!hashmap__find(&types->by_name, name, &offset))
		offset = dwarf_dieoffset(die);
	else if (!offset || !dwarf_offdie(types->dwarf, offset, &first) ||
		 type_size(&first) != type_size(die))
		offset = 0;

	hashmap__set(&types->by_name, name, offset, NULL, NULL);
	return DIE_FIND_CB_SIBLING;
}

struct user_data_types *user_data_types__open(struct user_data_module *module, const char *unit)
{
	struct user_data_types *types = zalloc(sizeof(*types));
	const struct symsrc *files[] = { user_data_module__debug_file(module), &module->file->elf };
	Dwarf_CU *cu = NULL;
	Dwarf_Die die, none;

	if (!types)
		return NULL;

	hashmap__init(&types->by_name, name_hash, name_equal, NULL);
	for (size_t i = 0; !types->dwarf && i < ARRAY_SIZE(files); i++) {
		elf_end(types->elf);
		types->elf = elf_begin(files[i]->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
		hide_sections(types->elf);
		types->dwarf = types->elf ? dwarf_begin_elf(types->elf, DWARF_C_READ, NULL) : NULL;
	}

	while (types->dwarf && !dwarf_get_units(types->dwarf, cu, &cu, NULL, NULL, &die, NULL)) {
		if (die_compare_name(&die, unit))
			die_find_child(&die, index_struct, types, &none);
	}
	return types;
}

void user_data_types__close(struct user_data_types *types)
{
	if (!types)
		return;

	hashmap__clear(&types->by_name);
	dwarf_end(types->dwarf);
	elf_end(types->elf);
	free(types);
}

bool user_data_types__member(struct user_data_types *types, const char *name, const char *member,
			     u64 *offset, u64 *size)
{
	u64 outer = 0, bits = 0;
	Dwarf_Die type, die;
	long at = 0;

	if (!types || !hashmap__find(&types->by_name, name, &at) || !at ||
	    !dwarf_offdie(types->dwarf, at, &type))
		return false;

	if (member && (!find_member(&type, member, 0, &die, &outer) || !get_type(&die, &type) ||
		       !member_position(&die, &type, &bits)))
		return false;

	*offset = outer + bits / 8;
	*size = type_size(&type);
	return true;
}
