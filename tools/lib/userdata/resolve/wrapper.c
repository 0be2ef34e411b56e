// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * This file sees through the types that only hold another: atomics, cells, smart pointers,
 * optional values and vectors. Most of them have just one member that takes any room, and need
 * not be known. The rest are known by their names, and their layout is taken from DWARF.
 */
#include "resolve/wrapper.h"

static bool is_std(Dwarf_Die *type, const char *prefix)
{
	char *name = strstarts(die__name(type), prefix) ? die__scoped_name(type) : NULL;
	bool std = name && (strstarts(name, "std::") ||
			    (die__may_be_rust(type) &&
			     (strstarts(name, "core::") || strstarts(name, "alloc::"))));

	free(name);
	return std;
}

bool object__is_std(struct object *o, const char *prefix)
{
	return object__is_struct(o) && is_std(&o->type, prefix);
}

static bool is_counted(Dwarf_Die *type)
{
	return is_std(type, "ArcInner<") || is_std(type, "RcInner<") || is_std(type, "RcBox<");
}

bool object__is_borrow(struct object *o)
{
	const char *name = die__name(&o->type);
	Dwarf_Die pointee;

	return !o->stars && die__is_pointer(&o->type) &&
	       (die__is_reference(&o->type) || *name == '&' ||
		strstarts(name, "alloc::boxed::Box<") ||
		(die__type(&o->type, &pointee) && is_counted(&pointee)));
}

static int unknown_layout(struct object *o)
{
	return object__complete(o) ?:
	       object__fail(o, "this version of '%s' is not known; name its members",
			    die__name(&o->type));
}

int object__enter_nested(struct object *o, enum member_search how, const char *name,
			 const char *other)
{
	struct spot spot;
	unsigned int nr = object__search(o, how, name, &spot, NULL);

	if (!nr && other)
		nr = object__search(o, how, other, &spot, NULL);
	return nr == 1 ? object__enter(o, &spot) : unknown_layout(o);
}

static int enter(struct object *o, const char *name, const char *other)
{
	return object__enter_nested(o, SEARCH_NESTED, name, other);
}

static int unwrap_all(struct object *o)
{
	int moved = 1;

	for (int i = 0; moved > 0 && i < MAX_NESTING; i++)
		moved = object__unwrap(o);
	return min(moved, 0);
}

int object__deref(struct object *o)
{
	int err = object__load(o);

	return !err && object__is_struct(o) && is_counted(&o->type) ?
	       object__enter_nested(o, SEARCH_MEMBER, "data", "value") : err;
}

static bool find_child(Dwarf_Die *parent, int tag, Dwarf_Die *child)
{
	die__for_each_child(parent, child) {
		if (dwarf_tag(child) == tag)
			return true;
	}
	return false;
}

static int enter_die(struct object *o, Dwarf_Die *die)
{
	struct spot spot = { .parent = o->type };

	return die__member(die, &spot.member) ? object__enter(o, &spot) : unknown_layout(o);
}

/* Move @o to the tag of its enum and return 1. An enum with one variant has no tag, and gives 0. */
static int to_discriminant(struct object *o, Dwarf_Die *part)
{
	Dwarf_Die member;

	return die__follow(part, DW_AT_discr, &member) ? enter_die(o, &member) ?: 1 : 0;
}

/* Returns false for the variant that has every number which no other variant has. */
static bool variant_number(Dwarf_Die *variant, u64 size, u64 *number)
{
	Dwarf_Word word;

	if (!die__number(variant, DW_AT_discr_value, &word))
		return false;

	*number = size < sizeof(word) ? word & ((1ULL << 8 * size) - 1) : word;
	return true;
}

/* Have the value count only while @tag picks @wanted. */
static int require_variant(struct object *o, struct object *tag, Dwarf_Die *part, Dwarf_Die *wanted)
{
	u64 size = object__size(tag), number, low = UINT64_MAX, high = 0, nr = 0;
	Dwarf_Die variant;

	if (variant_number(wanted, size, &number))
		return object__require(o, tag, NULL, number, 0);

	die__for_each_child(part, &variant) {
		if (variant_number(&variant, size, &number)) {
			low = min(low, number);
			high = max(high, number);
			nr++;
		}
	}

	/* The other variants have a run of numbers that this variant's field never has. */
	if (high - low > nr)
		return unknown_layout(o);
	return nr ? object__require(o, tag, NULL, high + 1, low - high - 2) : 0;
}

int object__variant(struct object *o, const char *name)
{
	struct object tag = *o;
	Dwarf_Die part, variant, member;

	if (!object__is_struct(o) || !find_child(&o->type, DW_TAG_variant_part, &part))
		return 0;

	die__for_each_child(&part, &variant) {
		int err;

		if (dwarf_tag(&variant) != DW_TAG_variant ||
		    !find_child(&variant, DW_TAG_member, &member) ||
		    strcmp(die__name(&member), name))
			continue;

		err = to_discriminant(&tag, &part);
		if (err > 0)
			err = require_variant(o, &tag, &part, &variant);
		return err ?: enter_die(o, &member) ?: 1;
	}
	return 0;
}

int object__discriminant(struct object *o, struct userdata_enum *names)
{
	Dwarf_Die part, variant, member;
	const char *rest = NULL;
	int moved, err = 0;
	u64 number;

	if (!object__is_struct(o) || !find_child(&o->type, DW_TAG_variant_part, &part))
		return 0;

	moved = to_discriminant(o, &part);
	if (moved <= 0)
		return moved;

	die__for_each_child(&part, &variant) {
		if (dwarf_tag(&variant) != DW_TAG_variant ||
		    !find_child(&variant, DW_TAG_member, &member))
			continue;

		if (variant_number(&variant, object__size(o), &number))
			err = err ?: enum__add(names, number, die__name(&member));
		else
			rest = die__name(&member);
	}

	names->has_rest = rest;
	if (err || (rest && enum__add(names, 0, rest)))
		return error__no_memory(&o->program->error);
	return 1;
}

static int enter_variant(struct object *o, const char *name)
{
	int moved = object__variant(o, name);

	return moved > 0 ? enter(o, "__0", NULL) : moved ?: unknown_layout(o);
}

/* Have the value count only while the member "state" is, or is not, @name. */
static int require_state(struct object *o, const char *name, bool is)
{
	struct object state = *o;
	Dwarf_Word number;
	Dwarf_Die child;
	int err = object__enter_nested(&state, SEARCH_MEMBER, "state", NULL) ?: unwrap_all(&state);

	if (err)
		return err;

	die__for_each_child(&state.type, &child) {
		if (dwarf_tag(&child) == DW_TAG_enumerator && !strcmp(die__name(&child), name) &&
		    die__number(&child, DW_AT_const_value, &number))
			return object__require(o, &state, NULL, number + !is,
					       is ? 0 : UINT64_MAX - 1);
	}

	err = is ? object__variant(&state, name) : 0;
	o->chain = state.chain;
	return err > 0 ? 0 : err ?: unknown_layout(o);
}

int object__unwrap_local(struct object *o)
{
	char *name = object__is_struct(o) ? die__scoped_name(&o->type) : NULL;
	bool local = name && strstarts(name, "std::") &&
		     (strstr(name, "::eager::Storage<") || strstr(name, "::lazy::Storage<") ||
		      strstarts(die__name(&o->type), "Key<"));
	struct spot spot;
	int err;

	free(name);
	if (!local)
		return 0;

	if (object__search(o, SEARCH_MEMBER, "val", &spot, NULL))
		err = require_state(o, "Destroyed", false) ?: object__enter(o, &spot);
	else if (object__search(o, SEARCH_MEMBER, "value", &spot, NULL))
		err = require_state(o, "Alive", true) ?: object__enter(o, &spot);
	else if (object__search(o, SEARCH_MEMBER, "state", &spot, NULL))
		err = object__enter(o, &spot) ?: unwrap_all(o) ?: enter_variant(o, "Alive");
	else
		err = enter(o, "inner", NULL) ?: enter(o, "value", NULL) ?:
		      enter_variant(o, "Some");

	while (!err && (object__is_std(o, "UnsafeCell<") || object__is_std(o, "MaybeUninit<") ||
			object__is_std(o, "ManuallyDrop<") || object__is_std(o, "MaybeDangling<")))
		err = object__enter_nested(o, SEARCH_MEMBER, "value", "__0");
	return err ?: 1;
}

static int enter_optional(struct object *o)
{
	struct object engaged = *o;

	return enter(&engaged, "_M_engaged", "__engaged_") ?:
	       object__require(o, &engaged, NULL, 1, 0) ?: enter(o, "_M_value", "__val_");
}

static int enter_pointer(struct object *o)
{
	static const char * const names[] = { "_M_ptr", "_M_head_impl", "__ptr_", "__value_" };
	struct spot spot;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (object__search(o, SEARCH_POINTER, names[i], &spot, NULL) == 1)
			return object__enter(o, &spot);
	}
	return unknown_layout(o);
}

/* Go's atomic.Pointer[T] has an unsafe.Pointer, and an empty array of *T for its type. */
static int enter_go_pointer(struct object *o)
{
	struct die_member member;
	Dwarf_Die pointer;

	die__for_each_member(&o->type, &member) {
		if (dwarf_tag(&member.type) == DW_TAG_array_type &&
		    die__type(&member.type, &pointer)) {
			int err = enter(o, "v", NULL);

			if (!err)
				object__retype(o, &pointer, 0);
			return err;
		}
	}
	return unknown_layout(o);
}

/* Returns how many members take room, or 2 for any more than one. @only gets the last of them. */
static unsigned int count_members(struct object *o, Dwarf_Die type,
				  struct die_member *only, int depth)
{
	struct die_member member, inner;
	struct near_names unused = { };
	unsigned int nr = 0;
	Dwarf_Die child;

	if (depth++ == MAX_NESTING || debug_info__complete(o->dwarf, &type, &unused))
		return 2;

	die__for_each_child(&type, &child) {
		if (dwarf_tag(&child) == DW_TAG_variant_part || nr > 1)
			return 2;
		if (!die__member(&child, &member) || !strcmp(member.name, "_"))
			continue;

		if (strstarts(member.name, "_vptr") || member.unplaced)
			return 2;
		if (die__is_struct(&member.type) ? !count_members(o, member.type, &inner, depth) :
		    dwarf_tag(&member.type) == DW_TAG_base_type && !die__size(&member.type))
			continue;

		*only = member;
		nr++;
	}
	return nr;
}

int object__unwrap(struct object *o)
{
	struct spot spot = { .parent = o->type };

	/* What a weak pointer points to may have been destroyed. */
	if (!object__is_struct(o) || object__is_std(o, "Weak<"))
		return 0;

	if (object__is_std(o, "RefCell<") || object__is_std(o, "Mutex<") ||
	    object__is_std(o, "RwLock<"))
		return object__enter_nested(o, SEARCH_MEMBER, "value", "data") ?: 1;
	if (object__is_std(o, "Option<"))
		return enter_variant(o, "Some") ?: 1;
	if (object__is_std(o, "optional<"))
		return enter_optional(o) ?: 1;
	if (object__is_std(o, "unique_ptr<") || object__is_std(o, "shared_ptr<") ||
	    object__is_std(o, "_Sp_atomic<std::shared_ptr<"))
		return enter_pointer(o) ?: 1;
	if (strstarts(die__name(&o->type), "sync/atomic.Pointer["))
		return enter_go_pointer(o) ?: 1;

	if (count_members(o, o->type, &spot.member, 0) != 1)
		return 0;

	spot.in_parent = spot.member.bits / 8;
	return object__enter(o, &spot) ?: 1;
}

/* Rust's Vec<T> has a pointer to bytes, and T only as its first parameter. */
static int enter_vec(struct object *o)
{
	Dwarf_Die parameter, element;
	int err;

	if (!find_child(&o->type, DW_TAG_template_type_parameter, &parameter) ||
	    !die__type(&parameter, &element))
		return unknown_layout(o);

	err = enter(o, "ptr", NULL) ?: unwrap_all(o) ?: object__load(o);
	if (!err)
		object__retype(o, &element, 0);
	return err;
}

static int std_vector_element(struct object *o, u64 index)
{
	struct object begin = *o, end = *o, first;
	int err = object__enter_nested(&begin, SEARCH_POINTER, "_M_start", "__begin_");
	u64 least;

	first = begin;
	err = err ?: object__enter_nested(&end, SEARCH_POINTER, "_M_finish", "__end_") ?:
	      object__load(&first) ?: object__complete(&first);
	if (err)
		return err;

	if (__builtin_mul_overflow(index, object__size(&first), &least) || least >= INT64_MAX)
		return object__fail(o, "cannot tell where this element is");

	err = object__require(&first, &end, &begin, least + 1, INT64_MAX - least - 1);
	*o = first;
	return err;
}

/* If @o can be a slice of Go or of Rust, returns the member that points to its elements. */
static const char *slice_pointer(struct object *o)
{
	const char *name = die__name(&o->type);

	if (die__language(&o->type) == DW_LANG_Go)
		return strstarts(name, "[]") ? "array" : NULL;
	return strchr(name, '[') && die__may_be_rust(&o->type) ? "data_ptr" : NULL;
}

int object__element(struct object *o, u64 index)
{
	const char *name = die__name(&o->type), *pointer = slice_pointer(o);
	struct object length = *o;
	struct spot spot;
	bool vec = object__is_std(o, "Vec<");
	int err;

	/* A bitset only holds an array, but the elements of that array are whole words. */
	if (object__is_std(o, "bitset<"))
		return object__fail(o, "the bits of a bitset cannot be indexed");

	if (object__is_std(o, "vector<") && !strstarts(name, "vector<bool,")) {
		err = std_vector_element(o, index);
	} else if (vec || (pointer && object__search(o, SEARCH_MEMBER, pointer, &spot, NULL))) {
		err = enter(&length, "len", "length") ?:
		      object__require(o, &length, NULL, index + 1, INT64_MAX - index - 1) ?:
		      (vec ? enter_vec(o) : object__enter(o, &spot) ?: object__deref(o));
	} else {
		return 0;
	}
	return err ?: object__advance(o, index) ?: 1;
}
