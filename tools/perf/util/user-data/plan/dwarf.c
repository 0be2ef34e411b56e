// SPDX-License-Identifier: GPL-2.0
/* The operators of an expression, applied to a variable that DWARF describes. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>

#include "user-data/plan/dwarf.h"
#include "user-data/plan/expr.h"
#include "user-data/plan/place.h"
#include "user-data/plan/show.h"
#include "user-data/plan/types.h"
#include "user-data/plan/wrapper.h"
#include "user-data/program/debug.h"

/* A refusal after which the member may still be found in what is around the object. */
#define NO_MEMBER	(-ENOENT)
/* Through a pointer, a structure of Go can embed itself. */
#define MAX_EMBEDDING	6

static int no_member(struct user_data_object *o, const char *name, struct user_data_names *near)
{
	const char *type = *die__name(&o->type) ? die__name(&o->type) : "the structure";

	object__fail(o, "'%.200s' has no member '%s'%s%s%s", type, name,
		     near->len ? "\nDid you mean " : "", near->text, near->len ? "?" : "");
	return NO_MEMBER;
}

/* "Base::name" */
static int enter_base(struct user_data_object *o, const char **name)
{
	const char *colon = strrchr(*name, ':');
	char base[USER_DATA_MAX_TEXT + 1];
	struct user_data_spot spot;
	unsigned int nr;

	scnprintf(base, sizeof(base), "%.*s", (int)(colon - 1 - *name), *name);
	*name = colon + 1;
	if (user_data_name__fit(die__name(&o->type), base))
		return 0;

	nr = object__search(o, USER_DATA_SEARCH_BASE, base, &spot, NULL);
	if (nr == 1)
		return object__enter(o, &spot);

	object__fail(o, "'%.200s' has %s base '%s'", die__name(&o->type),
		     nr ? "more than one" : "no", base);
	return nr ? USER_DATA_REFUSED : NO_MEMBER;
}

/* How many fields called @name are @depth embeddings down; @via gets the first step to one. */
static unsigned int count_promoted(Dwarf_Die type, const char *name, int depth,
				   struct user_data_member *via)
{
	struct user_data_member member, below;
	unsigned int nr = 0, more;
	Dwarf_Die child;

	if (die__is_pointer(&type) && !die__type(&type, &type))
		return 0;

	die__for_each_child(&type, &child) {
		if (!die__member(&child, &member) || (depth && !member.is_embedded))
			continue;

		more = depth ? count_promoted(member.type, name, depth - 1, &below) :
			       !strcmp(member.name, name);
		if (more)
			*via = member;
		nr += more;
	}
	return nr;
}

/* Move to the embedded structure that @name is promoted from: in Go, the shallowest counts. */
static int enter_embedded(struct user_data_object *o, const char *name)
{
	if (die__language(&o->type) != DW_LANG_Go)
		return 0;

	for (int depth = 0; depth <= MAX_EMBEDDING; depth++) {
		struct user_data_spot spot = { .parent = o->type };
		unsigned int nr = count_promoted(o->type, name, depth, &spot.member);

		if (!nr)
			continue;
		if (!depth)
			break;
		if (nr > 1)
			return object__fail(o, "'%.200s' embeds several fields '%s'; %s %s.%s",
					    die__name(&o->type), name, "write, for instance,",
					    spot.member.name, name);

		spot.in_parent = spot.member.bits / 8;
		return object__enter(o, &spot) ?: (object__is_pointer(o) ? object__load(o) : 0) ?:
		       enter_embedded(o, name);
	}
	return 0;
}

static int own_member(struct user_data_object *o, const char *name)
{
	struct user_data_names near = { };
	struct user_data_spot spot;
	char field[32];
	unsigned int nr;
	int err = object__complete(o) ?: (strchr(name, ':') ? enter_base(o, &name) : 0) ?:
		  enter_embedded(o, name) ?: object__variant(o, name);

	if (err)
		return min(err, 0);

	/* Of a tuple of Rust. */
	scnprintf(field, sizeof(field), "__%s", name);
	nr = object__search(o, USER_DATA_SEARCH_MEMBER, isdigit(*name) ? field : name, &spot,
			    &near);
	if (nr > 1 && !spot.member.unplaced)
		return object__fail(o, "several bases of '%.200s' have a member '%s'; %s %s::%s",
				    die__name(&o->type), name, "write, for instance,",
				    die__name(&spot.parent), name);

	return nr ? object__enter(o, &spot) : no_member(o, name, &near);
}

/**
 * struct way - how an object has been reached from the one that a member was asked of
 * @depth: by how many moves
 * @loaded: one of those has followed a pointer
 * @may_load: the next one may too
 */
struct way {
	int	depth;
	bool	loaded, may_load;
};

/*
 * '.' goes through a pointer as well, as it does in Go and Rust, and both operators go
 * through wrappers. Those of the standard libraries have members called "value", "data"
 * and "ptr", which must not be taken for those of what they hold.
 */
static int follow_member(struct user_data_object *o, const struct user_data_step *step,
			 struct way way)
{
	bool arrow = !way.depth++ && step->kind == USER_DATA_STEP_ARROW;
	struct user_data_object inner = *o, outer = *o;
	int err = NO_MEMBER, wraps = 0, own;
	struct user_data_error why;
	bool std, points;

	if (object__is_pointer(o) && (way.may_load || object__is_borrow(o)) &&
	    way.depth < USER_DATA_MAX_NESTING) {
		way.may_load = object__is_borrow(o);
		way.loaded |= o->stars || !die__is_reference(&o->type);
		return object__deref(o) ?: follow_member(o, step, way);
	}

	if (!object__is_struct(o) || way.depth >= USER_DATA_MAX_NESTING) {
		object__fail(o, "this is not a structure, so it has no member '%s'", step->name);
		return NO_MEMBER;
	}

	std = object__is_std(o, "");
	if (!std && !arrow) {
		err = own_member(&outer, step->name);
		if (err != NO_MEMBER || way.loaded)
			goto out;
	}

	why = o->target->error;
	wraps = object__unwrap(&inner);
	points = std || object__is_pointer(&inner);
	if (wraps > 0) {
		way.may_load = true;
		own = follow_member(&inner, step, way);
		if (own != NO_MEMBER) {
			*o = inner;
			return own;
		}
	}

	/* Of two ways to say that it is not there, the one about what the user has named. */
	if (!std && !arrow) {
		o->target->error = why;
		return NO_MEMBER;
	}

	why = o->target->error;
	err = own_member(&outer, step->name);
	if (wraps && (err == NO_MEMBER || (arrow && points))) {
		o->target->error = why;
		return min(wraps, NO_MEMBER);
	}

	if (!err && arrow)
		return object__fail(o, "this is not a pointer; use '.%s'", step->name);
out:
	*o = outer;
	return err;
}

static int index_array(struct user_data_object *o, u64 index)
{
	s64 length = die__dimension(&o->type, o->indexed);
	Dwarf_Die element;

	/* A length of 1 is the old way to write an open array. */
	if (length > 1 && index >= (u64)length)
		return object__fail(o, "the array has only %" PRId64 " elements", length);

	if (die__dimension(&o->type, ++o->indexed) >= 0)
		return 0;

	if (!die__type(&o->type, &element))
		return object__fail(o, "cannot tell where this element is");

	object__retype(o, &element, 0);
	return 0;
}

/* Is it one that "[N]" goes through, rather than counts from? */
static bool is_passed(struct user_data_object *o)
{
	Dwarf_Die target;

	if (o->stars || !die__is_pointer(&o->type) || !die__type(&o->type, &target))
		return false;

	if (die__language(&o->type) == DW_LANG_Go)
		return dwarf_tag(&target) == DW_TAG_array_type;
	return object__is_borrow(o);
}

static int follow_index(struct user_data_object *o, u64 index)
{
	bool passed = false;
	int moved = 1, err;
	u64 stride;

	for (int i = 0; moved > 0 && i < USER_DATA_MAX_NESTING; i++) {
		moved = object__element(o, index);
		if (moved)
			return min(moved, 0);

		passed |= is_passed(o);
		moved = is_passed(o) ? object__deref(o) ?: 1 : object__unwrap(o);
	}
	if (moved < 0)
		return moved;

	/* To DWARF, a map or a channel is a pointer as well. */
	if (!o->stars && die__is_pointer(&o->type) && die__language(&o->type) == DW_LANG_Go)
		return object__fail(o, "in Go, perf can index only an array or a slice");

	if (object__is_pointer(o))
		err = object__load(o);
	else if (object__is_array(o))
		err = index_array(o, index);
	else
		return passed && !index ? 0 :
					  object__fail(o, "this is neither an array nor a pointer");

	if (err || !index)
		return err;

	err = object__complete(o);
	stride = object__size(o);
	if (!err && (!stride || index > INT64_MAX / stride))
		return object__fail(o, "cannot tell where this element is");

	o->offset += index * stride;
	return err;
}

/* Take off wrappers and references of C++. */
static int unwrap(struct user_data_object *o)
{
	for (int i = 0; i < USER_DATA_MAX_NESTING; i++) {
		int moved = !o->stars && die__is_reference(&o->type) ? object__load(o) ?: 1 :
								       object__unwrap(o);

		if (moved <= 0)
			return moved;
	}
	return 0;
}

static int follow_star(struct user_data_object *o)
{
	bool optional = object__is_std(o, "optional<");
	int err = optional ? object__unwrap(o) : unwrap(o);

	if (err < 0 || optional)
		return min(err, 0);

	if (object__is_array(o))
		return index_array(o, 0);
	return object__is_pointer(o) ? object__deref(o) : object__fail(o, "this is not a pointer");
}

static int find_type(struct user_data_object *o, const struct user_data_step *cast,
		     struct user_data_object *to)
{
	struct user_data_names names = { };
	struct user_data_dwarf *exe;
	int err;

	if (!strcmp(cast->name, "void"))
		return object__fail(o, "a cast to void has no use; name a type");

	err = user_data_dwarf__find_type(to->dwarf, cast, &to->type, &names);
	exe = err == -ENOENT ? user_data_module__dwarf(o->target->modules[0]) : NULL;
	if (exe && exe != to->dwarf) {
		user_data_files__keep(o->target->files, o->target->modules[0]->file);
		to->dwarf = exe;
		err = user_data_dwarf__find_type(exe, cast, &to->type, &names);
	}

	if (err == -ENOTUNIQ)
		return object__fail(o, "several types are called '%s'; write one of: %s",
				    cast->name, names.text);
	if (err)
		return object__fail(o, "DWARF has no type '%s'%s%s%s", cast->name,
				    names.len ? "\nDid you mean " : "", names.text,
				    names.len ? "?" : "");

	return die__peel(&to->type) ? 0 : object__fail(o, "'%s' is void", cast->name);
}

/* The offset of @base in @derived, if it is one of its bases. */
static int base_offset(struct user_data_object *derived, struct user_data_object *base, u64 *offset)
{
	char *scoped = die__scoped_name(&base->type), *name = NULL;
	struct user_data_object moved = *derived;
	struct user_data_spot spot;
	unsigned int nr = 0;
	int err = 0;

	if (scoped && asprintf(&name, "::%s", scoped) >= 0) {
		user_data_name__tidy(name);
		nr = object__search(derived, USER_DATA_SEARCH_BASE, name, &spot, NULL);
		free(name);
	}

	if (nr > 1)
		err = object__fail(derived, "'%.200s' is a base more than once", scoped);
	else if (nr)
		err = object__enter(&moved, &spot);

	free(scoped);
	*offset = moved.offset - derived->offset;
	return err;
}

static int cast_pointer(struct user_data_object *o, struct user_data_object *to, bool reinterpret)
{
	struct user_data_object from = *o, pointee = *to;
	u64 down = 0, up = 0;
	int err = 0;

	if (object__is_struct(o) || object__is_array(o) || object__size(o) != o->target->word ||
	    o->bit_size || die__encoding(&o->type) == DW_ATE_float)
		return object__fail(o, "only a pointer, or an integer of its size, casts to one");

	/* Between a class and its base, C++ moves the pointer. */
	if (!reinterpret && object__is_pointer(o) && !object__load(&from) &&
	    !object__load(&pointee) && object__is_struct(&from) && object__is_struct(&pointee))
		err = base_offset(&pointee, &from, &down) ?: base_offset(&from, &pointee, &up);

	to->adjust = o->adjust + up - down;
	*o = *to;
	return err;
}

static bool is_integer(struct user_data_object *o)
{
	Dwarf_Word encoding = die__encoding(&o->type);

	return !o->stars && (dwarf_tag(&o->type) == DW_TAG_enumeration_type ||
			     (encoding && encoding != DW_ATE_float &&
			      encoding != DW_ATE_complex_float));
}

static int follow_cast(struct user_data_object *o, const struct user_data_step *cast)
{
	int err = unwrap(o);
	struct user_data_object to = *o;

	err = err ?: find_type(o, cast, &to);
	if (err)
		return err;

	object__retype(&to, &to.type, 0);
	to.stars = cast->stars;
	if (object__is_pointer(&to))
		return cast_pointer(o, &to, cast->reinterpret);

	if (is_integer(o) && dwarf_tag(&to.type) == DW_TAG_enumeration_type) {
		o->names = to.type;
		return 0;
	}

	/* On a little-endian machine, those are the ones that need no arithmetic. */
	if (!(is_integer(o) || object__is_pointer(o)) || !is_integer(&to) || o->bit_size ||
	    o->adjust || die__encoding(&to.type) == DW_ATE_boolean ||
	    object__size(&to) > object__size(o))
		return object__fail(o, "perf can cast only to a pointer, an enum, or %s",
				    "an integer that is no wider");

	*o = to;
	return 0;
}

static int follow_step(struct user_data_object *o, const struct user_data_step *step)
{
	int err;

	o->pos = step->pos;
	switch (step->kind) {
	case USER_DATA_STEP_INDEX:
		return follow_index(o, step->index);
	case USER_DATA_STEP_STAR:
		return follow_star(o);
	case USER_DATA_STEP_CAST:
		return follow_cast(o, step);
	case USER_DATA_STEP_DOT:
	case USER_DATA_STEP_ARROW:
	default:
		err = follow_member(o, step, (struct way) { .may_load = true });
		return err == NO_MEMBER ? USER_DATA_REFUSED : err;
	}
}

static int start(struct user_data_object *o, const struct user_data_variable *variable)
{
	const struct user_data_location *location = &variable->location;
	const char *fate = variable->raw ? "into another form" : "away";
	struct user_data_symbol origin = {
		.module	= o->found->module,
		.type	= location->tls ? STT_TLS : STT_OBJECT,
	};

	if (location->is_constant)
		fate = "into a constant";

	if (!location->nr)
		return object__fail(o, "'%s' has been optimized %s in %s\n%s",
				    o->found->match->name, fate, origin.module->path,
				    "A variable that is volatile stays as it is.");

	return user_data_chain__to_symbol(&o->chain, o->target, &origin) ?:
	       (location->tls ? min(object__unwrap_local(o), 0) : 0);
}

int user_data_dwarf__follow(struct user_data_target *target, const struct user_data_found *found,
			    const struct user_data_expr *expr, struct user_data_place *place)
{
	const struct user_data_variable *variable = &found->match->best;
	struct user_data_object o = {
		.target		= target,
		.found		= found,
		.pos		= expr->root_pos,
		.dwarf		= found->module->file->dwarf,
		.location	= &variable->location,
	};
	u64 size;
	int err;

	if (variable->location.nr &&
	    (!variable->entry || !die__type(&variable->entry->die, &o.type)))
		return -ENODATA;

	err = start(&o, variable);
	for (unsigned int i = variable->steps; !err && i < expr->nr_steps; i++)
		err = follow_step(&o, &expr->steps[i]);

	if (err || !expr->nr_derefs)
		return err ?: object__show(&o, expr, place);

	size = object__size(&o);
	if (o.bit_size || (size && size < target->word))
		return object__fail(&o, "this is too small to be a pointer");
	return object__place(&o, target->word, place);
}
